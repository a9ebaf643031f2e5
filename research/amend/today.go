package amend

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/revisit"
	"dossier/research/stage"
)

const (
	// successors is how many passages of a changed source may have taken a lost quote's place.
	successors = 2
	// watchedPassages is how much of one source is watched for news: about 50 pages.
	watchedPassages = 300
)

// lostQuotes maps each quote that is no longer in its source to the passages that may have replaced it.
type lostQuotes map[string][]evidence.Passage

// quoteKey is also the ID that the quote's words have as a passage of their own.
func quoteKey(q check.Quote) string { return evidence.Hash(q.Source, q.Text) }

func (l lostQuotes) lost(q check.Quote) bool { return lo.HasKey(l, quoteKey(q)) }

// sourcesToday is what reading some cited sources again came to. Its quotes and passages name a source where it is now.
type sourcesToday struct {
	Visits []revisit.Visit
	Lost   lostQuotes
	// Edited holds the keys of the cited passages that no longer stand whole.
	Edited []string
	// News are the passages that have a sentence, a heading or a table's header that is new.
	News []evidence.Passage
}

func (t sourcesToday) edited(p evidence.Passage) bool {
	return slices.Contains(t.Edited, quoteKey(check.WholeQuote(p)))
}

func (t sourcesToday) stateOf(sourceID string) revisit.State {
	visit, _ := lo.Find(t.Visits, func(v revisit.Visit) bool { return v.Now.ID() == sourceID })
	return visit.State
}

func (t sourcesToday) isUnrecognised(s evidence.Source) bool {
	return t.stateOf(s.ID()) == revisit.Unrecognised
}

func (t sourcesToday) wereRead(quotes []check.Quote) bool {
	return !slices.ContainsFunc(quotes, func(q check.Quote) bool {
		return t.stateOf(q.Source) == revisit.Unreachable || t.stateOf(q.Source) == revisit.Unrecognised
	})
}

// revisitAll reads the sources of some claims again, side by side. One that cannot be checked loses no quote.
func (a Amender) revisitAll(ctx context.Context, claims []check.Claim) (sourcesToday, error) {
	quotes := lo.FlatMap(claims, func(c check.Claim, _ int) []check.Quote { return c.Quotes })
	each, err := stage.Each(revisit.BySource(a.cited(claims...)), func(_ int, cited []evidence.Passage) (sourcesToday, error) {
		own := lo.Filter(quotes, func(q check.Quote, _ int) bool { return q.Source == cited[0].Source.ID() })
		return stage.Step(ctx, a.Kit.Journal, "revisit", own, func(ctx context.Context) (sourcesToday, error) {
			return a.revisit(ctx, cited, own)
		})
	})
	all := sourcesToday{Lost: lostQuotes{}}
	var news [][]evidence.Passage
	for _, one := range each {
		all.Visits = append(all.Visits, one.Visits...)
		all.Lost = lo.Assign(all.Lost, one.Lost)
		all.Edited = append(all.Edited, one.Edited...)
		news = append(news, one.News)
	}
	all.News = lo.Interleave(news...) // so that one source which was rewritten cannot crowd out the rest
	return all, err
}

// revisit compares one source with the passages and the quotes that a report has from it.
func (a Amender) revisit(ctx context.Context, cited []evidence.Passage, quotes []check.Quote) (sourcesToday, error) {
	visit, doc, err := revisit.Source(ctx, a.Sources, cited, a.Memory.Seen)
	if err != nil {
		return sourcesToday{}, err
	}
	passages := doc.Passages()
	today := sourcesToday{Visits: []revisit.Visit{visit}, Lost: lostQuotes{}, News: a.newsIn(watched(passages, cited, watchedPassages))}
	if len(visit.Gaps()) > 0 {
		return today, nil
	}
	text := doc.Text()
	for _, p := range cited {
		if !check.Stands(p.Text, text) {
			today.Edited = append(today.Edited, quoteKey(check.Quote{Source: visit.Now.ID(), Text: p.Text}))
		}
	}
	if len(today.Edited) == 0 {
		return today, nil
	}
	pool := evidence.NewPool(passages...)
	for _, q := range quotes {
		q.Source = visit.Now.ID()
		if today.Lost.lost(q) || check.Stands(q.Text, text) {
			continue
		}
		today.Lost[quoteKey(q)], err = a.successorsOf(ctx, q.Text, visit.Now, text, pool)
		if err != nil {
			return sourcesToday{}, err
		}
	}
	return today, nil
}

