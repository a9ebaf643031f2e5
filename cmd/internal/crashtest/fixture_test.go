package crashtest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"dossier/bot/sandbox"
	"dossier/store"
)

// fixtureChannels are the channels in which a fixture has messages.
var fixtureChannels = []string{sandbox.General, sandbox.Strategy, sandbox.Private}

// A fixture is what one release left behind, in a store and in Slack.
type fixture struct {
	// Runs gives each run's ID by the name that the tests know it by.
	Runs     map[string]string
	Messages []sandbox.Message
	// Dump makes the store again: SQL, or Redis commands.
	Dump string
}

func fixturePath(version int, cfg store.Config) string {
	kind := "sqlite"
	if cfg.RedisURL != "" {
		kind = "redis"
	}
	return filepath.Join("testdata", fmt.Sprintf("format-%d.%s.json.gz", version, kind))
}

func readFixture(t *testing.T, path string) (f fixture) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	data, err = io.ReadAll(unzipped)
	must(t, err)
	must(t, json.Unmarshal(data, &f))
	return f
}

func (f fixture) write(t *testing.T, path string) {
	t.Helper()
	var data bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&data, gzip.BestCompression)
	must(t, err)
	must(t, json.NewEncoder(zipped).Encode(f))
	must(t, zipped.Close())
	must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(t, os.WriteFile(path, data.Bytes(), 0o600))
}
