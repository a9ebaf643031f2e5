package redis_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/store/redis"
	"dossier/store/storetest"
)

func TestABadAddressIsExplainedWithoutItsPassword(t *testing.T) {
	var log bytes.Buffer
	redis.LogTo(slog.New(slog.NewTextHandler(&log, nil)))
	defer redis.LogTo(nil)
	guarded, stopped := storetest.StartRedis(t, "requirepass right"), storetest.StartRedis(t)
	stopped.Kill()
	const quickly = "?max_retries=-1&dialer_retries=1"
	for address, want := range map[string]string{
		"redis://:hunter2@" + guarded.Addr():                                              "check the user and password",
		"redis://" + guarded.Addr():                                                       "check the user and password",
		"redis://:hunter2@" + stopped.Addr() + quickly:                                    "that the server is running",
		"redis://" + stopped.Addr() + quickly + "&master_name=m&password=hunter2":         "the Sentinels " + stopped.Addr(),
		"redis://:hunter2%@" + guarded.Addr():                                             "percent-encoded",
		"redis://:hunter2/x@" + guarded.Addr():                                            "percent-encoded",
		"redis://:/hunter2@" + guarded.Addr():                                             "percent-encoded",
		"redis://:?hunter2@" + guarded.Addr():                                             "percent-encoded",
		guarded.URL() + "#hunter2@localhost":                                              "percent-encoded",
		"user:hunter2@" + guarded.Addr():                                                  "write redis://",
		"http://:hunter2@" + guarded.Addr():                                               "write redis://",
		guarded.URL() + "?pasword=hunter2":                                                "known options",
		"redis://:hunter2@" + guarded.Addr() + "?master_name=m&replica_only=true":         "remove",
		"redis://:hunter2@" + guarded.Addr() + "?ca_file=ca.pem":                          "rediss://",
		"rediss://:hunter2@" + guarded.Addr() + "?ca_file=" + t.TempDir() + "/absent.pem": "absent.pem",
	} {
		_, err := redis.Open(t.Context(), address, "", research.FormatVersion)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%s) = %v, want %q and no password", address, err, want)
		}
	}
	redis.LogTo(nil)
	if text := log.String(); !strings.Contains(text, stopped.Addr()) || strings.Contains(text, "hunter2") {
		t.Errorf("want the client's failures in the log, and no password:\n%s", text)
	}
}

// selfSigned writes a certificate for loopback, good as authority, server and client, with its key.
func selfSigned(t *testing.T) (path string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	path = filepath.Join(t.TempDir(), "test.pem")
	must(t, os.WriteFile(path, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), 0o600))
	return path
}

func TestTLSWorksDirectlyAndThroughSentinel(t *testing.T) {
	t.Parallel()
	file := selfSigned(t)
	secure := fmt.Sprintf("port 0\ntls-port {port}\ntls-replication yes\ntls-cert-file %[1]q\ntls-key-file %[1]q\ntls-ca-cert-file %[1]q", file)
	server := storetest.StartRedis(t, secure, "requirepass p/w")
	sentinel := storetest.StartRedis(t, secure, fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1", server.Port), "sentinel auth-pass main p/w")
	files := url.Values{"ca_file": {file}, "cert_file": {file}, "key_file": {file}}.Encode()

	queue(t, open(t, "rediss://:p%2Fw@"+server.Addr()+"?"+files+"\r\n", ""), "r")
	next(t, open(t, "rediss://:p%2Fw@"+sentinel.Addr()+"?master_name=main&"+files, ""), "r")

	if _, err := redis.Open(t.Context(), "rediss://:p%2Fw@"+server.Addr()+"?max_retries=-1&dialer_retries=1", "", research.FormatVersion); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("Open with an unknown authority = %v, want the certificate refused", err)
	}
}
