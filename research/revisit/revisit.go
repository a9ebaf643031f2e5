// Package revisit finds out, without a model, what has become of the sources that a report cites.
// It never concludes that a claim is false: a page may be down, and a file may have been renamed.
package revisit

import (
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
)

const (
	// sameText is the share of a passage's words that an edited copy of it still has.
	sameText = 0.6
	// movedText is the share that a passage of another document must have before a citation follows it there.
	movedText = 0.85
	// knownSentences is more than the header and the footer that a site keeps on a notice of maintenance.
	knownSentences = 4
)

// A State is how a source was found.
type State string

// The states.
const (
	Read State = "read"
	// Unrecognised is a document with nothing of the one that was cited, such as "We will be back soon".
	Unrecognised State = "unrecognised"
	Unreachable  State = "unreachable"
	// Gone is a source that was certainly withdrawn, and whose text is nowhere else.
	Gone State = "gone"
)

// A Visit is what has become of one source.
type Visit struct {
	State State
	// Cited is the source as the report has it. Now is where its text is today.
	Cited, Now evidence.Source
	// Detail is why it is Unreachable.
	Detail string
}

// Moved reports whether the source's text was found under another name.
func (v Visit) Moved() bool { return v.Cited.ID() != v.Now.ID() }

// Gaps says that the source could not be checked, if that is so.
func (v Visit) Gaps() []research.Gap {
	switch v.State {
	case Unreachable:
		return []research.Gap{{Kind: research.GapUnreadable, Subject: v.Cited.Title, Detail: v.Detail}}
	case Unrecognised:
		return []research.Gap{{Kind: research.GapUnrecognised, Subject: v.Cited.Title}}
	}
	return nil
}

// BySource returns a list of the passages for each source that can be read again.
func BySource(passages []evidence.Passage) [][]evidence.Passage {
	cited := lo.Filter(passages, func(p evidence.Passage, _ int) bool { return gather.CanReread(p.Source) })
	return lo.PartitionBy(cited, func(p evidence.Passage) string { return p.Source.ID() })
}

// Source reads again the one source that some passages are from, and looks for their text elsewhere if it is gone.
// It is no stored step: a caller stores what it makes of the document.
func Source(
	ctx context.Context, sources *gather.Sources, cited []evidence.Passage, seen evidence.Fingerprints,
) (Visit, evidence.Document, error) {
	visit := Visit{State: Read, Cited: cited[0].Source, Now: cited[0].Source}
	doc, err := sources.Reread(ctx, visit.Cited)
	if errors.Is(err, research.ErrGone) || errors.Is(err, research.ErrNoSuchPage) {
		home, searchErr := newHome(ctx, sources, cited)
		visit.Now = home
		switch {
		case visit.Moved():
			doc, err = sources.Reread(ctx, home)
		case errors.Is(err, research.ErrGone):
			visit.State = Gone
			return visit, evidence.Document{}, searchErr
		}
	}
	switch {
	case err != nil:
		unreachable := Visit{State: Unreachable, Cited: visit.Cited, Now: visit.Cited, Detail: research.ProblemOf(err).Detail}
		return unreachable, evidence.Document{}, ctx.Err()
	case !recognises(doc, cited, seen):
		visit.State = Unrecognised
	}
	return visit, doc, nil
}

// newHome returns the source that has the passages' text now, or their own if none does.
func newHome(ctx context.Context, sources *gather.Sources, cited []evidence.Passage) (evidence.Source, error) {
	const tries = 2
	old := cited[0].Source
	for _, p := range lo.Take(cited, tries) {
		found, err := elsewhere(ctx, sources, p.Source, p.Text)
		if err != nil {
			return old, err
		}
		for _, other := range found {
			if evidence.Coverage(p.Text, other.Text) >= movedText {
				return other.Source, nil
			}
		}
	}
	return old, nil
}

// elsewhere searches the other sources of a source's kind, public or private, for words that it once had.
func elsewhere(ctx context.Context, sources *gather.Sources, source evidence.Source, text string) ([]evidence.Passage, error) {
	found, err := sources.After(source.Private).Search(ctx, gather.Search{Queries: []string{text}, Fresh: true})
	return lo.Filter(found.Passages, func(p evidence.Passage, _ int) bool {
		return p.Source.ID() != source.ID() && p.Source.Private == source.Private && gather.CanReread(p.Source)
	}), err
}

// recognises reports whether a document is, however much it was edited, the one that some passages are from.
func recognises(doc evidence.Document, cited []evidence.Passage, seen evidence.Fingerprints) bool {
	text := doc.Text()
	if slices.ContainsFunc(cited, func(p evidence.Passage) bool { return evidence.Coverage(p.Text, text) >= sameText }) {
		return true
	}
	return len(evidence.Sentences(text))-len(seen.Unseen(evidence.Passage{Text: text})) >= knownSentences
}

// Follow returns a report whose citations of the sources that have moved name their new places, and the passages that it then cites.
func Follow(report research.Report, passages []evidence.Passage, visits []Visit) (research.Report, []evidence.Passage) {
	homes := map[string]evidence.Source{}
	for _, v := range visits {
		if v.Moved() {
			homes[v.Cited.ID()] = v.Now
		}
	}
	moved := map[string]evidence.Passage{} // by the ID that it had
	for _, p := range check.Cited(report.Claims(), passages) {
		home, hasMoved := homes[p.Source.ID()]
		if hasMoved {
			now := p
			now.Source = home
			now.ID = evidence.Hash(home.ID(), p.Text)
			moved[p.ID] = now
			passages = evidence.Distinct(passages, []evidence.Passage{now})
		}
	}
	report = report.Mapped(func(c check.Claim) check.Claim {
		c.Quotes = slices.Clone(c.Quotes)
		for i, q := range c.Quotes {
			now, hasMoved := moved[q.Passage]
			if hasMoved {
				c.Quotes[i].Passage = now.ID
				c.Quotes[i].Source = now.Source.ID()
			}
		}
		return c
	})
	report.Sources = report.Sources.With(check.Cited(report.Claims(), passages))
	return report, passages
}

// MarkUnchecked marks each claim that cites a source which could not be checked, and unmarks those whose sources now could.
// A graver mark stays.
func MarkUnchecked(report research.Report, visits []Visit) research.Report {
	unchecked := map[string]bool{}
	for _, v := range visits {
		unchecked[v.Now.ID()] = len(v.Gaps()) > 0
	}
	return report.Mapped(func(c check.Claim) check.Claim {
		if c.Doubt == "" || c.Doubt == check.Unchecked {
			// One quote that could be checked does not vouch for what the others say.
			missed := slices.ContainsFunc(c.Quotes, func(q check.Quote) bool { return unchecked[q.Source] })
			c.Doubt = lo.Ternary(missed, check.Unchecked, "")
		}
		return c
	})
}

// Account returns the patch of a refresh that has changed no claim yet.
func Account(visits []Visit) (patch research.Patch) {
	for _, v := range visits {
		patch.Gaps = research.MergeGaps(patch.Gaps, v.Gaps())
		if v.State == Read {
			patch.Reread++
		}
		if v.Moved() {
			patch.Moved++
		}
	}
	return patch
}

// CouldNotCheck returns the problem of a refresh that could read none of its sources, or nil if it read any.
func CouldNotCheck(visits []Visit) error {
	if len(visits) == 0 || slices.ContainsFunc(visits, func(v Visit) bool { return v.State == Read }) {
		return nil
	}
	return &research.Problem{Cause: research.CauseUnchecked, Detail: visits[0].Detail}
}
