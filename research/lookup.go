package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	// maxQueryChars is under every provider's limit.
	maxQueryChars = 380
	// passagesPerQuery is more than any prompt shows of one search: the rest stock the pool for the writers.
	passagesPerQuery = 12
)

// An origin says what whoever chose a query's words had read.
type origin int

const (
	// tainted words may echo private text. As the zero value, it is what a careless caller gets.
	tainted origin = iota
	// clean words are a person's own, or come from a model that saw nothing private.
	clean
	// sealed words are clean, and their author must stay so: the results hold nothing private.
	sealed
)

// A lookup is some queries, whose results are merged.
type lookup struct {
	queries []string
	focus   string // as Query.Focus
	origin  origin
	// scope keeps an exchange from being served the report's own stored searches.
	scope string
	limit int // passages for each query; 0 means passagesPerQuery
	// vital makes the failure of every provider an error rather than a gap.
	vital                   bool
	entity, optional, fresh bool
}

// providers names those that this run may search.
func (j *job) providers(r *record) (public, private []string) {
	if wantsLinksOnly(r.Request.Topic) {
		return nil, nil
	}
	public, private = j.config.Library.Providers()
	if r.Request.Card != nil {
		private = nil
	}
	return public, private
}

// mixed reports whether the run has both public and private sources, which must be kept apart.
func (j *job) mixed() bool {
	rec := j.record()
	public, private := j.providers(rec)
	return len(public) > 0 && len(private)+len(rec.Attachments) > 0
}

// cleanRoom is the origin for work whose queries must be able to go out: it is shown nothing private.
func (j *job) cleanRoom() origin {
	if public, _ := j.providers(j.record()); len(public) > 0 {
		return sealed
	}
	return tainted
}

// informed is the origin of words from a model that may have been shown anything the run has read.
func (j *job) informed() origin {
	if j.readBooks().Tainted {
		return tainted
	}
	return clean
}

// lookup is the only way to a search provider, and so the one place that enforces taint.
func (j *job) lookup(ctx context.Context, l lookup) (Results, error) {
	rec := j.record()
	public, private := j.providers(rec)
	if l.limit == 0 {
		l.limit = passagesPerQuery
	}
	var searches []func() (Results, error)
	for _, text := range l.queries {
		q := Query{Text: queryText(text), Focus: l.focus, Sites: rec.Request.Sites, Entity: l.entity, Optional: l.optional, Limit: l.limit}
		q.Fresh = l.fresh || rec.Failures > 0 // a retry must not be served the emptiness that it failed on
		if q.Language = rec.Language; !check.InLanguage(q.Text, q.Language) {
			q.Language, _ = evidence.GuessLanguage(q.Text)
		}
		searches = append(searches, func() (Results, error) { return j.searchGiven(ctx, q, l.origin != sealed) })
		search := func(q Query) {
			searches = append(searches, func() (Results, error) { return j.search(ctx, l, q) })
		}
		if outward := q; q.Text != "" && len(public) > 0 && l.origin != tainted {
			outward.Public = true
			search(outward)
		}
		if inward := q; q.Text != "" && len(private) > 0 && l.origin != sealed {
			inward.Private = true
			search(inward)
		}
	}
	found, err := each(searches, func(_ int, search func() (Results, error)) (Results, error) { return search() })
	merged := merge(found...)
	merged.Passages = j.current(merged.Passages)
	j.stock(merged.Passages)
	j.lack(merged.Gaps...)
	return merged, err
}

// search is one stored query. Its key holds its words, which an earlier step has stored, so a run makes no search twice.
func (j *job) search(ctx context.Context, l lookup, q Query) (Results, error) {
	key := l.scope + "query/" + evidence.Hash(strings.ToLower(q.Text), q.Focus, fmt.Sprint(q.Public, q.Limit)) + "/search"
	found, err := step(ctx, j, key, func(ctx context.Context) (Results, error) {
		settle, err := AccountOf(ctx).Reserve(ctx, Usage{Searches: 1})
		if err != nil {
			return Results{}, err
		}
		defer settle(Usage{Searches: 1})
		j.book(func(b *books) {
			if q.Public && !slices.Contains(b.Queries, q.Text) {
				b.Queries = append(b.Queries, q.Text)
			}
		})
		found, err := j.config.Library.Search(ctx, q)
		if p := ProblemOf(err); err != nil && !l.vital && ctx.Err() == nil && p.Cause != CauseInternal {
			return Results{Gaps: []Gap{{Kind: GapProvider, Subject: p.Subject, Detail: p.Detail}}}, nil
		}
		return found, err
	})
	if !l.vital && isCause(err, CauseBudget) {
		return Results{Gaps: []Gap{{Kind: GapBudget}}}, nil
	}
	if q.Private && len(found.Layouts) > 0 {
		j.taint()
	}
	return found, err
}

// seek searches on behalf of a person's message. If the model's queries may not go out, the message itself does.
func (j *job) seek(ctx context.Context, l lookup, message string) (Results, error) {
	lookups := []lookup{l}
	if lookups[0].origin = j.informed(); lookups[0].origin == tainted {
		l.queries, l.origin = []string{message}, clean
		lookups = append(lookups, l)
	}
	return j.lookupAll(ctx, lookups...)
}

func (j *job) lookupAll(ctx context.Context, lookups ...lookup) (Results, error) {
	found, err := each(lookups, func(_ int, l lookup) (Results, error) { return j.lookup(ctx, l) })
	return merge(found...), err
}

// taint is called before private text is handed to anyone, so the flag is stored no later than anything made from that text.
func (j *job) taint() { j.book(func(b *books) { b.Tainted = true }) }

// stock adds passages to the pool.
func (j *job) stock(passages []evidence.Passage) {
	if anyPrivate(passages) {
		j.taint()
	}
	j.pool.Add(passages...)
	j.advance(func(p *Progress) { p.Sources = j.pool.Sources() })
}

// lack remembers gaps for the result in hand.
func (j *job) lack(gaps ...Gap) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.gaps = withGaps(j.gaps, gaps...)
}

// takeGaps returns what lack was told, in an order that does not depend on timing, and forgets it.
func (j *job) takeGaps() []Gap {
	j.mu.Lock()
	defer j.mu.Unlock()
	gaps := j.gaps
	j.gaps = nil
	slices.SortFunc(gaps, func(a, b Gap) int { return strings.Compare(string(a.Kind)+a.Subject, string(b.Kind)+b.Subject) })
	return gaps
}

func withGaps(gaps []Gap, more ...Gap) []Gap {
	for _, gap := range more {
		if !slices.ContainsFunc(gaps, func(g Gap) bool { return g.Kind == gap.Kind && g.Subject == gap.Subject }) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func queryText(text string) string {
	runes := []rune(withoutLinks(text))
	return string(runes[:min(len(runes), maxQueryChars)])
}

// merge takes from each in turn, so that every query's best comes first.
func merge(all ...Results) (merged Results) {
	var (
		passages [][]evidence.Passage
		layouts  [][]Layout
	)
	for _, r := range all {
		passages, layouts = append(passages, r.Passages), append(layouts, r.Layouts)
		merged.Gaps = withGaps(merged.Gaps, r.Gaps...)
	}
	merged.Passages = distinct(interleave(passages...))
	merged.Layouts = distinctBy(interleave(layouts...), func(l Layout) string { return l.Title })
	return merged
}

func isCause(err error, causes ...Cause) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && slices.Contains(causes, p.Cause)
}
