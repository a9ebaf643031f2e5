package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

// maxEdits keeps mending small: the article is never rewritten whole.
const maxEdits = 6

// finish writes all that rests on the checked sections, side by side, and completes the report.
func (j *job) finish(ctx context.Context, outline Outline, interviews []Interview, extra checked) error {
	j.advance(func(p *Progress) { p.Finishing = true })
	rec := j.record()
	report := rec.Report
	topics := outline.distilled()
	var revisions []revision
	texts, err := each(topics, func(i int, t Topic) (text checked, err error) {
		if len(report.Sections) == 0 {
			return checked{}, nil
		}
		d, err := j.distil(ctx, rec, t, i == 0)
		if err == nil {
			err = together(
				func() (err error) {
					text, err = j.verify(ctx, "section/"+t.ID, d)
					return err
				},
				func() (err error) {
					if i == 0 {
						revisions, err = j.mend(ctx, report, d)
					}
					return err
				})
		}
		return text, j.tolerate(err)
	})
	if err != nil {
		return err
	}

	report = report.revised(revisions)
	if !rec.Digest { // its edits only move sentences to the summary
		report.Tally.Removed += len(rec.Report.Claims()) - len(report.Claims())
	}
	extra = extra.withoutRepeats(report.Claims())
	report.AlsoFound, report.Tally = extra.section(Topic{ID: AlsoFoundID}), report.Tally.Plus(extra.tally)
	var distilled []check.Claim // these restate the body, but not each other
	for i, t := range topics {
		text := texts[i].withoutRepeats(distilled)
		distilled = append(distilled, claimsOf(text.blocks)...)
		if len(text.blocks) == 0 && t.ID != ConclusionID && len(report.Sections) > 0 && !rec.Digest { // a digest may have no sentence fit to lead
			j.lack(Gap{Kind: GapUnwritten, Subject: cmp.Or(t.Title, t.ID)})
		}
		report.Tally = report.Tally.Plus(text.tally)
		report = report.with(text.section(t), outline.before(t))
	}
	for _, interview := range interviews {
		if interview.Failed {
			j.lack(Gap{Kind: GapAngle, Subject: interview.Perspective.Name})
		}
	}
	report.Gaps = withGaps(report.Gaps, j.takeGaps()...)
	if len(report.Sections) > 0 {
		report.Version = 1
		if wordsOf(report.Claims()) < outline.Words/2 && !rec.Stopping {
			report.Gaps = withGaps(report.Gaps, Gap{Kind: GapThin})
		}
	}
	report.Sources = j.number(report.Sources, report.Claims()...)
	return j.update(func(r *record) {
		r.Report, r.Interviews, r.Seen = report, interviews, r.Seen.with(j.pool.All()...)
		r.conclude(j.readBooks().Usage)
	}, append(report.Claims(), findingsOf(interviews)...)...)
}

// distilled lists what is written from the finished sections, the summary first.
func (o Outline) distilled() []Topic {
	topics := []Topic{{ID: SummaryID}}
	for _, t := range o.Sections {
		if !t.Research {
			topics = append(topics, t)
		}
	}
	if o.Shape != Briefing && o.Sections[len(o.Sections)-1].Research { // else the outline ends with its own
		topics = append(topics, Topic{ID: ConclusionID})
	}
	return topics
}

// before returns the IDs of the sections that come before t.
func (o Outline) before(t Topic) (ids []string) {
	for _, other := range o.Sections[:max(slices.Index(o.Sections, t), 0)] {
		ids = append(ids, other.ID)
	}
	return ids
}

// distil drafts one such section. Only the one that mends reads every sentence; the others read each paragraph's lead.
func (j *job) distil(ctx context.Context, rec *record, t Topic, mend bool) (draft, error) {
	const leadSentences = 2
	outline := rec.Outline()
	task := DistilTask{Brief: j.brief(), Shape: outline.Shape, Section: t, Words: outline.summaryWords(), Wishes: rec.wishes(), Mend: mend}
	if t.Title != "" {
		task.Words = outline.distilledWords()
	}
	shown := j.citedBy(rec.Report.Claims())
	for _, s := range rec.Report.Sections {
		finished := Finished{Title: s.Title}
		for _, at := range s.spots() {
			if mend || t.Title != "" || at.index < leadSentences || at.isCell() {
				finished.Sentences = append(finished.Sentences, check.Labelled(check.Claim{Text: at.statement(), Quotes: at.claim.Quotes}, shown))
			}
		}
		task.Finished = append(task.Finished, finished)
	}
	return j.compose(spending(ctx, summaryShare), "section/"+t.ID+"/distil", shown, func(ctx context.Context, again bool) (Distilled, error) {
		task.Again = again
		return j.config.Author.Distil(ctx, task)
	})
}

// mend turns a draft's edits into revisions of the body. A rewording that fails the check leaves its sentence alone.
func (j *job) mend(ctx context.Context, report Report, d draft) ([]revision, error) {
	spots := report.spots()
	edits := slices.DeleteFunc(slices.Clone(d.Edits), func(e Edit) bool {
		return e.Sentence < 0 || e.Sentence >= len(spots) || spots[e.Sentence].isCell()
	})
	if !j.record().Digest { // whatever its summary takes must leave the body
		edits = first(edits, min(maxEdits, len(spots)/5))
	}
	return each(edits, func(i int, e Edit) (revision, error) {
		at := spots[e.Sentence]
		if strings.TrimSpace(e.Text) == "" {
			return revision{at: at}, nil
		}
		text, err := j.verify(ctx, fmt.Sprint("edit/", i), draft{Blocks: check.Parse(e.Text, d.Shown), Shown: d.Shown})
		if claims := claimsOf(text.blocks); len(claims) == 1 && rewords(claims[0], at, spots) {
			return revision{at, claims[0]}, nil
		}
		return revision{at, at.claim}, j.tolerate(err)
	})
}

// rewords reports whether c can be the sentence at a spot in other words: it has the same passage, and is no copy of another.
func rewords(c check.Claim, at spot, all []spot) bool {
	return c.Quotes[0].Passage == at.claim.Quotes[0].Passage && !slices.ContainsFunc(all, func(other spot) bool {
		return other.claim.Text != at.claim.Text && check.Repeats(other.claim, c)
	})
}

func wordsOf(claims []check.Claim) (words int) {
	for _, c := range claims {
		words += evidence.Words(c.Text)
	}
	return words
}
