package method

import (
	"context"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/investigate"
)

// terseWords is the length of a subject that may say too little to plan by, such as "pricing" or "our pricing strategy".
const terseWords = 2

// isTerse reports whether all that a person has said of the subject is a word or two, and somebody will read the outline.
func isTerse(run research.Run) bool {
	request := run.Request
	bare := len(run.Feedback)+len(run.Attachments)+len(research.LinksIn(request.Topic)) == 0
	return bare && !request.AutoApprove && research.SubjectWords(request.Topic) <= terseWords
}

// mayBeVague reports whether the interviews should wait for the planner. They know only the topic, so on a vague one they would be wasted.
func mayBeVague(run research.Run) bool { return isTerse(run) || run.Outline().Vague }

// proposeSearches has the searches approved that a report needs for what only its attachments name.
func proposeSearches(ctx context.Context, in investigate.Investigator, run research.Run) error {
	if len(run.Attachments) == 0 {
		return nil
	}
	survey, err := investigate.Survey(ctx, in.Sources, in.Brief.Topic)
	if err != nil {
		return in.Kit.Gaps.IgnoreSoft(err)
	}
	return in.Propose(ctx, in.Brief.Topic, lo.Filter(survey.Passages, func(p evidence.Passage, _ int) bool { return p.Source.Private }))
}
