package evidence

import (
	"maps"
	"slices"
	"sync"
)

// A Pool is an Index that grows. It is safe for concurrent use.
type Pool struct {
	mu    sync.Mutex
	index *Index
	byID  map[string]*entry
}

// NewPool returns a pool of the passages.
func NewPool(passages ...Passage) *Pool {
	p := &Pool{index: new(Index), byID: make(map[string]*entry, len(passages))}
	p.Add(passages...)
	return p
}

// Add puts passages in the pool, unless their IDs are already there.
func (p *Pool) Add(passages ...Passage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if entries := newEntries(passages, p.byID); len(entries) > 0 {
		p.index = p.index.with(entries)
	}
}

// With returns a new pool of this one's passages and these. It shares the work of indexing that is done already.
func (p *Pool) With(passages ...Passage) *Pool {
	p.mu.Lock()
	more := &Pool{index: p.index, byID: maps.Clone(p.byID)}
	p.mu.Unlock()
	more.Add(passages...)
	return more
}

// Around is Index.Around over the pool.
func (p *Pool) Around(passage Passage) []Passage { return p.snapshot().Around(passage) }

// Get returns the passage with this ID.
func (p *Pool) Get(id string) (Passage, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e := p.byID[id]; e != nil {
		return e.Passage, true
	}
	return Passage{}, false
}

// All returns every passage, by ID.
func (p *Pool) All() []Passage {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := make([]Passage, 0, len(p.byID))
	for _, id := range slices.Sorted(maps.Keys(p.byID)) {
		all = append(all, p.byID[id].Passage)
	}
	return all
}

// Sources returns how many sources the passages come from.
func (p *Pool) Sources() int { return len(p.snapshot().sources) }

// Search is Rank over the pool. The order in which passages were added does not matter.
func (p *Pool) Search(query string, limit int) []Hit { return Rank(query, limit, p.snapshot()) }

func (p *Pool) snapshot() *Index {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.index
}
