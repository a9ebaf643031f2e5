package journal

import (
	"context"
	"errors"
	"time"

	"dossier/research"
	"dossier/research/wait"
)

// handOverTime is how long a worker that is shutting down spends on a last write.
const handOverTime = 3 * time.Second

// Renew extends the lease. If that is lost, the ownership is over.
func (j *Journal) Renew(ctx context.Context) error {
	if cause := context.Cause(j.ctx); errors.Is(cause, research.ErrLeaseLost) {
		return cause
	}
	asked := time.Now()
	err := j.store.Renew(ctx, j.lease, j.ttl)
	if errors.Is(err, research.ErrLeaseLost) {
		j.abandon(err)
	}
	if err == nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.renewed = asked
	}
	return err
}

// LeaseLeft returns how long the lease is sure to last.
func (j *Journal) LeaseLeft() time.Duration {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ttl - time.Since(j.renewed)
}

// Finish makes a write that is owed even though the ownership has ended.
// A slow store gets all the time that it needs, unless the worker is shutting down.
func (j *Journal) Finish(write func(context.Context) error) error {
	ctx, cancel := wait.Outlive(j.worker, handOverTime)
	defer cancel()
	return write(ctx)
}

// Close stores the spending and ends the lease. Unless the run is idle, it stays awake for the next owner.
// If it is idle and at rest, its steps are deleted.
func (j *Journal) Close(idle bool) error {
	record := j.Record()
	facts := map[string][]byte{}
	if idle && record.AtRest() {
		facts = j.stepDeletions()
	}
	return j.Finish(func(ctx context.Context) error {
		billErr := j.postBills(ctx)
		facts[spendingKey] = Encode(j.Spend(func(s *Spending) { s.Attempts = 0 }))
		err := research.StoreProblem(j.store.Put(ctx, j.lease, facts))
		if err != nil && !errors.Is(err, research.ErrFull) { // In a full store, the run must be free to be deleted at once.
			return err
		}
		err = errors.Join(billErr, err)
		seen := 0
		if idle && err == nil {
			seen = record.Applied
		}
		return errors.Join(err, research.StoreProblem(j.store.Release(ctx, j.lease, seen)))
	})
}

// HandOver ends the lease without storing anything, and leaves the run awake.
func (j *Journal) HandOver() error {
	return j.Finish(func(ctx context.Context) error { return research.StoreProblem(j.store.Release(ctx, j.lease, 0)) })
}

// Delete removes the run. What it has cost is still counted, unless the store is too full for that.
func (j *Journal) Delete() error {
	return j.Finish(func(ctx context.Context) error {
		if err := j.postBills(ctx); err != nil && !errors.Is(err, research.ErrFull) {
			return err
		}
		return research.StoreProblem(j.store.Delete(ctx, j.lease))
	})
}
