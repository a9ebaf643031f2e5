// Package thread keeps a run's messages in Slack in line with the run.
//
// Package view says which posts should exist. A stored ledger says which do. The
// [Reconciler] writes the difference, and stores its intent before each write that
// cannot safely be repeated, so no crash, lost reply or rate limit loses or doubles a message.
//
// Nothing that Slack refuses is dropped in silence. Refused content is sent again in a
// plainer form, and refused files one by one. If that does not help, somebody gets a [Notice].
package thread

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research"
)

// Runs is what a Reconciler needs of the engine.
type Runs interface {
	Send(ctx context.Context, run string, event research.Event) error
	LedgerValue(ctx context.Context, run, key string) ([]byte, error)
}

// A Reconciler writes the threads of any number of runs. All of its exported fields are required.
type Reconciler struct {
	Slack *api.Client
	// BotID and WorkspaceURL are as auth.test gives them.
	BotID        string
	WorkspaceURL string
	Runs         Runs
	// Shared holds what all replicas share, such as the allowance of edits.
	Shared research.SharedState
	Log    *slog.Logger
	// Similar returns an earlier report for an outline to link, or nil.
	Similar func(context.Context, research.Run) *view.Listed
	// Tell delivers a notice about a run.
	Tell func(context.Context, research.Run, Notice)
	// MissedReplies is called when a thread has had replies while nobody listened to it.
	MissedReplies func()

	// lateWrites holds the api.Tag of each late write, from Observe to the Show that follows.
	lateWrites sync.Map
}

// A pass is one attempt to bring a run's messages up to date.
type pass struct {
	*Reconciler
	Ledger
	ctx     context.Context
	slack   *api.Client // It never waits, and makes no call once the lease is lost.
	run     research.Run
	records research.Ledger
	// beginning is true in the pass of Begin.
	beginning bool
	// again is how soon the work that was put off is due, or 0 if there is none.
	again time.Duration
	// posted is true once the pass has got a new post into Slack.
	posted bool
	// lastWritten is the key of the post that the pass last wrote to.
	lastWritten string
}

func (r *Reconciler) newPass(ctx context.Context, run research.Run, records research.Ledger) (*pass, error) {
	ledger, err := decodeLedger(records.Get(ledgerKey))
	return &pass{Reconciler: r, Ledger: ledger, ctx: ctx, slack: r.Slack.WithoutWaiting(records.Held), run: run, records: records}, err
}

// Show makes one pass over a run's messages. It returns how soon it wants another, or 0 if nothing was put off.
func (r *Reconciler) Show(ctx context.Context, run research.Run, records research.Ledger) (time.Duration, error) {
	p, err := r.newPass(ctx, run, records)
	if err == nil && records.Get(ledgerKey) == nil {
		err = p.adoptProvisional()
	}
	if err != nil {
		return 0, err
	}
	p.scheduleRechecks()
	err = p.reconcile(p.adapt(p.wantedPosts()))
	if err == nil {
		err = p.checkChannel()
	}
	p.countFailure(err)
	if err != nil && p.posted && ctx.Err() == nil && !errors.Is(err, research.ErrLeaseLost) {
		// Slack is flaky rather than down, so the engine should not back off.
		r.Log.Warn("a Slack call failed", "run", run.ID, "error", err)
		p.putOff(100 * time.Millisecond)
		err = nil
	}
	err = errors.Join(err, p.save())
	p.reportLateWrite(err)
	return p.again, err
}

func (p *pass) wantedPosts() []view.Post {
	run := p.run
	if time.Now().Before(run.Progress.PausedUntil) {
		p.putOff(time.Until(run.Progress.PausedUntil))
	} else {
		run.Progress.PausedUntil = time.Time{}
	}
	if !p.Compared && len(run.Outlines) > 0 && !run.Request.AutoApprove {
		p.Compared = true
		p.SimilarReport = p.Similar(p.ctx, run)
	}
	return view.Thread(run, view.Extras{Link: p.Permalink(run.Request.Place.Channel, p.Root()), Similar: p.SimilarReport})
}

// reconcile posts first, then edits, then deletes, so that no result waits for the scarcer calls.
func (p *pass) reconcile(posts []post) error {
	wanted := map[string]bool{}
	waiting := map[string]bool{} // In these channels a post was put off, and the later ones must not overtake it.
	for _, post := range posts {
		wanted[post.Key] = true
		if waiting[post.Channel] {
			continue
		}
		err := p.create(post)
		waiting[post.Channel] = api.IsLater(err)
		if p.unlessLater(err) != nil {
			return err
		}
	}
	for key, s := range p.Slots {
		if err := p.unlessLater(p.recheck(key, s)); err != nil {
			return err
		}
	}
	for _, post := range slices.Backward(posts) { // The root, which is mostly progress, comes last.
		if err := p.unlessLater(p.edit(post)); err != nil {
			return err
		}
	}
	// Replies are deleted before their root, which Slack would otherwise replace with a tombstone.
	newestFirst := func(a, b string) int { return p.Slots[b].Since.Compare(p.Slots[a].Since) }
	for _, key := range slices.SortedFunc(maps.Keys(p.Slots), newestFirst) {
		if wanted[key] || waiting[p.Slots[key].Channel] {
			continue
		}
		if err := p.unlessLater(p.remove(key, p.Slots[key])); err != nil {
			return err
		}
	}
	return nil
}

// unlessLater schedules another pass if err is an api.Later, and returns any other error.
func (p *pass) unlessLater(err error) error {
	wait, isLater := errors.AsType[api.Later](err)
	if !isLater {
		return err
	}
	p.putOff(time.Duration(wait))
	return nil
}

func (p *pass) putOff(wait time.Duration) {
	if p.again == 0 || wait < p.again {
		p.again = max(wait, time.Millisecond)
	}
}

func (p *pass) save() error {
	data, err := json.Marshal(p.Ledger)
	if err != nil || bytes.Equal(data, p.records.Get(ledgerKey)) {
		return err
	}
	return p.records.Put(p.ctx, ledgerKey, data)
}
