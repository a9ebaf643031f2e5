package investigate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/judge"
	"dossier/research/stage"
)

const (
	maxHops = 5
	// parallelHops is how many independent facts one round may look up.
	parallelHops = 3
	// HopPassages is how many passages of a search one hop reads.
	HopPassages = 20
	// leadsPerHop is how many of a search's passages stay in view, since a later fact may show that they matter.
	leadsPerHop = 3
	// fruitlessHops is how many searches in a row may add no finding.
	fruitlessHops = 2
)

// An Inquiry is a question to be answered in hops.
type Inquiry struct {
	Typed    string // as the person put it
	Question string // the same, or reworded by a model to stand alone
	Context  string // what it may refer to: a report's title, or the conversation around it
	// Opening is the first search, in words that may go to every source. Empty means Typed.
	Opening string
	// PublicContext is as much of Context as holds nothing private.
	PublicContext string
	// Known is evidence in hand, which is tried before any search.
	Known []evidence.Passage
}

func (q Inquiry) opening() string { return cmp.Or(q.Opening, q.Typed) }

// A chain is how far an inquiry got. Nothing in it is judged yet.
type chain struct {
	hops    []research.Hop
	answer  check.Claim
	table   []check.Block
	missing []Question
	read    []evidence.Passage
}

func (c chain) findings() []check.Claim {
	return lo.Map(c.hops, func(h research.Hop, _ int) check.Claim { return h.Finding })
}

// Answer follows a question to a checked answer, or as far as the evidence goes. It also returns the passages that the answer cites.
func (in Investigator) Answer(ctx context.Context, q Inquiry) (research.Answer, []evidence.Passage, error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	c, err := in.follow(ctx, q, false)
	if err == nil && c.answer.Text == "" && in.Sources.WebOutOfReach() {
		// That chain saw private text, so its later hops could not go out. One that
		// starts again from the person's words can, and then the two are put together.
		var public chain
		public, err = in.follow(ctx, Inquiry{Typed: q.Typed, Question: q.opening(), Opening: q.Opening, Context: q.PublicContext}, true)
		if err == nil && len(public.hops) > 0 {
			q.Known = check.Cited(slices.Concat(public.findings(), c.findings()), slices.Concat(public.read, c.read))
			c, err = in.follow(ctx, q, false)
		}
		if err == nil && c.answer.Text == "" {
			c, err = in.followAllowed(ctx, q, c)
		}
	}
	if err != nil {
		return research.Answer{}, nil, err
	}
	return in.conclude(ctx, q, c)
}

// conclude checks a chain, and returns it as an answer with the passages that it cites.
func (in Investigator) conclude(ctx context.Context, q Inquiry, c chain) (research.Answer, []evidence.Passage, error) {
	answer, err := in.checkChain(ctx, q, c)
	cited := check.Cited(answer.Claims(), c.read)
	answer.Sources = answer.Sources.With(cited)
	answer.Gaps = in.Kit.Gaps.List()
	if !answer.Answered {
		answer.Skipped = in.Sources.Skipped()
	}
	return answer.Identified(), cited, err
}

// Hopping is one round of a question, which is the Brief's Topic.
type Hopping struct {
	stage.Brief
	Context  string
	Known    []string // findings of earlier rounds, whose labels are among the Passages
	Tried    []string // queries already made
	Passages []evidence.Passage
}

type hopReply struct {
	Findings []struct {
		Topic string `json:"topic"`
		Fact  string `json:"fact"`
	} `json:"findings"`
	Answered bool   `json:"answered"`
	Answer   string `json:"answer"`
	Next     []struct {
		Topic string `json:"topic"`
		Query string `json:"query"`
	} `json:"next"`
}

var hopTask = stage.Task[Hopping, hopReply]{
	Name:  "hop",
	Room:  func(h Hopping) int { return stage.RoomFor(h.Language, 250) },
	Items: func(h Hopping) int { return max(len(h.Passages), strings.Count(h.Context, "\n")+1) },
	Keep: func(h Hopping, n int) Hopping {
		talk := strings.Split(h.Context, "\n")
		h.Context = strings.Join(talk[max(len(talk)-n, 0):], "\n")
		h.Passages = lo.Take(h.Passages, n)
		return h
	},
}

// follow hops until there is an answer, or nothing more to look up. With publicOnly it reads nothing private.
func (in Investigator) follow(ctx context.Context, q Inquiry, publicOnly bool) (c chain, err error) {
	task := Hopping{Brief: in.Brief, Context: q.Context}
	task.Topic = q.Question
	task.Wishes = nil
	var leads []evidence.Passage
	searches := 0
	fruitless := 0
	for round := 0; searches < maxHops && fruitless < fruitlessHops; round++ {
		found := q.Known
		if round > 0 || len(found) == 0 {
			var queries []string
			found, queries, err = in.lookUp(ctx, q, c.missing, searches == 0, publicOnly)
			if err != nil {
				return c, err
			}
			task.Tried = append(task.Tried, queries...)
			searches++
			fruitless++
		}
		best := lo.Take(found, HopPassages)
		task.Passages = evidence.Distinct(check.Cited(c.findings(), c.read), best, leads)
		task.Known = lo.Map(c.findings(), func(finding check.Claim, _ int) string { return check.Labelled(finding, task.Passages) })
		leads = evidence.Distinct(leads, lo.Take(best, leadsPerHop))
		reply, err := hopTask.Ask(ctx, in.Kit, task)
		if err != nil && len(c.hops) > 0 {
			return c, in.Kit.Gaps.IgnoreSoft(err)
		} else if err != nil {
			return c, err
		}
		known := len(c.hops)
		c = c.extended(reply, task.Passages, q.Typed)
		if len(c.hops) > known {
			fruitless = 0
		}
		if c.answer.Text != "" || len(c.missing) == 0 && searches > 0 {
			break
		}
	}
	return c, nil
}

