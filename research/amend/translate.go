package amend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/figures"
	"dossier/research/judge"
	"dossier/research/language"
	"dossier/research/stage"
)

// linesAtOnce is about a section. More would make one call slow, and its count of lines unsure.
const linesAtOnce = 20

// A translator copies a report line by line, so that each claim keeps its place, its kind and its quotes.
// The original has been checked against the evidence, and each translation is checked against its original.
type translator struct {
	kit      stage.Kit
	language string
}

// translating is some lines of the report with this Title.
type translating struct {
	Language, Title string
	Lines           []string
	// Again is true if their first translations failed the check.
	Again bool
}

type translateReply struct {
	Lines []string `json:"lines"`
}

var translateTask = stage.Task[translating, translateReply]{
	Name: "translate", Writer: true, Uncut: true,
	Room: func(t translating) int {
		return stage.RoomFor(t.Language, evidence.Words(strings.Join(t.Lines, " ")))
	},
	Usable: func(t translating, r translateReply) bool { return len(r.Lines) == len(t.Lines) },
}

// report returns the copy. A line whose translation fails twice stays as it was, and its section says so.
// If most lines do, the copy is empty.
func (t translator) report(ctx context.Context, original research.Report) (research.Report, error) {
	var lines []string
	reworded(original, func(line string) string {
		lines = append(lines, line)
		return line
	})
	lines = lo.Uniq(lo.Compact(lines))
	batches, err := stage.Each(lo.Chunk(lines, linesAtOnce), func(_ int, batch []string) (map[string]string, error) {
		first, err := t.lines(ctx, translating{Language: t.language, Title: original.Title, Lines: batch})
		failed := lo.Without(batch, lo.Keys(first)...)
		if err != nil || len(failed) == 0 {
			return first, err
		}
		second, err := t.lines(ctx, translating{Language: t.language, Title: original.Title, Lines: failed, Again: true})
		return lo.Assign(first, second), err
	})
	translations := lo.Assign(batches...)
	isLeft := func(c check.Claim) bool { return c.Kind != check.Listing && translations[c.Text] == "" }
	if err != nil || 2*lo.CountBy(original.Claims(), isLeft) > len(original.Claims()) {
		return research.Report{}, err
	}
	for _, s := range original.All() {
		s.WrongLanguage = slices.ContainsFunc(s.Claims(), isLeft)
		original = original.With(s, "")
	}
	return reworded(original, func(line string) string { return cmp.Or(translations[line], line) }), nil
}

// lines returns the translations that pass the check, by their originals.
func (t translator) lines(ctx context.Context, task translating) (map[string]string, error) {
	reply, err := translateTask.Ask(ctx, t.kit, task)
	if errors.Is(err, research.ErrTooLarge) && len(task.Lines) > 1 { // The model's window is small.
		halves, err := stage.Each(lo.Chunk(task.Lines, (len(task.Lines)+1)/2), func(_ int, half []string) (map[string]string, error) {
			part := task
			part.Lines = half
			return t.lines(ctx, part)
		})
		return lo.Assign(halves...), err
	}
	if err != nil {
		return nil, err
	}
	var hearing check.Hearing
	for i, original := range task.Lines {
		text := check.Plain(reply.Lines[i])
		if text != "" && keepsFigures(text, original) && language.Fits(text, t.language) {
			source := evidence.Passage{ID: evidence.Hash(original), Source: evidence.Source{Title: task.Title}, Text: original}
			hearing.Statements = append(hearing.Statements, check.Statement{Kind: check.Fact, Text: text, Evidence: []evidence.Passage{source}})
		}
	}
	if len(hearing.Statements) == 0 {
		return nil, nil
	}
	objections, err := judge.Judge{Kit: t.kit}.Judge(ctx, hearing)
	passed := map[string]string{}
	for i, objection := range objections {
		if objection == "" {
			passed[hearing.Statements[i].Evidence[0].Text] = hearing.Statements[i].Text
		}
	}
	return passed, err
}

// keepsFigures reports whether a translation has only its original's numbers.
// Languages put units in different places, so those are left to the judge.
func keepsFigures(translation, original string) bool {
	given := figures.Of(original)
	added := figures.Claimed(translation).Without(given)
	for _, value := range given.Values() {
		added = added.WithoutValue(value)
	}
	return len(added) == 0
}

// reworded returns a report with each line of its prose as reword returns it, in reading order. Listings are left alone.
func reworded(report research.Report, reword func(string) string) research.Report {
	report.Title = reword(report.Title)
	for _, s := range report.All() {
		s.Title = reword(s.Title)
		s.Blocks = lo.Map(s.Blocks, func(b check.Block, _ int) check.Block {
			b.Title = reword(b.Title)
			b.Columns = lo.Map(b.Columns, func(column string, _ int) string { return reword(column) })
			b.Claims = lo.Map(b.Claims, func(c check.Claim, _ int) check.Claim {
				if c.Kind != check.Listing {
					c.Text = reword(c.Text)
				}
				return c
			})
			return b
		})
		report = report.With(s, "")
	}
	report.Gaps = lo.Map(report.Gaps, func(g research.Gap, _ int) research.Gap {
		if g.Kind == research.GapUnanswered {
			g.Subject = reword(g.Subject)
		}
		return g
	})
	return report
}
