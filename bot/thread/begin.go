package thread

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/wait"
)

// provisionalLife is how long a first post is remembered while its run waits for an owner.
const provisionalLife = 7 * 24 * time.Hour

var errOvertaken = &research.Problem{Cause: research.CauseInternal, Detail: "another worker is making the first post"}

// Begin makes a run's first post before the run is admitted, so that nothing is spent where the bot cannot post.
// If Slack refuses, it tells the requester and reports false. After an error it can be called again.
// run needs only its ID, Request, Language and Created, and the first Show must be given the same Created.
func (r *Reconciler) Begin(ctx context.Context, run research.Run) (bool, error) {
	run.Status = research.Working
	if run.Request.Kind == research.KindResearch {
		run.Status = research.Planning
	}
	records, err := openProvisional(ctx, r.Shared, run)
	if err != nil {
		return false, err
	}
	p, err := r.newPass(ctx, run, records)
	if err != nil {
		return false, err
	}
	p.beginning = true
	for {
		first := p.adapt(view.Thread(run, view.Extras{}))[0]
		err := p.create(first)
		pause, isLater := errors.AsType[api.Later](err)
		if isLater && wait.For(ctx, time.Duration(pause)) {
			continue
		}
		err = errors.Join(err, p.save())
		p.reportLateWrite(err)
		if errors.Is(err, research.ErrLeaseLost) { // Only the provisional ledger is lost. Whether the run is too is for the engine to find.
			return false, errOvertaken
		}
		return p.Timestamp(first.Key) != "", err
	}
}

// adoptProvisional starts a run's ledger from the provisional ledger that Begin left, if it left one.
func (p *pass) adoptProvisional() error {
	data, err := readProvisional(p.ctx, p.Shared, p.run)
	if err != nil {
		return err
	}
	p.Ledger, err = decodeLedger(data)
	if err != nil || p.Root() == "" || !p.Slots[view.RootKey].Listen {
		return err
	}
	root := p.Slots[view.RootKey]
	if err := p.records.Link(p.ctx, Name(root.Channel, root.TS)); err != nil {
		return err
	}
	if time.Since(api.TimeOf(root.TS)) > time.Second { // A crash came between, so somebody had time to reply.
		p.MissedReplies()
	}
	return nil
}

// A provisionalLedger is the research.Ledger of a run that is not admitted yet, and so has none. It lives in the shared cache.
// Each attempt to begin the run takes the next number, and only the newest may write, as with a lease's fence.
type provisionalLedger struct {
	shared  research.SharedState
	key     string
	attempt int64
	data    []byte
}

// provisionalKey includes the time, since a deleted run's ID can be used again.
func provisionalKey(run research.Run) string {
	return fmt.Sprint("slack/draft/", run.ID, "/", run.Created.UnixMicro())
}

func openProvisional(ctx context.Context, shared research.SharedState, run research.Run) (d *provisionalLedger, err error) {
	d = &provisionalLedger{shared: shared, key: provisionalKey(run)}
	d.attempt, err = shared.Add(ctx, d.key+"/attempts", 1, provisionalLife)
	if err == nil {
		d.data, err = readProvisional(ctx, shared, run)
	}
	return d, research.StoreProblem(err)
}

func readProvisional(ctx context.Context, shared research.SharedState, run research.Run) ([]byte, error) {
	data, err := shared.Cached(ctx, provisionalKey(run))
	if errors.Is(err, research.ErrNotFound) {
		return nil, nil
	}
	return data, err
}

func (d *provisionalLedger) Get(string) []byte { return d.data }

func (d *provisionalLedger) Put(ctx context.Context, _ string, data []byte) error {
	if err := d.Held(ctx); err != nil {
		return err
	}
	if err := d.shared.Cache(ctx, d.key, data, provisionalLife); err != nil {
		return research.StoreProblem(err)
	}
	d.data = data
	return nil
}

// Link does nothing, since only a stored run can have a name. adoptProvisional makes up for it.
func (d *provisionalLedger) Link(context.Context, string) error { return nil }

func (d *provisionalLedger) Held(ctx context.Context) error {
	newest, err := d.shared.Add(ctx, d.key+"/attempts", 0, provisionalLife)
	if err == nil && newest != d.attempt {
		return research.ErrLeaseLost
	}
	return research.StoreProblem(err)
}
