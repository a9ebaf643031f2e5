package sandbox

import (
	"cmp"
	"slices"
	"strings"
)

// The people of a new workspace.
const (
	Alice    = "UALICE"
	Bob      = "UBOB"
	Carol    = "UCAROL"    // a member who is in General alone
	Guest    = "UGUEST"    // is in General
	Outsider = "UOUTSIDER" // of another company; is in Shared
)

// The channels of a new workspace. Alice and Bob are in all of them.
const (
	General  = "CGENERAL"
	Strategy = "CSTRATEGY"
	Private  = "CPRIVATE"
	Shared   = "CSHARED"   // with another company
	Unjoined = "CUNJOINED" // public, without the bot
	Secret   = "CSECRET"   // private, without the bot
)

// DM returns the channel between a person and the bot.
func DM(user string) string { return "D" + user[1:] }

// A User is a person, or the bot.
type User struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Team     string `json:"team_id"` // AddUser sets it
	Locale   string `json:"locale,omitempty"`
	Zone     string `json:"tz,omitempty"`
	Deleted  bool   `json:"deleted"`
	Guest    bool   `json:"is_restricted"`
	External bool   `json:"is_stranger"`
	Bot      bool   `json:"is_bot"`
}

// A Channel is a conversation. The bot is in it if BotUser is among its Members.
type Channel struct {
	ID      string   `json:"id"`
	Name    string   `json:"name,omitempty"`
	Private bool     `json:"is_private"`
	Shared  bool     `json:"is_ext_shared"`
	IM      bool     `json:"is_im"`
	With    string   `json:"user,omitempty"` // the person, in a DM
	Members []string `json:"-"`
	// Nothing can be written in an Archived channel. The bot cannot post in a ReadOnly one, or reply in one with NoThreads.
	Archived  bool `json:"is_archived"`
	ReadOnly  bool `json:"-"`
	NoThreads bool `json:"-"`
}

func (c *Channel) has(user string) bool { return slices.Contains(c.Members, user) }

// kind returns the channel's type as events name it, and as lists and scopes do.
func (c *Channel) kind() (event, list, scope string) {
	switch {
	case c.IM:
		return "im", "im", "im"
	case c.Private:
		return "group", "private_channel", "groups"
	}
	return "channel", "public_channel", "channels"
}

func (s *Slack) furnish() {
	for _, u := range []User{
		{ID: BotUser, Name: "Dossier", Bot: true},
		{ID: Alice, Name: "Alice"}, {ID: Bob, Name: "Bob"}, {ID: Carol, Name: "Carol"},
		{ID: Guest, Name: "Gus", Guest: true}, {ID: Outsider, Name: "Olga", External: true},
	} {
		s.AddUser(u)
	}
	for _, c := range []Channel{
		{ID: General, Name: "general", Members: []string{BotUser, Carol, Guest}},
		{ID: Strategy, Name: "strategy", Members: []string{BotUser}},
		{ID: Private, Name: "leadership", Private: true, Members: []string{BotUser}},
		{ID: Shared, Name: "partners", Shared: true, Members: []string{BotUser, Outsider}},
		{ID: Unjoined, Name: "random"},
		{ID: Secret, Name: "hiring", Private: true},
	} {
		c.Members = append(c.Members, Alice, Bob)
		s.AddChannel(c)
	}
}

// AddUser adds a person with their DM, or replaces the one with the same ID.
func (s *Slack) AddUser(u User) {
	if !u.Bot {
		s.AddChannel(Channel{ID: DM(u.ID), IM: true, With: u.ID, Members: []string{u.ID, BotUser}})
	}
	defer s.edit()()
	u.Team = Team
	if u.External {
		u.Team = "TELSEWHERE"
	}
	s.users = append(slices.DeleteFunc(s.users, func(old User) bool { return old.ID == u.ID }), u)
}

// AddChannel adds a channel, or replaces the one with the same ID and keeps its messages.
func (s *Slack) AddChannel(c Channel) {
	defer s.edit()()
	c.Members = slices.Clone(c.Members)
	old := s.channel(c.ID)
	if old != nil {
		*old = c
		return
	}
	s.channels = append(s.channels, &c)
}

