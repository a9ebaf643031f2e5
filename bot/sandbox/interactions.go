package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
)

// An interaction is the payload of a click, a submission or a shortcut.
type interaction struct {
	Type        string     `json:"type"`
	Team        reference  `json:"team"`
	User        *User      `json:"user"`
	Channel     *reference `json:"channel,omitempty"`
	TriggerID   string     `json:"trigger_id"`
	ResponseURL string     `json:"response_url,omitempty"`
	CallbackID  string     `json:"callback_id,omitempty"`
	MessageTS   string     `json:"message_ts,omitempty"`
	Message     *Message   `json:"message,omitempty"`
	View        *viewState `json:"view,omitempty"`
	Container   container  `json:"container,omitzero"`
	Actions     []action   `json:"actions,omitempty"`
}

type reference struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

type container struct {
	Type      string `json:"type"`
	ViewID    string `json:"view_id,omitempty"`
	Channel   string `json:"channel_id,omitempty"`
	MessageTS string `json:"message_ts,omitempty"`
	Thread    string `json:"thread_ts,omitempty"`
	Ephemeral bool   `json:"is_ephemeral,omitempty"`
}

type viewState struct {
	View
	State struct {
		Values map[string]map[string]action `json:"values"` // by block, then by action
	} `json:"state"`
}

// An action is the state of one element.
type action struct {
	Type         string `json:"type"`
	ActionID     string `json:"action_id,omitempty"`
	BlockID      string `json:"block_id,omitempty"`
	ActionTS     string `json:"action_ts,omitempty"`
	Value        string `json:"value,omitempty"`
	Conversation string `json:"selected_conversation,omitempty"`
}

func actionOn(block, element *Node, value string) action {
	a := action{Type: element.Type, ActionID: element.ActionID, BlockID: block.id()}
	if element.Type == "conversations_select" {
		a.Conversation = value
	} else {
		a.Value = value
	}
	return a
}

// id returns the block's ID. Slack makes one up for a block that has none.
func (n *Node) id() string {
	if n.BlockID == "" {
		return fmt.Sprintf("%p", n)
	}
	return n.BlockID
}

// act finds an element by its action ID. A value picks among buttons that share one,
// and is what is typed or chosen in any other element.
func (s *Slack) act(blocks Blocks, actionID string, value []string) ([]action, error) {
	for block, n := range blocks.All() {
		chosen := n.Value.String()
		if len(value) > 0 {
			chosen = value[0]
		}
		if n.ActionID == actionID && (n.Type != "button" || n.Value.String() == chosen) {
			a := actionOn(block, n, chosen)
			a.ActionTS = s.newTS()
			return []action{a}, nil
		}
	}
	return nil, fmt.Errorf("there is no element %q %q in: %s", actionID, value, blocks)
}

func (s *Slack) interact(user string, i interaction, onAck func(json.RawMessage) error) *Delivery {
	i.Team = reference{ID: Team}
	i.User = s.user(user)
	i.TriggerID = s.newTrigger(user)
	return s.deliver("interactive", i, onAck)
}

// about returns the parts of an interaction that say which message it concerns.
func (s *Slack) about(m Message, user string) interaction {
	i := interaction{Channel: &reference{m.Channel, s.channel(m.Channel).Name}, ResponseURL: s.responseURL(m.Channel, user, m.TS)}
	if m.OnlyFor == "" { // Slack does not keep ephemeral messages
		i.Message = &m
	}
	return i
}

// Click presses a button of a message as it was in the snapshot m, so an old snapshot makes a stale click.
// It does not check that the person can see the message: that is the bot's to do.
func (s *Slack) Click(user string, m Message, actionID string, value ...string) *Delivery {
	defer s.edit()()
	actions, err := s.act(m.Blocks, actionID, value)
	if err != nil {
		return settled(err)
	}
	i := s.about(m, user)
	i.Type = "block_actions"
	i.Actions = actions
	i.Container = container{Type: "message", Channel: m.Channel, MessageTS: m.TS, Thread: m.Thread, Ephemeral: m.OnlyFor != ""}
	return s.interact(user, i, nil)
}

// Act presses a button in a modal or on the Home tab, or enters a value in an input there.
func (s *Slack) Act(user string, v View, actionID string, value ...string) *Delivery {
	defer s.edit()()
	actions, err := s.act(v.Blocks, actionID, value)
	if err != nil {
		return settled(err)
	}
	state := &viewState{View: v}
	state.State.Values = map[string]map[string]action{actions[0].BlockID: {actionID: actions[0]}}
	in := container{Type: "view", ViewID: v.ID}
	return s.interact(user, interaction{Type: "block_actions", Actions: actions, View: state, Container: in}, nil)
}

// Submit fills in a modal's inputs with the values, in order, and submits it.
func (s *Slack) Submit(user string, v View, values ...string) *Delivery {
	defer s.edit()()
	state := &viewState{View: v}
	state.State.Values = map[string]map[string]action{}
	for _, block := range v.Blocks.Nodes {
		if block.Type != "input" {
			continue
		}
		var value string
		if len(values) > 0 {
			value = values[0]
			values = values[1:]
		}
		if value == "" && !block.Optional {
			return settled(errors.New("a required field is empty: " + block.Label.String()))
		}
		state.State.Values[block.id()] = map[string]action{block.Element.ActionID: actionOn(block, block.Element, value)}
	}
	return s.interact(user, interaction{Type: "view_submission", View: state}, func(ack json.RawMessage) error {
		return webAPI{s}.settleModal(user, v.ID, ack)
	})
}

// Shortcut picks one of the app's shortcuts from a message's menu.
func (s *Slack) Shortcut(user string, m Message, callbackID string) *Delivery {
	defer s.edit()()
	i := s.about(m, user)
	i.Type = "message_action"
	i.CallbackID = callbackID
	i.MessageTS = m.TS
	return s.interact(user, i, nil)
}
