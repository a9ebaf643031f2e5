package research

import (
	"crypto/rand"
	"time"

	"dossier/research/evidence"
)

// A Kind is the job that a run does.
type Kind string

// The kinds of run.
const (
	KindResearch Kind = "research" // an outline, then a report
	KindAsk      Kind = "ask"      // a short answer, reached in hops
	KindCheck    Kind = "check"    // a verdict on one claim
	KindNote     Kind = "note"     // a fact about the team, which is kept for the reports of its channel
)

// A Depth says how much work a report gets.
type Depth string

// The depths. The empty one means Standard.
const (
	Quick    Depth = "quick"
	Standard Depth = "standard"
	Deep     Depth = "deep"
)

// Limits on what people send, well above what they really type.
const (
	MaxTopicChars    = 2000
	MaxFeedbackChars = 4000
	MaxAttachments   = 20
)

// A Request is what somebody asked for.
type Request struct {
	Kind Kind `json:"kind"`
	// Frontend is the name of the one that took the request, and that alone may show its run.
	Frontend string `json:"frontend,omitempty"`
	// Topic is the topic, question or claim, as plain text.
	Topic    string   `json:"topic"`
	Depth    Depth    `json:"depth,omitempty"`
	Language string   `json:"language,omitempty"` // ISO 639-1; empty means the topic's
	Sites    []string `json:"sites,omitempty"`
	// Since leaves out sources that are dated before this day. Tidy makes it YYYY-MM-DD, from a date, an age or the topic.
	Since     string  `json:"since,omitempty"`
	BudgetUSD float64 `json:"budget_usd,omitempty"`
	// MayNameCap is true until a Listener has said whether a sum in the Topic is a cap on spending.
	MayNameCap  bool         `json:"may_name_cap,omitempty"`
	AutoApprove bool         `json:"auto_approve,omitempty"`
	Requester   string       `json:"requester,omitempty"`
	Place       Place        `json:"place,omitzero"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Card is set on a question under a shared report. The answer may draw
	// on that version of the report and on public sources, and nothing else.
	Card *Card `json:"card,omitempty"`
	// Conversational marks a KindAsk whose Topic is a message that may want anything. Its Intent is worked out first.
	Conversational bool `json:"conversational,omitempty"`
	// Follows holds the IDs of the last questions of the same conversation, oldest first.
	Follows []string `json:"follows,omitempty"`
	// Notes are those of the channel when a report was asked for, or approved. They are private. The engine fills them in.
	Notes []string `json:"notes,omitempty"`
	// Docs, MCP and Sources record a terminal's flags, so that resuming reads the same sources.
	Docs    string   `json:"docs,omitempty"`
	MCP     string   `json:"mcp,omitempty"`
	Sources []string `json:"sources,omitempty"`
}

// A Card names one share of a run's report.
type Card struct {
	Run   string `json:"run"`
	Share string `json:"share"`
}

// A Place is where a run is shown. A run with none is the operator's own, as in the terminal, and may read every private source.
type Place struct {
	Channel string `json:"channel,omitempty"`
	// Thread is set if the run lives in a thread that a person began.
	Thread string `json:"thread,omitempty"`
	// Private is true of private channels and direct messages.
	Private bool `json:"private,omitempty"`
}

// An Attachment is a private source of one run, which its Frontend can open.
type Attachment struct {
	Name string `json:"name"`
	Ref  string `json:"ref"` // meaningful to the Frontend alone
	// Conversation marks the messages around a question, which say what it is about.
	Conversation bool `json:"conversation,omitempty"`
	// Carried marks a Conversation that its message forwards or has pasted in, rather than the thread above that message.
	Carried bool `json:"carried,omitempty"`
}

// An EventKind is something that a person can do to a run.
type EventKind string

// The kinds of event.
const (
	// EventStart carries the Request. Engine.Start sends it.
	EventStart EventKind = "start"
	// EventMessage is anything typed. Before approval it is feedback, unless
	// it is nothing but approval. Afterwards it counts only if Addressed.
	EventMessage EventKind = "message"
	// EventRevise is feedback, whatever its words.
	EventRevise EventKind = "revise"
	// EventApprove starts the writing, if Version is that of the newest outline.
	EventApprove EventKind = "approve"
	// EventAllow decides the open Proposal. Text has the approved queries, one a line.
	EventAllow EventKind = "allow"
	// EventStop cancels an outline, or ends the work and keeps what is checked.
	EventStop EventKind = "stop"
	// EventRetry goes on with a failed run.
	EventRetry EventKind = "retry"
	// EventShare shares the report into Channel, with Text as the note.
	EventShare EventKind = "share"
	// EventRefresh reads a finished report's sources again.
	EventRefresh EventKind = "refresh"
	// EventWatch does to the report's watch what the event's Watch says.
	EventWatch EventKind = "watch"
	// EventDue refreshes the report if its watch is due. The engine sends it. A frontend that
	// finds the watch's owner or place no longer allowed gives the event a Pause, and admits it.
	EventDue EventKind = "due"
	// EventExport asks for a report as files.
	EventExport EventKind = "export"
	// EventDelete removes everything of the run, if its requester sends it.
	EventDelete EventKind = "delete"
	// EventLook changes nothing. It has the owner show the run again.
	EventLook EventKind = "look"
)

// An Event is one entry of a run's inbox.
type Event struct {
	// ID is the same for every delivery of one action; later ones are dropped.
	ID          string       `json:"id"`
	Kind        EventKind    `json:"kind"`
	By          string       `json:"by,omitempty"`
	At          time.Time    `json:"at"` // the engine sets it if it is zero
	Text        string       `json:"text,omitempty"`
	Addressed   bool         `json:"addressed,omitempty"`
	Version     int          `json:"version,omitempty"`
	Channel     string       `json:"channel,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Proposal    string       `json:"proposal,omitempty"`
	Request     *Request     `json:"request,omitempty"`
	Watch       WatchAction  `json:"watch,omitempty"`
	Pause       Pause        `json:"pause,omitempty"`
	// Zone is the sender's time zone. The frontend adds it as it admits the event.
	Zone string `json:"zone,omitempty"`
}

// NewID returns an ID for a run or an event: the same for the same seed, and random without one.
func NewID(seed ...string) string {
	if len(seed) == 0 {
		seed = []string{rand.Text()}
	}
	return evidence.Hash(seed...)[:12]
}
