package bot

import (
	"context"
	"encoding/json"
	"time"

	"dossier/bot/view"
)

// ledgerKey is where a run's ledger is stored.
const ledgerKey = "slack"

// A ledger is what the bot has written, or set out to write, for one run.
type ledger struct {
	Slots map[string]*slot `json:"slots"` // by view.Post.Key
	// Compared is true once earlier reports have been looked through for a Similar one.
	Compared bool         `json:"compared,omitempty"`
	Similar  *view.Listed `json:"similar,omitempty"`
	// Dead lists the threads whose first message is gone.
	Dead []string `json:"dead,omitempty"`
}

// A slot is the state of one post.
type slot struct {
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
	Listen  bool   `json:"listen,omitempty"`
	// Since is when the post was first wanted. No copy of it is older.
	Since time.Time `json:"since"`
	// Text is the notification, fixed until the post succeeds.
	Text string `json:"text,omitempty"`
	// Unanswered is stored before a write and cleared by Slack's answer. While it is set, the write may have happened.
	Unanswered bool `json:"unanswered,omitempty"`
	// Reposted says that an unanswered post was not found and was made again, so a copy may yet turn up.
	Reposted bool `json:"reposted,omitempty"`
	// Rechecks are the times at which to undo any write that has landed behind the owner's back.
	Rechecks []time.Time `json:"rechecks,omitempty"`

	TS string `json:"ts,omitempty"`
	// Hash is that of the content that Slack has, or is empty if that is not known.
	Hash    string    `json:"hash,omitempty"`
	Stage   string    `json:"stage,omitempty"` // its view.Post.Progress
	Written time.Time `json:"written,omitzero"`
	// Gone means that a person deleted the message. It is never posted again.
	Gone bool `json:"gone,omitempty"`
	// Refused is when Slack last declined the write, as it does in a channel that the bot has left.
	Refused time.Time `json:"refused,omitzero"`

	// Files are those of an upload whose bytes Slack has. Shared is true once they are in the thread.
	Files  []sharedFile `json:"files,omitempty"`
	Shared bool         `json:"shared,omitempty"`
	// Forbidden means that the workspace takes no uploads, and the slot holds a message that says so.
	Forbidden bool `json:"forbidden,omitempty"`
}

func decodeLedger(data []byte) (book ledger, err error) {
	book.Slots = map[string]*slot{}
	if data != nil {
		err = json.Unmarshal(data, &book)
	}
	return book, err
}

// ledgerOf reads a run's ledger from outside.
func (b *Bot) ledgerOf(ctx context.Context, run string) (ledger, error) {
	data, err := b.engine.Note(ctx, run, ledgerKey)
	if err != nil {
		return ledger{}, err
	}
	return decodeLedger(data)
}

// root returns the timestamp of the run's own thread, if it has one.
func (l ledger) root() string {
	if root := l.Slots[view.RootKey]; root != nil {
		return root.TS
	}
	return ""
}
