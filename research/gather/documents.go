package gather

import (
	"context"
	"path"
	"strings"
	"sync"

	"github.com/samber/lo"
	"golang.org/x/sync/semaphore"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	// openingPassages is how much of a document is shown if nothing in it matches, since "summarise this" shares no word with it.
	openingPassages = 3
	// smallFolder is the most passages, about 50 pages, of a folder that is read whole.
	smallFolder = 300
)

// attachmentProvider is the Provider of a source that only the run's frontend can open.
const attachmentProvider = "attachment"

// CanReread reports whether a source can be fetched again. An attachment never changes, and is not.
func CanReread(s evidence.Source) bool { return s.Provider != attachmentProvider }

// A document is one that a person gave to the run: a link, which is public, or an attachment, which is private.
type document struct {
	research.Results // its passages, in order; or the gap that says why it has none
	index            *evidence.Index
}

// documents holds those that are open, so that each is decoded and indexed once.
type documents struct {
	mu    sync.Mutex
	byRef map[string]func() (document, error)
	// attaching lets one attachment be opened at a time.
	attaching *semaphore.Weighted
}

func newDocuments() *documents {
	return &documents{byRef: map[string]func() (document, error){}, attaching: semaphore.NewWeighted(1)}
}

// open reads a document as a stored step.
func (s *Sources) open(ctx context.Context, ref, name string, read func(context.Context) (evidence.Document, error)) (document, error) {
	s.documents.mu.Lock()
	if s.documents.byRef[ref] == nil {
		s.documents.byRef[ref] = sync.OnceValues(func() (document, error) {
			whole, err := stage.Step(ctx, s.assignment.Journal, "open", ref, func(ctx context.Context) (research.Results, error) {
				return s.contentsOf(ctx, name, read)
			})
			return document{whole, evidence.NewIndex(whole.Passages)}, err
		})
	}
	opened := s.documents.byRef[ref]
	s.documents.mu.Unlock()
	return opened()
}

// contentsOf reads a document, and keeps all of it that fits in its share.
func (s *Sources) contentsOf(
	ctx context.Context, name string, read func(context.Context) (evidence.Document, error),
) (research.Results, error) {
	doc, err := read(ctx)
	if err != nil {
		gap := research.Gap{Kind: research.GapUnreadable, Subject: name, Detail: research.ProblemOf(err).Detail}
		return research.Results{Gaps: []research.Gap{gap}}, ctx.Err()
	}
	layout := research.Layout{Title: doc.Source.Title, Headings: doc.Headings()}
	all := doc.Passages()
	attachments := lo.CountBy(s.assignment.Run.Attachments, func(a research.Attachment) bool { return !a.Conversation })
	share := shareOf(len(s.links()) + attachments)
	contents := research.Results{Passages: excerpt(all, strings.Join(s.typed(), "\n"), share), Layouts: []research.Layout{layout}}
	if len(contents.Passages) < len(all) {
		contents.Gaps = []research.Gap{{Kind: research.GapPartial, Subject: name}}
	}
	return contents, nil
}

// links returns the latest of the links in people's own words.
func (s *Sources) links() []string {
	links := research.LinksIn(strings.Join(s.typed(), "\n"))
	return links[max(len(links)-research.MaxLinks, 0):]
}

func (s *Sources) openAttachment(ctx context.Context, a research.Attachment) (document, error) {
	s.assignment.Journal.MarkPrivate()
	// The PDF engine's first start takes 300 MB, so it comes before other files fill memory. A failure shows in that file's own turn.
	isPDF := func(a research.Attachment) bool { return strings.EqualFold(path.Ext(a.Name), ".pdf") }
	pdf, hasPDF := lo.Find(s.assignment.Run.Attachments, isPDF)
	if hasPDF && pdf != a && !a.Conversation {
		_, _ = s.openAttachment(ctx, pdf)
	}
	// The reader bounds the memory of parsing. This bounds that of cutting, indexing and storing what it returns.
	if err := s.documents.attaching.Acquire(ctx, 1); err != nil {
		return document{}, err
	}
	defer s.documents.attaching.Release(1)
	return s.open(ctx, a.Ref, a.Name, func(ctx context.Context) (evidence.Document, error) {
		doc, err := s.assignment.Open(ctx, a)
		doc.Source.Private = true
		doc.Source.Provider = attachmentProvider
		return doc, err
	})
}

// openAll opens the links in people's own words and, if private is true, the attachments and what approved queries find.
// A model's links are never opened.
func (s *Sources) openAll(ctx context.Context, private bool) ([]document, error) {
	var opens []func() (document, error)
	for _, link := range s.links() {
		opens = append(opens, func() (document, error) {
			return s.open(ctx, link, link, func(ctx context.Context) (evidence.Document, error) { return s.library.Read(ctx, link) })
		})
	}
	if private {
		for _, a := range s.assignment.Run.Attachments {
			opens = append(opens, func() (document, error) { return s.openAttachment(ctx, a) })
		}
		for _, query := range s.allowed() {
			opens = append(opens, func() (document, error) { return s.openAllowed(ctx, query) })
		}
	}
	return stage.Each(opens, func(_ int, open func() (document, error)) (document, error) { return open() })
}

