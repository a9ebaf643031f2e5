package redis_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"dossier/research"
	"dossier/store/redis"
	"dossier/store/storetest"
)

const long = time.Minute

func TestMain(m *testing.M) {
	redis.LogTo(nil)
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url, prefix string) *redis.Store {
	t.Helper()
	s, err := redis.Open(t.Context(), url, prefix, research.FormatVersion)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// operator returns a plain client, for what redis-cli would do.
func operator(t *testing.T, server *storetest.RedisServer) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr()})
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

func eventually(t *testing.T, what string, try func() error) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		}
		if time.Since(start) > 40*time.Second {
			t.Fatalf("%s: %v", what, err)
		}
	}
}

func queue(t *testing.T, s research.Store, run string) {
	t.Helper()
	must(t, s.Create(t.Context(), run, true, "start", []byte("start")))
}

func next(t *testing.T, s research.Store, run string) research.Lease {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	lease, err := s.Next(ctx, long)
	if err != nil || lease.Run != run {
		t.Fatalf("Next = %v, %v; want %s", lease, err, run)
	}
	return lease
}

func TestKeysAreReadableAndGoWithTheirRun(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t), t.Context()
	s, other, cli := open(t, server.URL(), "team:"), open(t, server.URL(), ""), operator(t, server)
	wantKeys := func(want string) {
		t.Helper()
		if got := strings.Join(slices.Sorted(slices.Values(cli.Keys(ctx, "*").Val())), " "); got != want {
			t.Errorf("keys = %s\nwant   %s", got, want)
		}
	}
	queue(t, s, "r")
	lease := next(t, s, "r")
	must(t, s.Put(ctx, lease, map[string][]byte{research.EntryKey: []byte("{}")}))
	must(t, s.Link(ctx, lease, "thread"))
	wantKeys("dossier:format team:catalogue team:changes team:clock team:events:r team:facts:r team:format " +
		"team:inbox:r team:leases team:names team:names:r team:run:r team:wakeups")
	if _, err := other.Facts(ctx, "r"); !errors.Is(err, research.ErrNotFound) {
		t.Errorf("under another prefix, Facts = %v", err)
	}
	must(t, s.Delete(ctx, lease))
	wantKeys("dossier:format team:changes team:clock team:format team:wakeups")
}

func TestTheStreamHoldsOneEntryForEachWaitingRun(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t), t.Context()
	s, cli := open(t, server.URL(), ""), operator(t, server)
	queue(t, s, "a")
	queue(t, s, "b")
	for i := range 20 {
		must(t, s.Append(ctx, "b", fmt.Sprint(i), nil))
	}
	for waiting, run := range []string{"a", "b"} {
		if n := cli.XLen(ctx, "dossier:wakeups").Val(); n != int64(2-waiting) {
			t.Errorf("%d entries for %d runs", n, 2-waiting)
		}
		next(t, s, run)
	}
	pending, err := cli.XPending(ctx, "dossier:wakeups", "workers").Result()
	must(t, err)
	if n := cli.XLen(ctx, "dossier:wakeups").Val(); n != 0 || pending.Count != 0 {
		t.Errorf("%d entries and %d pending are left", n, pending.Count)
	}
}

func TestAWakeUpOutlivesItsReaderAndItsGroup(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t), t.Context()
	s, cli := open(t, server.URL(), ""), operator(t, server)
	queue(t, s, "first")
	next(t, s, "first")
	readAndDie := func(run string) {
		queue(t, s, run)
		must(t, cli.XReadGroup(ctx, &goredis.XReadGroupArgs{Streams: []string{"dossier:wakeups", ">"}, Group: "workers", Consumer: "dead"}).Err())
	}
	readAndDie("reclaimed")
	next(t, s, "reclaimed")

	readAndDie("regrouped")
	must(t, cli.XGroupDestroy(ctx, "dossier:wakeups", "workers").Err())
	must(t, cli.ScriptFlush(ctx).Err())
	next(t, s, "regrouped")
}

