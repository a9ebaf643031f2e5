package revisit

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

// A Baseline is what a refresh would have found when a report was researched. None of it is news later on.
type Baseline struct {
	// Sources holds the whole text of the notebook's sources, by ID.
	Sources map[string]evidence.Fingerprints
	// Found is what the outline's questions find in the private sources.
	Found evidence.Fingerprints
}

// TakeBaseline notes as much of a baseline as is known without fetching a page or paying for a search.
// What it misses is weighed by the first refresh.
func TakeBaseline(
	ctx context.Context, j research.Journal, sources *gather.Sources, outline research.Outline, notebook []evidence.Passage,
) (Baseline, error) {
	baseline, err := stage.Step(ctx, j, "baseline", evidence.IDs(notebook), func(ctx context.Context) (Baseline, error) {
		baseline := Baseline{Sources: map[string]evidence.Fingerprints{}}
		for _, kept := range BySource(notebook) {
			// Which passages will be cited is not known yet, so more is noted than will be watched.
			whole := watched(sources.Recall(ctx, kept[0].Source), kept, 2*watchedPassages)
			baseline.Sources[kept[0].Source.ID()] = evidence.Fingerprints{}.With(WithContext(whole...)...)
		}
		if !evidence.AnyPrivate(notebook) {
			return baseline, ctx.Err()
		}
		queries := lo.Map(outline.Sections, func(s research.PlannedSection, _ int) string { return QueryFor(s) })
		found, err := sources.Private().Search(ctx, gather.Search{Queries: queries, Optional: true})
		baseline.Found = baseline.Found.With(found.Passages...)
		return baseline, err
	})
	if stage.IsSoft(err) {
		return Baseline{}, nil
	}
	return baseline, err
}

// AddTo returns a set of sentences with as much of the baseline as a refresh of this report will meet.
func (b Baseline) AddTo(seen evidence.Fingerprints, report research.Report) evidence.Fingerprints {
	all := slices.Concat(seen, b.Found)
	for _, source := range report.Sources {
		all = append(all, b.Sources[source.ID()]...)
	}
	return all.With()
}

// QueryFor returns the search that a refresh makes for a section.
func QueryFor(s research.PlannedSection) string { return s.Title + " " + s.Description }
