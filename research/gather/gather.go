// Package gather is the only holder of the sources, and so of privacy: no word that a
// model wrote after reading private text reaches a public provider.
//
// A stage never chooses where a query goes. It searches either for a person's own words, which
// may go anywhere (Sources.Typed), or through a View, which is public or private but never both.
package gather

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// A Gatherer holds the operator's sources.
type Gatherer struct{ library research.Library }

// New returns the holder of a library. Nothing else should keep the library.
func New(library research.Library) *Gatherer { return &Gatherer{library} }

// Sources are what one assignment may read. They are safe for concurrent use.
type Sources struct {
	library               research.Library
	assignment            research.Assignment
	scope                 scope
	hasPublic, hasPrivate bool // providers
	documents             *documents
	// earlier holds what people typed in the runs that this one follows, and adopted a model's rewordings of public text.
	earlier, adopted []string
	followsPrivate   bool                                // one of those runs read private text
	skipped          *atomic.Pointer[[]research.Skipped] // by the folder, as of the latest search
}

// For returns the sources of an assignment.
func (g *Gatherer) For(a research.Assignment) *Sources {
	scope := g.scope(a)
	return &Sources{
		library: g.library, assignment: a, scope: scope,
		hasPublic: len(scope.public) > 0, hasPrivate: len(scope.private) > 0, documents: newDocuments(),
		skipped: new(atomic.Pointer[[]research.Skipped]),
	}
}

// Mixed reports whether the run has both public and private sources, which must be kept apart.
func (s *Sources) Mixed() bool { return s.hasPublic && s.HasPrivate() }

// typed returns all that people have addressed to the run.
func (s *Sources) typed() []string {
	run := s.assignment.Run
	texts := append(slices.Clone(s.earlier), run.Request.Topic)
	for _, f := range run.Feedback {
		texts = append(texts, f.Text)
	}
	for _, e := range run.Exchanges {
		texts = append(texts, e.Text)
	}
	return texts
}

var errNotTyped = errors.New("a search of all sources was given words that nobody typed")

// Typed searches all sources, public and private, in one query made of texts that
// people addressed to the run: its topic, feedback or messages. It refuses any other text.
func (s *Sources) Typed(ctx context.Context, search Search, texts ...string) (research.Results, error) {
	if !lo.Every(slices.Concat(s.typed(), s.adopted, s.allowed()), texts) {
		return research.Results{}, errNotTyped
	}
	search.Queries = []string{strings.Join(texts, " ")}
	return s.search(ctx, search, reach{public: true, private: true})
}

// A View is how a model reaches the sources. It is either public or private.
type View struct {
	sources *Sources
	reach   reach
}

// Public returns the view for a model that has been shown nothing private. Its queries go out, and its results hold
// nothing private, so the model stays fit to search again. In a run with no public provider it is the private view.
func (s *Sources) Public() View {
	if !s.hasPublic {
		return s.Private()
	}
	return View{s, reach{public: true}}
}

// Private returns the view for a model that may have read private text. Its queries reach no public provider.
func (s *Sources) Private() View { return View{s, reach{private: true}} }

// After returns the view for words whose author has read private text, or has not.
func (s *Sources) After(readPrivate bool) View {
	if readPrivate {
		return s.Private()
	}
	return s.Public()
}

// Informed returns the view for a model that may have been shown anything that the run has read so far.
func (s *Sources) Informed() View { return s.After(s.assignment.Journal.ReadPrivate()) }

// WebOutOfReach reports whether there are public providers that an Informed model may no longer search.
func (s *Sources) WebOutOfReach() bool { return s.hasPublic && s.assignment.Journal.ReadPrivate() }

// IsPrivate reports whether the view's model may read private text.
func (v View) IsPrivate() bool { return v.reach.private }

// Search looks for a model's queries.
func (v View) Search(ctx context.Context, search Search) (research.Results, error) {
	return v.sources.search(ctx, search, v.reach)
}

