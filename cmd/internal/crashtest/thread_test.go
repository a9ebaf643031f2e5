package crashtest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/source/sourcetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A mark is the metadata by which the bot knows its posts.
type mark struct{ Run, Post string }

func markOf(metadata *sandbox.Metadata) (m mark) {
	if metadata != nil {
		_ = json.Unmarshal(metadata.Payload, &m) // anything else is no mark
	}
	return m
}

// postOf names the message that a Slack call writes, if it says.
func postOf(call sandbox.Call) string {
	var metadata sandbox.Metadata
	_ = json.Unmarshal([]byte(call.Params.Get("metadata")), &metadata)
	return markOf(&metadata).Post
}

func roots(slack *sandboxtest.Workspace) []sandbox.Message {
	return slack.Find(sandbox.General, func(m sandbox.Message) bool { return m.OnlyFor == "" && cmp.Or(m.Thread, m.TS) == m.TS })
}

// checkThread checks that a finished run's thread has every message once, in order, and nothing left to press.
func checkThread(t *testing.T, slack *sandboxtest.Workspace, root sandbox.Message, run research.Run) {
	t.Helper()
	if run.Status != research.Done || len(run.Report.Sections) == 0 {
		t.Errorf("run %s is %s with %d sections: %v", run.ID, run.Status, len(run.Report.Sections), run.Problem)
		return
	}
	slack.Await(sandbox.General, sandboxtest.Under(root), sandboxtest.HasFile(".md")) // Slack shows an upload a little later
	thread := slack.Thread(sandbox.General, root.TS)
	var posts, texts, files []string
	for _, m := range thread {
		if post := markOf(m.Metadata).Post; post != "" {
			posts = append(posts, post)
		}
		for _, file := range m.Files {
			files = append(files, file.Filetype)
		}
		if m.Blocks.Action("approve") != nil || m.Blocks.Action("stop") != nil {
			t.Errorf("a finished thread still offers to approve or stop:\n%s", m)
		}
		texts = append(texts, m.String())
	}
	for _, list := range [][]string{posts, texts, files} {
		if len(slices.Compact(slices.Sorted(slices.Values(list)))) != len(list) {
			t.Errorf("something is there twice among the posts %v and the files %v", posts, files)
			return
		}
	}
	last := 0
	for _, section := range run.Report.Sections {
		at := slices.IndexFunc(thread, func(m sandbox.Message) bool { return markOf(m.Metadata).Post == "section/"+section.ID })
		if at <= last || !strings.Contains(texts[at], section.Claims()[0].Text) {
			t.Errorf("section %s is missing, out of order or without its text among %v", section.ID, posts)
		}
		last = at
	}
	if len(slack.Find(sandbox.General, sandboxtest.Under(root), sandboxtest.Has("share"))) != 1 ||
		len(slack.Find(sandbox.General, sandboxtest.Under(root), sandboxtest.HasFile(".md"))) != 1 {
		t.Errorf("want one closing message and one article among the posts %v and the files %v", posts, files)
	}
}

// checkQuotes checks that each claim's quotes lead to a stored passage and a listed source, and, given web, are on that page.
func checkQuotes(t *testing.T, store research.Store, web *sourcetest.Server, run research.Run) {
	t.Helper()
	facts, err := store.Facts(t.Context(), run.ID, "evidence")
	must(t, err)
	var kept []struct{ ID, Text string }
	must(t, json.Unmarshal(facts["evidence"], &kept))
	passages, pages := map[string]string{}, map[string]string{}
	for _, passage := range kept {
		passages[passage.ID] = passage.Text
	}
	if web != nil {
		for _, page := range web.Pages() {
			pages[cmp.Or(page.URL, web.PageURL(page.Name))] = strings.Join(strings.Fields(page.Text), " ")
		}
	}
	for _, claim := range run.Report.Claims() {
		if len(claim.Quotes) == 0 {
			t.Errorf("no quote for %q", claim.Text)
		}
		for _, quote := range claim.Quotes {
			n, source := run.Report.Sources.Find(quote.Source)
			words := strings.Join(strings.Fields(quote.Text), " ")
			if n == 0 || words == "" || !strings.Contains(passages[quote.Passage], quote.Text) || web != nil && !strings.Contains(pages[source.URL], words) {
				t.Errorf("the quote %q does not resolve in %q", quote.Text, source.URL)
			}
		}
	}
}

func storedRun(t *testing.T, store research.Store, root sandbox.Message) research.Run {
	t.Helper()
	run, err := engine.New(engine.Config{Store: store}).Run(t.Context(), markOf(root.Metadata).Run)
	must(t, err)
	return run
}
