package amend

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/revisit"
	"dossier/research/stage"
)

// unread is the text that the sources have today, and that the run has no record of.
type unread struct {
	fresh []evidence.Passage
	// ofUnknownAge may have been there when the report was written. It can correct a claim, but is no development to add.
	ofUnknownAge []evidence.Passage
}

// lookAgain reads the cited sources, the folder's changed files and what the report's questions find today.
func (a Amender) lookAgain(ctx context.Context) (today revisit.Today, text unread, err error) {
	var found, onDetails, inFiles []evidence.Passage
	err = stage.Together(
		func() (err error) {
			today, err = revisit.Claims(ctx, a.Kit.Journal, a.Sources, a.Memory, a.Run.Report.Claims())
			return err
		},
		func() (err error) {
			found, err = a.searchAgain(ctx)
			return err
		},
		func() (err error) {
			onDetails, err = a.searchForDetails(ctx)
			return err
		},
		func() (err error) {
			inFiles, err = a.inChangedFiles(ctx)
			return err
		})
	// They take turns, so that a long page which was laid out anew cannot keep a new document from being weighed.
	found = evidence.Distinct(inFiles, found)
	all := evidence.Distinct(lo.Interleave(today.News, unseen(found, a.Memory.Seen), unseen(onDetails, a.Memory.Seen)))
	// No title was searched for when the report was written, so an undated page that one finds was probably there all along.
	dated := lo.Filter(onDetails, func(p evidence.Passage, _ int) bool { return p.Source.Date != "" })
	knownToBeNew := lo.Keyify(evidence.IDs(lo.Ternary(a.Memory.SeenInPart, inFiles, slices.Concat(today.News, found, dated))))
	written := a.Run.Created.UTC().Format(time.DateOnly)
	text.fresh, text.ofUnknownAge = lo.FilterReject(all, func(p evidence.Passage, _ int) bool {
		return p.Source.Date > written || lo.HasKey(knownToBeNew, p.ID)
	})
	return today, text, err
}

// nearestTo returns the passages that are among the nearest to any of a report's claims, best first.
func nearestTo(report research.Report, passages []evidence.Passage, forEachClaim int) []evidence.Passage {
	pool := evidence.NewPool(passages...)
	hits := lo.FlatMap(standalone(report), func(c check.Claim, _ int) []evidence.Hit { return pool.Search(c.Text, forEachClaim) })
	slices.SortStableFunc(hits, func(a, b evidence.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return evidence.Distinct(evidence.PassagesOf(hits))
}

// unseen returns the passages that have a new sentence.
func unseen(passages []evidence.Passage, seen evidence.Fingerprints) []evidence.Passage {
	return lo.Filter(passages, func(p evidence.Passage, _ int) bool { return len(seen.Unseen(p)) > 0 })
}

// searchAgain asks the report's questions again, of what is not known to be older than the report.
// The topic is searched too, because the question of a section that was planned from private text cannot go to the web.
func (a Amender) searchAgain(ctx context.Context) ([]evidence.Passage, error) {
	since := a.publicSince()
	outline := a.Run.Outline()
	searches := []func() (research.Results, error){func() (research.Results, error) {
		return a.Sources.Typed(ctx, gather.Search{Fresh: true, PublicSince: since}, a.Run.Request.Topic)
	}}
	for _, s := range a.Run.Report.Sections {
		planned := a.planned(s)
		if !planned.Research {
			continue
		}
		view := a.Sources.After(outline.ReadPrivate)
		if !slices.Contains(outline.Sections, planned) { // a patch added it
			view = a.Sources.Informed()
		}
		search := gather.Search{Queries: []string{revisit.QueryFor(planned)}, Fresh: true, Optional: true, PublicSince: since}
		for _, v := range lo.Uniq([]gather.View{view, a.Sources.Private()}) {
			searches = append(searches, func() (research.Results, error) { return v.Search(ctx, search) })
		}
	}
	results, err := stage.Each(searches, func(_ int, search func() (research.Results, error)) (research.Results, error) { return search() })
	found := gather.Merge(results...)
	a.Kit.Gaps.Add(found.Gaps...)
	return found.Passages, err
}

// searchForDetails searches for the titles of the public sources that the report cites most. Those name the products, rules
// and programs that its details are about, which no section's question does. They are public words, whatever the run has read.
func (a Amender) searchForDetails(ctx context.Context) ([]evidence.Passage, error) {
	const mostTitles, forEachPage = 8, 2
	// The source itself fits its title best, so many passages are asked for, to reach those of the other pages.
	const forEachTitle = 40
	cited := a.cited(a.Run.Report.Claims()...)
	public := lo.Reject(cited, func(p evidence.Passage, _ int) bool { return p.Source.Private })
	sources := revisit.BySource(public)
	slices.SortStableFunc(sources, func(x, y []evidence.Passage) int { return len(y) - len(x) })
	titles := lo.Map(lo.Take(sources, mostTitles), func(own []evidence.Passage, _ int) string { return own[0].Source.Title })
	search := gather.Search{Queries: lo.Uniq(titles), Limit: forEachTitle, Fresh: true, Optional: true, PublicSince: a.publicSince()}
	found, err := a.Sources.Public().Search(ctx, search)
	a.Kit.Gaps.Add(found.Gaps...)
	var best []evidence.Passage
	for _, page := range revisit.BySource(found.Passages) {
		isCited := slices.ContainsFunc(cited, func(p evidence.Passage) bool { return p.Source.ID() == page[0].Source.ID() })
		if !isCited {
			best = append(best, lo.Take(page, forEachPage)...)
		}
	}
	return best, err
}

// publicSince returns the earliest date of a page that may be news, since pages are indexed a while after their date.
// A private document may be filed at any age, so its date is no guide.
func (a Amender) publicSince() string {
	const indexedWithin = 7 * 24 * time.Hour
	return a.Run.Created.Add(-indexedWithin).UTC().Format(time.DateOnly)
}

// inChangedFiles returns the passages of new and edited files that are nearest to each of the report's claims.
// A search for a section's question would miss a note that overturns one of its details.
func (a Amender) inChangedFiles(ctx context.Context) ([]evidence.Passage, error) {
	const newestFiles, forEachClaim, mostPassages = 30, 2, 100
	return stage.Step(ctx, a.Kit.Journal, "changed-files", nil, func(ctx context.Context) ([]evidence.Passage, error) {
		files, err := a.Sources.ChangedFiles(ctx)
		if err != nil { // The search of the folder fails too, and names the gap.
			return nil, ctx.Err()
		}
		var byFile [][]evidence.Passage
		for _, file := range lo.Take(files, newestFiles) {
			doc, _ := a.Sources.Reread(ctx, file) // One that cannot or must not be read has no passages.
			byFile = append(byFile, lo.Take(nearestTo(a.Run.Report, doc.Passages(), forEachClaim), mostPassages))
		}
		return lo.Take(lo.Interleave(byFile...), mostPassages), ctx.Err()
	})
}
