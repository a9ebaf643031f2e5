package research

import (
	"context"
	"slices"

	"dossier/research/check"
	"dossier/research/evidence"
)

// newsPassages is how many new passages one section is offered.
const newsPassages = 3

// refresh reads the report's sources again and repeats its sections' searches.
// A model is asked only about quotes that have gone and passages never seen.
func (j *job) refresh(ctx context.Context, scope string) (edit, error) {
	rec := j.record()
	kept, err := j.kept()
	if err != nil {
		return edit{}, err
	}
	spots := rec.Report.spots()
	var (
		today rereading
		found []Results
	)
	err = together(
		func() (err error) {
			today, err = j.reread(ctx, scope, spots)
			return err
		},
		func() (err error) {
			found, err = each(rec.Report.Sections, func(_ int, s Section) (Results, error) {
				if !slices.ContainsFunc(rec.Outline().researched(), func(t Topic) bool { return t.ID == s.ID }) {
					return Results{}, nil
				}
				l := j.sectionLookup(rec.Outline(), rec.topicOf(s))
				l.scope, l.fresh = scope, true
				return j.lookup(ctx, l)
			})
			return err
		})
	if err != nil {
		return edit{}, err
	}

	shaken := slices.DeleteFunc(spots, func(at spot) bool { return !slices.ContainsFunc(at.claim.Quotes, today.lost) })
	e, err := j.recheckAll(ctx, scope, shaken, "", func(at spot) []evidence.Passage { return j.standing(at.claim, today) })
	if err != nil {
		return edit{}, err
	}
	e.patch.Claims = slices.DeleteFunc(e.patch.Claims, func(c ClaimChange) bool { return c.Change == Upheld })

	// A passage that took a lost quote's place has been dealt with.
	seen := map[string]bool{}
	for _, id := range kept.Seen {
		seen[id] = true
	}
	for _, passages := range today {
		for _, p := range passages {
			seen[p.ID] = true
		}
	}
	news := make([][]evidence.Passage, len(found))
	for i, results := range found {
		for _, p := range first(results.Passages, surveyPassages/2) { // further down, a passage is new only by the luck of ranking
			if !seen[p.ID] && len(news[i]) < newsPassages {
				seen[p.ID], news[i] = true, append(news[i], p)
			}
		}
	}
	return j.addNews(ctx, scope, e, rec.Report.Sections, news)
}

// addNews extends each section with what its new passages add.
func (j *job) addNews(ctx context.Context, scope string, e edit, sections []Section, news [][]evidence.Passage) (edit, error) {
	rec := j.record()
	additions, err := each(sections, func(i int, s Section) (checked, error) {
		text, err := j.writeChecked(ctx, scope+"section/"+s.ID, WriteTask{
			Shape: rec.Outline().Shape, Section: rec.topicOf(s), Words: gapWords, Passages: news[i], Existing: check.Markdown(s.Blocks, nil), Extend: true,
		})
		return text, j.tolerate(err)
	})
	for i, addition := range additions {
		s, exists := e.report.section(sections[i].ID)
		if addition = addition.withoutRepeats(e.report.Claims()); !exists || len(addition.blocks) == 0 {
			continue
		}
		s.Blocks = slices.Concat(s.Blocks, addition.blocks)
		e.report = e.report.with(s, nil)
		e.report.Tally = e.report.Tally.Plus(addition.tally)
		for _, claim := range claimsOf(addition.blocks) {
			e.patch.Claims = append(e.patch.Claims, ClaimChange{Change: Added, After: claim})
		}
	}
	return e, err
}
