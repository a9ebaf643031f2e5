package gather

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/stage"
)

// Earlier returns the questions that the run follows, as research.Assignment has them. An answer is private if its run read private text.
func (s *Sources) Earlier(ctx context.Context, wait bool) ([]research.Run, error) {
	if len(s.assignment.Run.Request.Follows) == 0 {
		return nil, nil
	}
	return s.assignment.Earlier(ctx, wait)
}

// Following returns the sources of a message that refers to earlier ones: their words, links and files count as its own.
func (s *Sources) Following(earlier []research.Run) *Sources {
	next := *s
	attachments := s.assignment.Run.Attachments
	for _, run := range slices.Backward(earlier) {
		next.earlier = append(slices.Clip(next.earlier), run.Request.Topic)
		attachments = slices.Concat(attachments, run.Attachments)
		if run.ReadPrivate {
			next.followsPrivate = true
			s.assignment.Journal.MarkPrivate()
		}
	}
	next.assignment.Run.Attachments = lo.Take(lo.Uniq(attachments), research.MaxAttachments)
	return &next
}

// Adopt returns sources for which Typed accepts a model's rewording of a message, unless the
// run had read private text by the time that it was written. It reports whether the words were adopted.
func (s *Sources) Adopt(ctx context.Context, text string) (*Sources, bool, error) {
	journal := s.assignment.Journal
	// The answer is stored, because the run may have read private text by the time that it is resumed.
	public, err := stage.Step(ctx, journal, "adopt", text, func(context.Context) (bool, error) { return !journal.ReadPrivate(), nil })
	next := *s
	if public {
		next.adopted = append(slices.Clip(s.adopted), text)
	}
	return &next, public, err
}

// WithNotes returns a brief for writers, with the team's notes as things that the asker said. Notes are private text.
func (s *Sources) WithNotes(brief stage.Brief) stage.Brief {
	notes := s.assignment.Run.Request.Notes
	if len(notes) > 0 {
		s.assignment.Journal.MarkPrivate()
		brief.Wishes = slices.Concat(notes, brief.Wishes)
	}
	return brief
}

// HasPrivate reports whether a search can return private text.
func (s *Sources) HasPrivate() bool {
	return s.hasPrivate || len(s.assignment.Run.Attachments)+len(s.scope.channels) > 0
}
