//go:build unix

package crashtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"flag"
	mathrand "math/rand/v2"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

var runs = flag.Int("runs", 0, "ask killed replicas for this many reports, and kill until the last; 0 is six reports and four kills")

// A cluster is processes of the real program, on one real Redis.
type cluster struct {
	services
	t      *testing.T
	binary string
	slack  *sandboxtest.Workspace
	redis  *storetest.RedisServer
}

type replica struct {
	*exec.Cmd
	key string // tells its model calls from the others'
}

func (c *cluster) start() replica {
	r := replica{exec.CommandContext(c.t.Context(), c.binary, "serve"), rand.Text()}
	log := new(bytes.Buffer)
	r.Dir, r.Stderr = c.t.TempDir(), log
	r.Env = []string{
		"SLACK_BOT_TOKEN=" + c.slack.BotToken, "SLACK_APP_TOKEN=" + c.slack.AppToken, "SLACK_API_URL=" + c.slack.APIURL,
		"OPENAI_BASE_URL=" + c.model.URL, "OPENAI_API_KEY=" + r.key, "DOSSIER_MODEL=writer",
		"DOSSIER_SOURCES=tavily", "DOSSIER_TAVILY_URL=" + c.web.URL, "TAVILY_API_KEY=tavily-key", "DOSSIER_ALLOW_HOSTS=127.0.0.1",
		"REDIS_URL=" + c.redis.URL(), "DOSSIER_DATA_DIR=" + r.Dir, "DOSSIER_LOG_LEVEL=warn",
		"DOSSIER_DAILY_TOKENS_PERSON=1000000000", "DOSSIER_DAILY_TOKENS_WORKSPACE=1000000000",
	}
	must(c.t, r.Start())
	c.t.Cleanup(func() {
		_ = r.Wait() // the test's context has killed it
		if c.t.Failed() && log.Len() > 0 {
			c.t.Logf("process %d:\n%s", r.Process.Pid, log)
		}
	})
	return r
}

// insist repeats a command or a click until a replica acknowledges it.
func insist(ctx context.Context, d *sandbox.Delivery) {
	for d.Wait() != nil && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
		d = d.Again()
	}
}

func (c *cluster) reports() int {
	return len(c.slack.Find(sandbox.General, sandboxtest.HasFile(".md")))
}

// check waits until no run has an owner or waits for one, and then wants exactly n whole threads.
func (c *cluster) check(n int) {
	t, client := c.t, redis.NewClient(&redis.Options{Addr: c.redis.Addr()})
	defer func() { must(t, client.Close()) }()
	ctx, cancel := context.WithTimeout(t.Context(), patience+time.Duration(n)*5*time.Second) // Slack rations the last edits
	defer cancel()
	if !poll(ctx, func() bool {
		time.Sleep(100 * time.Millisecond)
		busy, err := client.Eval(ctx, "return redis.call('ZCARD', KEYS[1]) + redis.call('XLEN', KEYS[2])", []string{"dossier:leases", "dossier:wakeups"}).Int()
		return err == nil && busy == 0 && c.reports() >= n
	}) {
		t.Error("the runs did not all come to rest")
	}
	threads, data := roots(c.slack), storetest.Open(t, store.Config{RedisURL: c.redis.URL()})
	if len(threads) != n || c.reports() != n {
		t.Errorf("%d threads and %d reports, want %d", len(threads), c.reports(), n)
	}
	for _, root := range threads {
		run := storedRun(t, data, root)
		checkThread(t, c.slack, root, run)
		checkQuotes(t, data, c.web, run)
	}
}

// stallWriting starts a run on a new replica, and returns once that is waiting for the writer.
func (c *cluster) stallWriting() (owner replica, resume func()) {
	owner, stalled := c.start(), make(chan struct{})
	c.model.Hook(func(r llmtest.Request) llmtest.Fault {
		if r.Task == "write" && r.Key == owner.key {
			return llmtest.Fault{Hold: stalled}
		}
		return llmtest.Fault{}
	})
	c.slack.Connected(2)
	c.slack.Do(c.slack.Command(sandbox.Alice, sandbox.General, sourcetest.Topic+" --yes"))
	await(c.t, "the writing", func() bool { return len(c.model.Requests("write")) > 0 })
	return owner, func() { close(stalled) }
}

