package storetest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// RedisURL starts an empty Redis server for the length of the test.
func RedisURL(t testing.TB) string {
	t.Helper()
	return StartRedis(t).URL()
}

// A RedisServer is a redis-server process on a loopback port.
type RedisServer struct {
	Port int

	t        testing.TB
	dir      string
	settings []string
	process  *exec.Cmd
}

// StartRedis starts a server with further lines of configuration, in which
// {port} stands for its port. A "sentinel" line makes it a Sentinel.
// Without redis-server the test is skipped, or fails if CI is "true".
func StartRedis(t testing.TB, settings ...string) *RedisServer {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal("redis-server is not installed, and CI must test against it")
		}
		t.Skip("redis-server is not installed: install it to test the Redis store")
	}
	s := &RedisServer{t: t, dir: t.TempDir(), settings: settings}
	t.Cleanup(s.Kill)
	var err error
	for range 5 { // another process may get to the port first
		s.Port = anyPort()
		if err = s.start(); err == nil {
			return s
		}
	}
	t.Fatal(err)
	return nil
}

// Addr returns the server's host and port.
func (s *RedisServer) Addr() string { return fmt.Sprintf("127.0.0.1:%d", s.Port) }

// URL returns the server's address in the form of REDIS_URL.
func (s *RedisServer) URL() string { return "redis://" + s.Addr() }

// Kill ends the server with no chance to save.
func (s *RedisServer) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may have ended by itself
		_ = s.process.Wait()
		s.process = nil
	}
}

// Restart kills the server, and starts it again on the same port and folder.
func (s *RedisServer) Restart() {
	s.t.Helper()
	s.Kill()
	if err := s.start(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *RedisServer) start() error {
	settings := strings.Join(append([]string{"port {port}", "bind 127.0.0.1", "logfile log"}, s.settings...), "\n")
	args := []string{"./redis.conf", "--sentinel"}
	if !strings.Contains(settings, "\nsentinel ") {
		args = args[:1]
		settings = "save \"\"\n" + settings
	}
	settings = strings.ReplaceAll(settings, "{port}", fmt.Sprint(s.Port))
	for name, content := range map[string]string{"redis.conf": settings + "\n", "log": ""} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	process := exec.CommandContext(context.Background(), "redis-server", args...)
	process.Dir = s.dir
	process.SysProcAttr = diesWithTest()
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	if err := s.awaitReady(); err != nil {
		s.Kill()
		return err
	}
	return nil
}

// awaitReady reads the log, since whatever answers on the port might be another test's server.
func (s *RedisServer) awaitReady() error {
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		content, err := os.ReadFile(filepath.Join(s.dir, "log"))
		log := string(content)
		switch {
		case err != nil:
			return err
		case strings.Contains(log, "Ready to accept connections"), strings.Contains(log, "+monitor"):
			return nil
		case strings.Contains(log, "aborting"), time.Since(start) > time.Minute:
			return fmt.Errorf("redis-server did not start:\n%s", log)
		}
	}
}

// anyPort lies below those that systems hand out, so that no other test's server is given it while Redis is being restarted.
func anyPort() int { return 10_000 + rand.N(20_000) }
