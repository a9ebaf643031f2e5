package bot

import (
	"math/rand/v2"
	"time"

	"dossier/bot/view"
)

// Slack allows a workspace 50 edits a minute, over all runs and replicas.
const (
	editEvery, editBurst = 1250 * time.Millisecond, 30
	// Progress draws on a smaller allowance as well, which keeps most edits for results.
	progressEvery, progressBurst = 4 * time.Second, 10
	// progressRest is the least time between two updates of one stage's progress.
	progressRest = 3 * time.Second
	// resultsWaitingKey is set while a result waits for an edit. Progress then gets none.
	resultsWaitingKey = "slack/results-waiting"
)

// edit brings an existing message up to date. Doing so twice is harmless, so it needs no stored intent.
func (r *reconciler) edit(post view.Post) error {
	s := r.Slots[post.Key]
	if s == nil || s.TS == "" || s.resting() {
		return nil
	}
	hash := hashOf(post)
	if hash == s.Hash {
		return nil
	}
	if err := r.drawEdit(post, s); err != nil {
		return err
	}
	s.Hash, r.last = "", post.Key
	err := r.do("chat.update", func() error {
		_, _, _, err := r.api.UpdateMessageContext(r.ctx, s.Channel, s.TS, content(post.Text, post.Blocks))
		return err
	})
	switch code := refusal(err); {
	case code == "message_not_found":
		s.Gone = true
	case code != "":
		r.declined(post.Key, s, err)
	case err != nil:
		return err
	default:
		s.Hash, s.Stage, s.Written = hash, post.Progress, time.Now()
	}
	return r.save()
}

// drawEdit takes one edit from the shared allowance, or says how long to wait.
func (r *reconciler) drawEdit(post view.Post, s *slot) error {
	if err := r.api.pause("chat.update"); err != nil {
		return err
	}
	if post.Progress != "" {
		if wait := progressRest - time.Since(s.Written); wait > 0 && post.Progress == s.Stage {
			return later(wait)
		}
		if r.recall(r.ctx, resultsWaitingKey, new(bool)) {
			return later(progressRest)
		}
		if wait, err := r.store.Take(r.ctx, "slack/progress", progressEvery, progressBurst); err != nil {
			return err
		} else if wait > 0 {
			return later(wait + rand.N(progressEvery))
		}
	}
	wait, err := r.store.Take(r.ctx, "slack/edits", editEvery, editBurst)
	if err != nil || wait == 0 {
		return err
	}
	wait += rand.N(2 * editEvery) // so that the runs that wait do not all ask at once
	if post.Progress == "" {
		r.remember(r.ctx, resultsWaitingKey, true, wait+time.Second)
	}
	return later(wait)
}
