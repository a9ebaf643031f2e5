package view

import "encoding/json"

// The IDs of buttons, and of the modals that they open.
const (
	Approve     = "approve"
	Revise      = "revise"
	Cancel      = "cancel"
	Stop        = "stop"
	Retry       = "retry"
	Share       = "share"
	Refresh     = "refresh"
	Export      = "export"
	Delete      = "delete"
	Forget      = "forget"
	Allow       = "allow"
	EditQueries = "edit-queries"
	Decline     = "decline"
	Deepen      = "deepen"
	Evidence    = "evidence"
	Queries     = "queries"
	Previous    = "previous"
	Next        = "next"
	Search      = "search"
	Like        = "like"
	Dislike     = "dislike"
	Check       = "check" // the message shortcut
)

// A Ref is what a button or a modal is about. Slack hands it back unchanged.
// It grants nothing: whoever presents one has their access checked.
type Ref struct {
	Run string `json:"run"`
	// Version is an outline's, or that of the report which is about to be shared.
	Version int `json:"version,omitempty"`

	// At most one of these names the claims to show evidence for; none means the run's own answer.
	Section  string `json:"section,omitempty"`
	Exchange string `json:"exchange,omitempty"`
	Share    string `json:"share,omitempty"`
	Page     int    `json:"page,omitempty"`

	// Channel is a share's destination or, with Thread, where a check is answered.
	Channel string `json:"channel,omitempty"`
	Thread  string `json:"thread,omitempty"`
	// Proposal names the searches that are being decided on.
	Proposal string `json:"proposal,omitempty"`
	// Private has a share confirmed first.
	Private bool `json:"private,omitempty"`
}

func (r Ref) String() string {
	data, _ := json.Marshal(r) // strings and numbers always encode
	return string(data)
}

// ParseRef undoes String. Anything else gives a Ref that names no run.
func ParseRef(value string) (ref Ref) {
	if json.Unmarshal([]byte(value), &ref) != nil {
		return Ref{}
	}
	return ref
}
