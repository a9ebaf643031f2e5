package research

import (
	"context"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

// newsPassages is how many new passages one section is offered.
const newsPassages = 3

// refresh reads the report's sources again and repeats its searches.
// A model is asked only about quotes that have gone and sentences never seen.
func (j *job) refresh(ctx context.Context, scope string) (edit, error) {
	rec := j.record()
	spots := rec.Report.spots()
	var (
		today rereading
		found [][]evidence.Passage
	)
	err := together(
		func() (err error) {
			today, err = j.reread(ctx, scope, spots)
			return err
		},
		func() (err error) {
			found, err = j.searchAgain(ctx, scope, rec)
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
	for _, c := range e.report.Claims() {
		e.seen = append(e.seen, j.quoted(c.Quotes)...) // what took a lost quote's place has been dealt with
	}

	seen := rec.Seen.with(e.seen...)
	news := make([][]evidence.Passage, len(found))
	for i, passages := range found {
		news[i] = first(seen.unseen(passages), newsPassages)
		seen = seen.with(news[i]...)
	}
	return j.addNews(ctx, scope, e, rec.Report.Sections, news)
}

// searchAgain returns the best passages for each section today. The topic is
// searched too, because a tainted section's title cannot go to the web.
func (j *job) searchAgain(ctx context.Context, scope string, rec *record) ([][]evidence.Passage, error) {
	outline, sections := rec.Outline(), rec.Report.Sections
	lookups := []lookup{j.topicLookup(clean)}
	var prose []string
	for _, s := range sections {
		t := rec.topicOf(s)
		l := j.sectionLookup(outline, t)
		if !t.Research {
			l.queries = nil
		} else if !slices.Contains(outline.Sections, t) { // a patch added it
			l.origin = j.informed()
		}
		lookups, prose = append(lookups, l), append(prose, s.Title+"\n"+strings.Join(textsOf(s.Claims()), " "))
	}
	found, err := each(lookups, func(_ int, l lookup) ([]evidence.Passage, error) {
		l.scope, l.fresh = scope, true
		results, err := j.lookup(ctx, l)
		return first(results.Passages, passagesPerQuery), err // further down, a passage is new only by the luck of ranking
	})
	general, bySection := found[0], found[1:]
	for _, p := range rec.Seen.unseen(general) {
		for _, i := range nearest(prose, p.Text, 1) {
			bySection[i] = append(bySection[i], p)
		}
	}
	return bySection, err
}

// addNews extends each section with what its new passages add. Those that could not be read stay new for next time.
func (j *job) addNews(ctx context.Context, scope string, e edit, sections []Section, news [][]evidence.Passage) (edit, error) {
	rec := j.record()
	additions, err := each(sections, func(i int, s Section) (checked, error) {
		text, err := j.writeChecked(ctx, scope+"section/"+s.ID, WriteTask{
			Shape: rec.Outline().Shape, Section: rec.topicOf(s), Words: gapWords, Passages: news[i], Existing: check.Markdown(s.Blocks, nil), Extend: true,
		})
		if err != nil {
			news[i] = nil
			j.lack(Gap{Kind: GapUnwritten, Subject: s.Title})
		}
		return text, j.tolerate(err)
	})
	e.seen = append(e.seen, slices.Concat(news...)...)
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
