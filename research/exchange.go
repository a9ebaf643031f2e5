package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	routeClaims = 6
	routeMemory = 3 // earlier exchanges
)

// An edit is a report as an exchange leaves it, and the account of what it did.
type edit struct {
	report Report
	patch  Patch
	// seen and retired are additions to the record's.
	seen, retired []evidence.Passage
}

// exchange deals with one request under a finished run.
func (j *job) exchange(ctx context.Context, i int) error {
	ctx = spending(ctx, draftShare)
	rec, scope := j.record(), fmt.Sprintf("exchange/%d/", i)
	j.takeGaps() // those of an exchange that failed are not this one's
	message := rec.Exchanges[i].Text
	if rec.Exchanges[i].Refresh {
		e, err := j.refresh(ctx, scope)
		return j.settleEdit(i, e, err)
	}

	spots := rec.Report.spots()
	statements := make([]string, len(spots))
	for k, at := range spots {
		statements[k] = at.statement()
	}
	near := nearest(statements, message, routeClaims)
	task := RouteTask{Brief: j.brief(), Message: message, Earlier: rec.earlier(i), Sections: rec.topics(), Claims: pick(statements, near)}
	intent, err := step(ctx, j, scope+"route", func(ctx context.Context) (Intent, error) { return j.config.Author.Route(ctx, task) })
	if err != nil {
		return err
	}
	question := cmp.Or(check.Plain(intent.Question), message)
	doubted := pick(pick(spots, near), intent.Doubted)
	switch {
	case len(intent.Changes) > 0 && rec.Report.Version > 0:
		e, err := j.patch(ctx, scope, message, intent.Changes)
		return j.settleEdit(i, e, err)
	case len(intent.Changes) > 0 && rec.Request.Kind == KindResearch:
		return &Problem{Cause: CauseNoReport}
	case len(doubted) > 0:
		e, err := j.challenge(ctx, scope, message, question, doubted)
		return j.settleEdit(i, e, err)
	}

	// The report's sentences lead to their passages even where those are in another language.
	known := distinct(interleave(j.citedBy(rec.Report.nearestClaims(question, hopPassages)), passagesOf(j.pool.Search(question, hopPassages))))
	answer, err := j.inquire(ctx, inquiry{
		scope: scope, typed: message, question: question, context: cmp.Or(rec.Report.Title, rec.Request.Topic), known: j.current(known),
	})
	if err != nil {
		return err
	}
	return j.settle(i, func(_ *record, e *Exchange) { e.Answer = &answer }, answer.claims()...)
}

// earlier returns the last few messages before exchange i, each with its answer.
func (r *record) earlier(i int) (lines []string) {
	say := func(question string, a *Answer) {
		if a != nil {
			question += " → " + a.Short.Text
		}
		lines = append(lines, question)
	}
	if r.Answer != nil {
		say(r.Request.Topic, r.Answer)
	}
	for _, e := range r.Exchanges[:i] {
		if !e.Refresh {
			say(e.Text, e.Answer)
		}
	}
	return lines[max(len(lines)-routeMemory, 0):]
}

// topics lists the report's sections as people refer to them.
func (r *record) topics() (topics []Topic) {
	for _, s := range slices.Concat(r.Report.Sections, []Section{r.Report.Summary, r.Report.Conclusion}) {
		if len(s.Blocks) > 0 {
			topics = append(topics, r.topicOf(s))
		}
	}
	return topics
}

func (r *record) topicOf(s Section) Topic {
	for _, t := range r.Outline().Sections {
		if t.ID == s.ID {
			t.Title = cmp.Or(s.Title, t.Title) // the planned one may not have been vouched for
			return t
		}
	}
	return Topic{ID: s.ID, Title: cmp.Or(s.Title, strings.ReplaceAll(s.ID, "-", " ")), Research: s.Title != ""}
}

func (j *job) settleEdit(i int, e edit, err error) error {
	if err != nil {
		return err
	}
	e.patch.Gaps = withGaps(e.patch.Gaps, j.takeGaps()...)
	if len(e.patch.Sections) > 0 || slices.ContainsFunc(e.patch.Claims, func(c ClaimChange) bool { return c.Change != Upheld }) {
		e.report.Version++
		e.patch.Version = e.report.Version
	}
	claims := e.report.Claims()
	e.report.Sources = j.number(e.report.Sources, claims...)
	return j.settle(i, func(r *record, x *Exchange) {
		r.Report, x.Patch = e.report, &e.patch
		r.Seen = r.Seen.with(e.seen...)
		r.Retired = slices.DeleteFunc(append(r.Retired, idsOf(e.retired)...), func(id string) bool {
			return slices.Contains(idsOf(j.citedBy(claims)), id) // a source may change back
		})
	}, claims...)
}

// settle stores an exchange's outcome and its effect on the report as one write.
func (j *job) settle(i int, outcome func(*record, *Exchange), cited ...check.Claim) error {
	return j.update(func(r *record) {
		spent := j.readBooks().Usage
		outcome(r, &r.Exchanges[i])
		r.Exchanges[i].Usage, r.Baseline = spent.minus(r.Baseline), spent
	}, cited...)
}
