package compose

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/judge"
	"dossier/research/language"
	"dossier/research/stage"
)

// writing asks for one part.
type writing struct {
	Material
	Storyline Storyline
	Part      Part
	// Existing is the part as it stands, with its marks. If Extend is true, the reply is only
	// what the notebook adds to it. Otherwise the reply replaces it, as Change says.
	Existing, Change string
	Extend           bool
	// Refused is the sentence that opened the last attempt, if it failed the check.
	Refused string
	// Again is true if the last attempt came back in the wrong language.
	Again bool
}

var writeTask = stage.Task[writing, reportReply]{
	Name: "write", Format: reportFormat, Writer: true,
	Room:  func(w writing) int { return 200 + stage.RoomFor(w.Language, w.Part.Words) },
	Items: func(w writing) int { return len(w.Rank) },
	Keep: func(w writing, n int) writing {
		w.Material = w.best(n)
		return w
	},
}

// A text is a part's blocks, before or after the check.
type text struct {
	blocks        []check.Block
	tally         check.Tally
	wrongLanguage bool
}

func (t text) plus(more text) text {
	return text{slices.Concat(t.blocks, more.blocks), t.tally.Plus(more.tally), t.wrongLanguage || more.wrongLanguage}
}

// withoutRepeats drops the claims that say nothing beyond the earlier ones, and counts them as removed.
func (t text) withoutRepeats(earlier []check.Claim) text {
	before := len(check.Claims(t.blocks))
	t.blocks = check.WithoutRepeats(t.blocks, earlier)
	t.tally.Removed += before - len(check.Claims(t.blocks))
	return t
}

// asSummary returns no blocks if only the table is left, which is no summary. Its claims count as removed.
func (t text) asSummary() text {
	if lo.FirstOrEmpty(t.blocks).Kind == check.Heading {
		t.tally.Removed += len(check.Claims(t.blocks))
		t.blocks = nil
	}
	return t
}

func (t text) section(id, title string) research.Section {
	return research.Section{ID: id, Title: title, Blocks: t.blocks, WrongLanguage: t.wrongLanguage && len(t.blocks) > 0}
}

// draft has a part written. One in the wrong language is asked for again, once.
func (c *Composer) draft(ctx context.Context, task writing) (text, error) {
	const favoured = 40
	ctx = research.Spending(ctx, research.ForDrafts)
	part := task.Part
	task.Material = c.material
	if !part.IsSummary() {
		// This changes nothing that is sent, unless the window is small. Each writer then keeps what is nearest to its own part.
		task.Excerpts = task.Favouring(c.grounds.Nearest(part.Title+" "+part.Heading+" "+part.Point+" "+task.Existing, favoured))
	}
	attempt := func() (text, error) {
		reply, err := writeTask.Ask(ctx, c.kit, task)
		blocks := check.Parse(reply.Text, task.Passages)
		// The storyline gives the headings. One from the writer at the top would only repeat it.
		blocks = lo.DropWhile(blocks, func(b check.Block) bool { return b.Kind == check.Heading })
		if part.Section == research.SummaryID { // Its only heading is that of its table, by which the two are told apart.
			blocks = slices.DeleteFunc(blocks, func(b check.Block) bool { return b.Kind == check.Heading })
		}
		if part.Heading != "" && len(blocks) > 0 {
			blocks = slices.Insert(blocks, 0, check.Block{Kind: check.Heading, Title: part.Heading})
		}
		prose := lo.Reject(check.Claims(blocks), func(c check.Claim, _ int) bool { return c.Kind == check.Listing })
		wrongLanguage := !language.Fits(strings.Join(check.Texts(prose), " "), task.Language)
		return text{blocks: check.Identify(blocks, part.Section+part.Heading+task.Existing), wrongLanguage: wrongLanguage}, err
	}
	first, err := attempt()
	if err != nil || !first.wrongLanguage {
		return first, err
	}
	task.Again = true
	second, err := attempt()
	if err != nil || len(second.blocks) == 0 {
		return first, c.kit.Gaps.IgnoreSoft(err)
	}
	return second, nil
}

// check is the only way from a draft to text that people may see.
func (c *Composer) check(ctx context.Context, draft text, premises []check.Claim) (text, error) {
	blocks, tally, err := check.Verify(ctx, judge.Judge{Kit: c.kit}, draft.blocks, c.grounds.With(premises...))
	return text{blocks, tally, draft.wrongLanguage}, err
}

// Drafts are a report's parts on their way. Each is written when Check or Review first asks for it, and only once.
type Drafts struct {
	storyline Storyline
	parts     []Part // the storyline's, then the summary and its overview
	texts     []func() (text, error)
	// released holds the sections that people have seen already, from before a crash or a retry. They are not written again.
	released research.Report
}

// PlanDrafts lists the parts and the summary, and calls no model yet.
func (c *Composer) PlanDrafts(ctx context.Context, story Storyline, released research.Report) *Drafts {
	d := &Drafts{storyline: story, released: released}
	summary := Part{Section: research.SummaryID, Words: summaryWords(c.material.Words)}
	for _, part := range slices.Concat(story.Parts, []Part{summary}, story.Overview) {
		if _, done := released.Section(part.Section); !done {
			d.parts = append(d.parts, part)
			d.texts = append(d.texts, stage.Once(func() (text, error) { return c.draft(ctx, writing{Storyline: story, Part: part}) }))
		}
	}
	return d
}

