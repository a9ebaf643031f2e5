package sandbox

import "slices"

func (s webAPI) conversationsHistory(call Call) (r reply, err error) {
	found, err := s.history(call, func(m *Message) bool { return !m.isReply() || m.Subtype == "thread_broadcast" })
	slices.Reverse(found)
	r.Messages = page(call, found, &r)
	return r, err
}

// conversationsReplies gives the root first, whatever the range of time.
func (s webAPI) conversationsReplies(call Call) (r reply, err error) {
	ts := call.Params.Get("ts")
	found, err := s.history(call, func(m *Message) bool { return m.isReply() && m.Thread == ts })
	if err != nil {
		return r, err
	}
	root := s.message(call.Params.Get("channel"), ts)
	if root == nil {
		return r, refusal("thread_not_found")
	}
	r.Messages = page(call, append([]Message{root.read(call)}, found...), &r)
	return r, nil
}

// history returns the messages in the call's channel and range of time, oldest first.
func (s webAPI) history(call Call, keep func(*Message) bool) ([]Message, error) {
	c, err := s.joined(call.Params.Get("channel"))
	if err != nil {
		return nil, err
	}
	_, _, scope := c.kind()
	if err := s.need(scope + ":history"); err != nil {
		return nil, err
	}
	oldest := call.Params.Get("oldest")
	latest := call.Params.Get("latest")
	found := s.where(c.ID, func(m *Message) bool {
		inRange := m.TS > oldest && (latest == "" || m.TS < latest) || call.flag("inclusive") && (m.TS == oldest || m.TS == latest)
		return m.OnlyFor == "" && inRange && keep(m)
	})
	for i, m := range found {
		found[i] = m.read(call)
	}
	return found, nil
}

// read returns the message as a call gets it: with its metadata's payload only if that was asked for.
func (m Message) read(call Call) Message {
	if m.Metadata != nil && !call.flag("include_all_metadata") {
		m.Metadata = &Metadata{EventType: m.Metadata.EventType}
	}
	return m
}
