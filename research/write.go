package research

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"dossier/research/check"
)

// writeReport takes an approved outline to a finished report. After a stop it
// runs once more, unable to pay for anything, and so gathers what is already checked.
func (j *job) writeReport(ctx context.Context) error {
	outline := j.record().Outline()
	g, err := j.groundwork(ctx, outline)
	if err != nil {
		return err
	}
	parts, err := j.deal(ctx, g)
	if err = j.tolerate(err); err != nil {
		return err
	}
	outline = j.vetted(outline, parts)
	w := &writing{job: j, outline: outline, parts: parts}
	j.advance(func(p *Progress) { p.Parts, p.AllParts = 0, len(parts) })

	var extra checked
	err = together(
		func() error { return w.writeSections(ctx) },
		func() (err error) {
			if outline.Shape == Article && outline.Words >= j.workload().words && len(parts) > 0 && !j.record().Digest {
				blocks := alsoFound(g, parts, outline.Title)
				extra, err = j.verify(ctx, AlsoFoundID, draft{Blocks: blocks, Shown: j.citedBy(claimsOf(blocks))})
			}
			return j.tolerate(err)
		})
	if err != nil {
		return err
	}
	if rec := j.record(); len(rec.Report.Sections) == 0 && !rec.Stopping {
		return w.whyEmpty(rec.Report.Tally)
	}
	return j.finish(ctx, outline, g.interviews, extra)
}

// writing is the state that the sections' writers share.
type writing struct {
	*job
	outline Outline
	parts   []part
	setback atomic.Pointer[Problem] // why a part went unwritten
}

// writeSections writes all at once, and releases them in the outline's order.
func (w *writing) writeSections(ctx context.Context) error {
	topics := w.outline.researched()
	// turns[i] says whether every section before i was released.
	turns := make([]chan bool, len(topics)+1)
	for i := range turns {
		turns[i] = make(chan bool, 1)
	}
	turns[0] <- true
	_, err := each(topics, func(i int, t Topic) (released bool, err error) {
		defer func() { turns[i+1] <- released }()
		if slices.Contains(w.record().Released, t.ID) {
			w.advance(func(p *Progress) { p.Parts += len(w.partsOf(t)) })
			return <-turns[i], nil
		}
		text, gaps, err := w.writeSection(ctx, t)
		if inTurn := <-turns[i]; err != nil || !inTurn {
			return false, err
		}
		err = w.release(t, text, gaps)
		return err == nil, err
	})
	return err
}

func (w *writing) partsOf(t Topic) []part {
	return slices.DeleteFunc(slices.Clone(w.parts), func(p part) bool { return p.Section != t.ID })
}

// writeSection drafts a section's parts, then checks and grades them side by side.
func (w *writing) writeSection(ctx context.Context, t Topic) (checked, []Gap, error) {
	parts := w.partsOf(t)
	keyOf := func(i int) string { return fmt.Sprintf("section/%s/%d", t.ID, i) }
	var unwritten atomic.Bool
	tolerate := func(err error) error {
		if err != nil {
			unwritten.Store(true)
			w.setback.Store(ProblemOf(err))
		}
		return w.tolerate(err)
	}
	drafts, err := each(parts, func(i int, p part) (draft, error) {
		d, err := w.draft(ctx, keyOf(i), w.taskFor(t, p))
		return d, tolerate(err)
	})
	if err != nil {
		return checked{}, nil, err
	}

	var (
		texts   []checked
		lacking []Question
	)
	err = together(
		func() (err error) {
			texts, err = each(drafts, func(i int, d draft) (checked, error) {
				defer w.advance(func(p *Progress) { p.Parts++ })
				text, err := w.verify(ctx, keyOf(i), d)
				return text, tolerate(err)
			})
			return err
		},
		func() (err error) {
			var blocks []check.Block
			for _, d := range drafts {
				blocks = append(blocks, d.Blocks...)
			}
			lacking, err = w.grade(ctx, t, 1, blocks)
			return err
		})
	if err != nil {
		return checked{}, nil, err
	}
	gaps, err := w.fillGaps(ctx, t, texts, lacking)
	whole := w.assemble(parts, texts)
	if unwritten.Load() || len(parts) == 0 && w.record().Stopping {
		gaps = append(gaps, Gap{Kind: GapUnwritten, Subject: t.Title})
	} else if len(whole.blocks) == 0 {
		gaps = []Gap{{Kind: GapUnanswered, Subject: t.Title}}
	}
	return whole, gaps, err
}

func (w *writing) taskFor(t Topic, p part) WriteTask {
	task := WriteTask{
		Shape: w.outline.Shape, Section: t, Subsection: p.Heading, Others: w.outline.titlesBut(t),
		Words: p.Words, Table: p.Table, Passages: p.Passages, Wishes: w.record().wishes(),
	}
	for _, sibling := range w.partsOf(t) {
		if sibling.Heading != p.Heading {
			task.Others = append(task.Others, sibling.Heading)
		}
	}
	return task
}

func (r *record) wishes() (wishes []string) {
	for _, f := range r.Feedback {
		if f.Text != "" {
			wishes = append(wishes, f.Text)
		}
	}
	return wishes
}

// assemble puts the parts under their headings. A lone part needs none.
func (j *job) assemble(parts []part, texts []checked) (whole checked) {
	written := 0
	for _, text := range texts {
		written += min(len(text.blocks), 1)
	}
	for i, text := range texts {
		if heading := vouched(parts[i].Heading, j.record().Request.Topic, parts[i].Passages); heading != "" && written > 1 && len(text.blocks) > 0 {
			whole.blocks = append(whole.blocks, check.Block{Kind: check.Heading, Title: heading})
		}
		whole = whole.plus(text)
	}
	return whole
}

// release adds a section to the report. This is when its sources get their numbers.
func (w *writing) release(t Topic, text checked, gaps []Gap) error {
	text = text.withoutRepeats(w.record().Report.Claims())
	claims := claimsOf(text.blocks)
	return w.update(func(r *record) {
		r.Released = append(r.Released, t.ID)
		r.Report.Title, r.Report.Tally = w.outline.Title, r.Report.Tally.Plus(text.tally)
		r.Report.Gaps = withGaps(r.Report.Gaps, gaps...)
		if len(claims) > 0 {
			r.Report.Sections = append(r.Report.Sections, text.section(t))
			r.Report.Sources = w.number(r.Report.Sources, claims...)
		}
	}, claims...)
}

func (c checked) section(t Topic) Section {
	return Section{ID: t.ID, Title: t.Title, Blocks: c.blocks, WrongLanguage: c.wrongLanguage}
}

func (w *writing) whyEmpty(tally check.Tally) error {
	if p := w.setback.Load(); p != nil {
		return p
	}
	if tally.Checked > 0 {
		return &Problem{Cause: CauseUnverified}
	}
	return w.noEvidence()
}
