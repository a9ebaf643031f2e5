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
	maxHops = 5
	// parallelHops is how many independent facts one round may look up.
	parallelHops = 3
	hopPassages  = 8
	// leadsPerHop is how many of a search's passages stay in view: a later fact may show that they matter.
	leadsPerHop = 2
	// fruitlessHops is how many searches in a row may add no finding.
	fruitlessHops = 2
)

// An inquiry is a question to be answered in hops.
type inquiry struct {
	scope    string // of its steps; empty, or ending in a slash
	typed    string // as the person put it
	question string // the same, or reworded by a model to stand alone
	context  string
	// known is evidence in hand, which is tried before any search.
	known []evidence.Passage
}

// A chain is how far an inquiry got. Nothing in it is judged yet.
type chain struct {
	Hops    []Hop       `json:"hops,omitempty"`
	Answer  check.Claim `json:"answer,omitzero"`
	Missing []Question  `json:"missing,omitempty"`
}

func (c chain) findings() (findings []check.Claim) {
	for _, hop := range c.Hops {
		findings = append(findings, hop.Finding)
	}
	return findings
}

// ask is the whole of a KindAsk run.
func (j *job) ask(ctx context.Context) error {
	request := j.record().Request
	q := inquiry{typed: request.Topic, question: request.Topic}
	var err error
	if request.Card != nil {
		q.context, q.known, err = j.readCard(ctx, *request.Card, q.question)
	} else {
		q.context, err = j.conversation(ctx)
	}
	if err != nil {
		return err
	}
	answer, err := j.inquire(ctx, q)
	if err != nil {
		return err
	}
	return j.update(func(r *record) {
		r.Answer = &answer
		r.conclude(j.readBooks().Usage)
	}, answer.claims()...)
}

// readCard returns a shared report's title, and those of its quotes that bear on a question. The rest of that run stays closed.
func (j *job) readCard(ctx context.Context, card Card, question string) (title string, quotes []evidence.Passage, err error) {
	run, err := j.Run(ctx, card.Run)
	i := slices.IndexFunc(run.Shares, func(s Share) bool { return s.ID == card.Share })
	if isCause(err, CauseStore) {
		return "", nil, err
	} else if i < 0 {
		return "", nil, &Problem{Cause: CauseNoReport}
	}
	if run.Private() {
		j.taint()
	}
	report := run.Shares[i].Report
	for _, claim := range report.nearestClaims(question, hopPassages) {
		for _, q := range claim.Quotes {
			_, source := report.Sources.Find(q.Source)
			quotes = append(quotes, evidence.Passage{ID: quoteKey(q), Source: source, Page: q.Page, Text: q.Text})
		}
	}
	return report.Title, distinct(quotes), nil
}

func (r Report) nearestClaims(query string, limit int) []check.Claim {
	claims := r.Claims()
	return pick(claims, nearest(textsOf(claims), query, limit))
}

// inquire follows a question to a checked answer, or as far as the evidence goes.
func (j *job) inquire(ctx context.Context, q inquiry) (Answer, error) {
	ctx = spending(ctx, draftShare)
	j.stock(q.known)
	c, err := j.follow(ctx, "hop", q, false)
	if err == nil && c.Answer.Text == "" && j.informed() == tainted && j.cleanRoom() == sealed {
		// That chain saw private text, so its later hops could not go out. One that
		// starts again from the person's words can, and then the two are put together.
		var public chain
		if public, err = j.follow(ctx, "public-hop", inquiry{scope: q.scope, typed: q.typed, question: q.typed}, true); err == nil && len(public.Hops) > 0 {
			q.known = j.citedBy(slices.Concat(public.findings(), c.findings()))
			c, err = j.follow(ctx, "joined-hop", q, false)
		}
	}
	if err != nil {
		return Answer{}, err
	}
	return j.verifyChain(ctx, q, c)
}

