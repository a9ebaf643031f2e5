package source

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"
	"go.opentelemetry.io/otel/attribute"

	"dossier/research"
	"dossier/research/provider"
)

// An answer is what one provider made of a query.
type answer struct {
	title string
	pages []*page
	// reused means that the provider was not asked. The pages are what the run has read from it before, or what those link to.
	reused bool
	// ranked is the answer of a private source, which ranks its own passages.
	ranked research.Results
	err    error
}

func (a answer) found() bool { return !a.reused && len(a.pages)+len(a.ranked.Passages) > 0 }

// A question is the asking of one provider.
type question func(context.Context) answer

// Search asks the providers that the query may reach, and ranks what they found.
func (l *Library) Search(ctx context.Context, q research.Query) (results research.Results, err error) {
	ctx, span := tracer().Start(ctx, "search")
	defer func() { endSpan(span, len(results.Passages), err) }()

	r, err := l.newRequest(q)
	if err != nil {
		return results, err
	}
	if len(r.words()) == 0 {
		// There is nothing to send to a provider, but a small folder can still be read whole.
		r.Public = false
		r.Private = r.Private && r.Whole
	}
	sources := l.reachable(r)
	var questions []question
	var names []string
	for _, s := range sources {
		names = append(names, s.name)
		questions = append(questions, func(ctx context.Context) answer { return l.askNow(ctx, s, r) })
	}
	for _, s := range l.private {
		if r.Private && !slices.Contains(r.Withheld, s.name) {
			names = append(names, s.name)
			questions = append(questions, func(ctx context.Context) answer { return askPrivate(ctx, s, r) })
		}
	}
	span.SetAttributes(attribute.StringSlice("dossier.search.providers", names))
	if len(questions) == 0 && r.Public && len(l.public) > 0 {
		return results, badInput("None of the configured sources covers the sites that may be searched. " +
			"Allow other sites, or add a web search such as Tavily or SearXNG.")
	}

	answers := together(ctx, questions)
	if !slices.ContainsFunc(answers, r.contentWith) {
		// There is nothing for it but to wait for the rationed providers.
		for i, a := range answers {
			questions[i] = func(ctx context.Context) answer {
				if a.reused {
					return l.ask(ctx, sources[i], r)
				}
				return a
			}
		}
		answers = together(ctx, questions)
	}
	if ctx.Err() != nil {
		return results, ctx.Err()
	}
	for _, a := range answers {
		if isUnpaid(a.err) && !slices.ContainsFunc(answers, answer.found) {
			return results, a.err
		}
	}
	if results.Gaps, err = l.gaps(answers); err != nil {
		return results, err
	}
	ranked := l.rank(ctx, r, answers)
	if r.FollowLinks {
		ranked = l.rank(ctx, r, append(slices.Clip(answers), l.follow(ctx, r, ranked.Passages, pagesOf(answers))))
	}
	all := []research.Results{results, ranked}
	for _, a := range answers {
		all = append(all, a.ranked)
	}
	results = research.MergeResults(all...)
	r.markUndated(results.Passages)
	r.markUndated(results.Around)
	if !r.Whole {
		results.Passages = lo.Take(results.Passages, r.Limit)
	}
	return results, nil
}

// reachable returns the public providers that may see the request and can answer it.
func (l *Library) reachable(r request) []source {
	return slices.DeleteFunc(slices.Clone(l.public), func(s source) bool {
		p, oneSite := s.finder.(publisher)
		return !r.Public || oneSite && !r.permit(p.site(r.Language))
	})
}

// contentWith reports whether a is reason enough not to wait for a rationed provider.
func (r request) contentWith(a answer) bool { return a.found() || r.Optional && a.err == nil }

// together puts the questions at once, and does not let one that hangs hold up those that found something.
func together(ctx context.Context, questions []question) []answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	deadline := &countdown{Account: research.AccountOf(ctx), expire: cancel}
	ctx = research.WithAccount(ctx, deadline)

	answers := make([]answer, len(questions))
	each(len(questions), func(i int) {
		answers[i] = questions[i](ctx)
		// A private source starts no countdown, since the folder answers at once and a server has a time limit of its own.
		if answers[i].found() && len(answers[i].pages) > 0 {
			deadline.start()
		}
	})
	return answers
}

// askNow turns to the pages that the run has read if a rationed provider would make it wait.
func (l *Library) askNow(ctx context.Context, s source, r request) answer {
	if !s.rationed {
		return l.ask(ctx, s, r)
	}
	r.impatient = true
	a := l.ask(ctx, s, r)
	if errors.Is(a.err, provider.ErrRationed) {
		a.reused = true
		if pages, ok := l.runPages.of(ctx, s.name); ok {
			a.pages = r.permitted(pages)
			a.err = nil
		}
	}
	return a
}

func (l *Library) ask(ctx context.Context, s source, r request) answer {
	ctx, span := providerSpan(ctx, s.name)
	pages, err := s.find(ctx, r)
	endSpan(span, len(pages), err)
	if err == nil && s.rationed {
		l.runPages.add(ctx, s.name, pages)
	}
	return answer{title: s.title, pages: r.permitted(pages), err: err}
}

func askPrivate(ctx context.Context, s privateSource, r request) answer {
	ctx, span := providerSpan(ctx, s.name)
	ranked, err := s.Search(ctx, r.Query)
	endSpan(span, len(ranked.Passages), err)
	return answer{title: s.name, ranked: ranked, err: err}
}

// telling orders the causes of failure by how much they say about what to mend.
var telling = []research.Cause{
	research.CauseKey, research.CauseQuota, research.CauseInput, research.CauseBlocked, research.CauseUnreachable,
}

// gaps names the providers that failed. If all did, it returns the most telling problem instead.
func (l *Library) gaps(answers []answer) (gaps []research.Gap, err error) {
	var problems []*research.Problem
	for _, a := range answers {
		if a.err == nil || a.reused || isUnpaid(a.err) {
			continue
		}
		p := research.ProblemOf(a.err)
		if errors.Is(a.err, context.Canceled) {
			p = &research.Problem{Cause: research.CauseUnreachable, Subject: a.title, Detail: "no reply in time"}
		}
		l.log.Warn("search provider failed", "provider", a.title, "cause", p.Cause, "detail", p.Detail)
		problems = append(problems, p)
		gaps = append(gaps, research.Gap{Kind: research.GapProvider, Subject: a.title, Detail: cmp.Or(p.Detail, string(p.Cause))})
	}
	if len(problems) == 0 || len(problems) < len(answers) {
		return gaps, nil
	}
	place := func(p *research.Problem) uint { return uint(slices.Index(telling, p.Cause)) } // -1 comes last
	return nil, slices.MinFunc(problems, func(a, b *research.Problem) int { return cmp.Compare(place(a), place(b)) })
}
