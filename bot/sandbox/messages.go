package sandbox

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The longest text of a post, and of an edit, in characters.
const (
	maxText       = 40000
	maxEditedText = 4000
)

// maxBlocksSize is the most characters in a message's blocks. Slack states no figure, and has been seen to refuse about 13,000.
const maxBlocksSize = 12000

// A Message is a snapshot of one message.
type Message struct {
	Type        string    `json:"type"`
	Subtype     string    `json:"subtype,omitempty"`
	Channel     string    `json:"channel"`
	TS          string    `json:"ts"`
	Thread      string    `json:"thread_ts,omitempty"` // a root's own TS, once it has replies
	User        string    `json:"user,omitempty"`
	Team        string    `json:"team,omitempty"` // the user's
	BotID       string    `json:"bot_id,omitempty"`
	Text        string    `json:"text"`
	Blocks      Blocks    `json:"blocks,omitzero"`
	Files       []File    `json:"files,omitempty"`
	Metadata    *Metadata `json:"metadata,omitempty"`
	Replies     int       `json:"reply_count,omitempty"`
	LatestReply string    `json:"latest_reply,omitempty"`
	// OnlyFor is the one person who sees an ephemeral message.
	OnlyFor string `json:"only_for,omitempty"`
	Edits   int    `json:"edits,omitempty"`
	// Unfurls is true unless the bot turned off both kinds of link preview.
	Unfurls bool `json:"-"`
}

// Metadata is what a bot attaches to a message to know it again.
type Metadata struct {
	EventType string          `json:"event_type"`
	Payload   json.RawMessage `json:"event_payload,omitempty"`
}

// String returns what a person reads: the blocks' words or else the text, then the files' names.
func (m Message) String() string {
	words := cmp.Or(m.Blocks.String(), m.Text)
	for _, f := range m.Files {
		words += "\n" + f.Name
	}
	return words
}

func (m *Message) isReply() bool { return m.Thread != "" && m.Thread != m.TS }

// Messages returns all of a channel's messages, replies and ephemeral ones included, oldest first.
func (s *Slack) Messages(channel string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.where(channel, func(*Message) bool { return true })
}

// Thread returns a root and its replies, without the ephemeral ones.
func (s *Slack) Thread(channel, ts string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.where(channel, func(m *Message) bool { return m.OnlyFor == "" && (m.TS == ts || m.Thread == ts) })
}

func (s *Slack) where(channel string, keep func(*Message) bool) (found []Message) {
	for _, m := range s.messages[channel] {
		if keep(m) {
			found = append(found, *m)
		}
	}
	return found
}

func (s *Slack) message(channel, ts string) *Message {
	all := s.messages[channel]
	i, ok := slices.BinarySearchFunc(all, ts, func(m *Message, ts string) int { return cmp.Compare(m.TS, ts) })
	if ok {
		return all[i]
	}
	return nil
}

// add stores a message. As in Slack, a reply to a deleted root lands outside any thread.
func (s *Slack) add(m Message) Message {
	m.Type = "message"
	m.TS = s.newTS()
	if m.User == BotUser {
		m.BotID = BotID
	}
	u := s.user(m.User)
	if u != nil {
		m.Team = u.Team
	}
	root := s.message(m.Channel, m.Thread)
	if root != nil && root.isReply() {
		root = s.message(m.Channel, root.Thread)
	}
	m.Thread = ""
	if root != nil {
		m.Thread = root.TS
		if m.OnlyFor == "" {
			root.Thread = root.TS
			root.Replies++
			root.LatestReply = m.TS
		}
	}
	s.messages[m.Channel] = append(s.messages[m.Channel], new(m))
	return m
}

// remove deletes a message. A root with replies leaves a tombstone, so that they stay.
func (s *Slack) remove(m *Message) {
	before := *m
	if m.Replies > 0 {
		*m = Message{
			Type: "message", Subtype: "tombstone", Text: "This message was deleted.",
			Channel: m.Channel, TS: m.TS, Thread: m.TS, Replies: m.Replies,
		}
		s.announce(event{Message: Message{Subtype: "message_changed", Channel: m.Channel}, Changed: new(*m), Previous: &before})
		return
	}
	s.messages[m.Channel] = slices.DeleteFunc(s.messages[m.Channel], func(other *Message) bool { return other == m })
	if m.OnlyFor != "" {
		return
	}
	root := s.message(m.Channel, m.Thread)
	if root != nil {
		root.Replies--
	}
	s.announce(event{Message: Message{Subtype: "message_deleted", Channel: m.Channel}, DeletedTS: m.TS, Previous: &before})
}

// compose writes a call's text, blocks and metadata over those of m.
func compose(m Message, call Call, mostText int) (Message, error) {
	p := call.Params
	m.Text = p.Get("text")
	blocks := p.Get("blocks")
	if blocks != "" {
		if err := json.Unmarshal([]byte(blocks), &m.Blocks); err != nil {
			return m, errors.Join(refusal("invalid_blocks_format"), err)
		}
	}
	metadata := p.Get("metadata")
	if metadata != "" {
		m.Metadata = new(Metadata)
		if json.Unmarshal([]byte(metadata), m.Metadata) != nil {
			return m, refusal("invalid_metadata_format")
		}
		if m.Metadata.EventType == "" || strings.Contains(m.Metadata.EventType, ".") {
			m.Metadata = nil // Slack drops it without a word
		}
	}
	switch {
	case m.Text == "" && len(m.Blocks.Nodes) == 0:
		return m, refusal("no_text")
	case utf8.RuneCountInString(m.Text) > mostText:
		return m, refusal("msg_too_long")
	case m.Blocks.size() > maxBlocksSize:
		return m, refusal("msg_blocks_too_long")
	}
	return m, m.Blocks.check(messageBlocks)
}

