package thread

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/evidence"
)

// clockSkew is how far Slack's clock may be from ours.
const clockSkew = 5 * time.Minute

func hashOf(post post) string {
	if post.Blocks == nil {
		return evidence.Hash(post.Text)
	}
	data, _ := json.Marshal(post.Blocks) // slack-go's own types always encode.
	return evidence.Hash(string(data))
}

// create makes a post that does not exist yet, exactly once.
func (p *pass) create(post post) error {
	thread := cmp.Or(post.Thread, p.Timestamp(post.Under))
	if post.Under != "" && thread == "" {
		return nil
	}
	s := p.Slots[post.Key]
	if s == nil {
		s = &slot{Channel: post.Channel, Thread: thread, Listen: post.Listen, Since: time.Now()}
		p.Slots[post.Key] = s
	}
	if s.TS != "" || s.Shared || s.leftAlone() || slices.Contains(p.Dead, thread) {
		return nil
	}
	if time.Since(s.Since) < post.Delay {
		p.putOff(post.Delay - time.Since(s.Since))
		return nil
	}
	if post.Files != nil {
		return p.upload(post, s)
	}
	if s.Unanswered {
		if err := p.findPosted(post.Key, s); err != nil {
			return err
		}
	}
	if s.TS == "" {
		if err := p.send(post, s); err != nil {
			return err
		}
	}
	return p.save()
}

// send stores the intent to post, and then posts.
func (p *pass) send(post post, s *slot) error {
	if err := p.slack.Paused(api.PostLimit(s.Channel)); err != nil {
		return err
	}
	s.Text = cmp.Or(s.Text, post.Text)
	s.Hash = hashOf(post)
	s.Stage = post.Progress
	s.Unanswered = true
	if err := p.save(); err != nil {
		return err
	}
	p.lastWritten = post.Key
	posted, err := p.slack.Post(p.ctx, s.Channel, s.Thread, api.Content{Text: s.Text, Blocks: post.Blocks}, p.tag(post.Key))
	code := api.Refusal(err)
	s.Unanswered = err != nil && code == "" && !api.IsLater(err)
	switch {
	case code != "":
		s.Text = ""
		obstacle := api.ObstacleOf(code)
		if (obstacle == api.BadContent || obstacle == api.Other) && p.takePlainerForm(post, code) {
			return api.Later(0)
		}
		return p.giveUp(post.Key, code)
	case err != nil:
		return err
	case s.Thread != "" && posted.Thread == "": // Slack puts a reply to a deleted message into the channel.
		return errors.Join(p.giveUp(post.Key, "thread_not_found"), p.deleted(post.Key, p.Slack.Delete(p.ctx, s.Channel, posted.TS)))
	}
	return p.recordPosted(s, posted.TS)
}

func (p *pass) tag(key string) api.Tag { return api.Tag{Run: p.run.ID, Post: key} }

func (p *pass) recordPosted(s *slot, ts string) error {
	p.posted = true
	s.TS = ts
	s.Text = ""
	s.Written = time.Now()
	if !s.Listen {
		return nil
	}
	return p.records.Link(p.ctx, Name(s.Channel, ts))
}

// findPosted finds out by its tag whether an unanswered post happened. It keeps one copy and deletes any other.
func (p *pass) findPosted(key string, s *slot) error {
	oldest := strconv.FormatInt(s.Since.Add(-clockSkew).Unix(), 10) + ".000000"
	messages, err := p.slack.Messages(p.ctx, s.Channel, s.Thread, oldest)
	if api.UnlessRefused(err) != nil {
		return err
	}
	for _, m := range messages {
		if m.BotID != p.BotID || m.Tag() != p.tag(key) || m.TS == s.TS {
			continue
		}
		if s.TS != "" {
			if err := p.deleted(key, p.slack.Delete(p.ctx, s.Channel, m.TS)); err != nil {
				return err
			}
			continue
		}
		s.Unanswered = false
		if err := errors.Join(p.recordPosted(s, m.TS), p.save()); err != nil {
			return err
		}
		if s.Listen && m.ReplyCount > 0 {
			p.MissedReplies()
		}
	}
	if s.Unanswered && s.TS == "" {
		s.Reposted = true
		s.Rechecks = append(s.Rechecks, time.Now().Add(lateArrival))
	}
	s.Unanswered = false
	return nil
}

// remove deletes a post that is no longer wanted. Earlier versions of the files stay for as long as the run does.
func (p *pass) remove(key string, s *slot) error {
	if len(s.Files) > 0 {
		if p.run.Status != research.Deleted {
			return nil
		}
		if err := p.removeFiles(key, s); err != nil {
			return err
		}
	}
	if s.Unanswered {
		if err := p.findPosted(key, s); err != nil {
			return err
		}
	}
	if s.TS != "" && !s.Gone {
		if err := p.deleted(key, p.slack.Delete(p.ctx, s.Channel, s.TS)); err != nil {
			return err
		}
		s.TS = ""
	}
	if len(s.Rechecks) > 0 {
		p.putOff(time.Until(s.Rechecks[0]))
	} else if !s.Reposted && !s.Gone {
		delete(p.Slots, key)
	}
	return nil
}