// follow hops until there is an answer, or nothing more to look up.
func (j *job) follow(ctx context.Context, name string, q inquiry, publicOnly bool) (c chain, err error) {
	task := HopTask{Brief: j.brief(), Context: q.context}
	task.Topic = q.question
	var leads []evidence.Passage
	for round, hops, fruitless := 0, 0, 0; hops < maxHops && fruitless < fruitlessHops; round++ {
		found := Results{Passages: q.known}
		if round > 0 || len(q.known) == 0 {
			l := j.nextLookup(q, c, publicOnly, hops == 0)
			if found, err = j.lookup(ctx, l); err != nil {
				return c, err
			}
			task.Tried = append(task.Tried, l.queries...)
			hops++
			fruitless++
		}
		best := first(found.Passages, hopPassages+2*max(len(c.Missing)-1, 0))
		task.Passages, task.Known = distinct(slices.Concat(j.citedBy(c.findings()), best, leads)), nil
		leads = distinct(append(leads, first(best, leadsPerHop)...))
		for _, hop := range c.Hops {
			task.Known = append(task.Known, Finding{hop.Question, check.Labelled(hop.Finding, task.Passages)})
		}
		next, err := j.hop(ctx, fmt.Sprintf("%s%s-%d", q.scope, name, round), task)
		if err != nil {
			if len(c.Hops) > 0 {
				err = j.tolerate(err)
			}
			return c, err
		}
		known := len(c.Hops)
		c = chain{distinctBy(append(c.Hops, next.Hops...), func(h Hop) string { return h.Finding.Text }), next.Answer, next.Missing}
		if len(c.Hops) > known {
			fruitless = 0
		}
		if c.Answer.Text != "" || len(c.Missing) == 0 && hops > 0 {
			break
		}
	}
	return c, nil
}

// nextLookup searches for the missing facts alone, or at first for the question as it was typed.
func (j *job) nextLookup(q inquiry, c chain, publicOnly, opening bool) lookup {
	l := lookup{scope: q.scope, origin: j.informed(), vital: opening, entity: true}
	for _, missing := range first(c.Missing, parallelHops) {
		l.queries, l.focus = append(l.queries, missing.queries(1)...), l.focus+" "+missing.Text
	}
	if len(l.queries) == 0 || opening && l.origin == tainted {
		l.queries, l.origin, l.entity = []string{q.typed}, clean, false
	}
	if publicOnly {
		l.origin = sealed
	}
	return l
}

func (j *job) hop(ctx context.Context, key string, task HopTask) (chain, error) {
	return step(ctx, j, key, func(ctx context.Context) (chain, error) {
		reply, err := j.config.Author.Hop(ctx, task)
		var c chain
		for _, m := range reply.Missing {
			c.Missing = append(c.Missing, Question{vouched(m.Text, task.Topic, task.Passages), m.queries(1)})
		}
		for _, f := range reply.Findings {
			for _, claim := range grounded(f.Text, task.Passages) {
				c.Hops = append(c.Hops, Hop{vouched(f.Question, task.Topic, task.Passages), claim})
			}
		}
		c.Answer.Text = check.Plain(reply.Answer)
		for _, sentence := range claimsOf(check.Parse(reply.Answer, task.Passages)) {
			c.Answer.Quotes = append(c.Answer.Quotes, quotesFor(sentence.Text, j.citedBy([]check.Claim{sentence}))...)
		}
		return c, err
	})
}

// verifyChain checks each finding, and beside them the answer against all their quotes.
func (j *job) verifyChain(ctx context.Context, q inquiry, c chain) (answer Answer, err error) {
	confirm := func(backing ...check.Claim) (err error) {
		answer.Short = check.Claim{Text: c.Answer.Text}
		for _, claim := range backing {
			answer.Short.Quotes = append(answer.Short.Quotes, claim.Quotes...)
		}
		answer.Short.Quotes = distinctBy(answer.Short.Quotes, quoteKey)
		answer.Answered, err = j.confirm(ctx, q.scope+"answer", "The answer to “"+q.question+"” is: ", answer.Short)
		return err
	}
	var findings []checked
	err = together(
		func() (err error) {
			findings, err = each(c.findings(), func(i int, finding check.Claim) (checked, error) {
				return j.verify(ctx, fmt.Sprint(q.scope, "finding/", i), draft{Blocks: spot{}.alone(finding), Shown: j.citedBy([]check.Claim{finding})})
			})
			return err
		},
		func() error { return confirm(append(c.findings(), c.Answer)...) })

	var missing []string
	for i, finding := range findings {
		answer.Tally = answer.Tally.Plus(finding.tally)
		for _, claim := range claimsOf(finding.blocks) {
			answer.Hops = append(answer.Hops, Hop{c.Hops[i].Question, claim})
		}
		if len(finding.blocks) == 0 {
			missing = append(missing, c.Hops[i].Question)
		}
	}
	if err == nil && answer.Answered && answer.Tally.Removed > 0 { // it must hold without the links that broke
		err = confirm(chain{Hops: answer.Hops}.findings()...)
	}
	for _, m := range c.Missing {
		missing = append(missing, m.Text)
	}
	if answer.Answered {
		answer.Tally.Checked++
	} else {
		answer.Short, answer.Missing = check.Claim{}, cmp.Or(strings.TrimSpace(strings.Join(first(missing, parallelHops), " ")), q.typed)
	}
	answer.Sources, answer.Gaps = j.number(nil, answer.claims()...), j.takeGaps()
	return answer, err
}

func (a Answer) claims() []check.Claim { return append(chain{Hops: a.Hops}.findings(), a.Short) }
