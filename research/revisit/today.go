package revisit

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

const (
	// successors is how many passages of a changed source may have taken a lost quote's place.
	successors = 2
	// watchedPassages is how much of one source is watched for news: about 50 pages.
	watchedPassages = 300
)

// QuoteKey is the ID that a quote's words have as a passage of their own.
func QuoteKey(q check.Quote) string { return evidence.Hash(q.Source, q.Text) }

// Today is what reading some cited sources again came to. Its quotes and passages name a source where it is now.
type Today struct {
	Visits []Visit
	// Lost maps the key of each quote that is no longer in its source to the passages that may have replaced it.
	Lost map[string][]evidence.Passage
	// Edited holds the keys of the cited passages that no longer stand whole.
	Edited []string
	// News are the passages that have a sentence, a heading or a table's header that is new.
	News []evidence.Passage
}

// IsLost reports whether a quote is no longer in its source.
func (t Today) IsLost(q check.Quote) bool { return lo.HasKey(t.Lost, QuoteKey(q)) }

// Successors returns the passages that may have replaced a lost quote.
func (t Today) Successors(q check.Quote) []evidence.Passage { return t.Lost[QuoteKey(q)] }

// IsEdited reports whether a cited passage no longer stands whole.
func (t Today) IsEdited(p evidence.Passage) bool {
	return slices.Contains(t.Edited, QuoteKey(check.WholeQuote(p)))
}

// StateOf returns how the source with this ID was found, or "" if it was not visited.
func (t Today) StateOf(sourceID string) State {
	visit, _ := lo.Find(t.Visits, func(v Visit) bool { return v.Now.ID() == sourceID })
	return visit.State
}

// CouldCheck reports whether all of the quotes could be looked for in their sources.
func (t Today) CouldCheck(quotes []check.Quote) bool {
	return !slices.ContainsFunc(quotes, func(q check.Quote) bool {
		return t.StateOf(q.Source) == Unreachable || t.StateOf(q.Source) == Unrecognised
	})
}

// Claims reads the sources of some claims again, side by side, as stored steps. One that cannot be checked loses no quote.
func Claims(ctx context.Context, j research.Journal, sources *gather.Sources, memory research.Memory, claims []check.Claim) (Today, error) {
	quotes := lo.FlatMap(claims, func(c check.Claim, _ int) []check.Quote { return c.Quotes })
	each, err := stage.Each(BySource(check.Cited(claims, memory.Passages)), func(_ int, cited []evidence.Passage) (Today, error) {
		own := lo.Filter(quotes, func(q check.Quote, _ int) bool { return q.Source == cited[0].Source.ID() })
		return stage.Step(ctx, j, "revisit", own, func(ctx context.Context) (Today, error) {
			return compare(ctx, sources, memory.Seen, cited, own)
		})
	})
	all := Today{Lost: map[string][]evidence.Passage{}}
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

// compare holds one source against the passages and the quotes that a report has from it.
func compare(
	ctx context.Context, sources *gather.Sources, seen evidence.Fingerprints, cited []evidence.Passage, quotes []check.Quote,
) (Today, error) {
	visit, doc, err := Source(ctx, sources, cited, seen)
	if err != nil {
		return Today{}, err
	}
	passages := doc.Passages()
	today := Today{Visits: []Visit{visit}, Lost: map[string][]evidence.Passage{}}
	today.News = newsIn(watched(passages, cited, watchedPassages), seen)
	if len(visit.Gaps()) > 0 {
		return today, nil
	}
	text := doc.Text()
	for _, p := range cited {
		if !check.Stands(p.Text, text) {
			today.Edited = append(today.Edited, QuoteKey(check.Quote{Source: visit.Now.ID(), Text: p.Text}))
		}
	}
	if len(today.Edited) == 0 {
		return today, nil
	}
	pool := evidence.NewPool(passages...)
	for _, q := range quotes {
		q.Source = visit.Now.ID()
		if today.IsLost(q) || check.Stands(q.Text, text) {
			continue
		}
		today.Lost[QuoteKey(q)], err = successorsOf(ctx, sources, q.Text, visit.Now, text, pool)
		if err != nil {
			return Today{}, err
		}
	}
	return today, nil
}

// successorsOf returns the passages that may have taken a lost quote's place. Its sentences may have parted ways, so those that
// still stand and those that are missing are looked for apart: in the source, or in another file if the source has nothing like them.
func successorsOf(
	ctx context.Context, sources *gather.Sources, quote string, source evidence.Source, text string, today *evidence.Pool,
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
		others, err := elsewhere(ctx, sources, source, missing)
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
func newsIn(passages []evidence.Passage, seen evidence.Fingerprints) (news []evidence.Passage) {
	told := map[string]bool{}
	for _, p := range passages {
		fresh := seen.Unseen(WithContext(p)[0])
		if slices.ContainsFunc(fresh, func(sentence string) bool { return !told[sentence] }) {
			news = append(news, p)
		}
		for _, sentence := range fresh {
			told[sentence] = true
		}
	}
	return news
}

// WithContext puts each passage's headings and table header into its text, since "Deprecated" above a paragraph is news too.
func WithContext(passages ...evidence.Passage) []evidence.Passage {
	return lo.Map(passages, func(p evidence.Passage, _ int) evidence.Passage {
		p.Text = strings.Join(slices.Concat(p.Headings, []string{p.Columns, p.Text}), "\n\n")
		return p
	})
}
