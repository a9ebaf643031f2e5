package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/journal"
)

// similarTopics is the share of their terms that two topics have in common if they ask the same thing.
const similarTopics = 0.7

// A catalogue is this process's copy of the store's, which each use brings up to date.
type catalogue struct {
	mu       sync.Mutex
	cursor   int64
	listings map[string]*journal.Listing
}

// current returns the listings, newest first.
func (c *catalogue) current(ctx context.Context, store research.Store) ([]*journal.Listing, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed, next, err := store.Catalogue(ctx, c.cursor)
	if err != nil {
		return nil, research.StoreProblem(err)
	}
	if c.listings == nil {
		c.listings = make(map[string]*journal.Listing, len(changed))
	}
	for id, data := range changed {
		l := new(journal.Listing)
		if err := journal.Decode(data, l); err != nil {
			return nil, err
		}
		c.listings[id] = l
		if data == nil || l.Status == research.Deleted {
			delete(c.listings, id)
		}
	}
	c.cursor = next
	return slices.SortedFunc(maps.Values(c.listings), func(a, b *journal.Listing) int {
		if order := b.Created.Compare(a.Created); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	}), nil
}

// Find returns up to limit (0 for all) visible runs, newest first. With a
// query it returns those that have most of its terms, best match first.
func (e *Engine) Find(ctx context.Context, query string, visible func(research.Entry) bool, limit int) ([]research.Entry, error) {
	all, err := e.catalogue.current(ctx, e.config.Store)
	terms := journal.Terms(query)
	byMissing := make([][]*journal.Listing, len(terms)/3+1)
	for _, l := range all {
		if missing := len(terms) - l.Matches(terms); missing < len(byMissing) {
			byMissing[missing] = append(byMissing[missing], l)
		}
	}
	var found []research.Entry
	for _, l := range slices.Concat(byMissing...) {
		if visible == nil || visible(l.Entry) {
			found = append(found, l.Entry)
			if len(found) == limit {
				break
			}
		}
	}
	return found, err
}

// Similar returns a finished, visible report on nearly the same topic.
func (e *Engine) Similar(ctx context.Context, topic string, visible func(research.Entry) bool) (research.Entry, bool, error) {
	found, err := e.Find(ctx, topic, func(other research.Entry) bool {
		return other.Kind == research.KindResearch && other.Status == research.Done &&
			max(overlap(topic, other.Topic), overlap(topic, other.Title)) >= similarTopics && (visible == nil || visible(other))
	}, 1)
	if len(found) == 0 {
		return research.Entry{}, false, err
	}
	return found[0], true, nil
}

// overlap is the Dice coefficient of two texts' terms.
func overlap(a, b string) float64 {
	ours := journal.Terms(a)
	theirs := journal.Terms(b)
	shared := len(lo.Intersect(ours, theirs))
	return 2 * float64(shared) / float64(max(len(ours)+len(theirs), 1))
}
