package amend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

const (
	maxChanges = 5
	// patchPassages is how many passages each search for a change brings. Its writer reads them all.
	patchPassages = 30
)

// A rewritten section is what one change came to.
type rewritten struct {
	section   research.Section
	tally     check.Tally
	found     []evidence.Passage
	unchanged bool
}

// patch adds, rewrites and removes the sections that a message names. The others change only to follow a removal or a grid.
func (a Amender) patch(ctx context.Context, message string, changes []change) (amendment, error) {
	// A section is rewritten once, since its writer reads the whole message.
	changes = lo.UniqBy(changes, func(c change) string { return fmt.Sprint(c.kind == research.Added, c.section, c.title) })
	changes = lo.Take(changes, maxChanges)
	results, err := stage.Each(changes, func(_ int, c change) (rewritten, error) { return a.rewrite(ctx, message, c) })
	if err != nil {
		return amendment{}, err
	}
	done := amendment{report: a.Run.Report}
	var removed []research.Section
	var table research.Section
	for i, c := range changes {
		section := results[i].section
		done.report.Tally = done.report.Tally.Plus(results[i].tally)
		done.read = append(done.read, results[i].found...)
		if results[i].unchanged {
			continue
		}
		if c.kind == research.Removed {
			old, _ := done.report.Section(section.ID)
			removed = append(removed, old)
		} else if len(section.Blocks) == 0 {
			done.patch.Gaps = append(done.patch.Gaps, research.Gap{Kind: research.GapUnanswered, Subject: section.Title})
			continue
		}
		done.report = done.report.With(section, c.section)
		done.patch.Sections = append(done.patch.Sections, research.SectionChange{Change: c.kind, ID: section.ID, Title: section.Title})
		if c.kind == research.Changed && a.isGrid(section) {
			table = section
		}
	}
	done.seen = done.read
	done, err = a.followRemovals(ctx, removed, done)
	if err == nil && table.ID != "" {
		return a.followTable(ctx, message, table, done)
	}
	return done, err
}

// followRemovals takes out of the summary what only removed sections said. A claim that rests
// on nothing else goes. If one also has a part that stays, a writer must separate the two.
func (a Amender) followRemovals(ctx context.Context, removed []research.Section, done amendment) (amendment, error) {
	gone := lo.Map(research.Report{Sections: removed}.Claims(), func(c check.Claim, _ int) string { return c.ID })
	known := evidence.Distinct(done.read, a.Memory.Current(a.Memory.Passages))
	left := check.Cited(research.Report{Sections: done.report.Sections}.Claims(), known)
	lost := evidence.Except(check.Cited(research.Report{Sections: removed}.Claims(), known), left)
	orphans := map[string][]check.Claim{}
	mixed := false
	for _, c := range done.report.Summary.Claims() {
		if len(c.RestsOn) > 0 && lo.Every(gone, c.RestsOn) {
			orphans[c.ID] = nil
		} else if len(check.Cited([]check.Claim{c}, lost)) > 0 {
			mixed = true
		}
	}
	done.report = done.report.Replaced(orphans)
	// In the summary's table, a row that this has emptied would read as "unknown".
	done.report.Summary.Blocks = lo.Reject(done.report.Summary.Blocks, func(b check.Block, _ int) bool {
		return b.Kind == check.Row && len(check.Claims([]check.Block{b})) == 0
	})
	if !mixed || len(left) == 0 {
		return done, nil
	}
	titles := lo.Map(removed, func(s research.Section, _ int) string { return "“" + s.Title + "”" })
	wish := "The report no longer has " + strings.Join(titles, " or ") + ". Take out what only that supported, and keep the rest word for word."
	passages := evidence.Except(evidence.Distinct(check.Cited(done.report.Summary.Claims(), known), left), lost)
	a.Run.Report = done.report
	writer := a.composer(evidence.Fitting(passages, a.Effort.Notebook))
	summary, tally, err := writer.Rewrite(ctx, done.report, research.PlannedSection{ID: research.SummaryID}, wish, 1)
	if len(summary.Blocks) > 0 {
		done.report.Summary = summary
		done.report.Tally = done.report.Tally.Plus(tally)
		done.patch.Sections = append(done.patch.Sections, research.SectionChange{Change: research.Changed, ID: research.SummaryID})
	}
	return done, err
}

// rewrite writes one section from all the report's evidence, and from new searches if the change needs them.
func (a Amender) rewrite(ctx context.Context, message string, c change) (result rewritten, err error) {
	report := a.Run.Report
	old, _ := report.Section(c.section)
	planned := a.planned(old)
	if c.kind == research.Changed && a.isGrid(old) {
		return a.regrid(ctx, message, old)
	}
	switch c.kind {
	case research.Removed:
		return rewritten{section: research.Section{ID: old.ID, Title: old.Title}}, nil
	case research.Added:
		title := check.NewGrounds(nil, message+"\n"+a.Run.Request.Topic).Vet(c.title)
		planned = compose.NewSection(cmp.Or(title, message), c.description)
		planned.ID = evidence.Hash(planned.ID, fmt.Sprint(a.Run.PendingExchange()))[:8] // the same one may have been added before
		c.queries = append(slices.Clip(c.queries), planned.Title+" "+report.Title)
	}
	if len(c.queries) > 0 {
		search := gather.Search{Queries: c.queries, Limit: patchPassages, Vital: true}
		found, err := a.Sources.OnBehalfOf(ctx, search, message, a.Run.Request.Topic)
		if err != nil {
			return result, err
		}
		a.Kit.Gaps.Add(found.Gaps...)
		result.found = evidence.Fitting(found.Passages, a.Effort.Reading)
	}
	known := a.Memory.Current(a.Memory.Passages)
	passages := evidence.Distinct(check.Cited(old.Claims(), known), result.found, check.Cited(report.Claims(), known))
	writer := a.composer(evidence.Fitting(passages, a.Effort.Notebook))
	result.section, result.tally, err = writer.Rewrite(ctx, report, planned, message, c.scale)
	return result, err
}
