package crashtest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

func TestTroubleWithTheStoreIsTold(t *testing.T) {
	t.Parallel()
	storetest.StartRedis(t).Kill() // skips before the build if there is no Redis
	binary := build(t)
	for name, test := range map[string]func(*installation, *storetest.RedisServer){
		"Redis restarts empty": (*installation).loseEverything,
		"Redis is full":        (*installation).fillUp,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := storetest.StartRedis(t)
			test(newInstallation(t, binary, store.Config{RedisURL: server.URL()}), server)
		})
	}
}

// stallRun starts a report, and returns its first message once the model is at work. The model answers after resume.
func (in *installation) stallRun(topic string) (root sandbox.Message, resume func()) {
	stalled := make(chan struct{})
	before := len(in.model.Requests())
	in.model.Hook(func(llmtest.Request) llmtest.Fault { return llmtest.Fault{Hold: stalled} })
	in.slack.Do(in.slack.Command(sandbox.Alice, sandbox.General, topic+" --quick --yes"))
	await(in.t, "a call to the model", func() bool { return len(in.model.Requests()) > before })
	return in.slack.Await(sandbox.General, sandboxtest.Has("stop")), func() { close(stalled) }
}

func (in *installation) loseEverything(server *storetest.RedisServer) {
	stop := in.serve()
	// Redis goes while Slack is taking a post, which is when a deleted run's post would be taken back.
	in.slack.Hook(func(call sandbox.Call) sandbox.Fault {
		if strings.HasPrefix(postOf(call), "section/") {
			in.slack.Hook(nil)
			server.Restart()
		}
		return sandbox.Fault{}
	})
	root, resume := in.stallRun(sourcetest.JapaneseTopic)
	resume()
	in.slack.Await(sandbox.General, sandboxtest.Under(root), sandboxtest.Says("失われました"))

	in.slack.Do(in.slack.Command(sandbox.Alice, sandbox.Strategy, sourcetest.Question+" --ask"))
	in.slack.Await(sandbox.Strategy, sandboxtest.Says(sourcetest.Answer))
	in.awaitRest()
	stop()
	for _, call := range in.slack.Calls("chat.delete") {
		if call.Params.Get("channel") == sandbox.General {
			in.t.Errorf("a message of the lost run was deleted:\n%s", in.slack.Transcript(sandbox.General))
		}
	}
}

func (in *installation) fillUp(*storetest.RedisServer) {
	t := in.t
	limitMemory := func(bytes string) { must(t, redisOf(t, in.config).ConfigSet(t.Context(), "maxmemory", bytes).Err()) }
	in.run("ask", sourcetest.Question)
	old := strings.Fields(strings.Split(string(in.run("runs", "list")), "\n")[1])[0]
	address := freeAddress(t)
	defer in.serve("--http-addr", address)()
	root, resume := in.stallRun(sourcetest.Topic)

	limitMemory("1")
	resume()
	in.slack.Await(sandbox.General, sandboxtest.Says("The store is full"), sandboxtest.Says("goes on by itself"))
	in.slack.Do(in.slack.Command(sandbox.Bob, sandbox.General, sourcetest.Topic))
	in.slack.Await(sandbox.General, sandboxtest.OnlyFor(sandbox.Bob), sandboxtest.Says("The store is full"))
	if got := readiness(t, address); got != "503 the store is full" {
		t.Errorf("/readyz = %s", got)
	}
	refused := in.command("ask", sourcetest.Question)
	if err := refused.Run(); err == nil || !strings.Contains(fmt.Sprint(refused.Stderr), "The store is full") {
		t.Errorf("dossier ask = %v\n%s", err, refused.Stderr)
	}
	in.run("runs", "delete", old)

	limitMemory("0")
	in.slack.Await(sandbox.General, sandboxtest.Under(root), sandboxtest.HasFile(".md"))
	if got := readiness(t, address); got != "200 ok" {
		t.Errorf("with room again, /readyz = %s", got)
	}
	if told := in.slack.Find(sandbox.General, sandboxtest.Says("goes on by itself")); len(told) != 1 {
		t.Errorf("the run said %d times that the store is full", len(told))
	}
}

func freeAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

func readiness(t *testing.T, address string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/readyz", nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	body, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
}
