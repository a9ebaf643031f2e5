// Package redis keeps runs in Redis 6.2 or later, which any number of
// processes may share. Reads are plain commands; every write is in store.lua.
package redis

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"dossier/research"
)

//go:embed store.lua
var operations string

// refusals are the script's error replies.
var refusals = map[string]error{
	"DOSSIER not found":    research.ErrNotFound,
	"DOSSIER busy":         research.ErrBusy,
	"DOSSIER lease lost":   research.ErrLeaseLost,
	"DOSSIER run lost":     research.ErrRunLost,
	"DOSSIER newer format": research.ErrNewerFormat,
}

// A Store is a research.Store in Redis.
type Store struct {
	client *redis.Client
	script *redis.Script
	prefix string
	format int
	// reading is held, shared, by reads of the stream, which may outlast their Next.
	reading sync.RWMutex
}

// Open connects to the server or the Sentinels at url, and stamps the data with format unless it has a higher one.
// All keys start with prefix, or with "dossier" if that is empty, and a colon.
func Open(ctx context.Context, url, prefix string, format int) (*Store, error) {
	client, address, err := newClient(url)
	if err != nil {
		return nil, err
	}
	prefix = cmp.Or(strings.TrimSuffix(prefix, ":"), "dossier") + ":"
	s := &Store{client: client, script: redis.NewScript(operations), prefix: prefix, format: format}
	if err := s.do(ctx, "stamp", nil).Err(); err != nil {
		_ = client.Close() // the reason that it never worked is the one to tell
		return nil, fmt.Errorf("cannot use Redis at %s: %w; %s", address, err, nextStep(err))
	}
	return s, nil
}

func nextStep(err error) string {
	switch {
	case errors.Is(err, research.ErrNewerFormat):
		return "upgrade Dossier"
	case redis.IsAuthError(err), redis.IsPermissionError(err):
		return "check the user and password in REDIS_URL"
	case redis.HasErrorPrefix(err, "CROSSSLOT"):
		return "keep all keys in one slot with a DOSSIER_REDIS_PREFIX in braces, such as {dossier}"
	default:
		return "check REDIS_URL, and that the server is running"
	}
}

// Ping returns an error if Redis takes no write, or has room for none but the smallest.
func (s *Store) Ping(ctx context.Context) error {
	const usualWrite = 1 << 20
	if err := s.Cache(ctx, "ping", nil, time.Second); err != nil {
		return err
	}
	info := s.client.InfoMap(ctx, "memory")
	limit, _ := strconv.Atoi(info.Item("Memory", "maxmemory")) // A server that does not say has no limit that we know of.
	used, _ := strconv.Atoi(info.Item("Memory", "used_memory"))
	if limit > 0 && used+usualWrite > limit && info.Item("Memory", "maxmemory_policy") == "noeviction" {
		return research.ErrFull
	}
	return nil
}

// Close passes on any wake-up that a cancelled Next still receives, and disconnects.
func (s *Store) Close() error {
	s.reading.Lock()
	defer s.reading.Unlock()
	if err := s.client.Close(); !errors.Is(err, redis.ErrClosed) {
		return err
	}
	return nil
}

// do runs an operation of store.lua, and sends the script again if the server has forgotten it.
// keys are those that the operation may touch, beside the ones that all operations share.
func (s *Store) do(ctx context.Context, operation string, keys []string, args ...any) *redis.Cmd {
	var declared []string
	for _, name := range []string{"format", "clock", "wakeups", "leases", "names", "catalogue", "changes"} { // in the order of store.lua
		declared = append(declared, s.prefix+name)
	}
	cmd := s.script.Run(ctx, s.client, append(declared, keys...), append([]any{s.format, operation}, args...)...)
	if err := cmd.Err(); err != nil {
		cmd.SetErr(cmp.Or(refusals[err.Error()], asFull(err)))
	}
	return cmd
}

// doOn runs an operation on one run.
func (s *Store) doOn(ctx context.Context, run, operation string, args ...any) *redis.Cmd {
	var keys []string
	for _, kind := range []string{"run", "inbox", "events", "facts", "names"} { // in the order of store.lua
		keys = append(keys, s.key(kind, run))
	}
	return s.do(ctx, operation, keys, append([]any{run}, args...)...)
}

// doAs runs an operation that only the run's owner may.
func (s *Store) doAs(ctx context.Context, lease research.Lease, operation string, args ...any) error {
	return s.doOn(ctx, lease.Run, operation, append([]any{lease.Fence}, args...)...).Err()
}

// asFull turns Redis's errors for full memory, and for a full disk under its append-only file, into research.ErrFull.
// Redis 6 puts words of its own before an error that a script met, so a prefix would not do.
func asFull(err error) error {
	if strings.Contains(err.Error(), "OOM command not allowed") || strings.Contains(err.Error(), "No space left on device") {
		return fmt.Errorf("%w: %w", research.ErrFull, err)
	}
	return err
}

// readRun sends the commands that read queues up, and returns ErrNotFound if there is no such run.
func (s *Store) readRun(ctx context.Context, run string, read func(redis.Pipeliner)) error {
	pipe := s.client.Pipeline() // not a transaction, which a full Redis refuses
	read(pipe)
	exists := pipe.Exists(ctx, s.key("run", run))
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if exists.Val() == 0 {
		return research.ErrNotFound
	}
	return nil
}

func (s *Store) key(kind, id string) string { return s.prefix + kind + ":" + id }

func nilIsNotFound(err error) error {
	if errors.Is(err, redis.Nil) {
		return research.ErrNotFound
	}
	return err
}