func TestRealProcesses(t *testing.T) {
	t.Parallel()
	storetest.StartRedis(t).Kill() // skips before the build if there is no Redis
	binary := build(t)
	var all sync.WaitGroup // they mostly wait, so more may run at once than t.Parallel allows
	defer all.Wait()
	for name, test := range map[string]func(*cluster){
		"killed replicas give each report once": (*cluster).killReplicas,
		"SIGTERM hands over at once":            (*cluster).terminate,
		"a Redis restart is ridden out":         (*cluster).restartRedis,
	} {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				test(&cluster{newServices(t), t, binary, sandboxtest.New(t), storetest.StartRedis(t, "appendonly yes")})
			})
		})
	}
}

func (c *cluster) killReplicas() {
	n, mostKills := 6, 4
	if *runs > 0 {
		n, mostKills = *runs, 60+3**runs
	}
	ctx, random := c.t.Context(), mathrand.New(mathrand.NewPCG(*seed, 0))
	c.model.SetLatency(0.2)
	c.slack.AckTimeout = sandbox.RealAckTimeout
	replicas := []replica{c.start(), c.start(), c.start()}
	c.slack.Connected(6)
	for range n {
		go insist(ctx, c.slack.Command(sandbox.Alice, sandbox.General, sourcetest.Topic))
	}
	go func() {
		for approved := map[string]bool{}; len(approved) < n && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			for _, outline := range c.slack.Find(sandbox.General, sandboxtest.Has("approve")) {
				if !approved[outline.Thread] {
					approved[outline.Thread] = true
					go insist(ctx, c.slack.Click(sandbox.Alice, outline, "approve"))
				}
			}
		}
	}()
	start, kills, interrupted := time.Now(), 0, 0
	hasWorked := func(r replica) bool { return c.calls(r.key) > 1 } // one is the check of the key at start-up
	await(c.t, "some work", func() bool { return slices.ContainsFunc(replicas, hasWorked) })
	for ; kills < mostKills && c.reports()+len(c.slack.Find(sandbox.General, sandboxtest.Has("retry"))) < n; kills++ {
		victim := slices.IndexFunc(replicas, hasWorked)
		if kills > 0 {
			// A steady beat that divides the lease would hit the same runs each time that they change hands.
			time.Sleep(time.Second + time.Duration(random.IntN(2000))*time.Millisecond)
			victim = random.IntN(len(replicas))
		}
		must(c.t, replicas[victim].Process.Kill())
		_ = replicas[victim].Wait() // says that it was killed
		if hasWorked(replicas[victim]) {
			interrupted++
		}
		replicas[victim] = c.start()
	}
	c.t.Logf("%d reports after %v and %d kills, %d of a replica that had worked", c.reports(), time.Since(start).Round(time.Second), kills, interrupted)
	c.check(n)
	c.t.Logf("at rest after %v and %d model calls", time.Since(start).Round(time.Second), len(c.model.Requests()))
}

func (c *cluster) terminate() {
	owner, _ := c.stallWriting()
	c.start()
	c.slack.Connected(4)
	client := redisOf(c.t, store.Config{RedisURL: c.redis.URL()})
	run := "dossier:run:" + markOf(roots(c.slack)[0].Metadata).Run
	fence := client.HGet(c.t.Context(), run, "fence").Val()
	must(c.t, owner.Process.Signal(syscall.SIGTERM))
	if err := owner.Wait(); err != nil {
		c.t.Errorf("after SIGTERM: %v", err)
	}
	if client.HGet(c.t.Context(), run, "fence").Val() == fence {
		c.t.Error("the other replica has to wait for the lease's end")
	}
	c.check(1)
}

func (c *cluster) restartRedis() {
	_, resume := c.stallWriting()
	c.redis.Kill()
	resume() // so there are results to store, and nowhere to store them
	time.Sleep(3 * time.Second)
	c.redis.Restart()
	c.check(1)
	asked := map[string]bool{}
	for _, request := range c.model.Requests("write") {
		if asked[request.User] {
			c.t.Error("a section was paid for again")
		}
		asked[request.User] = true
	}
}
