package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// An event is the inside of an Events API payload.
type event struct {
	Message
	ChannelType string   `json:"channel_type,omitempty"`
	EventTS     string   `json:"event_ts"`
	UserTeam    string   `json:"user_team,omitempty"`
	Changed     *Message `json:"message,omitempty"`
	Previous    *Message `json:"previous_message,omitempty"`
	DeletedTS   string   `json:"deleted_ts,omitempty"`
	Tab         string   `json:"tab,omitempty"`
}

// announce tells the bot of something in a channel that it is in, its own posts included.
func (s *Slack) announce(e event) *Delivery {
	c := s.channel(e.Channel)
	if !c.has(BotUser) {
		return settled(nil)
	}
	if e.TS == "" {
		e.TS = s.newTS()
	}
	e.Type = cmp.Or(e.Type, "message")
	e.EventTS = e.TS
	e.UserTeam = e.Team
	e.Metadata = nil
	e.ChannelType, _, _ = c.kind()
	return s.deliver("events_api", struct {
		Type   string `json:"type"`
		Team   string `json:"team_id"`
		App    string `json:"api_app_id"`
		ID     string `json:"event_id"`
		Time   int64  `json:"event_time"`
		Shared bool   `json:"is_ext_shared_channel"`
		Event  event  `json:"event"`
	}{"event_callback", Team, appID, s.newID("Ev"), time.Now().Unix(), c.Shared, e}, nil)
}

// Mention is how a person mentions the bot in a Post or a command.
const Mention = "<@" + BotUser + ">"

// A Post is a message that a person sends. Text is as Slack delivers it: see Escape.
type Post struct {
	User, Channel, Thread, Text string
	Files                       []Upload
	// Blocks are JSON. They are not checked, since people and other apps can post kinds that the sandbox does not know.
	Blocks string
	// Broadcast also sends a reply to the channel.
	Broadcast bool
	// Unheard loses the event, as if the bot had been away for long.
	Unheard bool
}

// An Upload is a file that a person attaches.
type Upload struct {
	Name string
	Data []byte
}

// Escape turns what a person types into what Slack delivers.
func Escape(typed string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(typed)
}

func (s *Slack) present(user, channel string) error {
	c := s.channel(channel)
	if c == nil || !c.has(user) {
		return fmt.Errorf("%s is not in the channel %s", user, channel)
	}
	return nil
}

// Say posts a person's message. Outside a DM, a mention reaches the bot twice: as a message and as an app_mention.
func (s *Slack) Say(p Post) (Message, *Delivery) {
	defer s.edit()()
	if err := s.present(p.User, p.Channel); err != nil {
		return Message{}, settled(err)
	}
	m := Message{Channel: p.Channel, Thread: p.Thread, User: p.User, Text: p.Text}
	if p.Blocks != "" {
		m.Blocks = Blocks{JSON: json.RawMessage(p.Blocks)}
	}
	if p.Broadcast {
		m.Subtype = "thread_broadcast"
	}
	var files []*storedFile
	for _, upload := range p.Files {
		f := s.newFile(p.User, upload.Name, len(upload.Data))
		f.data = upload.Data
		f.completed = true
		files = append(files, f)
	}
	m = s.addWithFiles(m, files)
	if p.Unheard {
		return m, settled(nil)
	}
	if strings.Contains(m.Text, Mention) && !s.channel(m.Channel).IM {
		mention := m
		mention.Type = "app_mention"
		mention.Subtype = ""
		s.announce(event{Message: mention})
	}
	return m, s.announce(event{Message: m})
}

// Delete removes a message, as its author or an administrator can.
func (s *Slack) Delete(m Message) {
	defer s.edit()()
	stored := s.message(m.Channel, m.TS)
	if stored != nil {
		s.remove(stored)
	}
}

// OpenHome has a person look at the bot's Home tab.
func (s *Slack) OpenHome(user string) *Delivery {
	defer s.edit()()
	return s.announce(event{Message: Message{Type: "app_home_opened", User: user, Channel: DM(user)}, Tab: "home"})
}

// Command has a person type the slash command, which works where the bot is absent too.
// Text or blocks in the acknowledgement become an ephemeral message.
func (s *Slack) Command(user, channel, text string) *Delivery {
	defer s.edit()()
	if err := s.present(user, channel); err != nil {
		return settled(err)
	}
	return s.deliver("slash_commands", map[string]string{
		"team_id": Team, "api_app_id": appID, "channel_id": channel, "channel_name": cmp.Or(s.channel(channel).Name, "directmessage"),
		"user_id": user, "command": s.command, "text": text,
		"response_url": s.responseURL(channel, user, ""), "trigger_id": s.newTrigger(user),
	}, func(ack json.RawMessage) error {
		var m Message
		if json.Unmarshal(ack, &m) == nil && m.String() != "" {
			s.add(Message{Channel: channel, User: BotUser, OnlyFor: user, Text: m.Text, Blocks: m.Blocks})
		}
		return m.Blocks.check(messageBlocks)
	})
}
