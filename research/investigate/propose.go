package investigate

import (
	"context"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	mostProposed     = 5
	proposalPassages = 12
)

// proposing is a request, which is the Brief's Topic, with the private text that came with it.
type proposing struct {
	stage.Brief
	Passages []evidence.Passage
}

type proposeReply struct {
	Queries []string `json:"queries"`
}

var proposeTask = stage.Task[proposing, proposeReply]{
	Name:  "propose",
	Room:  func(p proposing) int { return stage.RoomFor(p.Language, 12*mostProposed) },
	Items: func(p proposing) int { return len(p.Passages) },
	Keep: func(p proposing, n int) proposing {
		p.Passages = lo.Take(p.Passages, n)
		return p
	},
}

// Propose works out which public searches a request needs for things that only its private passages name, and has them approved.
// Its error is as that of gather.Sources.Allow.
func (in Investigator) Propose(ctx context.Context, request string, private []evidence.Passage) error {
	if len(private) == 0 || !in.Sources.WebOutOfReach() {
		return nil
	}
	task := proposing{Brief: in.Brief, Passages: lo.Take(private, proposalPassages)}
	task.Topic = request
	reply, err := proposeTask.Ask(ctx, in.Kit, task)
	if err != nil {
		return in.Kit.Gaps.IgnoreSoft(err)
	}
	_, err = in.allow(ctx, lo.Take(reply.Queries, mostProposed))
	return err
}

// allow has those of the queries approved that people's own words do not cover. It reports whether any was, and else adds a gap.
func (in Investigator) allow(ctx context.Context, queries []string) (bool, error) {
	queries = in.Sources.Unsaid(queries)
	allowed, err := in.Sources.Allow(ctx, queries)
	if err == nil && len(queries) > 0 && len(allowed) == 0 {
		in.Kit.Gaps.Add(research.Gap{Kind: research.GapUnapproved})
	}
	return len(allowed) > 0, err
}

// followAllowed goes on with a chain that lacks something which only private text names, if a person lets that be searched for.
func (in Investigator) followAllowed(ctx context.Context, q Inquiry, c chain) (chain, error) {
	allowed, err := in.allow(ctx, lo.FlatMap(c.missing, func(m Question, _ int) []string { return m.queries(1) }))
	if !allowed {
		return c, err
	}
	found, err := in.Sources.Found(ctx)
	if err != nil {
		return c, err
	}
	in.Kit.Gaps.Add(found.Gaps...)
	q.Known = evidence.Distinct(check.Cited(c.findings(), c.read), found.Passages)
	return in.follow(ctx, q, false)
}

// Verify answers whether a private text is true, such as a forwarded message. The text is no evidence for itself,
// and the question's own words are not worth a search, so only what approved searches find is read.
func (in Investigator) Verify(ctx context.Context, q Inquiry, text []evidence.Passage) (research.Answer, []evidence.Passage, error) {
	if err := in.Propose(ctx, q.Typed, text); err != nil {
		return research.Answer{}, nil, err
	}
	found, err := in.Sources.Found(ctx)
	in.Kit.Gaps.Add(found.Gaps...)
	var c chain
	if err == nil && len(found.Passages) > 0 {
		task := Hopping{Brief: in.Brief, Context: q.Context, Passages: lo.Take(found.Passages, 2*HopPassages)}
		task.Topic = q.Typed
		var reply hopReply
		reply, err = hopTask.Ask(ctx, in.Kit, task)
		c = c.extended(reply, task.Passages, q.Typed)
	}
	if err != nil {
		return research.Answer{}, nil, err
	}
	q.Question = q.Typed + " " + q.Context // The judge must know what "this" is.
	return in.conclude(ctx, q, c)
}
