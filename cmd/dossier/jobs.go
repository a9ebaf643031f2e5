package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"dossier/cmd/internal/app"
	"dossier/research"
)

// jobs are the runs that 'dossier mcp' works on. Each outlasts the call that began it, and ends with the process.
type jobs struct {
	app     *app.App
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	running map[string]*job
}

// A job is the frontend of one such run. It is a terminal that nobody looks at, and keeps only the latest status.
type job struct {
	*terminal
	status chan string
	done   chan struct{}
	err    error // set before done is closed
}

func newJobs(s *session, a *app.App) *jobs {
	ctx, cancel := context.WithCancel(s.ctx)
	return &jobs{app: a, ctx: ctx, cancel: cancel, running: map[string]*job{}}
}

// close interrupts the runs. Their steps are stored, so a later fetch goes on with them.
func (j *jobs) close() {
	j.cancel()
	j.workers.Wait()
}

// begin works on a run, unless this process is doing so already.
func (j *jobs) begin(id string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.running[id] != nil {
		return
	}
	work := &job{terminal: newTerminal(io.Discard, true), status: make(chan string, 1), done: make(chan struct{})}
	j.running[id] = work
	j.workers.Go(func() {
		// A search reports any fault of the folder, and may have other sources.
		_ = buildIndex(j.ctx, j.app.Sources, progressEvery, func(done, total int) {
			replace(work.status, indexingPhrase.In("en", done, total))
		})
		_, work.err = j.app.Engine.Drive(j.ctx, id, work)
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.running, id)
		close(work.done)
	})
}

// wait passes on each new status of a run until it ends or patience does, and reports whether it is still under way.
func (j *jobs) wait(ctx context.Context, id string, patience time.Duration, tell func(status string)) (underWay bool, err error) {
	j.mu.Lock()
	work := j.running[id]
	j.mu.Unlock()
	if work == nil {
		return false, nil
	}
	timeUp := time.After(patience)
	last := ""
	for {
		select {
		case status := <-work.status:
			if status != last && status != "" {
				tell(status)
			}
			last = status
		case <-work.done:
			if errors.Is(work.err, research.ErrBusy) { // Another process is working on it.
				return true, nil
			}
			return false, work.err
		case <-timeUp:
			return true, nil
		case <-ctx.Done():
			return true, ctx.Err()
		}
	}
}

func (w *job) Show(_ context.Context, run research.Run, _ research.Ledger) (time.Duration, error) {
	stage, figures := statusOf(run)
	replace(w.status, strings.TrimSpace(stage+" "+figures))
	return 0, nil
}