func (s *Slack) channel(id string) *Channel {
	for _, c := range s.channels {
		if c.ID == id {
			return c
		}
	}
	return nil
}

func (s *Slack) user(id string) *User {
	i := slices.IndexFunc(s.users, func(u User) bool { return u.ID == id })
	if i >= 0 {
		return new(s.users[i])
	}
	return nil
}

// visible returns a channel that the bot can know of. A user's ID stands for their DM.
func (s webAPI) visible(id string) (*Channel, error) {
	if s.user(id) != nil {
		id = DM(id)
	}
	c := s.channel(id)
	if c == nil || (c.Private || c.IM) && !c.has(BotUser) {
		return nil, refusal("channel_not_found")
	}
	return c, nil
}

// joined returns a channel that the bot is in.
func (s webAPI) joined(id string) (*Channel, error) {
	c, err := s.visible(id)
	if err == nil && !c.has(BotUser) {
		return nil, refusal("not_in_channel")
	}
	return c, err
}

// writable returns a channel in which the bot may post, in the thread unless that is "".
func (s webAPI) writable(id, thread string) (*Channel, error) {
	c, err := s.joined(id)
	switch {
	case err != nil:
		return nil, err
	case c.Archived:
		return nil, refusal("is_archived")
	case c.ReadOnly:
		return nil, refusal("restricted_action_read_only_channel")
	case c.NoThreads && thread != "":
		return nil, refusal("restricted_action_non_threadable_channel")
	}
	return c, nil
}

type channelInfo struct {
	Channel
	IsChannel bool `json:"is_channel"`
	IsMember  bool `json:"is_member"`
}

func (c *Channel) info() channelInfo { return channelInfo{*c, !c.IM, c.has(BotUser)} }

func (s webAPI) usersInfo(call Call) (reply, error) {
	u := s.user(call.Params.Get("user"))
	if u == nil {
		return reply{}, refusal("user_not_found")
	}
	if !call.flag("include_locale") {
		u.Locale = ""
	}
	return reply{User: u}, nil
}

// described returns the channel that a call names, if the bot may read about it.
func (s webAPI) described(call Call) (*Channel, error) {
	c, err := s.visible(call.Params.Get("channel"))
	if err != nil {
		return nil, err
	}
	_, _, scope := c.kind()
	return c, s.need(scope + ":read")
}

func (s webAPI) conversationsInfo(call Call) (reply, error) {
	c, err := s.described(call)
	if err != nil {
		return reply{}, err
	}
	return reply{Channel: c.info()}, nil
}

func (s webAPI) conversationsMembers(call Call) (r reply, err error) {
	c, err := s.described(call)
	if err != nil {
		return r, err
	}
	r.Members = page(call, slices.Clone(c.Members), &r)
	return r, nil
}

func (s webAPI) conversationsJoin(call Call) (reply, error) {
	c, err := s.visible(call.Params.Get("channel"))
	if err != nil {
		return reply{}, err
	}
	if c.Private || c.IM {
		return reply{}, refusal("method_not_supported_for_channel_type")
	}
	if !c.has(BotUser) {
		c.Members = append(c.Members, BotUser)
	}
	return reply{Channel: c.info()}, nil
}

// usersConversations lists a person's channels. Of the private ones, Slack shows only those that the bot is in too.
func (s webAPI) usersConversations(call Call) (r reply, err error) {
	user := cmp.Or(call.Params.Get("user"), BotUser)
	types := strings.Split(cmp.Or(call.Params.Get("types"), "public_channel"), ",")
	var found []channelInfo
	for _, c := range s.channels {
		_, kind, scope := c.kind()
		if !slices.Contains(types, kind) {
			continue
		}
		if err := s.need(scope + ":read"); err != nil {
			return r, err
		}
		_, err := s.visible(c.ID)
		if err == nil && c.has(user) {
			found = append(found, c.info())
		}
	}
	r.Channels = page(call, found, &r)
	return r, nil
}
