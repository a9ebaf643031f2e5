package engine

import (
	"slices"
	"sync"
)

// A queue limits how many runs one process works on at once, first come first served.
type queue struct {
	mu   sync.Mutex
	line []*owner // those with a slot, then those waiting
}

// enter puts o in line, unless it is, and returns its place: 0 once it has one of the slots.
func (q *queue) enter(o *owner, slots int) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !slices.Contains(q.line, o) {
		q.line = append(q.line, o)
	}
	return max(slices.Index(q.line, o)+1-slots, 0)
}

func (q *queue) leave(o *owner) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.line, o); i >= 0 {
		q.line = slices.Delete(q.line, i, i+1)
		for _, behind := range q.line[i:] {
			behind.recheck.Send()
		}
	}
}
