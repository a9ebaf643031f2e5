package digest

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// An amendment is a finished digest that is being changed, and the account of what was done.
type amendment struct {
	finder
	draft
	patch research.Patch
}

// Amend refreshes a digest, or follows the instructions in a message. Any other message is a question.
func (m Method) Amend(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	exchange := a.Run.Exchanges[a.Run.PendingExchange()]
	sections := lo.Map(a.Run.Report.Sections, func(s research.Section, _ int) research.PlannedSection {
		return research.PlannedSection{ID: s.ID, Title: s.Title}
	})
	if len(exchange.Saw) > 0 {
		sections = exchange.Saw
	}
	changes := changesIn(exchange.Text, sections)
	switch {
	case !exchange.Refresh && (len(changes) == 0 || a.Run.Request.Kind != research.KindResearch):
		return m.finder(a).answer(ctx, exchange.Text, a.Memory)
	case a.Run.Report.Version == 0:
		return research.Outcome{}, &research.Problem{Cause: research.CauseNoReport}
	}

	// One step holds the result, so that a crash does not have the sources read again.
	return stage.Step(ctx, a.Journal, "amend", exchange.ID, func(ctx context.Context) (research.Outcome, error) {
		am := amendment{finder: m.finder(a), draft: draft{a.Run.Report, a.Memory}}
		if exchange.Refresh {
			if err := am.refresh(ctx); err != nil {
				return research.Outcome{}, err
			}
		}
		for _, c := range changes {
			if err := am.apply(ctx, c, exchange.Text); err != nil {
				return research.Outcome{}, err
			}
		}
		if len(am.patch.Sections)+len(am.patch.Claims) > 0 {
			am.report.Version++
			am.patch.Version = am.report.Version
		}
		return research.Outcome{Report: &am.report, Patch: &am.patch, Memory: am.memory}, ctx.Err()
	})
}

func (am *amendment) apply(ctx context.Context, c change, message string) error {
	if c.verb == add {
		found, err := am.onSubject(ctx, c.subject, message)
		am.addGaps(found.Gaps)
		if len(found.Parts) == 0 {
			am.addGaps(unanswered(c.subject))
			return err
		}
		p := found.Parts[0]
		_, quoted := am.report.Section(p.ID)
		if !quoted {
			am.see(p)
			blocks := am.quote(opening(p.Paragraphs, sectionWords), p.ID)
			am.change(research.Added, research.Section{ID: p.ID, Title: p.Title, Blocks: blocks}, c.section)
			return nil
		}
		c = change{verb: lengthen, section: p.ID}
	}
	s, exists := am.report.Section(c.section)
	quoted := check.Cited(s.Claims(), am.memory.Passages)
	switch {
	case !exists:
	case c.verb == drop && len(am.report.Sections) > 1:
		am.change(research.Removed, research.Section{ID: s.ID, Title: s.Title}, "")
	case c.verb == shorten:
		kept := len(opening(quoted, wordsOf(quoted)/2))
		if kept > 0 && kept < len(s.Blocks) {
			s.Blocks = s.Blocks[:kept]
			am.change(research.Changed, s, "")
		}
	case c.verb == lengthen && len(quoted) > 0:
		am.lengthen(ctx, s, quoted)
	}
	return nil
}

// lengthen quotes on from where a section ends.
func (am *amendment) lengthen(ctx context.Context, s research.Section, quoted []evidence.Passage) {
	last := quoted[len(quoted)-1]
	doc, err := am.sources.Document(ctx, last.Source)
	if err != nil {
		am.addGaps(unreadable(last.Source, err))
		return
	}
	p, _ := lo.Find(partsOf(doc), func(p part) bool { return p.ID == partID(last.Source, last.Headings) })
	rest := p.Paragraphs[slices.Index(evidence.IDs(p.Paragraphs), last.ID)+1:]
	more := opening(evidence.Except(rest, quoted), sectionWords)
	if len(more) == 0 {
		am.addGaps(unanswered(s.Title))
		return
	}
	s.Blocks = slices.Concat(s.Blocks, am.quote(more, s.ID))
	am.change(research.Changed, s, "")
}

func (am *amendment) change(how research.Change, s research.Section, after string) {
	am.put(s, after)
	am.patch.Sections = append(am.patch.Sections, research.SectionChange{Change: how, ID: s.ID, Title: s.Title})
}

func (am *amendment) addGaps(gaps []research.Gap) {
	am.patch.Gaps = research.MergeGaps(am.patch.Gaps, gaps)
}
