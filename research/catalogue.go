package research

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"dossier/research/evidence"
)

// similarTopics is the share of their terms that two topics have in common if they ask the same thing.
const similarTopics = 0.7

// An Entry describes a run in a list.
type Entry struct {
	ID        string `json:"id"`
	Kind      Kind   `json:"kind"`
	Status    Status `json:"status"`
	Topic     string `json:"topic"`
	Title     string `json:"title,omitempty"`
	Answer    string `json:"answer,omitempty"` // its first sentence
	Language  string `json:"language"`
	Requester string `json:"requester,omitempty"`
	Place     Place  `json:"place,omitzero"`
	// Private is as Run.Private.
	Private  bool      `json:"private,omitempty"`
	SharedTo []string  `json:"shared_to,omitempty"`
	Created  time.Time `json:"created"`
	// Updated is when the run last reached a result, or else when it was created.
	Updated time.Time `json:"updated"`
}

// A listing is an Entry with its search terms, each between spaces, so that searching needs no index.
type listing struct {
	Entry
	Terms string `json:"terms"`
	// Waiting is the hour of the run's last change, if it has steps that may expire.
	Waiting time.Time `json:"waiting,omitzero"`
}

func listingOf(r *record) listing {
	run := r.Run
	e := Entry{
		ID: run.ID, Kind: run.Request.Kind, Status: run.Status, Topic: run.Request.Topic, Title: run.Title(),
		Language: run.Language, Requester: run.Request.Requester, Place: run.Request.Place, Private: run.Private(),
		Created: run.Created, Updated: cmp.Or(run.Finished, run.Created),
	}
	if claims := run.Report.Summary.Claims(); len(claims) > 0 {
		e.Answer = claims[0].Text
	} else if run.Answer != nil {
		e.Answer = run.Answer.Short.Text
	}
	for _, s := range run.Shares {
		e.SharedTo = append(e.SharedTo, s.Channel)
	}
	text := []string{e.Topic, e.Title, e.Answer}
	for _, s := range run.Report.Sections {
		text = append(text, s.Title)
	}
	l := listing{Entry: e, Terms: " " + strings.Join(termsOf(strings.Join(text, "\n")), " ") + " "}
	if !r.atRest() && !r.Dormant {
		l.Waiting = time.Now().Truncate(time.Hour) // finer, and every change would rewrite the catalogue
	}
	return l
}

func termsOf(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(evidence.Tokens(text))))
}

func (l *listing) matches(terms []string) (n int) {
	for _, term := range terms {
		if strings.Contains(l.Terms, " "+term+" ") {
			n++
		}
	}
	return n
}

// A catalogue is this process's copy of the store's, which each use brings up to date.
type catalogue struct {
	mu       sync.Mutex
	cursor   int64
	listings map[string]*listing
}

// current returns the listings, newest first.
func (c *catalogue) current(ctx context.Context, store Store) ([]*listing, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed, next, err := store.Catalogue(ctx, c.cursor)
	if err != nil {
		return nil, storeProblem(err)
	}
	if c.listings == nil {
		c.listings = make(map[string]*listing, len(changed))
	}
	for id, data := range changed {
		l := new(listing)
		if err := decode(data, l); err != nil {
			return nil, err
		}
		if c.listings[id] = l; data == nil || l.Status == Deleted {
			delete(c.listings, id)
		}
	}
	c.cursor = next
	return slices.SortedFunc(maps.Values(c.listings), func(a, b *listing) int {
		if order := b.Created.Compare(a.Created); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	}), nil
}

// Find returns up to limit (0 for all) visible runs, newest first. With a
// query it returns those that have most of its terms, best match first.
func (e *Engine) Find(ctx context.Context, query string, visible func(Entry) bool, limit int) ([]Entry, error) {
	all, err := e.catalogue.current(ctx, e.config.Store)
	terms := termsOf(query)
	byMissing := make([][]*listing, len(terms)/3+1)
	for _, l := range all {
		if missing := len(terms) - l.matches(terms); missing < len(byMissing) {
			byMissing[missing] = append(byMissing[missing], l)
		}
	}
	var found []Entry
	for _, l := range slices.Concat(byMissing...) {
		if visible == nil || visible(l.Entry) {
			if found = append(found, l.Entry); len(found) == limit {
				break
			}
		}
	}
	return found, err
}

// Similar returns a finished, visible report on nearly the same topic.
func (e *Engine) Similar(ctx context.Context, topic string, visible func(Entry) bool) (Entry, bool, error) {
	found, err := e.Find(ctx, topic, func(other Entry) bool {
		return other.Kind == KindResearch && other.Status == Done &&
			max(overlap(topic, other.Topic), overlap(topic, other.Title)) >= similarTopics && (visible == nil || visible(other))
	}, 1)
	if len(found) == 0 {
		return Entry{}, false, err
	}
	return found[0], true, nil
}

// overlap is the Dice coefficient of two texts' terms.
func overlap(a, b string) float64 {
	ours, theirs, shared := termsOf(a), termsOf(b), 0
	for _, term := range ours {
		if _, ok := slices.BinarySearch(theirs, term); ok {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(ours)+len(theirs), 1))
}