func TestANewerFormatIsRefusedAndUntouched(t *testing.T) {
	t.Parallel()
	server, ctx := storetest.StartRedis(t), t.Context()
	running, cli := open(t, server.URL(), ""), operator(t, server)
	queue(t, running, "held")
	lease := next(t, running, "held")
	queue(t, running, "waiting")
	must(t, cli.Incr(ctx, "dossier:format").Err())
	dump := func() map[string]string {
		all := map[string]string{}
		for _, key := range cli.Keys(ctx, "*").Val() {
			all[key] = cli.Dump(ctx, key).Val()
		}
		return all
	}
	before := dump()
	_, opening := redis.Open(ctx, server.URL(), "", research.FormatVersion)
	_, taking := running.Next(ctx, long)
	for i, err := range []error{opening, taking, running.Ping(ctx), running.Delete(ctx, lease), running.Cache(ctx, "k", nil, long)} {
		if !errors.Is(err, research.ErrNewerFormat) {
			t.Errorf("call %d = %v, want ErrNewerFormat", i, err)
		}
	}
	if !maps.Equal(before, dump()) {
		t.Error("the data was changed")
	}
}

func TestAnOlderFormatIsRaisedAndThenRefusedByItsRelease(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	url := storetest.RedisURL(t)
	older := open(t, url, "")
	queue(t, older, "r")
	lease := next(t, older, "r")
	must(t, older.Put(ctx, lease, map[string][]byte{"kept": {1}}))

	newer, err := redis.Open(ctx, url, "", research.FormatVersion+1)
	must(t, err)
	defer func() { must(t, newer.Close()) }()
	_, opening := redis.Open(ctx, url, "", research.FormatVersion)
	for _, err := range []error{opening, older.Put(ctx, lease, nil)} {
		if !errors.Is(err, research.ErrNewerFormat) {
			t.Errorf("the older release got %v, want ErrNewerFormat", err)
		}
	}
	must(t, newer.Put(ctx, lease, map[string][]byte{"added": {2}}))
	if facts, err := newer.Facts(ctx, "r"); err != nil || len(facts) != 2 {
		t.Errorf("Facts = %v, %v; want the old one and the new", facts, err)
	}
}

func TestSettingsThatLoseWorkAreWarnedOf(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, want []string }{
		"sound":          {[]string{"appendonly yes", "maxmemory 50mb"}, nil},
		"never full":     {[]string{"appendonly yes", "maxmemory-policy allkeys-lru"}, nil},
		"stock":          {nil, []string{"set appendonly yes"}},
		"evicts caches":  {[]string{"appendonly yes", "maxmemory 50mb", "maxmemory-policy volatile-lru"}, []string{"daily caps"}},
		"refuses CONFIG": {[]string{`rename-command CONFIG ""`, "maxmemory 50mb", "maxmemory-policy allkeys-lru"}, []string{"set appendonly yes", "drops runs"}},
		"refuses INFO":   {[]string{`rename-command INFO ""`}, []string{"check that appendonly", "check that maxmemory-policy"}},
	} {
		got := open(t, storetest.StartRedis(t, c.settings...).URL(), "").Warnings(t.Context())
		if !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: warnings = %q, want %q", name, got, c.want)
		}
	}
}

func TestAFullRedisRefusesNewDataAndStillDeletes(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := storetest.StartRedis(t)
	s := open(t, server.URL(), "")
	queue(t, s, "r")
	lease := next(t, s, "r")
	must(t, s.Put(ctx, lease, map[string][]byte{"old": {1}}))
	must(t, operator(t, server).ConfigSet(ctx, "maxmemory", "1").Err())
	for call, err := range map[string]error{
		"Put":    s.Put(ctx, lease, map[string][]byte{"a": {1}, "b": {2}, "old": nil}),
		"Create": s.Create(ctx, "other", true, "start", nil),
		"Append": s.Append(ctx, "r", "reply", nil),
		"Ping":   s.Ping(ctx),
	} {
		if !errors.Is(err, research.ErrFull) {
			t.Errorf("%s = %v, want ErrFull", call, err)
		}
	}
	if facts, err := s.Facts(ctx, "r"); err != nil || len(facts) != 1 || facts["old"] == nil {
		t.Errorf("Facts = %v, %v; want only the old one", facts, err)
	}
	must(t, s.Renew(ctx, lease, long))
	must(t, s.Release(ctx, lease, 0))

	// The operator may have upgraded in the hope that it helps.
	command, err := redis.Open(ctx, server.URL(), "", research.FormatVersion+1)
	must(t, err)
	defer func() { must(t, command.Close()) }()
	lease, err = command.Claim(ctx, "r", long)
	must(t, err)
	must(t, command.Delete(ctx, lease))
}

