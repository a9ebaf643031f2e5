package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"dossier/bot/view"
	"dossier/research"
	"dossier/research/wording"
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
	if run.Status != research.Reviewing {
		return send(t.decideSearches(run, lines))
	}
	if t.yes && run.Outline().CapUnread() { // There may be nobody to ask, so the command ends and the outline waits.
		return run.Outline().Refused
	}
	if t.yes {
		return send(eventFor("yes", run.Outline().Version))
	}
	for {
		answer, err := t.ask(questionPhrase.In(run.Language), lines)
		if err != nil {
			return err
		}
		if answer == "" {
			continue
		}
		err = send(eventFor(answer, run.Outline().Version))
		problem, ok := errors.AsType[*research.Problem](err)
		if !ok || problem.Cause != research.CauseTooLong {
			return err
		}
		fmt.Fprintln(t.notes, wording.Advice(problem, run.Language))
	}
}

// ask prints a question and reads one line. The error is errNoInput.
func (t *terminal) ask(question string, lines *bufio.Reader) (string, error) {
	fmt.Fprint(t.notes, question)
	line, err := lines.ReadString('\n')
	if err != nil || t.columns == 0 {
		fmt.Fprintln(t.notes) // No echo has ended the line.
	}
	answer := strings.TrimSpace(line)
	if answer == "" && err != nil {
		return "", errNoInput
	}
	return answer, nil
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
	summary := view.SummariseOutline(run)
	lines := []string{"", run.Outline().Title, ""}
	if summary.First != "" {
		lines = append(lines, summary.First, "")
	}
	for i, section := range summary.Sections {
		lines = append(lines, fmt.Sprintf("%2d. %s%s", i+1, section.Title, section.Mark))
		for line := range strings.Lines(section.Description + section.Table) {
			lines = append(lines, "    "+strings.TrimSpace(line))
		}
	}
	lines = append(lines, "")
	lines = append(lines, lo.Compact([]string{summary.Removed, summary.Open})...)
	return strings.Join(append(lines, summary.Particulars, ""), "\n")
}
