package research

import (
	"slices"
	"sync"
)

// A queue limits how many runs one process works on at once, first come first served.
type queue struct {
	slots int

	mu   sync.Mutex
	line []*job // those with a slot, then those waiting
}

// enter puts j in line, unless it is, and returns its place: 0 once it has a slot.
func (q *queue) enter(j *job) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !slices.Contains(q.line, j) {
		q.line = append(q.line, j)
	}
	return max(slices.Index(q.line, j)+1-q.slots, 0)
}

func (q *queue) leave(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.line, j); i >= 0 {
		q.line = slices.Delete(q.line, i, i+1)
		for _, behind := range q.line[i:] {
			behind.stir.ring()
		}
	}
}
