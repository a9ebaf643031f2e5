package investigate

import (
	"context"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/stage"
)

// casting asks for Count interviewers.
type casting struct {
	stage.Brief
	Count int
}

type cast struct {
	Perspectives []struct {
		Name     string `json:"name"`
		Question string `json:"question" jsonschema:"at most 11 words"`
		Query    string `json:"query"`
	} `json:"perspectives"`
}

var perspectivesTask = stage.Task[casting, cast]{
	Name:   "perspectives",
	Room:   func(c casting) int { return stage.RoomFor(c.Language, 40*c.Count) },
	Usable: func(_ casting, c cast) bool { return len(c.Perspectives) > 0 },
}

// ChoosePerspectives names them, for people to see beside the outline, and holds no interview yet.
func (in Investigator) ChoosePerspectives(ctx context.Context) error {
	_, err := in.interviewers(ctx)
	return err
}

// interviewers chooses STORM's perspectives, each with its first question. They are shown the
// request alone, so they need not wait for a search or an outline, and their queries may go out.
func (in Investigator) interviewers(ctx context.Context) (readers []*reader, err error) {
	count := in.Effort.Perspectives
	if count == 0 {
		return nil, nil
	}
	reply, err := perspectivesTask.Ask(ctx, in.Kit, casting{in.Brief, count})
	if err != nil {
		return nil, err
	}
	chosen := reply.Perspectives
	if len(chosen) > count && count > 1 {
		chosen[count-1] = lo.LastOrEmpty(chosen) // the last is the sceptic
	}
	for _, p := range lo.Take(chosen, count) {
		perspective := research.Perspective{Name: check.Plain(p.Name), Focus: check.Plain(p.Question)}
		readers = append(readers, &reader{
			role: perspective.Name, perspective: &perspective, view: in.Sources.Public(), shares: true,
			question: Question{perspective.Focus, []string{p.Query}}, turnsLeft: in.Effort.Turns,
		})
	}
	if in.Sources.Mixed() {
		readers = append(readers, &reader{
			role: "What the team's own documents say", perspective: &research.Perspective{Private: true}, view: in.Sources.Private(),
			question: Question{Text: in.Brief.Topic}, turnsLeft: in.Effort.Turns,
		})
	}
	for _, view := range in.Sources.OwnViews() {
		readers = append(readers, &reader{
			role: "What the team's " + view.Only() + " says", perspective: &research.Perspective{Name: view.Only(), Private: true}, view: view,
			question: Question{Text: in.Brief.Topic}, turnsLeft: in.Effort.Turns,
		})
	}
	return readers, in.Kit.Journal.Introduce(lo.Map(readers, func(r *reader, _ int) research.Perspective { return *r.perspective }))
}