// Visible returns those of the passages that the view's model may be shown.
func (v View) Visible(passages []evidence.Passage) []evidence.Passage {
	return lo.Filter(passages, func(p evidence.Passage, _ int) bool {
		return !p.Source.Private || v.reach.private && (v.reach.only == "" || v.reach.only == p.Source.Provider)
	})
}

// OnBehalfOf searches for what a model made of a person's message. Whichever
// sources the model's queries may not reach are sent the person's own words.
func (s *Sources) OnBehalfOf(ctx context.Context, search Search, typed ...string) (research.Results, error) {
	var modelled, literal research.Results
	view := s.Informed()
	err := stage.Together(
		func() (err error) {
			modelled, err = view.Search(ctx, search)
			return err
		},
		func() (err error) {
			if s.Mixed() || s.WebOutOfReach() || len(s.keptApart()) > 0 {
				literal, err = s.Typed(ctx, search, typed...)
			}
			return err
		})
	return Merge(modelled, literal), err
}

// Reread fetches a source as it is today, past every cache. It returns research.ErrGone only if
// the source was certainly withdrawn. It is no stored step: a caller stores what it makes of the text.
func (s *Sources) Reread(ctx context.Context, source evidence.Source) (evidence.Document, error) {
	if source.Private && slices.Contains(s.scope.withheld, source.Provider) {
		return evidence.Document{}, &research.Problem{Cause: research.CauseUnreadable, Subject: source.Title, Detail: "it may not be used here"}
	}
	if source.Private {
		s.assignment.Journal.MarkPrivate()
	}
	doc, err := s.holderOf(source.Provider).Reread(ctx, source)
	// Whoever read it this time, it is still the source that has a number in the report.
	doc.Source.URL = source.URL
	doc.Source.Provider = source.Provider
	doc.Source.Private = source.Private
	doc.Source.Link = source.Link
	doc.Source.Undated = source.Undated && doc.Source.Date == ""
	return doc, err
}

// Recall returns all the passages of a source that the run's searches found, if the library has them at hand.
func (s *Sources) Recall(ctx context.Context, source evidence.Source) []evidence.Passage {
	return s.library.Recall(ctx, source)
}

// ChangedFiles returns the files that were written since the run began, newest first, if the run may read the folder.
func (s *Sources) ChangedFiles(ctx context.Context) ([]evidence.Source, error) {
	files, err := s.library.ChangedSince(ctx, s.assignment.Run.Created)
	return lo.Filter(files, func(f evidence.Source, _ int) bool { return slices.Contains(s.scope.private, f.Provider) }), err
}

// NothingFound returns the problem of a run that has no evidence, with the cause if its gaps show one.
func (s *Sources) NothingFound(gaps []research.Gap) error {
	const queriesShown = 5
	run := s.assignment.Run
	for _, gap := range gaps {
		switch {
		case gap.Kind == research.GapProvider:
			return &research.Problem{Cause: research.CauseNoEvidence, Subject: gap.Subject, Detail: gap.Detail}
		case gap.Kind == research.GapUnreadable && len(run.Searched) == 0:
			return &research.Problem{Cause: research.CauseUnreadable, Subject: gap.Subject, Detail: gap.Detail}
		}
	}
	noSource := len(s.scope.public)+len(s.scope.private)+len(s.scope.channels) == 0
	if noSource && len(s.scope.withheld) > 0 && !research.WantsLinksOnly(run.Request.Topic) {
		return &research.Problem{Cause: research.CauseAudience}
	}
	tried := lo.Take(s.assignment.Journal.Queries(), queriesShown)
	if len(tried) == 0 {
		tried = []string{queryText(run.Request.Topic)}
	}
	return &research.Problem{
		Cause: research.CauseNoEvidence, Subject: strings.Join(run.Searched, ", "), Detail: strings.Join(tried, "; "), Skipped: s.Skipped(),
	}
}

// Skipped counts the files that were not read in the folder. It is worth telling when nothing was found.
func (s *Sources) Skipped() []research.Skipped { return lo.FromPtr(s.skipped.Load()) }
