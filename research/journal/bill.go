package journal

import (
	"context"
	"time"

	"github.com/samber/lo"

	"dossier/research"
)

// BillLifetime is how long the counters that bills add to are kept. It outlasts the month that they count.
const BillLifetime = 62 * 24 * time.Hour

// A Bill is what one task has to add to the counters that outlive its run, by key. It is stored with the run until
// it is posted, so if its task dies or the store is out of reach, the next owner posts it.
type Bill map[string]int64

// SetBill records what a task has spent so far.
func (s *Spending) SetBill(id string, bill Bill) {
	s.Bills = lo.Assign(s.Bills, map[string]Bill{id: bill})
}

// PostBill adds the bill of a task that has ended to its counters. However often that is tried, it counts once.
func (j *Journal) PostBill(ctx context.Context, id string) error {
	bill := j.Spending().Bills[id]
	if bill == nil {
		return nil
	}
	if err := j.store.AddOnce(ctx, "bill/"+id, bill, BillLifetime); err != nil {
		return research.StoreProblem(err)
	}
	j.Spend(func(s *Spending) { s.Bills = lo.OmitByKeys(s.Bills, []string{id}) })
	return nil
}

// postBills posts all that are left. No task may be running.
func (j *Journal) postBills(ctx context.Context) error {
	for id := range j.Spending().Bills {
		if err := j.PostBill(ctx, id); err != nil {
			return err
		}
	}
	return nil
}