// post adds a message from the bot. onlyFor makes it ephemeral.
func (s webAPI) post(call Call, channel, onlyFor string) (Message, error) {
	p := call.Params
	m, err := compose(Message{
		Channel: channel, Thread: p.Get("thread_ts"), User: BotUser, OnlyFor: onlyFor,
		Unfurls: p.Get("unfurl_links") != "false" || p.Get("unfurl_media") != "false",
	}, call, maxText)
	if err != nil {
		return m, err
	}
	if call.flag("reply_broadcast") {
		m.Subtype = "thread_broadcast"
	}
	m = s.add(m)
	if onlyFor == "" {
		s.announce(event{Message: m})
	}
	return m, nil
}

func (s webAPI) chatPostMessage(call Call) (reply, error) {
	c, err := s.writable(call.Params.Get("channel"), call.Params.Get("thread_ts"))
	if err != nil {
		return reply{}, err
	}
	m, err := s.post(call, c.ID, "")
	return reply{Channel: c.ID, TS: m.TS, Message: &m}, err
}

func (s webAPI) chatPostEphemeral(call Call) (reply, error) {
	c, err := s.joined(call.Params.Get("channel"))
	if err != nil {
		return reply{}, err
	}
	if c.Archived {
		return reply{}, refusal("is_archived")
	}
	if !c.has(call.Params.Get("user")) {
		return reply{}, refusal("user_not_in_channel")
	}
	m, err := s.post(call, c.ID, call.Params.Get("user"))
	return reply{MessageTS: m.TS}, err
}

// named returns the message that a call's channel and its parameter ts name.
func (s webAPI) named(call Call, ts string) (*Message, error) {
	c, err := s.visible(call.Params.Get("channel"))
	if err != nil {
		return nil, err
	}
	m := s.message(c.ID, call.Params.Get(ts))
	if m == nil || m.OnlyFor != "" || m.Subtype == "tombstone" {
		return nil, refusal("message_not_found")
	}
	return m, nil
}

func (s webAPI) chatUpdate(call Call) (reply, error) {
	m, err := s.named(call, "ts")
	if err != nil {
		return reply{}, err
	}
	if m.User != BotUser {
		return reply{}, refusal("cant_update_message")
	}
	if s.channel(m.Channel).Archived {
		return reply{}, refusal("is_inactive")
	}
	edited, err := compose(*m, call, maxEditedText)
	if err != nil {
		return reply{}, err
	}
	if m.Blocks.hasRichText() && len(edited.Blocks.Nodes) > 0 && !edited.Blocks.hasRichText() {
		return reply{}, refusal("block_mismatch")
	}
	edited.Edits++
	s.announce(event{Message: Message{Subtype: "message_changed", Channel: m.Channel}, Changed: &edited, Previous: new(*m)})
	*m = edited
	return reply{Channel: m.Channel, TS: m.TS, Message: &edited}, nil
}

func (s webAPI) chatDelete(call Call) (reply, error) {
	m, err := s.named(call, "ts")
	if err != nil {
		return reply{}, err
	}
	if m.User != BotUser {
		return reply{}, refusal("cant_delete_message")
	}
	s.remove(m)
	return reply{Channel: m.Channel, TS: m.TS}, nil
}

func (s webAPI) chatGetPermalink(call Call) (reply, error) {
	m, err := s.named(call, "message_ts")
	if err != nil {
		return reply{}, err
	}
	return reply{Channel: m.Channel, Permalink: s.URL + "/archives/" + m.Channel + "/p" + strings.Replace(m.TS, ".", "", 1)}, nil
}

// A responder stands behind one response_url.
type responder struct {
	channel, user, ts string // ts is the message that was clicked, if any
	expires           time.Time
	left              int
}

func (s *Slack) responseURL(channel, user, ts string) string {
	id := rand.Text()
	s.responses[id] = &responder{channel, user, ts, time.Now().Add(30 * time.Minute), 5}
	return s.URL + "/respond/" + id
}

func (s webAPI) serveResponse(w http.ResponseWriter, r *http.Request) {
	s.answer(w, Call{Method: "response_url", Params: paramsOf(r)}, func(call Call) (_ reply, err error) {
		to := s.responses[r.PathValue("id")]
		if to == nil || to.left == 0 || time.Now().After(to.expires) {
			return reply{}, refusal("expired_url")
		}
		to.left--
		original := s.message(to.channel, to.ts)
		switch {
		case original != nil && call.flag("delete_original"):
			s.remove(original)
		case original != nil && call.flag("replace_original"):
			replaced := *original
			replaced.Blocks = Blocks{}
			replaced, err = compose(replaced, call, maxText)
			if err == nil {
				*original = replaced
			}
		case call.Params.Get("response_type") == "in_channel":
			_, err = s.post(call, to.channel, "")
		default:
			_, err = s.post(call, to.channel, to.user)
		}
		return reply{}, err
	})
}
