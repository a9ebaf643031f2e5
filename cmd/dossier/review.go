package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"dossier/research"
	"dossier/research/report"
)

var errNoInput = errors.New("no input is left")

// review asks for a decision on each outline that Show offers, until ctx ends or the input does.
// It reads nothing unless there is a question to answer.
func (t *terminal) review(ctx context.Context, input io.Reader, send func(research.Event) error) error {
	lines := bufio.NewReader(transform.NewReader(input, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for {
		select {
		case <-ctx.Done():
			return nil
		case run := <-t.awaiting:
			if err := t.decide(run, lines, send); err != nil {
				return err
			}
		}
	}
}

// decide asks until it has an answer that the engine takes.
func (t *terminal) decide(run research.Run, lines *bufio.Reader, send func(research.Event) error) error {
	for {
		answer := "yes"
		if !t.yes {
			fmt.Fprint(t.notes, questionPhrase.In(run.Language))
			line, err := lines.ReadString('\n')
			if answer = strings.TrimSpace(line); err != nil || t.columns == 0 {
				fmt.Fprintln(t.notes) // no echo has ended the line
			}
			if answer == "" && err != nil {
				return errNoInput
			}
		}
		if answer == "" {
			continue
		}
		err := send(eventFor(answer, run.Outline().Version))
		problem, ok := errors.AsType[*research.Problem](err)
		if !ok || problem.Cause != research.CauseTooLong {
			return err
		}
		fmt.Fprintln(t.notes, report.Advice(problem, run.Language))
	}
}

func eventFor(answer string, version int) research.Event {
	word := strings.Trim(strings.ToLower(norm.NFKC.String(answer)), `.!。"'“”`)
	switch {
	case slices.Contains([]string{"y", "yes", "はい"}, word) || research.IsApproval(answer):
		return research.Event{ID: research.NewID(), Kind: research.EventApprove, Version: version}
	case slices.Contains([]string{"n", "no", "cancel", "q", "quit", "いいえ", "キャンセル", "中止"}, word):
		return research.Event{ID: research.NewID(), Kind: research.EventStop}
	}
	return research.Event{ID: research.NewID(), Kind: research.EventRevise, Text: answer}
}

// outlineText shows the newest outline, with what a revision changed, who will be asked, where, and at what cost.
func outlineText(run research.Run) string {
	outline, lang := run.Outline(), run.Language
	var before []research.Topic
	if n := len(run.Outlines); n > 1 {
		before = run.Outlines[n-2].Sections
	}
	lines := []string{"", outline.Title, ""}
	for i, section := range outline.Sections {
		title := fmt.Sprintf("%2d. %s", i+1, section.Title)
		if before != nil && !slices.ContainsFunc(before, func(old research.Topic) bool { return old.ID == section.ID }) {
			title += newPhrase.In(lang)
		}
		if lines = append(lines, title); section.Description != "" {
			lines = append(lines, "    "+section.Description)
		}
	}
	lines = append(lines, "")

	var dropped, perspectives []string
	for _, old := range before {
		if !slices.ContainsFunc(outline.Sections, func(s research.Topic) bool { return s.Title == old.Title }) {
			dropped = append(dropped, old.Title)
		}
	}
	for _, p := range run.Perspectives {
		if p.Private {
			p.Name = yourDocumentsPhrase.In(lang)
		}
		perspectives = append(perspectives, p.Name)
	}
	list := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+strings.Join(items, " · "))
		}
	}
	list(droppedPhrase.In(lang), dropped)
	list(perspectivesPhrase.In(lang), perspectives)
	list(sourcesPhrase.In(lang), slices.Concat(run.Searched, run.Request.Sites))
	if run.Digest {
		return strings.Join(append(lines, report.DigestNotice(lang), ""), "\n")
	}
	estimate := estimatePhrase.In(lang, outline.Words, max(outline.Estimate.Time.Round(5*time.Second), 5*time.Second), (outline.Estimate.Tokens+999)/1000)
	if outline.Estimate.USD > 0 {
		estimate += fmt.Sprintf(" · $%.2f", max(outline.Estimate.USD, 0.01))
	}
	return strings.Join(append(lines, estimate, ""), "\n")
}
