package redis

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// errAddress stands in for the parsers' errors, which quote the URL and so may quote its password.
var errAddress = errors.New("REDIS_URL is not a Redis address: write redis://[user:password@]host:port[/db], " +
	"or rediss:// for TLS, with known options only and with any of / ? # % in the password percent-encoded")

// newClient returns a client for a URL, and an address that is safe to show.
func newClient(rawURL string) (client *redis.Client, address string, err error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	// A password with a bare # would be cut there, and its start taken for the port.
	if err != nil || u.Opaque != "" || strings.Contains(rawURL, "#") {
		return nil, "", errAddress
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, "", errAddress
	}
	files := certificates{ca: query.Get("ca_file"), cert: query.Get("cert_file"), key: query.Get("key_file")}
	for _, ours := range []string{"ca_file", "cert_file", "key_file"} {
		query.Del(ours)
	}
	u.RawQuery = query.Encode()
	if query.Has("master_name") {
		return newSentinelClient(u, files)
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, "", errAddress
	}
	if err := files.load(options.TLSConfig); err != nil {
		return nil, "", err
	}
	options.ContextTimeoutEnabled = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(options), options.Addr, nil
}

func newSentinelClient(u *url.URL, files certificates) (client *redis.Client, address string, err error) {
	options, err := redis.ParseFailoverURL(u.String())
	if err != nil {
		return nil, "", errAddress
	}
	if options.RouteByLatency || options.RouteRandomly || options.ReplicaOnly {
		return nil, "", errors.New("REDIS_URL asks for replicas, but a run's owner must read its own writes: " +
			"remove route_by_latency, route_randomly and replica_only")
	}
	if err := files.load(options.TLSConfig); err != nil {
		return nil, "", err
	}
	if options.TLSConfig != nil {
		options.TLSConfig.ServerName = "" // check each server against its own name, not the first Sentinel's
	}
	if options.Password == "" { // one password in the usual place is meant for the data too
		options.Username = options.SentinelUsername
		options.Password = options.SentinelPassword
	}
	options.ContextTimeoutEnabled = true
	return redis.NewFailoverClient(options), "the Sentinels " + strings.Join(options.SentinelAddrs, ", "), nil
}

// certificates names the PEM files of a private authority and of this client.
type certificates struct{ ca, cert, key string }

func (c certificates) load(config *tls.Config) error {
	if config == nil && c != (certificates{}) {
		return errors.New("REDIS_URL names certificates but does not use TLS: start it with rediss://")
	}
	if c.ca != "" {
		pem, err := os.ReadFile(c.ca)
		if err != nil {
			return fmt.Errorf("cannot read the ca_file of REDIS_URL: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("the ca_file of REDIS_URL, %s, holds no PEM certificate", c.ca)
		}
	}
	if c.cert != "" || c.key != "" {
		pair, err := tls.LoadX509KeyPair(c.cert, c.key)
		if err != nil {
			return fmt.Errorf("cannot load the cert_file and key_file of REDIS_URL: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
