package main

import (
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
)

func TestLiveDoctorTriesEachKindAndLeavesNothing(t *testing.T) {
	w := sandboxtest.New(t)
	out := newDesk(t).withModel().withSlack(w).start("doctor", "--live", "#General").exits(exitDone).out.String()
	for _, kind := range []string{
		"first message", "outline", "section", "table", "longest message", "closing message", "failure", "shared card", ".md file", ".html file",
	} {
		contains(t, out, kind+": Slack took every step")
	}
	posts := len(w.Calls("chat.postMessage"))
	if posts != 8 || len(w.Calls("chat.update")) != posts || len(w.Messages(sandbox.General)) > 0 {
		t.Errorf("%d posts and %d edits left this:\n%s", posts, len(w.Calls("chat.update")), w.Transcript(sandbox.General))
	}
}

func TestLiveDoctorSaysWhatSlackRefused(t *testing.T) {
	w := sandboxtest.New(t)
	w.BanFileTypes("html")
	w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
		if strings.Contains(call.Params.Get("blocks"), `"table"`) {
			fault.Error = "invalid_blocks"
		}
		return fault
	})
	d := newDesk(t).withModel().withSlack(w)
	out := d.start("doctor", "--live", sandbox.Unjoined).exits(exitFailed).out.String()
	contains(t, out, "table: The call to post it was refused (invalid_blocks", ".html file: The call to upload it was refused (file_type_not")
	if strings.Count(out, "FAIL") != 2 || len(w.Messages(sandbox.Unjoined)) > 0 {
		t.Errorf("want two failures and an empty channel:\n%s%s", out, w.Transcript(sandbox.Unjoined))
	}
	contains(t, d.start("doctor", "--live", "hiring").exits(exitFailed).out.String(), "no channel named #hiring", "/invite")
}
