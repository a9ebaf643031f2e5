package digest_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/digest"
	"dossier/research/engine"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/read"
	"dossier/research/source"
	"dossier/research/source/folder"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

// A world is an engine that makes digests of a folder, and of the web's double if "tavily" is among its sources.
type world struct {
	*testing.T
	dir    string
	web    *sourcetest.Server
	engine *engine.Engine
}

func newWorld(t *testing.T, files map[string]string, sources ...string) *world {
	w := &world{T: t, dir: t.TempDir(), web: sourcetest.NewServer(t)}
	for name, text := range files {
		w.write(name, text)
	}
	reader, err := read.New(read.Config{UserAgent: "test", AllowHosts: []string{"127.0.0.1"}})
	w.must(err)
	t.Cleanup(func() { reader.Close() })
	docs, err := folder.Open(w.dir, t.TempDir(), reader)
	w.must(err)
	t.Cleanup(func() { docs.Close() })
	library, err := source.New(source.Config{
		Sources: append(sources, "docs"), URLs: w.web.URLs(), TavilyKey: "key", Reader: reader, Folder: docs,
	})
	w.must(err)
	w.engine = engine.New(engine.Config{
		Store:  storetest.Open(t, store.Config{DataDir: t.TempDir()}),
		Method: digest.Method{Gatherer: gather.New(library)},
	})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name, text string) {
	w.must(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
}

func (w *world) start(r research.Request) research.Run {
	w.Helper()
	id := research.NewID()
	r.Frontend = frontend{}.Name()
	w.must(w.engine.Start(w.Context(), id, r))
	return w.drive(id)
}

func (w *world) digest(topic string) research.Run {
	w.Helper()
	return w.start(research.Request{Topic: topic, AutoApprove: true})
}

func (w *world) send(run research.Run, e research.Event) research.Run {
	w.Helper()
	w.must(w.engine.Send(w.Context(), run.ID, e))
	return w.drive(run.ID)
}

func (w *world) say(run research.Run, text string) research.Run {
	w.Helper()
	return w.send(run, research.Event{Kind: research.EventMessage, Text: text, Addressed: true})
}

// drive works on a run until it is finished or waits for people, so each call resumes it from the store.
func (w *world) drive(id string) research.Run {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), 30*time.Second)
	defer cancel()
	before, _ := w.engine.Run(ctx, id) // a new run has nothing stored yet
	_, err := w.engine.Drive(ctx, id, frontend{func(r research.Run) {
		if r.Status == research.Reviewing && len(r.Outlines) > len(before.Outlines) {
			cancel()
		}
	}})
	if ctx.Err() == nil {
		w.must(err)
	}
	run, err := w.engine.Run(w.Context(), id)
	w.must(err)
	return run
}

// want fails unless the report has these sections, and each claim is its own quote from a numbered source.
func (w *world) want(run research.Run, titles ...string) {
	w.Helper()
	got := lo.Map(run.Report.All(), func(s research.Section, _ int) string { return s.Title })
	if !lo.ElementsMatch(got, titles) {
		w.Fatalf("the run is %s (%v) with the sections %q, want %q", run.Status, run.Problem, got, titles)
	}
	ids := map[string]bool{"": true}
	for _, c := range run.Report.Claims() {
		n, _ := run.Report.Sources.Find(c.Quotes[0].Source)
		if ids[c.ID] || c.Kind != check.Fact || c.Text != c.Quotes[0].Text || n == 0 {
			w.Errorf("%+v is not a fact with an ID of its own, quoted from a numbered source", c)
		}
		ids[c.ID] = true
	}
}

func under(run research.Run, title string) string {
	s, _ := lo.Find(run.Report.Sections, func(s research.Section) bool { return s.Title == title })
	return strings.Join(check.Texts(s.Claims()), "\n\n")
}

// A frontend admits everything. An attachment's Ref is its text.
type frontend struct{ show func(research.Run) }

func (frontend) Name() string { return "test" }

func (frontend) Admit(context.Context, research.Run, *research.Event) (bool, error) { return true, nil }

func (f frontend) Show(_ context.Context, run research.Run, _ research.Ledger) (time.Duration, error) {
	f.show(run)
	return 0, nil
}

func (frontend) Open(_ context.Context, a research.Attachment) (evidence.Document, error) {
	return read.Text(evidence.Source{URL: a.Name, Title: a.Name}, a.Ref), nil
}
