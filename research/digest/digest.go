// Package digest is the research.Method that needs no model. It quotes whole paragraphs under their own headings.
//
// It searches, reads the best sources whole and cuts them into parts, one for each heading (part.go). The parts whose
// words match the topic's (find.go) are the outline, and their paragraphs the report. Plain instructions (wish.go)
// change an outline or a finished digest (amend.go). Questions and claims are matched word for word too (answer.go).
package digest

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
)

// A Method researches by quoting.
type Method struct{ Gatherer *gather.Gatherer }

var _ research.Method = Method{}

// sectionsAt is the most sections that a first outline has, and sectionWords is the room that it gives to each.
var sectionsAt = map[research.Depth]int{research.Quick: 4, research.Standard: 6, research.Deep: 10}

const sectionWords = 200

// Accept takes any request, since a digest costs nothing.
func (Method) Accept(r research.Request) error {
	if r.ChecksDocuments() {
		return &research.Problem{Cause: research.CauseNeedsModel}
	}
	return nil
}

// Approach implements research.Method.
func (m Method) Approach(a research.Assignment) research.Approach {
	return research.Approach{Sources: m.Gatherer.Names(a), Digest: true}
}

// Prepare has nothing to do, since Plan has read all that will be quoted.
func (Method) Prepare(context.Context, research.Assignment) error { return nil }

// Plan lists the headings that match the topic, or applies the oldest unheard feedback to the last outline.
func (m Method) Plan(ctx context.Context, a research.Assignment) (research.Plan, error) {
	f := m.finder(a)
	outline := a.Run.Outline()
	var err error
	if len(a.Run.Outlines) == 0 {
		outline, err = f.firstOutline(ctx)
	} else {
		outline, err = f.revise(ctx, outline, a.Run.Feedback[len(a.Run.Outlines)-1].Wish())
	}
	outline.ReadPrivate = a.Journal.ReadPrivate()
	return research.Plan{Outline: outline}, err
}

func (f finder) firstOutline(ctx context.Context) (research.Outline, error) {
	found, err := f.onTopic(ctx)
	if err != nil {
		return research.Outline{}, err
	}
	if len(found.Parts) == 0 {
		return research.Outline{}, f.sources.NothingFound(found.Gaps)
	}
	return research.Outline{
		Title:    cmp.Or(research.WithoutLinks(f.run.Request.Topic), found.Parts[0].Source.Title),
		Shape:    research.Article,
		Words:    sectionWords * len(found.Parts),
		Sections: lo.Map(found.Parts, func(p part, _ int) research.PlannedSection { return p.planned() }),
	}, nil
}

// revise follows the instructions in a message. What it cannot follow changes nothing.
func (f finder) revise(ctx context.Context, outline research.Outline, message string) (research.Outline, error) {
	sections := slices.Clone(outline.Sections)
	for _, c := range changesIn(message, outline.Sections) {
		at := slices.IndexFunc(sections, func(s research.PlannedSection) bool { return s.ID == c.section })
		switch {
		case c.verb == drop && at >= 0:
			sections = slices.Delete(sections, at, at+1)
		case c.verb == add:
			found, err := f.onSubject(ctx, c.subject, message)
			if err != nil {
				return outline, err
			}
			// A subject that no source has stays in the outline, so that the report says so.
			added := research.PlannedSection{ID: evidence.Hash(c.subject)[:8], Title: c.subject, Research: true}
			if len(found.Parts) > 0 {
				added = found.Parts[0].planned()
			}
			sections = slices.Insert(sections, lo.Ternary(at < 0, len(sections), at+1), added)
		}
	}
	if len(sections) > 0 {
		sections = lo.UniqBy(sections, func(s research.PlannedSection) string { return s.ID })
		outline.Words = outline.Words * len(sections) / len(outline.Sections)
		outline.Sections = sections
	}
	outline.Words = cmp.Or(wordsAsked(message), outline.Words)
	return outline, nil
}

// Report quotes under each heading of the outline. The searches and the reading are Plan's stored steps.
func (m Method) Report(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	f := m.finder(a)
	outline := a.Run.Outline()
	found, err := f.forOutlines(ctx)
	if err != nil {
		return research.Outcome{}, err
	}
	d := draft{report: research.Report{Version: 1, Title: outline.Title, Gaps: found.Gaps}, memory: a.Memory}
	room := outline.Words
	for i, planned := range outline.Sections {
		p, known := lo.Find(found.Parts, func(p part) bool { return p.ID == planned.ID })
		if !known { // nothing was found for it, or the outline has outlived its steps
			again, err := f.onSubject(ctx, planned.Title, a.Run.Request.Topic)
			if err != nil {
				return research.Outcome{}, err
			}
			p = lo.FirstOrEmpty(again.Parts)
		}
		if len(p.Paragraphs) == 0 {
			d.report.Gaps = research.MergeGaps(d.report.Gaps, unanswered(planned.Title))
			continue
		}
		// A list is never cut, and a long one must not leave the later sections a line each.
		share := max(room/(len(outline.Sections)-i), outline.Words/len(outline.Sections)/2)
		quoted := opening(p.Paragraphs, share)
		room -= wordsOf(quoted)
		d.put(research.Section{ID: planned.ID, Title: planned.Title, Blocks: d.quote(quoted, planned.ID)}, "")
		d.see(p)
	}
	if len(d.report.Sections) == 0 {
		return research.Outcome{}, f.sources.NothingFound(found.Gaps)
	}
	return research.Outcome{Report: &d.report, Memory: d.memory}, nil
}

// A draft is a report that is being made or changed, with the memory that goes with it.
type draft struct {
	report research.Report
	memory research.Memory
}

// quote returns paragraphs as blocks of a section, and numbers their sources.
func (d *draft) quote(paragraphs []evidence.Passage, section string) (blocks []check.Block) {
	for _, p := range paragraphs {
		kind := lo.Ternary(p.Kind == evidence.Item, check.Item, check.Paragraph)
		blocks = append(blocks, check.Block{Kind: kind, Claims: []check.Claim{claimOf(p)}})
	}
	d.memory.Passages = evidence.Distinct(d.memory.Passages, paragraphs)
	d.report.Sources = d.report.Sources.With(paragraphs)
	d.report.Tally.Checked += len(paragraphs)
	return check.Identify(blocks, section)
}

func (d *draft) put(s research.Section, after string) { d.report = d.report.With(s, after) }

// see remembers what stands under a heading today, so that a refresh knows what is new.
func (d *draft) see(p part) {
	d.memory.Seen = slices.Sorted(slices.Values(lo.Union(d.memory.Seen, p.Seen)))
}

func claimOf(p evidence.Passage) check.Claim {
	return check.Claim{Kind: check.Fact, Text: p.Text, Quotes: []check.Quote{check.WholeQuote(p)}}
}

func unanswered(subject string) []research.Gap {
	return []research.Gap{{Kind: research.GapUnanswered, Subject: subject}}
}