// successorsOf returns the passages that may have taken a lost quote's place. Its sentences may have parted ways, so those that
// still stand and those that are missing are looked for apart: in the source, or in another file if the source has nothing like them.
func (a Amender) successorsOf(
	ctx context.Context, quote string, source evidence.Source, text string, today *evidence.Pool,
) ([]evidence.Passage, error) {
	const alike, related = 0.7, 0.3 // shares of the words
	nearest := func(words string) []evidence.Passage {
		return lo.Filter(evidence.PassagesOf(today.Search(words, successors)), func(p evidence.Passage, i int) bool {
			return i == 0 || evidence.Coverage(words, p.Text) >= related
		})
	}
	standing, lost := lo.FilterReject(evidence.Sentences(quote), func(s string, _ int) bool { return check.Stands(s, text) })
	missing := strings.Join(lost, " ")
	kept := nearest(strings.Join(standing, " "))
	edited := nearest(missing)
	// Only a private search costs nothing.
	if source.Private && missing != "" && evidence.Coverage(missing, lo.FirstOrEmpty(edited).Text) < alike {
		others, err := revisit.Elsewhere(ctx, a.Sources, source, missing)
		moved, found := lo.Find(others, func(p evidence.Passage) bool { return evidence.Coverage(missing, p.Text) >= alike })
		if found || err != nil {
			return append(kept, moved), err
		}
	}
	return evidence.Distinct(edited, kept), nil
}

// watched returns the part of a document in which news is looked for. Of a long one, that is its
// opening, where a notice would be put, and the passages that are nearest to those that are cited.
func watched(document, cited []evidence.Passage, limit int) []evidence.Passage {
	if len(document) <= limit {
		return document
	}
	const opening = 10
	pool := evidence.NewPool(document...)
	nearest := lo.Map(cited, func(p evidence.Passage, _ int) []evidence.Passage {
		best := evidence.PassagesOf(pool.Search(p.Text, limit/len(cited)+1))
		if len(best) == 0 {
			return nil
		}
		return slices.Concat(pool.Around(best[0]), best)
	})
	return lo.Take(evidence.Distinct(document[:opening], lo.Interleave(nearest...)), limit)
}

// newsIn returns the passages of one document that have something new. Of those under a new heading, the first stands for all.
func (a Amender) newsIn(passages []evidence.Passage) (news []evidence.Passage) {
	told := map[string]bool{}
	for _, p := range passages {
		fresh := a.Memory.Seen.Unseen(withContext([]evidence.Passage{p})[0])
		if slices.ContainsFunc(fresh, func(sentence string) bool { return !told[sentence] }) {
			news = append(news, p)
		}
		for _, sentence := range fresh {
			told[sentence] = true
		}
	}
	return news
}

// withContext puts each passage's headings and table header into its text, since "Deprecated" above a paragraph is news too.
func withContext(passages []evidence.Passage) []evidence.Passage {
	return lo.Map(passages, func(p evidence.Passage, _ int) evidence.Passage {
		p.Text = strings.Join(slices.Concat(p.Headings, []string{p.Columns, p.Text}), "\n\n")
		return p
	})
}

// unseen returns the passages that have a new sentence.
func unseen(passages []evidence.Passage, seen evidence.Fingerprints) []evidence.Passage {
	return lo.Filter(passages, func(p evidence.Passage, _ int) bool { return len(seen.Unseen(p)) > 0 })
}

// searchAgain asks the report's questions again, of what is not known to be older than the report.
// The topic is searched too, because the question of a section that was planned from private text cannot go to the web.
func (a Amender) searchAgain(ctx context.Context) ([]evidence.Passage, error) {
	// Pages are indexed a while after their date. A private document may be filed at any age, so its date is no guide.
	const indexedWithin = 7 * 24 * time.Hour
	since := a.Run.Created.Add(-indexedWithin).UTC().Format(time.DateOnly)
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
		search := gather.Search{Queries: []string{queryFor(planned)}, Fresh: true, Optional: true, PublicSince: since}
		for _, v := range lo.Uniq([]gather.View{view, a.Sources.Private()}) {
			searches = append(searches, func() (research.Results, error) { return v.Search(ctx, search) })
		}
	}
	results, err := stage.Each(searches, func(_ int, search func() (research.Results, error)) (research.Results, error) { return search() })
	found := gather.Merge(results...)
	a.Kit.Gaps.Add(found.Gaps...)
	return found.Passages, err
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
		claims := check.Texts(standalone(a.Run.Report))
		var byFile [][]evidence.Passage
		for _, file := range lo.Take(files, newestFiles) {
			doc, _ := a.Sources.Reread(ctx, file) // One that cannot or must not be read has no passages.
			pool := evidence.NewPool(doc.Passages()...)
			hits := lo.FlatMap(claims, func(claim string, _ int) []evidence.Hit { return pool.Search(claim, forEachClaim) })
			slices.SortStableFunc(hits, func(a, b evidence.Hit) int { return cmp.Compare(b.Score, a.Score) })
			byFile = append(byFile, lo.Take(evidence.Distinct(evidence.PassagesOf(hits)), mostPassages))
		}
		return lo.Take(lo.Interleave(byFile...), mostPassages), ctx.Err()
	})
}

func queryFor(s research.PlannedSection) string { return s.Title + " " + s.Description }