func TestARedisWithRoomOnlyForAPingIsFull(t *testing.T) {
	t.Parallel()
	server := storetest.StartRedis(t)
	s := open(t, server.URL(), "")
	admin := operator(t, server)
	for room, want := range map[int]error{300 << 10: research.ErrFull, 8 << 20: nil} {
		used, err := strconv.Atoi(admin.InfoMap(t.Context(), "memory").Item("Memory", "used_memory"))
		must(t, err)
		must(t, admin.ConfigSet(t.Context(), "maxmemory", strconv.Itoa(used+room)).Err())
		if err := s.Ping(t.Context()); !errors.Is(err, want) {
			t.Errorf("with room for %d bytes, Ping = %v", room, err)
		}
	}
}

func TestALostRunIsToldFromADeletedOne(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := storetest.StartRedis(t)
	s := open(t, server.URL(), "")
	listed := func(run string) research.Lease {
		queue(t, s, run)
		lease := next(t, s, run)
		must(t, s.Put(ctx, lease, map[string][]byte{research.EntryKey: {1}}))
		return lease
	}
	wantLost := func(lease research.Lease, lost bool) {
		t.Helper()
		err := s.Renew(ctx, lease, long)
		if !errors.Is(err, research.ErrLeaseLost) || errors.Is(err, research.ErrRunLost) != lost {
			t.Errorf("Renew of the %s run = %v", lease.Run, err)
		}
	}
	deleted := listed("deleted")
	must(t, s.Delete(ctx, deleted))
	wantLost(deleted, false)
	released := listed("released")
	must(t, s.Release(ctx, released, 1))
	wantLost(released, false)
	evicted := listed("evicted")
	must(t, operator(t, server).Del(ctx, "dossier:run:evicted").Err())
	wantLost(evicted, true)
	forgotten := listed("forgotten")
	server.Restart()
	wantLost(forgotten, true)
}

// Some servers refuse a script that touches a key which it did not declare. Redis does not, so its MONITOR is read.
func TestScriptsTouchOnlyTheKeysThatTheyDeclare(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := storetest.StartRedis(t)
	monitor, err := new(net.Dialer).DialContext(ctx, "tcp", server.Addr())
	must(t, err)
	defer func() { must(t, monitor.Close()) }()
	_, err = fmt.Fprint(monitor, "MONITOR\r\n")
	must(t, err)
	lines := bufio.NewScanner(monitor)
	lines.Scan() // it has begun

	s := open(t, server.URL(), "")
	for _, run := range []string{"first", "second"} { // the second takes the first one's name
		queue(t, s, run)
		_, err := s.Claim(ctx, run, 0)
		must(t, err)
		lease := next(t, s, run) // the claim has expired
		_, adding := s.Add(ctx, "spent", 1, long)
		_, taking := s.Take(ctx, "wiki", time.Second, 5)
		must(t, errors.Join(adding, taking, s.Ping(ctx), s.Append(ctx, run, "reply", nil), s.Renew(ctx, lease, long),
			s.Put(ctx, lease, map[string][]byte{research.EntryKey: {1}}), s.Link(ctx, lease, "thread"), s.Release(ctx, lease, 2)))
	}
	lease, err := s.Claim(ctx, "first", long)
	must(t, err)
	must(t, s.Delete(ctx, lease))
	if run, err := s.Lookup(ctx, "thread"); run != "second" {
		t.Errorf("Lookup = %q, %v; want the name to stay with the run that took it", run, err)
	}
	must(t, operator(t, server).Echo(ctx, "the end").Err())

	var declared []string
	touched := 0
	for lines.Scan() && !strings.Contains(lines.Text(), "the end") {
		caller, command, _ := strings.Cut(lines.Text(), "] ")
		words := strings.Split(command[1:len(command)-1], `" "`)
		if strings.HasPrefix(words[0], "eval") {
			count, err := strconv.Atoi(words[2])
			must(t, err)
			declared = words[3 : 3+count]
		}
		for _, word := range words {
			if strings.HasSuffix(caller, " lua") && strings.HasPrefix(word, "dossier:") {
				touched++
				if !slices.Contains(declared, word) {
					t.Errorf("%s touches a key outside %v", command, declared)
				}
			}
		}
	}
	if touched == 0 {
		t.Error("the monitor saw no script at work")
	}
}
