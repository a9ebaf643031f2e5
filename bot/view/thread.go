// Package view says what Slack should show: a run's thread, the modals and the
// lists. Its functions are pure; package thread writes the threads, and package bot the rest.
package view

import (
	"cmp"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
)

// A Post is one message that should exist.
type Post struct {
	// Key names the post within its run, for good.
	Key     string
	Channel string
	// A reply is Under the post with that key, or in a Thread that a person began.
	Under, Thread string
	// Text is the notification, unescaped.
	Text   string
	Blocks []slack.Block
	// Files makes the post an upload. Blocks then stand in for it where uploads are forbidden.
	Files func() ([]File, error)
	// Listen asks for replies to the post to reach the run.
	Listen bool
	// Progress, if set, names the stage that the post reports on. Changes to it
	// can wait while edits are scarce, and within a stage they are coalesced.
	Progress string
	// Delay holds back a post that is only worth making if things are slow.
	Delay time.Duration
}

// A File is an attachment of the bot's.
type File struct {
	Name string
	Data []byte
}

// RootKey is the key of the post that a run's own thread hangs from.
const RootKey = "root"

// OutlineKey returns the key of an outline's post.
func OutlineKey(version int) string { return "outline/" + strconv.Itoa(version) }

// CardKey returns the key of a share's card.
func CardKey(share string) string { return "share/" + share }

// Extras are what a thread shows that its run does not hold.
type Extras struct {
	// Link leads to the run's own thread, once there is one.
	Link string
	// Similar is an earlier report on much the same topic.
	Similar *Listed
}

// Thread returns every message that a run should have, in the order of posting.
func Thread(run research.Run, extras Extras) []Post {
	if run.Status == research.Deleted {
		return nil
	}
	t := &thread{run: run, extras: extras, voice: voice(run.Language)}
	if run.Request.Kind == research.KindNote {
		t.note()
		return t.posts
	}
	t.root()
	if run.ShowsReport() {
		t.outlines()
		t.proposals("")
		t.sections()
		t.closing()
	} else {
		t.proposals("")
		t.result()
	}
	t.failure()
	t.exchanges()
	t.cards()
	return t.posts
}

type thread struct {
	voice
	run    research.Run
	extras Extras
	posts  []Post
}

// reply returns an empty post in the run's thread.
func (t *thread) reply(key, text string) Post {
	place := t.run.Request.Place
	post := Post{Key: key, Channel: place.Channel, Thread: place.Thread, Text: text}
	if place.Thread == "" {
		post.Under = RootKey
	}
	return post
}

// notificationChars is about what a phone shows of a notification.
const notificationChars = 300

// add appends a document as one post, or as several if it is long.
func (t *thread) add(post Post, doc *blocks.Doc) {
	key := post.Key
	post.Text = blocks.Clip(cmp.Or(post.Text, t.run.Request.Topic), notificationChars)
	for i, message := range doc.Messages() {
		if i > 0 {
			post.Key = key + "+" + strconv.Itoa(i)
			post.Listen = false
			if post.Under == "" && post.Thread == "" {
				post.Under = key
			}
		}
		post.Blocks = message
		t.posts = append(t.posts, post)
	}
}

// button returns a button that acts on the run, or on the part of it that ref names.
func (t *thread) button(action string, label words, ref Ref) *slack.ButtonBlockElement {
	ref.Run = t.run.ID
	return blocks.Button(action, t.text(label), ref.String())
}
