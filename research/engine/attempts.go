package engine

import (
	"context"
	"time"

	"dossier/research"
	"dossier/research/journal"
)

// A run can kill its worker, as by using up its memory, and must then be failed before it has killed too many. But workers
// also die of other causes, and look the same. So a run is failed only if its owners die when they work on it, and not otherwise:
//
//   - Each owner counts an attempt before it starts work, and a stored step clears the count.
//   - Before the last attempt, the owner holds the run for a time of probation without working on it.
//   - An owner that dies on probation gives the run an alibi. So does one that was only slow, and outlives its lease.
//   - Each alibi earns more attempts, but not without end, since two deadly runs would give each other alibis.
const (
	leastAttempts    = 3
	attemptsPerAlibi = 2
	mostAttempts     = 9
	// defaultProbation is long enough that workers which keep dying seldom outlive it.
	defaultProbation = 30 * time.Second
	alibiLifetime    = time.Hour
)

// An attempt is one owner's try at the run's next step.
type attempt struct {
	allowed       int // 0 until the alibis have been counted
	probationEnds time.Time
	counted       bool
}

// mayAttempt reports whether the owner may start work now.
func (o *owner) mayAttempt() bool {
	if o.attempt.counted || o.attemptsLeft() != 1 {
		return true
	}
	if o.attempt.probationEnds.IsZero() {
		o.addAlibis(1) // It stands unless this owner lives to take it back.
		o.attempt.probationEnds = time.Now().Add(o.engine.config.Probation)
	}
	// Runs that died together are taken up together. They make their last attempts in turn, or the one to blame would take the rest with it.
	if time.Now().Before(o.attempt.probationEnds) || !o.engine.onLastAttempt.CompareAndSwap(nil, o) {
		return false
	}
	o.addAlibis(-1)
	return true
}

func (o *owner) attemptsLeft() int {
	made := o.journal.Spending().Attempts
	if made < leastAttempts-1 {
		return leastAttempts - made
	}
	if o.attempt.allowed == 0 {
		o.attempt.allowed = min(leastAttempts+attemptsPerAlibi*o.addAlibis(0), mostAttempts)
	}
	return o.attempt.allowed - made
}

// addAlibis returns how many the run then has. They are kept outside the run, so that an owner who has lost it can add one.
func (o *owner) addAlibis(n int64) int {
	var total int64
	_ = o.journal.Finish(func(ctx context.Context) (err error) { // Without the store, the run has only the least attempts.
		total, err = o.engine.config.Store.Add(ctx, "alibis/"+o.lease.Run, n, alibiLifetime)
		return err
	})
	return int(max(total, 0))
}

// beginAttempt counts this owner before it does anything that could kill it, and reports whether to go on.
func (o *owner) beginAttempt(t *task) bool {
	if o.attempt.counted {
		return true
	}
	o.attempt.counted = true
	if o.attemptsLeft() > 0 {
		o.journal.Spend(func(s *journal.Spending) { s.Attempts++ })
		return o.journal.Flush() == nil
	}
	o.log.Error("the run keeps killing its worker")
	fail := t.fail
	if fail == nil {
		fail = o.fail
	}
	_ = fail(&research.Problem{Cause: research.CauseCrashed}) // An error here ends the ownership.
	return false
}

// endAttempt clears the count of a run that has nothing left to do.
func (o *owner) endAttempt() {
	o.attempt = attempt{}
	o.journal.Spend(func(s *journal.Spending) { s.Attempts = 0 })
	_ = o.journal.Flush() // An error here ends the ownership.
}
