// Package amend deals with the messages that people address to the bot. Start at [Amender.Amend] and respond.go. Knowing the conversation
// so far (conversation.go), it works out what a message wants (route.go), and answers it, changes sections (patch.go),
// retells the result (retell.go), looks again at doubted claims (recheck.go) or reads the sources again (refresh.go).
package amend

import (
	"cmp"
	"context"
	"embed"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/investigate"
	"dossier/research/stage"
)

//go:embed prompts
var files embed.FS

// Prompts are this stage's templates.
var Prompts = research.Prompts{Files: files, Data: map[string]any{
	"schedule": scheduling{}, "weigh": weighing{}, "revise": revising{}, "route": routing{}, "translate": translating{},
	"cap": capping{},
}}

// An Amender works on one exchange of one run.
type Amender struct {
	investigate.Investigator
	Run    research.Run
	Memory research.Memory
}

// Amend deals with the run's pending exchange.
func (a Amender) Amend(ctx context.Context) (research.Outcome, error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	exchange := a.Run.Exchanges[a.Run.PendingExchange()]
	if exchange.Refresh {
		condition := lo.Ternary(exchange.Scheduled, lo.FromPtr(a.Run.Watch).Condition, "")
		return a.conclude(a.refresh(ctx, condition))
	}
	before := a.threadSoFar()
	wanted, err := a.route(ctx, exchange, before)
	if err != nil {
		return research.Outcome{}, err
	}
	return a.respond(ctx, exchange, wanted, before)
}

// An amendment is a report as an exchange leaves it, and the account of what was done.
type amendment struct {
	report research.Report
	patch  research.Patch
	// read is the new passages that its claims may cite. seen, retired and retried are additions to the run's memory.
	read, seen, retired, retried []evidence.Passage
}

// conclude gives a report that has changed its next version.
func (a Amender) conclude(done amendment, err error) (research.Outcome, error) {
	if err != nil {
		return research.Outcome{}, err
	}
	report := done.report
	patch := done.patch
	patch.Gaps = research.MergeGaps(patch.Gaps, a.Kit.Gaps.List())
	changesClaim := func(c research.ClaimChange) bool { return c.Change != research.Upheld }
	if len(patch.Sections) > 0 || slices.ContainsFunc(patch.Claims, changesClaim) {
		report = report.Linked()
		report.Version++
		patch.Version = report.Version
	}
	memory := a.Memory.Keeping(report.Claims(), done.read)
	cited := check.Cited(report.Claims(), memory.Passages)
	report.Sources = report.Sources.With(cited)
	memory.Seen = memory.Seen.With(done.seen...)
	memory.SeenInPart = memory.SeenInPart && patch.Reread == 0 // A refresh completes the record.
	memory.Retried = lo.Union(memory.Retried, evidence.IDs(done.retried))
	// A source may change back. What only a withdrawn claim cites stays retired, so that no rewrite states it as confirmed.
	standing := lo.Reject(report.Claims(), func(c check.Claim, _ int) bool { return c.Doubt == check.Withdrawn })
	current := check.Cited(standing, cited)
	memory.Retired = lo.Without(lo.Union(memory.Retired, evidence.IDs(done.retired)), evidence.IDs(current)...)
	return research.Outcome{Report: &report, Patch: &patch, Memory: memory}, nil
}

// planned returns a section of the report as an outline would have it.
func (a Amender) planned(s research.Section) research.PlannedSection {
	planned, found := lo.Find(a.Run.Outline().Sections, func(p research.PlannedSection) bool { return p.ID == s.ID })
	if !found {
		planned = research.PlannedSection{ID: s.ID, Research: s.Title != ""}
	}
	planned.Title = s.Title // the outline's may have been replaced
	return planned
}

// sections lists the report's sections as people refer to them: the body's, which they number, and then the summary.
func (a Amender) sections() (sections []research.PlannedSection) {
	for _, s := range append(slices.Clip(a.Run.Report.Sections), a.Run.Report.Summary) {
		if len(s.Blocks) > 0 {
			planned := a.planned(s)
			planned.Title = cmp.Or(planned.Title, strings.ReplaceAll(s.ID, "-", " "))
			sections = append(sections, planned)
		}
	}
	return sections
}

// composer returns one that writes for the report from these passages.
func (a Amender) composer(passages []evidence.Passage) *compose.Composer {
	outline := a.Run.Outline()
	outline.Sections = a.sections()
	return compose.New(a.Kit, a.Brief, outline, stage.Arrange(passages), nil)
}