// PutSummaryLast has the summary wait for the body. It cannot stand alone, so it must not take the last of a budget first.
func (d *Drafts) PutSummaryLast() {
	last := slices.IndexFunc(d.parts, func(p Part) bool { return p.Section == research.SummaryID })
	if last < 0 {
		return
	}
	for i, summary := range d.texts[last:] {
		d.texts[last+i] = func() (text, error) {
			for _, part := range d.texts[:last] {
				_, _ = part() // Check deals with the outcome
			}
			return summary()
		}
	}
}

// Check checks each part as soon as it is written, and calls release as each section is ready, in the outline's order.
// It returns the report, which lacks only the review. A part that could not be written is a gap.
func (c *Composer) Check(ctx context.Context, d *Drafts, release func(research.Report) error) (research.Report, error) {
	figures := c.grounds.Sound(strings.Join(d.storyline.Figures, "\n\n"))
	c.kit.Journal.Advance(func(p *research.Progress) {
		p.Parts = 0
		p.AllParts = len(d.parts)
	})
	var work []func() error
	checked := make([]func() (text, error), len(d.parts))
	for i := range d.parts {
		checked[i] = stage.Once(func() (text, error) {
			defer c.kit.Journal.Advance(func(p *research.Progress) { p.Parts++ })
			draft, err := d.texts[i]()
			if err != nil {
				return text{}, err
			}
			checked, err := c.check(ctx, draft, figures)
			if err != nil || !d.parts[i].IsSummary() {
				return checked, err
			}
			return c.withAnswer(ctx, writing{Storyline: d.storyline, Part: d.parts[i]}, draft, checked, figures)
		})
		work = append(work, func() error {
			_, _ = checked[i]() // assemble deals with the outcome
			return nil
		})
	}
	var report research.Report
	work = append(work, func() (err error) {
		report, err = c.assemble(d, checked, release)
		return err
	})
	err := stage.Together(work...)
	return report, err
}

// withAnswer has the summary written once more if the check removed its first sentence, which is the report's answer.
func (c *Composer) withAnswer(ctx context.Context, task writing, draft, checked text, premises []check.Claim) (text, error) {
	if keepsOpening(draft, checked) {
		return checked, nil
	}
	task.Refused = check.Claims(draft.blocks)[0].Text
	second, err := c.draft(ctx, task)
	if err != nil {
		return checked, c.kit.Gaps.IgnoreSoft(err)
	}
	rechecked, err := c.check(ctx, second, premises)
	if err != nil || len(rechecked.blocks) == 0 || !keepsOpening(second, rechecked) {
		return checked, c.kit.Gaps.IgnoreSoft(err)
	}
	return rechecked, nil
}

func keepsOpening(draft, checked text) bool {
	return lo.FirstOrEmpty(check.Claims(draft.blocks)).ID == lo.FirstOrEmpty(check.Claims(checked.blocks)).ID
}

// assemble waits for each section's parts in turn. Its sources get their numbers as it is released, and keep them.
func (c *Composer) assemble(d *Drafts, checked []func() (text, error), release func(research.Report) error) (research.Report, error) {
	report := d.released
	title, sections := c.titles()
	report.Title = title
	var unwritten error
	var unreleased check.Tally // of what came to nothing. A second attempt counts it again, so it is not stored before the end
	previous := ""             // a section with none before it goes last, and so after the grid
	for _, s := range append(sections, research.PlannedSection{ID: research.SummaryID}) {
		if _, done := d.released.Section(s.ID); done {
			previous = s.ID
			continue
		}
		whole, err := partsOf(s.ID, d.parts, checked)
		if hard := c.kit.Gaps.IgnoreSoft(err); hard != nil {
			return report, hard
		}
		if s.ID == research.SummaryID { // it restates the body, so it cannot stand without one
			whole = lo.Ternary(len(report.Sections) > 0, whole.asSummary().withoutRepeats(nil), text{})
		} else {
			whole = whole.withoutRepeats(report.Claims())
		}
		// Only a writer who had nothing to say shows that there was no evidence.
		if err != nil || len(whole.blocks) == 0 && (s.ID == research.SummaryID || whole.tally.Checked > 0) {
			unwritten = lo.CoalesceOrEmpty(unwritten, err)
			c.kit.Gaps.Add(research.Gap{Kind: research.GapUnwritten, Subject: lo.CoalesceOrEmpty(s.Title, s.ID)})
		} else if len(whole.blocks) == 0 {
			c.kit.Gaps.Add(research.Gap{Kind: research.GapUnanswered, Subject: s.Title})
		}
		if len(whole.blocks) == 0 {
			unreleased = unreleased.Plus(whole.tally)
			continue
		}
		report = report.With(whole.section(s.ID, s.Title), previous)
		report.Tally = report.Tally.Plus(whole.tally)
		report.Sources = report.Sources.With(check.Cited(report.Claims(), c.material.Passages))
		previous = s.ID
		if s.ID != research.SummaryID {
			if err := release(report); err != nil {
				return report, err
			}
		}
	}
	report.Tally = report.Tally.Plus(unreleased)
	if len(report.Sections) == 0 && unwritten != nil {
		return report, unwritten
	}
	return report, nil
}

// partsOf joins a section's parts. With an error it still returns those that are ready; a hard error comes before a soft one.
func partsOf(section string, parts []Part, texts []func() (text, error)) (whole text, err error) {
	for i, part := range parts {
		if part.Section != section {
			continue
		}
		t, partErr := texts[i]()
		whole = whole.plus(t)
		if partErr != nil && (err == nil || stage.IsSoft(err)) {
			err = partErr
		}
	}
	return whole, err
}
