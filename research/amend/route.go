package amend

import (
	"cmp"
	"context"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	routeClaims = 6
	routeMemory = 3 // earlier exchanges
	maxQueries  = 3
)

// routing is a message under a report. The Brief's Topic is the report's.
type routing struct {
	stage.Brief
	Message string
	// Earlier holds the last few messages and their answers, which Message may refer to.
	Earlier  []string
	Sections []research.PlannedSection
	// Claims are the report's sentences that are nearest to the message.
	Claims []string
}

type routeReply struct {
	Kind     string `json:"kind" enum:"question,doubt,change"`
	Question string `json:"question"`
	Flagged  []int  `json:"flagged"`
	Edits    []struct {
		Action  string   `json:"action" enum:"add,rewrite,remove"`
		Section int      `json:"section"`
		Title   string   `json:"title"`
		About   string   `json:"about"`
		Scale   float64  `json:"scale"`
		Queries []string `json:"queries"`
	} `json:"edits"`
}

var routeTask = stage.Task[routing, routeReply]{
	Name:  "route",
	Room:  func(r routing) int { return stage.RoomFor(r.Language, 60+20*len(r.Sections)) },
	Items: func(r routing) int { return max(len(r.Claims), len(r.Earlier)) },
	Keep: func(r routing, n int) routing {
		r.Claims = lo.Take(r.Claims, n)
		r.Earlier = r.Earlier[max(len(r.Earlier)-n, 0):]
		return r
	},
}

// An intent is what a message asks for: changes, else a second look at claims, else an answer.
type intent struct {
	changes []change
	doubted []check.Claim
	// question is the message put so that it stands alone. For a doubt, it is a search query.
	question string
}

// A change is a wish for one section.
type change struct {
	kind research.Change
	// section is the ID of the one to change or remove, or that a new one follows (empty for last).
	section            string
	title, description string // of a new section
	// scale is the new length as a share of the old: 0.5 for "shorter".
	scale float64
	// queries are empty if the change needs no new facts.
	queries []string
}

var changeKinds = map[string]research.Change{"add": research.Added, "rewrite": research.Changed, "remove": research.Removed}

// route works out what a message asks for. A change or a doubt that points at nothing is taken for a question.
func (a Amender) route(ctx context.Context, message string) (intent, error) {
	const longestScale = 3
	all := standalone(a.Run.Report)
	near := lo.Map(evidence.Nearest(check.Texts(all), message, routeClaims), func(i, _ int) check.Claim { return all[i] })
	task := routing{Brief: a.Brief, Message: message, Earlier: a.earlier(), Sections: a.sections(), Claims: check.Texts(near)}
	reply, err := routeTask.Ask(ctx, a.Kit, task)
	wanted := intent{question: cmp.Or(check.Plain(reply.Question), message)}
	switch stage.Choice(reply.Kind) {
	case "doubt":
		wanted.doubted = stage.Pick(near, lo.Uniq(reply.Flagged))
	case "change":
		for _, e := range reply.Edits {
			c := change{
				kind:    changeKinds[stage.Choice(e.Action)],
				section: lo.FirstOrEmpty(stage.Pick(task.Sections, []int{e.Section})).ID,
				title:   strings.TrimSpace(e.Title), description: e.About,
				scale:   min(cmp.Or(max(e.Scale, 0), 1), longestScale),
				queries: lo.Take(lo.Compact(e.Queries), maxQueries),
			}
			if c.kind == research.Added && c.title != "" || c.kind != "" && c.kind != research.Added && c.section != "" {
				wanted.changes = append(wanted.changes, c)
			}
		}
	}
	return wanted, err
}

// standalone returns a report's claims, each cell with its row and column in front.
func standalone(report research.Report) []check.Claim {
	return lo.FlatMap(report.All(), func(s research.Section, _ int) []check.Claim { return check.Standalone(s.Blocks) })
}

// earlier returns the last few messages before the pending one, each with its answer.
func (a Amender) earlier() (lines []string) {
	add := func(question string, answer *research.Answer) {
		if answer != nil {
			question += " → " + answer.Short.Text
		}
		lines = append(lines, question)
	}
	if a.Run.Answer != nil {
		add(a.Run.Request.Topic, a.Run.Answer)
	}
	for _, e := range a.Run.Exchanges[:a.Run.PendingExchange()] {
		if !e.Refresh {
			add(e.Text, e.Answer)
		}
	}
	return lines[max(len(lines)-routeMemory, 0):]
}
