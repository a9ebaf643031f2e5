package digest

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/revisit"
)

// refresh reads the quoted sources again. No paragraph is removed: one that is out of reach or gone is marked.
func (am *amendment) refresh(ctx context.Context) error {
	var visits []revisit.Visit
	for _, cited := range revisit.BySource(am.quoted()) {
		visit, doc, err := revisit.Source(ctx, am.sources, cited, am.memory.Seen)
		if err != nil {
			return err
		}
		visits = append(visits, visit)
		am.report, am.memory.Passages = revisit.Follow(am.report, am.memory.Passages, []revisit.Visit{visit})
		if len(visit.Gaps()) > 0 {
			continue
		}
		parts := partsOf(doc)
		am.correct(visit.Now, doc.Text(), lo.FlatMap(parts, func(p part, _ int) []evidence.Passage { return p.Paragraphs }))
		for _, p := range parts {
			am.addNews(p)
		}
	}
	am.report = revisit.MarkUnchecked(am.report, visits)
	changes := am.patch.Claims
	am.patch = revisit.Account(visits)
	am.patch.Claims = changes
	return revisit.CouldNotCheck(visits)
}

func (am *amendment) quoted() []evidence.Passage {
	return check.Cited(am.report.Claims(), am.memory.Passages)
}

// correct puts today's wording in the place of each paragraph of a source that was edited, and marks those that are gone.
func (am *amendment) correct(source evidence.Source, text string, today []evidence.Passage) {
	const sameParagraph = 0.6 // the share of its words that an edited paragraph keeps
	for _, claim := range am.report.Claims() {
		was := lo.FirstOrEmpty(check.Cited([]check.Claim{claim}, am.memory.Passages))
		if was.Source.ID() != source.ID() {
			continue
		}
		stands := slices.Contains(evidence.IDs(today), was.ID)
		if claim.Text != was.Text { // Older digests quote parts of paragraphs.
			stands = check.Stands(claim.Text, text)
		}
		edited := lo.MaxBy(evidence.Except(today, am.quoted()), func(a, b evidence.Passage) bool {
			return evidence.Coverage(claim.Text, a.Text) > evidence.Coverage(claim.Text, b.Text)
		})
		now := claim
		switch {
		case stands:
			now.Doubt = ""
		case evidence.Coverage(claim.Text, edited.Text) >= sameParagraph:
			now = check.Claims(am.quote([]evidence.Passage{edited}, ""))[0]
			now.ID = claim.ID
			am.patch.Claims = append(am.patch.Claims, research.ClaimChange{Change: research.Changed, Before: claim, After: now})
		case claim.Doubt != check.Withdrawn:
			now.Doubt = check.Withdrawn
			am.patch.Claims = append(am.patch.Claims, research.ClaimChange{Change: research.Unconfirmed, Before: now})
		}
		am.report = am.report.Replaced(map[string][]check.Claim{claim.ID: {now}})
	}
}

// addNews extends the section that quotes a part, if there is one, with the paragraphs that are new under its heading.
func (am *amendment) addNews(p part) {
	// A section keeps its ID when its source moves, so it is found by what it quotes.
	s, quoted := lo.Find(am.report.Sections, func(s research.Section) bool {
		return slices.ContainsFunc(check.Cited(s.Claims(), am.memory.Passages), func(q evidence.Passage) bool {
			return partID(q.Source, q.Headings) == p.ID
		})
	})
	if !quoted {
		return
	}
	// The first release remembered only a few paragraphs of a part. The others are no news, unless the source is newer than the digest.
	if len(am.memory.Seen.Unseen(p.token())) > 0 && p.Source.Date <= am.run.Created.UTC().Format(time.DateOnly) {
		am.memory.Seen = am.memory.Seen.With(p.whole()...)
	}
	unquoted := evidence.Except(lo.Take(p.Paragraphs, maxParagraphs), check.Cited(s.Claims(), am.memory.Passages))
	news := opening(lo.Filter(unquoted, func(q evidence.Passage, _ int) bool { return len(am.memory.Seen.Unseen(q)) > 0 }), sectionWords)
	am.memory.Seen = am.memory.Seen.With(news...)
	added := am.quote(news, s.ID)
	s.Blocks = slices.Concat(s.Blocks, added)
	am.put(s, "")
	for _, claim := range check.Claims(added) {
		am.patch.Claims = append(am.patch.Claims, research.ClaimChange{Change: research.Added, After: claim})
	}
}
