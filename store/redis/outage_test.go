package redis_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"dossier/research"
	"dossier/store/storetest"
)

func TestARestartIsRiddenOut(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t, "appendonly yes"), t.Context()
	s := open(t, server.URL(), "")
	queue(t, s, "held")
	lease := next(t, s, "held")
	must(t, s.Put(ctx, lease, map[string][]byte{"before": {1}}))
	queue(t, s, "waiting")

	server.Kill()
	if err := s.Renew(ctx, lease, long); err == nil || errors.Is(err, research.ErrLeaseLost) {
		t.Errorf("Renew with Redis down = %v, want it out of reach", err)
	}
	server.Restart()
	eventually(t, "Put", func() error { return s.Put(ctx, lease, map[string][]byte{"after": {2}}) })
	if facts, err := s.Facts(ctx, "held"); err != nil || len(facts) != 2 {
		t.Errorf("Facts = %v, %v; want those from before and after", facts, err)
	}
	next(t, s, "waiting")
}

func TestARedisThatComesBackEmptyRepeatsNoFenceOrCursor(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t), t.Context()
	s, entry := open(t, server.URL(), ""), map[string][]byte{research.EntryKey: {1}}
	queue(t, s, "r")
	old := next(t, s, "r")
	must(t, s.Put(ctx, old, entry))
	_, cursor, err := s.Catalogue(ctx, 0)
	must(t, err)

	server.Restart()
	queue(t, s, "r")
	must(t, s.Put(ctx, next(t, s, "r"), entry))
	if err := s.Put(ctx, old, entry); !errors.Is(err, research.ErrLeaseLost) {
		t.Errorf("the old owner's Put = %v, want ErrLeaseLost", err)
	}
	if entries, _, err := s.Catalogue(ctx, cursor); err != nil || len(entries) != 1 {
		t.Errorf("Catalogue from the old cursor = %v, %v; want the new entry", entries, err)
	}
}

func TestASentinelFailoverThatLosesWritesIsRiddenOut(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	primary := storetest.StartRedis(t, "repl-diskless-sync-delay 0")
	replica := storetest.StartRedis(t, fmt.Sprint("replicaof 127.0.0.1 ", primary.Port))
	cli := operator(t, primary)
	replicated := func() error {
		pipe := cli.Pipeline()
		pipe.Incr(ctx, "mark") // WAIT counts from this connection's last write
		copies := pipe.Do(ctx, "WAIT", 1, 100)
		if _, err := pipe.Exec(ctx); err != nil || copies.Val() != int64(1) {
			return errors.Join(err, errors.New("the replica is behind"))
		}
		return nil
	}
	eventually(t, "first copy", replicated)
	sentinel := storetest.StartRedis(t, fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1", primary.Port),
		"sentinel down-after-milliseconds main 1000", "sentinel failover-timeout main 2000")
	watcher := goredis.NewSentinelClient(&goredis.Options{Addr: sentinel.Addr()})
	defer func() { must(t, watcher.Close()) }()
	eventually(t, "Sentinel", func() error {
		if known := watcher.Replicas(ctx, "main").Val(); len(known) == 0 || known[0]["master-link-status"] != "ok" {
			return errors.New("it knows of no replica")
		}
		return nil
	})

	s := open(t, sentinel.URL()+"?master_name=main", "")
	queue(t, s, "held")
	held := next(t, s, "held")
	queue(t, s, "contested")
	eventually(t, "second copy", replicated)
	must(t, cli.Do(ctx, "ACL", "SETUSER", "default", "-psync", "-sync").Err())
	must(t, cli.ClientKillByFilter(ctx, "TYPE", "replica").Err())
	forgotten := next(t, s, "contested") // the replica never hears of this lease
	primary.Kill()

	eventually(t, "Put", func() error { return s.Put(ctx, held, map[string][]byte{"after": {1}}) })
	if !operator(t, replica).HExists(ctx, "dossier:facts:held", "after").Val() {
		t.Error("the write did not reach the promoted replica")
	}
	if lease := next(t, s, "contested"); lease.Fence <= forgotten.Fence {
		t.Errorf("fence went from %d to %d", forgotten.Fence, lease.Fence)
	}
	if err := s.Renew(ctx, forgotten, long); !errors.Is(err, research.ErrLeaseLost) {
		t.Errorf("Renew of the forgotten lease = %v, want ErrLeaseLost", err)
	}
}

// lossyProxy stands before a server, and drops the connection in place of every other reply to a script.
func lossyProxy(t *testing.T, server *storetest.RedisServer) (url string, lost *atomic.Int32) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	var scripts atomic.Int32
	lost = new(atomic.Int32)
	relay := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		upstream, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Addr())
		if err != nil {
			return
		}
		defer func() { _ = upstream.Close() }()
		var drop atomic.Bool
		go func() {
			_, _ = io.Copy(upstream, io.TeeReader(client, writerFunc(func(request []byte) (int, error) {
				drop.Store(bytes.Contains(request, []byte("evalsha")) && scripts.Add(1)%2 == 1)
				return len(request), nil
			})))
		}()
		_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
			if drop.Load() {
				lost.Add(1)
				return 0, io.EOF
			}
			return client.Write(reply)
		}), upstream)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return "redis://" + listener.Addr().String(), lost
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestACommandThatRunsTwiceTakesEffectOnce(t *testing.T) {
	t.Parallel()
	url, lost := lossyProxy(t, storetest.StartRedis(t))
	s, ctx := open(t, url, ""), t.Context()
	queue(t, s, "next")
	must(t, s.Renew(ctx, next(t, s, "next"), long))
	queue(t, s, "claimed")
	must(t, s.Append(ctx, "claimed", "e", []byte("reply")))
	_, claiming := s.Claim(ctx, "claimed", long)
	events, reading := s.Inbox(ctx, "claimed", 0)
	total, adding := s.Add(ctx, "spent", 7, long)
	wait, taking := s.Take(ctx, "wiki", time.Hour, 1)
	must(t, errors.Join(claiming, reading, adding, taking))
	if got := fmt.Sprintf("%s %d %v", events, total, wait); got != "[start reply] 7 0s" {
		t.Errorf("inbox, total and wait = %s", got)
	}
	if lost.Load() < 8 {
		t.Errorf("only %d replies were lost, so not every call was repeated", lost.Load())
	}
}

func TestWaitingReplicasTakeTurns(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t), t.Context()
	cli, taken := operator(t, server), make(chan int, 9)
	for replica := range 3 {
		s := open(t, server.URL(), "")
		go func() {
			for _, err := s.Next(ctx, long); err == nil; _, err = s.Next(ctx, long) {
				taken <- replica
			}
		}()
	}
	s, shares := open(t, server.URL(), ""), map[int]int{}
	for i := range 30 {
		eventually(t, "readers", func() error {
			if !strings.Contains(cli.Info(ctx, "clients").Val(), "blocked_clients:3") {
				return errors.New("not all are waiting")
			}
			return nil
		})
		queue(t, s, fmt.Sprint(i))
		shares[<-taken]++
	}
	if min(shares[0], shares[1], shares[2]) < 5 {
		t.Errorf("30 runs were shared as %v", shares)
	}
}
