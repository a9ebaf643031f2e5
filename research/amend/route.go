package amend

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	routeClaims = 6
	maxQueries  = 3
)

// routing is a message to the bot. Under a report, the Brief's Topic is the report's.
type routing struct {
	stage.Brief
	Message string
	// Earlier holds the last few messages and their answers, which Message may refer to.
	Earlier []string
	// Sections are empty unless there is a report.
	Sections []research.PlannedSection
	// Claims are the report's sentences that are nearest to the message.
	Claims []string
	// Unseen is true if the message came with files or other people's messages, which are private and so are not shown.
	Unseen bool
	// Busy is true while earlier work is under way.
	Busy bool
	// Watched is true if the report has a watch, which "make it Fridays" may be about.
	Watched bool
}

type routeReply struct {
	Kind     string `json:"kind" enum:"question,report,change,doubt,check,retell,export,watch,note,undo,spending,cap,stop,nothing,unable"`
	Refers   bool   `json:"refers"`
	Question string `json:"question"`
	Language string `json:"language"`
	Words    int    `json:"words"`
	OfAnswer bool   `json:"of_answer"`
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
	Room:  func(r routing) int { return stage.RoomFor(r.Language, 60+evidence.Words(r.Message)+20*len(r.Sections)) },
	Items: func(r routing) int { return max(len(r.Claims), len(r.Earlier)) },
	Keep: func(r routing, n int) routing {
		r.Claims = lo.Take(r.Claims, n)
		r.Earlier = r.Earlier[max(len(r.Earlier)-n, 0):]
		return r
	},
}

// A wish is what a message asks for, with the details that its intent needs.
type wish struct {
	intent research.Intent
	// question is the message put so that it stands alone. For a doubt, it is a search query.
	question string
	// refers is true if the message makes no sense without something else: an earlier one, a file or the report.
	refers  bool
	changes []change
	doubted []check.Claim
	// language and words are those of a retelling. With no words it is a copy of the whole.
	language string
	words    int
	// ofAnswer is true if the retelling is of the last answer, although there is a report.
	ofAnswer bool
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

// route works out what a message asks for.
func (a Amender) route(ctx context.Context, message research.Exchange, before conversation) (wish, error) {
	const longestScale = 3
	all := standalone(a.Run.Report)
	near := lo.Map(evidence.Nearest(check.Texts(all), message.Text, routeClaims), func(i, _ int) check.Claim { return all[i] })
	// Numbers mean what the message's author saw. Whatever has been added since comes after.
	sections := lo.UniqBy(slices.Concat(message.Saw, a.sections()), func(s research.PlannedSection) string { return s.ID })
	for i, s := range sections {
		sections[i].Grid = a.planned(research.Section{ID: s.ID}).Grid
	}
	reply, err := routeTask.Ask(ctx, a.Kit, routing{
		Brief: a.Brief, Message: message.Text, Earlier: before.lines(!a.Run.Finished.IsZero()),
		Sections: sections, Claims: check.Texts(near), Unseen: len(message.Attachments) > 0, Watched: a.Run.Watch != nil,
	})
	wanted := wish{
		intent:   research.Intent(stage.Choice(reply.Kind)),
		question: cmp.Or(check.Plain(reply.Question), message.Text),
		refers:   reply.Refers,
		doubted:  stage.Pick(near, lo.Uniq(reply.Flagged)),
		language: stage.Choice(reply.Language),
		words:    max(reply.Words, 0),
		ofAnswer: reply.OfAnswer,
	}
	for _, e := range reply.Edits {
		c := change{
			kind:    changeKinds[stage.Choice(e.Action)],
			section: lo.FirstOrEmpty(stage.Pick(sections, []int{e.Section})).ID,
			title:   strings.TrimSpace(e.Title), description: e.About,
			scale:   min(cmp.Or(max(e.Scale, 0), 1), longestScale),
			queries: lo.Take(lo.Compact(e.Queries), maxQueries),
		}
		if c.kind == research.Added && c.title != "" || c.kind != "" && c.kind != research.Added && c.section != "" {
			wanted.changes = append(wanted.changes, c)
		}
	}
	return wanted, err
}

// standalone returns a report's claims, each cell with its row and column in front.
func standalone(report research.Report) []check.Claim {
	return lo.FlatMap(report.All(), func(s research.Section, _ int) []check.Claim { return check.Standalone(s.Blocks) })
}
