package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"dossier/bot/view"
	"dossier/research"
	"dossier/research/read"
	"dossier/research/render"
	"dossier/research/wording"
)

// A terminal is the research.Frontend of the command line. It prints each thing once, as the run gains it.
type terminal struct {
	notes   io.Writer
	reader  *read.Reader
	yes     bool
	columns int // 0 unless standard error is a terminal, where the status is redrawn in place
	// awaiting holds the run whose outline or searches wait for a decision.
	awaiting chan research.Run

	mu       sync.Mutex
	lang     string
	patience time.Time       // how long the outline waits for its perspectives
	outline  int             // the last version shown
	reviewed int             // the versions and exchanges there were when it was last offered for review
	proposed string          // the last searches offered for review
	sections map[string]bool // those announced
	stage    string          // the last status, without its figures
	drawn    bool            // the status is on the last line
}

func newTerminal(notes io.Writer, yes bool) *terminal {
	t := &terminal{notes: notes, yes: yes, awaiting: make(chan research.Run, 1), sections: map[string]bool{}}
	if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && os.Getenv("TERM") != "dumb" {
		t.columns = columns
	}
	return t
}

// terminalName is stored with each run that a terminal begins.
const terminalName = "terminal"

func (*terminal) Name() string { return terminalName }

// Admit lets everything through: whoever has the terminal has the store too.
func (*terminal) Admit(context.Context, research.Run, *research.Event) (bool, error) {
	return true, nil
}

func (t *terminal) Show(_ context.Context, run research.Run, _ research.Ledger) (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lang = run.Language
	wait := t.awaitPerspectives(run)
	if wait > 0 {
		return wait, nil
	}
	outline := run.Outline()
	if outline.Version > t.outline && (run.Status == research.Reviewing || run.Status == research.Working) {
		t.outline = outline.Version
		t.print(outlineText(run))
	}
	// An answer that only sets a cap leads to an exchange, and not to a new outline.
	answered := outline.Version + len(run.Exchanges)
	if run.Status == research.Reviewing && answered > t.reviewed {
		t.reviewed = answered
		if len(run.Exchanges) > 0 {
			t.print(cmp.Or(wording.Advice(run.Exchanges[len(run.Exchanges)-1].Problem, run.Language), view.Cap(run)))
		}
		t.clearStatus()
		replace(t.awaiting, run)
	}
	if t.offerSearches(run) {
		return 0, nil
	}
	for _, section := range run.Report.Sections {
		if !t.sections[section.ID] && run.Status == research.Working {
			t.sections[section.ID] = true
			t.print("✓ " + section.Title)
		}
	}
	t.showStatus(statusOf(run))
	return 0, nil
}

// replace puts a value into a channel that holds one, in the place of any that nobody has taken. Its calls must not overlap.
func replace[T any](latest chan T, value T) {
	select {
	case <-latest:
	default:
	}
	latest <- value
}

// awaitPerspectives holds back a first outline that is ready just before its perspectives, as printed text cannot be added to.
func (t *terminal) awaitPerspectives(run research.Run) time.Duration {
	if run.Status != research.Reviewing || len(run.Perspectives) > 0 || run.Request.Depth == research.Quick || t.yes {
		return 0
	}
	if t.patience.IsZero() {
		t.patience = time.Now().Add(2 * time.Second)
	}
	return time.Until(t.patience)
}

func (t *terminal) language() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lang
}

func (t *terminal) print(text string) {
	t.clearStatus()
	fmt.Fprintln(t.notes, text)
}

// showStatus redraws one line on a terminal. Into a file it writes a line for each new stage.
func (t *terminal) showStatus(stage, figures string) {
	t.clearStatus()
	switch {
	case stage == "":
	case t.columns > 0:
		fmt.Fprint(t.notes, fit(strings.TrimSpace(stage+" "+figures), t.columns-1))
		t.drawn = true
	case stage != t.stage:
		fmt.Fprintln(t.notes, stage)
	}
	t.stage = stage
}

func (t *terminal) clearStatus() {
	if t.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		t.drawn = false
	}
}

func (t *terminal) endStatus() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clearStatus()
}

// fit cuts a line to a number of columns, since one that wraps cannot be redrawn.
func fit(line string, columns int) string {
	for i, r := range line {
		columns -= render.Width(r)
		if columns < 0 {
			return line[:i]
		}
	}
	return line
}

// statusOf says what is going on, or nothing if the run is at rest.
func statusOf(run research.Run) (stage, figures string) {
	p := run.Progress
	lang := run.Language
	if time.Now().After(p.PausedUntil) {
		p.PausedUntil = time.Time{}
	}
	figures = sourcesReadPhrase.In(lang, p.Sources)
	switch {
	case run.Status == research.Done && !settled(run):
		return refreshingPhrase.In(lang), ""
	case run.Status != research.Planning && run.Status != research.Working:
		return "", ""
	case wording.Delay(p, lang) != "":
		return wording.Delay(p, lang), ""
	case run.Request.Kind != research.KindResearch:
		return searchingPhrase.In(lang), figures
	case run.Status == research.Planning:
		return planningPhrase.In(lang), ""
	case p.Finishing:
		return finishingPhrase.In(lang), figures
	case p.AllParts > 0:
		return writingPhrase.In(lang), fmt.Sprintf("%d/%d · %s", p.Parts, p.AllParts, figures)
	case p.AllTurns > 0:
		return interviewingPhrase.In(lang), fmt.Sprintf("%d/%d · %s", p.Turns, p.AllTurns, figures)
	}
	return searchingPhrase.In(lang), figures
}
