package stagetest

import (
	"context"
	"slices"
	"sync"

	"dossier/research"
)

// A Library answers every search with the same results, and remembers the queries. It cannot read a page.
type Library struct {
	research.Library
	// Public is what its public provider finds. It has a private provider too, if that has any passages to find.
	Public, Private research.Results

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