// lookUp searches for the missing facts alone, or else for the question as it was typed. It also returns its queries.
func (in Investigator) lookUp(
	ctx context.Context, q Inquiry, missing []Question, first, publicOnly bool,
) ([]evidence.Passage, []string, error) {
	view := in.Sources.Informed()
	if publicOnly {
		view = in.Sources.Public()
	}
	search := gather.Search{Limit: HopPassages, Vital: first, Entity: true}
	for _, m := range missing {
		search.Queries = append(search.Queries, m.queries(1)...)
		search.Focus += " " + m.Text
	}
	var found research.Results
	var err error
	if len(missing) == 0 || first && in.Sources.Mixed() { // only typed words can reach both kinds of source
		search = gather.Search{Queries: []string{q.opening()}, Limit: HopPassages, Vital: first}
		found, err = in.Sources.Typed(ctx, search, q.opening())
	} else {
		found, err = view.Search(ctx, search)
	}
	if publicOnly {
		found.Passages = view.Visible(found.Passages)
	}
	in.Kit.Gaps.Add(found.Gaps...)
	return found.Passages, search.Queries, err
}

// extended returns the chain with a reply's findings added, and with its answer or what it still lacks.
func (c chain) extended(reply hopReply, shown []evidence.Passage, said string) chain {
	grounds := check.NewGrounds(shown, said).With(c.findings()...)
	next := chain{hops: c.hops, read: evidence.Distinct(c.read, shown)}
	for _, f := range reply.Findings {
		for _, claim := range grounds.Sound(f.Fact) {
			next.hops = append(next.hops, research.Hop{Question: grounds.Vet(f.Topic), Finding: claim})
			grounds = grounds.With(claim)
		}
	}
	next.hops = lo.UniqBy(next.hops, func(h research.Hop) string { return h.Finding.Text })
	if reply.Answered {
		var sentences []check.Block
		next.table, sentences = lo.FilterReject(check.Parse(reply.Answer, shown), func(b check.Block, _ int) bool {
			return b.Kind == check.Header || b.Kind == check.Row
		})
		next.answer = check.Join(check.Claims(sentences))
		if len(sentences) == 0 && len(next.table) > 0 { // a table needs a sentence to lead it
			next.answer = lo.FirstOrEmpty(next.findings())
		}
		next.answer.Quotes = check.QuotesFor(next.answer.Text, check.Cited([]check.Claim{next.answer}, shown))
	}
	for _, lookup := range lo.Take(reply.Next, parallelHops) {
		if next.answer.Text == "" && strings.TrimSpace(lookup.Topic) != "" {
			next.missing = append(next.missing, Question{grounds.Vet(lookup.Topic), []string{cmp.Or(lookup.Query, lookup.Topic)}})
		}
	}
	return next
}

// checkChain checks each finding, and beside them the answer against all their quotes.
func (in Investigator) checkChain(ctx context.Context, q Inquiry, c chain) (answer research.Answer, err error) {
	checker := judge.Judge{Kit: in.Kit}
	grounds := check.NewGrounds(c.read, q.Typed)
	confirm := func(links []check.Claim, own []check.Quote) (err error) {
		short := c.answer
		short.Quotes = check.Join(append(slices.Clip(links), check.Claim{Quotes: own})).Quotes
		lead := "The answer to “" + q.Question + "” is: "
		answer.Short, answer.Answered, err = check.Confirm(ctx, checker, short, lead, grounds.With(links...))
		return err
	}
	findings := make([][]check.Block, len(c.hops))
	var tallies []check.Tally
	err = stage.Together(
		func() (err error) {
			answer.Table, answer.Tally, err = check.Verify(ctx, checker, c.table, grounds)
			return err
		},
		func() (err error) {
			tallies, err = stage.Each(c.findings(), func(i int, finding check.Claim) (tally check.Tally, err error) {
				alone := []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{finding}}}
				findings[i], tally, err = check.Verify(ctx, checker, alone, grounds)
				return tally, err
			})
			return err
		},
		func() error { return confirm(c.findings(), c.answer.Quotes) })

	var missing []string
	for i, blocks := range findings {
		answer.Tally = answer.Tally.Plus(tallies[i])
		for _, claim := range check.Claims(blocks) {
			answer.Hops = append(answer.Hops, research.Hop{Question: c.hops[i].Question, Finding: claim})
		}
		if len(blocks) == 0 {
			missing = append(missing, c.hops[i].Question)
		}
	}
	if err == nil && answer.Answered && answer.Tally.Removed > 0 { // it must hold without the links that broke
		err = confirm(chain{hops: answer.Hops}.findings(), nil)
	}
	if answer.Answered {
		answer.Tally.Checked++
		return answer, err
	}
	for _, m := range c.missing {
		missing = append(missing, m.Text)
	}
	answer.Short = check.Claim{}
	answer.Missing = cmp.Or(strings.TrimSpace(strings.Join(lo.Take(missing, parallelHops), " ")), q.Typed)
	return answer, err
}

// NearestClaims returns the claims of a report that bear most on a question.
func NearestClaims(report research.Report, question string) []check.Claim {
	claims := report.Claims()
	return lo.Map(evidence.Nearest(check.Texts(claims), question, HopPassages/2), func(i, _ int) check.Claim { return claims[i] })
}
