package bot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"dossier/bot/view"
	"dossier/research"
)

// refusalRest is how long a write that Slack declined is left alone.
const refusalRest = time.Minute

// A reconciler makes one pass over a run's messages.
type reconciler struct {
	*Bot
	ledger
	ctx     context.Context
	run     research.Run
	records research.Ledger
	again   time.Duration
	// advanced is true once the pass has got a new post into Slack.
	advanced bool
	// last is the key of the post that the pass last wrote to.
	last string
}

// Show implements research.Face. It writes the difference between what a run's
// thread should hold and what the ledger says that it holds.
func (b *Bot) Show(ctx context.Context, run research.Run, records research.Ledger) (time.Duration, error) {
	book, err := decodeLedger(records.Get(ledgerKey))
	if err != nil {
		return 0, err
	}
	r := &reconciler{Bot: b, ledger: book, ctx: ctx, run: run, records: records}
	if rest := time.Until(run.Progress.PausedUntil); rest > 0 {
		r.putOff(rest)
	} else {
		r.run.Progress.PausedUntil = time.Time{}
	}
	r.heedStrays()
	if !r.Compared && len(run.Outlines) > 0 && !run.Request.AutoApprove {
		r.Compared, r.Similar = true, b.similar(ctx, run)
	}
	err = r.reconcile(view.Thread(r.run, view.Extras{Link: b.permalink(run.Request.Place.Channel, r.root()), Similar: r.Similar}))
	if err != nil && r.advanced && ctx.Err() == nil && !errors.Is(err, research.ErrLeaseLost) { // Slack is flaky, not down, so there is no cause to back off
		b.log.Warn("a Slack call failed", "run", run.ID, "error", err)
		err = r.absorb(later(100 * time.Millisecond))
	}
	err = errors.Join(err, r.save())
	r.reportStray(err)
	return r.again, err
}

// reconcile posts first, then edits, then tidies, so that no result waits for the scarcer calls.
func (r *reconciler) reconcile(posts []view.Post) error {
	wanted := map[string]bool{}
	behind := map[string]bool{} // channels whose next post has to wait, and so those after it
	for _, post := range posts {
		if wanted[post.Key] = true; behind[post.Channel] {
			continue
		}
		err := r.create(post)
		if behind[post.Channel] = errors.As(err, new(later)); r.absorb(err) != nil {
			return err
		}
	}
	for key, s := range r.Slots {
		if err := r.absorb(r.recheck(key, s)); err != nil {
			return err
		}
	}
	for _, post := range slices.Backward(posts) { // the root, which is mostly progress, comes last
		if err := r.absorb(r.edit(post)); err != nil {
			return err
		}
	}
	for _, key := range r.newestFirst() {
		if s := r.Slots[key]; !wanted[key] && !behind[s.Channel] {
			if err := r.absorb(r.remove(key, s)); err != nil {
				return err
			}
		}
	}
	return nil
}

// newestFirst has replies go before their root, which Slack would otherwise replace with a tombstone.
func (r *reconciler) newestFirst() []string {
	return slices.SortedFunc(maps.Keys(r.Slots), func(a, b string) int { return r.Slots[b].Since.Compare(r.Slots[a].Since) })
}

// absorb notes work that is put off, and returns any other error.
func (r *reconciler) absorb(err error) error {
	if wait, ok := errors.AsType[later](err); ok {
		r.putOff(time.Duration(wait))
		return nil
	}
	return err
}

func (r *reconciler) putOff(wait time.Duration) {
	if wait = max(wait, time.Millisecond); r.again == 0 || wait < r.again {
		r.again = wait
	}
}

// do makes a Slack call, if the allowance is open and the run is still this worker's.
func (r *reconciler) do(allowance string, call func() error) error {
	if err := r.api.pause(allowance); err != nil {
		return err
	}
	if err := r.records.Held(r.ctx); err != nil {
		return err
	}
	return r.api.try(allowance, call)
}

func (r *reconciler) save() error {
	data, err := json.Marshal(r.ledger)
	if err != nil || bytes.Equal(data, r.records.Get(ledgerKey)) {
		return err
	}
	return r.records.Put(r.ctx, ledgerKey, data)
}

// declined notes that Slack will not take a write, which must not hold up the others.
func (r *reconciler) declined(key string, s *slot, err error) {
	r.log.Warn("Slack declined a write", "run", r.run.ID, "post", key, "error", err)
	s.Refused = time.Now()
}

func (s *slot) resting() bool { return s.Gone || time.Since(s.Refused) < refusalRest }
