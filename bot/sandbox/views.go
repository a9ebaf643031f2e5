package sandbox

import (
	"encoding/json"
	"errors"
	"slices"
	"time"
	"unicode/utf8"
)

// A View is a modal, or a person's Home tab.
type View struct {
	ID              string `json:"id"`
	Type            string `json:"type"`
	CallbackID      string `json:"callback_id,omitempty"`
	PrivateMetadata string `json:"private_metadata,omitempty"`
	Title           *Label `json:"title,omitempty"`
	Submit          *Label `json:"submit,omitempty"`
	Close           *Label `json:"close,omitempty"`
	Blocks          Blocks `json:"blocks"`
	// Hash changes with every update.
	Hash string `json:"hash"`
	// Errors are the bot's objections to the last submission, by block.
	Errors map[string]string `json:"errors,omitempty"`
}

// A Label is a plain text object.
type Label struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// String returns the words in the view's blocks.
func (v View) String() string { return v.Blocks.String() }

// A trigger lets the bot open one modal, within three seconds of what a person did.
type trigger struct {
	user    string
	expires time.Time
}

func (s *Slack) newTrigger(user string) string {
	id := s.newTS() + ".trigger"
	s.triggers[id] = trigger{user, time.Now().Add(s.AckTimeout)}
	return id
}

// Modal returns the modal that a person is looking at.
func (s *Slack) Modal(user string) (View, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, ok := s.modals[user]
	return v, ok
}

// CloseModal closes a person's modal without submitting it.
func (s *Slack) CloseModal(user string) {
	defer s.edit()()
	delete(s.modals, user)
}

// Home returns the Home tab that was last published for a person.
func (s *Slack) Home(user string) (View, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, ok := s.homes[user]
	return v, ok
}

func (s webAPI) parseView(data []byte, kind string) (v View, err error) {
	invalid := func(why string) (View, error) { return v, errors.Join(refusal("invalid_arguments"), errors.New(why)) }
	if err := json.Unmarshal(data, &v); err != nil {
		return invalid(err.Error())
	}
	tooLong := func(l *Label) bool { return l != nil && utf8.RuneCountInString(l.Text) > 24 }
	hasInput := slices.ContainsFunc(v.Blocks.Nodes, func(n *Node) bool { return n != nil && n.Type == "input" })
	switch {
	case len(data) > 250_000:
		return v, refusal("view_too_large")
	case v.Type != kind:
		return invalid("the view's type must be " + kind)
	case kind == "modal" && (v.Title == nil || hasInput && v.Submit == nil):
		return invalid("a modal needs a title, and a submit button if it has inputs")
	case tooLong(v.Title) || tooLong(v.Submit) || tooLong(v.Close):
		return invalid("a title or button is over 24 characters")
	case utf8.RuneCountInString(v.PrivateMetadata) > 3000:
		return invalid("private_metadata is over 3,000 characters")
	}
	v.ID = s.newID("V")
	v.Hash = s.newTS()
	return v, v.Blocks.check(viewBlocks)
}

func (s webAPI) viewsOpen(call Call) (reply, error) {
	t, ok := s.triggers[call.Params.Get("trigger_id")]
	switch {
	case !ok:
		return reply{}, refusal("exchanged_trigger_id")
	case time.Now().After(t.expires):
		return reply{}, refusal("expired_trigger_id")
	}
	v, err := s.parseView([]byte(call.Params.Get("view")), "modal")
	if err != nil {
		return reply{}, err
	}
	delete(s.triggers, call.Params.Get("trigger_id"))
	s.modals[t.user] = v
	return reply{View: &v}, nil
}

func (s webAPI) viewsUpdate(call Call) (reply, error) {
	for user, old := range s.modals {
		if old.ID != call.Params.Get("view_id") {
			continue
		}
		hash := call.Params.Get("hash")
		if hash != "" && hash != old.Hash {
			return reply{}, refusal("hash_conflict")
		}
		err := s.replaceModal(user, []byte(call.Params.Get("view")))
		return reply{View: new(s.modals[user])}, err
	}
	return reply{}, refusal("not_found")
}

func (s webAPI) replaceModal(user string, data []byte) error {
	v, err := s.parseView(data, "modal")
	if err == nil {
		v.ID = s.modals[user].ID
		s.modals[user] = v
	}
	return err
}

func (s webAPI) viewsPublish(call Call) (reply, error) {
	v, err := s.parseView([]byte(call.Params.Get("view")), "home")
	if err == nil {
		s.homes[call.Params.Get("user_id")] = v
	}
	return reply{View: &v}, err
}

// settleModal does to a submitted modal what the bot's acknowledgement asks.
func (s webAPI) settleModal(user, id string, ack json.RawMessage) error {
	var response struct {
		Action string            `json:"response_action"`
		View   json.RawMessage   `json:"view"`
		Errors map[string]string `json:"errors"`
	}
	_ = json.Unmarshal(ack, &response) // an empty acknowledgement closes the modal
	open := s.modals[user]
	switch {
	case open.ID != id: // it was closed meanwhile
	case response.Action == "update":
		return s.replaceModal(user, response.View)
	case response.Action == "errors":
		open.Errors = response.Errors
		s.modals[user] = open
	default:
		delete(s.modals, user)
	}
	return nil
}
