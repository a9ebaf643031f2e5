package stagetest

import (
	"context"
	"slices"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/evidence"
)

// A Library answers every search with the same results, and remembers the queries.
type Library struct {
	research.Library
	// Public is what its public provider finds. It has a private provider too, if that has any passages to find.
	Public, Private research.Results
	// Pages are what it reads again, by URL. One with no blocks has been withdrawn, and one that is missing is out of reach.
	Pages map[string]evidence.Document

	mu      sync.Mutex
	queries []research.Query
}

// Providers implements research.Library.
func (l *Library) Providers() (public, private []string) {
	if len(l.Private.Passages) > 0 {
		private = []string{"docs"}
	}
	return []string{"web"}, private
}

// Access implements research.Library.
func (*Library) Access(string) research.Access {
	return research.Access{Audience: research.Audience{research.Everyone}}
}

// Search implements research.Library.
func (l *Library) Search(_ context.Context, q research.Query) (research.Results, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queries = append(l.queries, q)
	if q.Private {
		return l.Private, nil
	}
	return l.Public, nil
}

// Reread implements research.Library.
func (l *Library) Reread(_ context.Context, s evidence.Source) (evidence.Document, error) {
	page, reachable := l.Pages[s.URL]
	switch {
	case !reachable:
		return page, &research.Problem{Cause: research.CauseUnreadable, Subject: s.URL, Detail: "no reply"}
	case len(page.Blocks) == 0:
		return page, research.ErrGone
	}
	return page, nil
}

// ChangedSince implements research.Library.
func (*Library) ChangedSince(context.Context, time.Time) ([]evidence.Source, error) { return nil, nil }

// Page returns the public page with this title and these paragraphs.
func Page(title string, paragraphs ...string) evidence.Document {
	page := evidence.Document{Source: Passage(title, "").Source}
	for _, text := range paragraphs {
		page.Blocks = append(page.Blocks, evidence.Block{Text: text})
	}
	return page
}

// PublicQueries returns, sorted, the words that the public provider was sent.
func (l *Library) PublicQueries() (texts []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, q := range l.queries {
		if q.Public {
			texts = append(texts, q.Text)
		}
	}
	slices.Sort(texts)
	return texts
}
