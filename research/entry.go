package research

import "time"

// An Entry describes a run in a list.
type Entry struct {
	ID        string `json:"id"`
	Kind      Kind   `json:"kind"`
	Status    Status `json:"status"`
	Topic     string `json:"topic"`
	Title     string `json:"title,omitempty"`
	Answer    string `json:"answer,omitempty"` // its first sentence
	Language  string `json:"language"`
	Requester string `json:"requester,omitempty"`
	Place     Place  `json:"place,omitzero"`
	// Aside marks a message that was no question, and so has no result to list.
	Aside bool `json:"aside,omitempty"`
	// Private is as Run.Private.
	Private  bool      `json:"private,omitempty"`
	SharedTo []string  `json:"shared_to,omitempty"`
	Watch    *Watch    `json:"watch,omitempty"`
	Created  time.Time `json:"created"`
	// Updated is when the run last reached a result, or else when it was created.
	Updated time.Time `json:"updated"`
}
