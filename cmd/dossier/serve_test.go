package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"syscall"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
	"dossier/store/storetest"
)

func get(t *testing.T, url string) (int, string) {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

// says waits for a pattern in a stream, and returns its first group.
func (s *stream) says(t *testing.T, pattern string) string {
	t.Helper()
	var found []string
	eventually(t, pattern, func() bool {
		found = regexp.MustCompile(pattern).FindStringSubmatch(s.String())
		return found != nil
	})
	return found[1]
}

func TestServeResearchesReportsItsHealthAndTakesTheTerminalsRefresh(t *testing.T) {
	d, w, redis := newDesk(t), sandboxtest.New(t), storetest.StartRedis(t, "appendonly yes")
	d = d.withModel().withSlack(w).with("REDIS_URL="+redis.URL(), "DOSSIER_HTTP_ADDR=127.0.0.1:0")
	p := d.start("serve")
	health := "http://" + p.err.says(t, `address=(\S+)\s`)
	ready := func(want int) func() bool {
		return func() bool {
			status, _ := get(t, health+"/readyz")
			return status == want
		}
	}
	eventually(t, "readiness", ready(http.StatusOK))

	w.Do(w.Command(sandbox.Alice, sandbox.General, sourcetest.Topic))
	outline := w.Await(sandbox.General, sandboxtest.Has("approve"))
	id := decode[result](d.start("runs", "list", "--json").exits(exitDone)).Runs[0].ID
	contains(t, d.start("runs", "resume", "--yes", id).exits(exitFailed).err.String(), "in Slack")
	w.Do(w.Click(sandbox.Alice, outline, "approve"))
	file := w.Await(sandbox.General, sandboxtest.HasFile(".md"))
	contains(t, d.start("runs", "refresh", id).exits(exitDone).err.String(), "lives in Slack")
	w.Await(sandbox.General, sandboxtest.After(file), sandboxtest.Says("changed"))

	contains(t, d.start("runs", "watch", id, "pause").exits(exitFailed).err.String(), "not being watched")
	w.Do(w.Click(sandbox.Alice, w.Await(sandbox.General, sandboxtest.Has("watch")), "watch"))
	w.Await(sandbox.General, sandboxtest.Has("pause-watch"))
	contains(t, d.start("runs", "list").exits(exitDone).out.String(), "watched for "+sandbox.Alice+" every Monday at 09:00 (UTC) · next Mon")
	d.start("runs", "watch", id, "pause").exits(exitDone)
	w.Await(sandbox.General, sandboxtest.Has("resume-watch"))
	if watch := decode[result](d.start("runs", "list", "--json").exits(exitDone)).Runs[0].Watch; watch.Paused == "" {
		t.Errorf("the paused watch is listed as %+v", watch)
	}

	_, metrics := get(t, health+"/metrics")
	contains(t, metrics, `dossier_step_seconds_count{outcome="ok",stage="plan"}`, `dossier_tokens_total{model="writer",type="output"}`,
		`dossier_model_call_seconds_count{model="fast",outcome="ok"}`, `dossier_search_seconds_count{outcome="ok",providers="tavily"}`, "dossier_slack_connected 1")
	for _, label := range regexp.MustCompile(`stage="([^"]*)"`).FindAllStringSubmatch(metrics, -1) {
		if strings.Trim(label[1], "abcdefghijklmnopqrstuvwxyz-") != "" {
			t.Fatalf("the label %s is of one run", label[0])
		}
	}

	redis.Kill()
	eventually(t, "the store to be missed", ready(http.StatusServiceUnavailable))
	if status, _ := get(t, health+"/healthz"); status != http.StatusOK {
		t.Errorf("/healthz is %d while the store is down, which a restart cannot mend", status)
	}
	redis.Restart()
	eventually(t, "the store to be found again", ready(http.StatusOK))

	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	log := p.exits(exitDone).err.String()
	if contains(t, log, "run="+id); strings.Contains(strings.ToLower(log+metrics), "tidal") || strings.Contains(log, w.BotToken) {
		t.Errorf("the log or the metrics hold a token or a run's text:\n%s", log)
	}
}

func TestServeRefusesToStartOnSettingsThatCannotWork(t *testing.T) {
	d, w := newDesk(t), sandboxtest.New(t)
	d = d.withSlack(w)
	contains(t, d.start("serve").exits(exitUsage).err.String(), "DOSSIER_MODEL=quotes")
	contains(t, d.withModel().with("SLACK_BOT_TOKEN=xoxb-secret-key").start("serve").exits(exitFailed).err.String(), "SLACK_BOT_TOKEN")
	contains(t, d.withModel().with("SLACK_APP_TOKEN=xapp-secret-key").start("serve").exits(exitFailed).err.String(), "SLACK_APP_TOKEN")
	contains(t, d.withModel().with("DOSSIER_HTTP_ADDR=9090").start("serve").exits(exitUsage).err.String(), "DOSSIER_HTTP_ADDR")
	d.model.Hook(func(llmtest.Request) llmtest.Fault { return llmtest.Fault{Status: http.StatusUnauthorized} })
	contains(t, d.withModel().start("serve").exits(exitFailed).err.String(), "OPENAI_API_KEY")

	p := d.with("DOSSIER_MODEL=quotes").start("serve")
	w.Connected(1)
	p.interrupt().exits(exitDone)
}

func TestARunsTraceReachesAReceiverWithoutItsText(t *testing.T) {
	d := newDesk(t).withModel()
	batches := make(chan []byte, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && r.URL.Path == "/v1/traces" {
			batches <- body
		}
	}))
	d.write(".env", "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL)
	d.start("research", "--yes", sourcetest.Topic).exits(exitDone)
	receiver.Close()
	close(batches)

	var all collector.ExportTraceServiceRequest
	for batch := range batches {
		must(t, proto.UnmarshalOptions{Merge: true}.Unmarshal(batch, &all))
	}
	names, traces := map[string]int{}, map[string]bool{}
	for _, resource := range all.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				names[span.Name]++
				traces[string(span.TraceId)] = true
			}
		}
	}
	if len(traces) != 1 || names["run"] != 1 || names["plan"] == 0 || names["search"] == 0 || names["chat writer"]+names["chat fast"] != len(d.model.Requests()) {
		t.Errorf("%d model calls gave %d traces of these spans: %v", len(d.model.Requests()), len(traces), names)
	}
	text := strings.ToLower(all.String())
	if contains(t, text, "gen_ai.usage.input_tokens", "service.name"); strings.Contains(text, "tidal") || strings.Contains(text, "secret-key") {
		t.Error("the trace holds a key or the run's text")
	}
}

func TestServeKeepsTheFolderToItsAudienceAndReadsANamedChannel(t *testing.T) {
	d := newDesk(t)
	w := sandboxtest.New(t)
	d = d.withDocs().withModel().withSlack(w).with("DOSSIER_DOCS=docs", "DOSSIER_SOURCES=docs,tavily", "DOSSIER_DOCS_AUDIENCE=strategy")
	d.start("serve")
	w.Connected(1)
	for channel, want := range map[string]string{
		sandbox.General:  "Sources: Web (Tavily)\n",
		sandbox.Strategy: "Sources: Web (Tavily), Your documents, #strategy\n",
	} {
		w.Do(w.Command(sandbox.Alice, channel, "--quick "+sourcetest.Topic+" in #strategy"))
		contains(t, w.Await(channel, sandboxtest.Has("approve")).String(), want)
	}
}
