package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research/llm/llmtest"
	"dossier/store/storetest"
)

func (d *desk) withSlack(w *sandboxtest.Workspace) *desk {
	return d.with("SLACK_BOT_TOKEN="+w.BotToken, "SLACK_APP_TOKEN="+w.AppToken, "SLACK_API_URL="+w.APIURL)
}

func TestDoctorPassesARightSetUp(t *testing.T) {
	d := newDesk(t).withDocs().withModel().withSlack(sandboxtest.New(t))
	d = d.with("REDIS_URL="+storetest.StartRedis(t, "appendonly yes").URL(), "DOSSIER_SOURCES=Wikipedia; tavily, docs", "DOSSIER_DOCS=docs")
	out := d.start("doctor").exits(exitDone).out.String()
	contains(t, out, "ok    slack", "ok    store", "ok    model", "ok    wikipedia", "ok    tavily", "ok    docs")
}

func TestDoctorWarnsOfARedisThatCanLoseWorkAndPasses(t *testing.T) {
	managed := storetest.StartRedis(t, "appendonly no", "maxmemory 100mb", "maxmemory-policy allkeys-lru", `rename-command CONFIG ""`)
	out := newDesk(t).withModel().with("REDIS_URL=" + managed.URL()).start("doctor").exits(exitDone).out.String()
	contains(t, out, "ok    store", "warn  store", "appendonly", "noeviction")
}

func TestDoctorNamesTheCauseOfAWrongSetUp(t *testing.T) {
	t.Parallel()
	type breaker func(*desk, *sandboxtest.Workspace) *desk
	set := func(env ...string) breaker {
		return func(d *desk, _ *sandboxtest.Workspace) *desk { return d.with(env...) }
	}
	model := func(fault llmtest.Fault) breaker {
		return func(d *desk, _ *sandboxtest.Workspace) *desk {
			d.model.Hook(func(llmtest.Request) llmtest.Fault { return fault })
			return d
		}
	}
	redis := func(settings ...string) breaker {
		return func(d *desk, _ *sandboxtest.Workspace) *desk {
			return d.with("REDIS_URL=" + storetest.StartRedis(d.t, settings...).URL())
		}
	}
	for name, c := range map[string]struct {
		breaks        breaker
		subject, want string
	}{
		"a wrong bot token":   {set("SLACK_BOT_TOKEN=xoxb-secret-key"), "slack", "SLACK_BOT_TOKEN"},
		"a wrong app token":   {set("SLACK_APP_TOKEN=xapp-secret-key"), "slack", "SLACK_APP_TOKEN"},
		"a wrong model key":   {model(llmtest.Fault{Status: http.StatusUnauthorized}), "model", "OPENAI_API_KEY"},
		"a missing model":     {model(llmtest.Fault{Status: http.StatusNotFound, Message: "The model does not exist"}), "model", "no model named"},
		"a model that prates": {model(llmtest.Fault{Edit: func(string) string { return "Gladly!" }}), "model", "no usable reply"},
		"no model":            {set("OPENAI_BASE_URL=", "OPENAI_API_KEY=", "DOSSIER_MODEL=", "DOSSIER_FAST_MODEL="), "model", "DOSSIER_MODEL=quotes"},
		"a missing folder":    {set("DOSSIER_DOCS=nowhere"), "sources", "nowhere"},
		"a full Redis":        {redis("maxmemory 1"), "store", "is full"},
		"missing scopes": {func(d *desk, w *sandboxtest.Workspace) *desk {
			w.SetScopes("commands", "chat:write")
			return d
		}, "slack", "files:write"},
		"a wrong search key": {func(d *desk, _ *sandboxtest.Workspace) *desk {
			d.web.Fail("tavily", http.StatusUnauthorized)
			return d
		}, "tavily", "TAVILY_API_KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			d, w := newDesk(t), sandboxtest.New(t)
			out := c.breaks(d.withModel().withSlack(w), w).start("doctor").exits(exitFailed).out.String()
			failures := regexp.MustCompile(`(?m)^FAIL +(\w+) +(.*)$`).FindAllStringSubmatch(out, -1)
			if len(failures) != 1 || failures[0][1] != c.subject || !strings.Contains(failures[0][2], c.want) {
				t.Errorf("want one failure, of %s, that names %q:\n%s", c.subject, c.want, out)
			}
			if len(w.Messages(sandbox.General)) > 0 {
				t.Error("the doctor posted in Slack")
			}
		})
	}
}
