package thread

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research"
)

// ledgerKey is where a run's ledger is stored.
const ledgerKey = "slack"

// refusalRest is how long a write that Slack refused is left alone.
const refusalRest = time.Minute

// A Ledger is what the bot has written, or set out to write, for one run.
type Ledger struct {
	Slots map[string]*slot `json:"slots"` // by view.Post.Key
	// Compared is true once earlier reports have been looked through for a SimilarReport.
	Compared      bool         `json:"compared,omitempty"`
	SimilarReport *view.Listed `json:"similar,omitempty"`
	// Dead lists the threads whose first message is gone.
	Dead []string `json:"dead,omitempty"`
	// ChannelChecked is when Slack was last asked whether the run's channel is still open.
	ChannelChecked time.Time `json:"channel_checked,omitzero"`
	// Failures counts the passes in a row that ended in an error.
	Failures int `json:"failures,omitempty"`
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
	// Rechecks are the times at which to look for a late write, and undo it.
	Rechecks []time.Time `json:"rechecks,omitempty"`

	TS string `json:"ts,omitempty"`
	// Hash is that of the content that Slack has, or is empty if that is not known.
	Hash    string    `json:"hash,omitempty"`
	Stage   string    `json:"stage,omitempty"` // its view.Post.Progress
	Written time.Time `json:"written,omitzero"`
	// Form is how plainly the post is written, after Slack's refusals of its content.
	Form form `json:"form,omitempty"`
	// Gone means that a person deleted the message. It is never posted again.
	Gone bool `json:"gone,omitempty"`
	// Refused is when Slack last refused the write, as it does in a channel that the bot has left.
	Refused time.Time `json:"refused,omitzero"`

	// Files are those of an upload whose bytes Slack has. Shared is true once they are in the thread.
	Files  []api.File `json:"files,omitempty"`
	Shared bool       `json:"shared,omitempty"`
	// Separate names the post's files once Slack has refused them together. This slot then has only the first.
	Separate []string `json:"separate,omitempty"`
	// Forbidden means that Slack refused the upload, with this Code, and the slot holds a message that says so.
	Forbidden bool   `json:"forbidden,omitempty"`
	Code      string `json:"code,omitempty"`
}

func (s *slot) leftAlone() bool { return s.Gone || time.Since(s.Refused) < refusalRest }

func decodeLedger(data []byte) (ledger Ledger, err error) {
	ledger.Slots = map[string]*slot{}
	if data != nil {
		err = json.Unmarshal(data, &ledger)
	}
	return ledger, err
}

// LedgerOf reads a run's ledger as it was last stored. The caller need not own the run.
func (r *Reconciler) LedgerOf(ctx context.Context, run string) (Ledger, error) {
	data, err := r.Runs.LedgerValue(ctx, run, ledgerKey)
	if err != nil {
		return Ledger{}, err
	}
	return decodeLedger(data)
}

// Timestamp returns the timestamp of the post with this key, or "" if it is not known to be in Slack.
func (l Ledger) Timestamp(key string) string {
	if l.Slots[key] == nil {
		return ""
	}
	return l.Slots[key].TS
}

// Root returns the timestamp of the run's own thread, or "" if it has none.
func (l Ledger) Root() string { return l.Timestamp(view.RootKey) }

// RootIn is Root for a run's owner, and does not ask the store.
func RootIn(records research.Ledger) string {
	ledger, _ := decodeLedger(records.Get(ledgerKey)) // One that cannot be read knows of no thread.
	return ledger.Root()
}

// MayBePosted reports whether people may be seeing the post with this key, even if its timestamp is not known yet.
func (l Ledger) MayBePosted(key string) bool {
	s := l.Slots[key]
	return s != nil && (s.TS != "" || s.Unanswered)
}

// Name returns the name by which the store finds the run that listens to a thread.
func Name(channel, ts string) string { return "slack/" + channel + "/" + ts }

// Permalink returns a message's address, or "" if ts is. Building it saves a call to chat.getPermalink.
func (r *Reconciler) Permalink(channel, ts string) string {
	if ts == "" {
		return ""
	}
	return strings.TrimSuffix(r.WorkspaceURL, "/") + "/archives/" + channel + "/p" + strings.Replace(ts, ".", "", 1)
}