func (s *Sources) searchDocuments(ctx context.Context, q research.Query, private bool) (research.Results, error) {
	docs, err := s.openAll(ctx, private)
	if err != nil {
		return research.Results{}, err
	}
	var openings []research.Results
	var indexes []*evidence.Index
	for _, doc := range docs {
		doc.Passages = lo.Take(doc.Passages, openingPassages)
		openings = append(openings, doc.Results)
		indexes = append(indexes, doc.index)
	}
	found := Merge(openings...)
	matches := evidence.Spread(evidence.Rank(q.Text+"\n"+q.Focus, 3*q.Limit, indexes...), q.Limit)
	if len(matches) > 0 {
		// A link that shares no word with the query must not go unread for that.
		unmatched := lo.Filter(openings[:len(s.links())], func(opening research.Results, _ int) bool {
			source := lo.FirstOrEmpty(opening.Passages).Source
			return !lo.SomeBy(matches, func(p evidence.Passage) bool { return p.Source == source })
		})
		found.Passages = Merge(append(unmatched, research.Results{Passages: matches})...).Passages
	}
	return found, nil
}

// Whole returns all the passages of what is meant to be read from end to end: each link and attachment
// that a person gave, and the folder and each channel if it is small.
// Some may be private, so a View must filter them.
func (s *Sources) Whole(ctx context.Context) (documents [][]evidence.Passage, err error) {
	docs, err := s.openAll(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		documents = append(documents, s.assignment.Memory.Current(doc.Passages))
	}
	for _, channel := range s.scope.channels {
		messages, err := s.searchChannel(ctx, channel, research.Query{Whole: true, Limit: smallFolder})
		if err != nil {
			return nil, err
		}
		documents = append(documents, s.assignment.Memory.Current(messages.Passages))
	}
	if !s.hasPrivate {
		return documents, nil
	}
	// With no words to match, a folder that is too large to read whole returns nothing.
	everything := research.Query{Whole: true, Limit: smallFolder, Since: s.assignment.Run.Request.Since}
	folder, err := s.ask(ctx, s.addressed(everything, s.scope.private), false)
	return append(documents, s.assignment.Memory.Current(folder.Passages)), err
}

// Conversation returns the start and the end of each thread or forwarded message that came with the run's last few messages.
func (s *Sources) Conversation(ctx context.Context) (passages []evidence.Passage, err error) {
	const lastPassages, mostConversations = 4, 2
	conversations := lo.Filter(s.assignment.Run.Attachments, func(a research.Attachment, _ int) bool { return a.Conversation })
	for _, a := range conversations[max(len(conversations)-mostConversations, 0):] {
		thread, err := s.openAttachment(ctx, a)
		if err != nil {
			return nil, err
		}
		all := thread.Passages
		passages = evidence.Distinct(passages, lo.Take(all, 1), all[max(len(all)-lastPassages, 0):])
	}
	return passages, nil
}

// Card returns the shared report that a question was asked under. The rest of that report's run stays closed.
func (s *Sources) Card(ctx context.Context, card research.Card) (research.Report, error) {
	report, private, err := s.assignment.Shared(ctx, card)
	if private {
		s.assignment.Journal.MarkPrivate()
	}
	return report, err
}

// Document returns the whole text of a source that a search found, be it a page, a file or an attachment.
// Like Reread, it is no stored step.
func (s *Sources) Document(ctx context.Context, source evidence.Source) (evidence.Document, error) {
	if CanReread(source) {
		return s.Reread(ctx, source)
	}
	for _, a := range s.assignment.Run.Attachments {
		opened, err := s.openAttachment(ctx, a)
		if err != nil {
			return evidence.Document{}, err
		}
		if lo.FirstOrEmpty(opened.Passages).Source == source {
			doc, err := s.assignment.Open(ctx, a)
			doc.Source = source
			return doc, err
		}
	}
	return evidence.Document{}, research.ErrGone
}

// Files returns all the passages of the files that are attached to the run, in order, and a gap for each that cannot be read.
func (s *Sources) Files(ctx context.Context) (all research.Results, err error) {
	for _, a := range s.assignment.Run.Attachments {
		if a.Conversation {
			continue
		}
		file, err := s.openAttachment(ctx, a)
		if err != nil {
			return research.Results{}, err
		}
		all.Passages = append(all.Passages, file.Passages...)
		all.Gaps = append(all.Gaps, file.Gaps...)
	}
	return all, nil
}
