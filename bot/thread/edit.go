package thread

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/view"
)

// Slack allows a workspace 50 edits a minute, over all runs and replicas.
const (
	editEvery = 1250 * time.Millisecond
	editBurst = 30
	// Progress draws on a smaller allowance as well, which keeps most edits for results.
	progressEvery = 4 * time.Second
	progressBurst = 10
	// progressRest is the least time between two updates of one stage's progress.
	progressRest = 3 * time.Second
	// resultsWaitingKey is set while a result waits for an edit. Progress then gets none.
	resultsWaitingKey = "slack/results-waiting"
)

// edit brings an existing message up to date. Doing so twice is harmless, so it needs no stored intent.
func (p *pass) edit(post post) error {
	s := p.Slots[post.Key]
	if s == nil || s.TS == "" || s.leftAlone() {
		return nil
	}
	hash := hashOf(post)
	if hash == s.Hash {
		return nil
	}
	if err := p.takeEdit(post.Post, s); err != nil {
		return err
	}
	s.Hash = ""
	p.lastWritten = post.Key
	err := p.slack.Edit(p.ctx, s.Channel, s.TS, api.Content{Text: post.Text, Blocks: withRichText(post.Blocks)})
	switch {
	case api.Refusal(err) != "":
		return p.editRefused(post, s, api.Refusal(err))
	case err != nil:
		return err
	default:
		s.Hash = hash
		s.Stage = post.Progress
		s.Written = time.Now()
	}
	return p.save()
}

// withRichText rewrites a short message that has no rich text, since Slack lets no edit take that out of a message.
func withRichText(message []slack.Block) []slack.Block {
	isRich := func(block slack.Block) bool { return block.BlockType() == slack.MBTRichText }
	if message == nil || slices.ContainsFunc(message, isRich) {
		return message
	}
	parts := blocks.Simplify(message, true)
	if len(parts) > 1 {
		return message
	}
	return parts[0]
}

func (p *pass) editRefused(post post, s *slot, code string) error {
	obstacle := api.ObstacleOf(code)
	switch {
	case code == "message_not_found":
		s.Gone = true
	case obstacle == api.BadContent && p.takePlainerForm(post, code):
		return api.Later(0)
	case obstacle != api.BadContent && obstacle != api.Other:
		// During research, a refused edit is the only sign that the channel has closed.
		return p.giveUp(post.Key, code)
	case post.Progress != "": // People can do without it, and the next change is tried as usual.
		s.Hash = hashOf(post)
		s.Written = time.Now()
	default:
		s.Refused = time.Now()
		p.tellRefused(post.Key, code, view.NotEdited)
	}
	return nil
}

// takeEdit takes one edit from the shared allowance, or returns api.Later.
// Each wait has a random part, so that the runs that wait do not all ask again at once.
func (p *pass) takeEdit(post view.Post, s *slot) error {
	if err := p.slack.Paused("chat.update"); err != nil {
		return err
	}
	if post.Progress != "" {
		if post.Progress == s.Stage && time.Since(s.Written) < progressRest {
			return api.Later(progressRest - time.Since(s.Written))
		}
		if _, err := p.Shared.Cached(p.ctx, resultsWaitingKey); err == nil {
			return api.Later(progressRest)
		}
		wait, err := p.Shared.Take(p.ctx, "slack/progress", progressEvery, progressBurst)
		if err != nil || wait > 0 {
			return cmp.Or[error](err, api.Later(wait+rand.N(progressEvery)))
		}
	}
	wait, err := p.Shared.Take(p.ctx, "slack/edits", editEvery, editBurst)
	if err != nil || wait == 0 {
		return err
	}
	wait += rand.N(2 * editEvery)
	if post.Progress == "" {
		_ = p.Shared.Cache(p.ctx, resultsWaitingKey, []byte("true"), wait+time.Second) // Without it, the result only waits longer.
	}
	return api.Later(wait)
}
