package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/view"
	"dossier/research"
	"dossier/research/evidence"
)

const (
	// metadataType marks the bot's posts. It may hold no dot, or Slack drops the metadata.
	metadataType = "dossier_post"
	// clockSkew is how far Slack's clock may be from ours.
	clockSkew = 5 * time.Minute
)

func hashOf(post view.Post) string {
	data, _ := json.Marshal(post.Blocks) // slack-go's own types always encode
	return evidence.Hash(string(data))
}

// create makes a post that does not exist yet, exactly once.
func (r *reconciler) create(post view.Post) error {
	thread := post.Thread
	if post.Under != "" {
		if r.Slots[post.Under] == nil || r.Slots[post.Under].TS == "" {
			return nil
		}
		thread = r.Slots[post.Under].TS
	}
	s := r.Slots[post.Key]
	if s == nil {
		s = &slot{Channel: post.Channel, Thread: thread, Listen: post.Listen, Since: time.Now()}
		r.Slots[post.Key] = s
	}
	if s.TS != "" || s.Shared || s.resting() || slices.Contains(r.Dead, thread) {
		return nil
	}
	if wait := post.Delay - time.Since(s.Since); wait > 0 {
		r.putOff(wait)
		return nil
	}
	if post.Files != nil && !s.Forbidden {
		if err := r.upload(post, s); !s.Forbidden {
			return err
		}
	}
	if s.Unanswered {
		if err := r.settle(post.Key, s); err != nil {
			return err
		}
	}
	if s.TS == "" {
		if err := r.send(post, s); err != nil {
			return err
		}
	}
	return r.save()
}

// landed records a post that Slack has.
func (r *reconciler) landed(s *slot, ts string) error {
	s.TS, s.Text, s.Written, r.advanced = ts, "", time.Now(), true
	if !s.Listen {
		return nil
	}
	return r.records.Link(r.ctx, threadName(s.Channel, ts))
}

// send stores the intent to post, and then posts.
func (r *reconciler) send(post view.Post, s *slot) error {
	allowance := "chat.postMessage " + s.Channel
	if err := r.api.pause(allowance); err != nil {
		return err
	}
	s.Text, s.Hash, s.Stage, s.Unanswered = cmp.Or(s.Text, post.Text), hashOf(post), post.Progress, true
	if err := r.save(); err != nil {
		return err
	}
	var (
		ts     string
		posted slack.Message
	)
	r.last = post.Key
	metadata := slack.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{"run": r.run.ID, "post": post.Key}}
	err := r.do(allowance, func() (err error) {
		_, ts, posted, err = r.api.PostMessageWithResponseContext(r.ctx, s.Channel,
			content(s.Text, post.Blocks), slack.MsgOptionTS(s.Thread), slack.MsgOptionMetadata(metadata))
		return err
	})
	code := refusal(err)
	s.Unanswered = err != nil && code == "" && !errors.As(err, new(later))
	switch {
	case code == "thread_not_found" || code == "cannot_reply_to_message":
		return r.threadIsGone(s)
	case code != "":
		r.declined(post.Key, s, err)
		return nil
	case err != nil:
		return err
	case s.Thread != "" && posted.Timestamp != "" && posted.ThreadTimestamp == "":
		// Slack puts a reply to a deleted message into the channel.
		return errors.Join(r.threadIsGone(s), r.api.call(r.ctx, "chat.delete", r.deletion(r.ctx, s.Channel, ts)))
	}
	return r.landed(s, ts)
}

// threadIsGone posts no more into a thread, and stops the run if it was its own, since nobody would see the result.
func (r *reconciler) threadIsGone(s *slot) error {
	r.Dead = append(r.Dead, s.Thread)
	if s.Thread != cmp.Or(r.run.Request.Place.Thread, r.root()) {
		return nil
	}
	return r.engine.Send(r.ctx, r.run.ID, research.Event{ID: "thread-gone", Kind: research.EventStop})
}

// settle finds out by its metadata whether an unanswered post happened. It keeps one copy and deletes any other.
func (r *reconciler) settle(key string, s *slot) error {
	oldest := strconv.FormatInt(s.Since.Add(-clockSkew).Unix(), 10) + ".000000"
	messages, err := r.api.messages(r.ctx, r.do, s.Channel, s.Thread, oldest)
	if err != nil && refusal(err) == "" {
		return err
	}
	for _, m := range messages {
		payload := m.Metadata.EventPayload
		switch {
		case m.BotID != r.self.BotID || payload["run"] != r.run.ID || payload["post"] != key || m.Timestamp == s.TS:
		case s.TS == "":
			s.Unanswered = false
			if err := errors.Join(r.landed(s, m.Timestamp), r.save()); err != nil {
				return err
			}
			if s.Listen && m.ReplyCount > 0 { // nobody listened to the thread until now
				r.noteGap()
			}
		default:
			if err := r.do("chat.delete", r.deletion(r.ctx, s.Channel, m.Timestamp)); err != nil && refusal(err) == "" {
				return err
			}
		}
	}
	if s.Unanswered && s.TS == "" {
		s.Reposted, s.Rechecks = true, append(s.Rechecks, time.Now().Add(lateArrival))
	}
	s.Unanswered = false
	return nil
}

func (r *reconciler) deletion(ctx context.Context, channel, ts string) func() error {
	return func() error {
		_, _, err := r.api.DeleteMessageContext(ctx, channel, ts)
		return err
	}
}

// remove deletes a post that is no longer wanted. Earlier versions of the files stay for as long as the run does.
func (r *reconciler) remove(key string, s *slot) error {
	if len(s.Files) > 0 {
		if r.run.Status != research.Deleted {
			return nil
		}
		if err := r.removeFiles(s); err != nil {
			return err
		}
	}
	if s.Unanswered {
		if err := r.settle(key, s); err != nil {
			return err
		}
	}
	if s.TS != "" && !s.Gone {
		if err := r.do("chat.delete", r.deletion(r.ctx, s.Channel, s.TS)); err != nil && refusal(err) == "" {
			return err
		}
		s.TS = ""
	}
	if len(s.Rechecks) > 0 {
		r.putOff(time.Until(s.Rechecks[0]))
	} else if !s.Reposted && !s.Gone {
		delete(r.Slots, key)
	}
	return nil
}
