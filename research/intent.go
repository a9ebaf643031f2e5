package research

// An Intent is what a message to the bot asks for. Code recognises the plainest (see Recognise), and a model the rest.
type Intent string

// The intents.
const (
	IntentQuestion Intent = "question"
	IntentReport   Intent = "report"   // new research, in a thread of its own
	IntentChange   Intent = "change"   // an edit of the report
	IntentDoubt    Intent = "doubt"    // a second look at a claim
	IntentCheck    Intent = "check"    // verdicts on the claims of an attached file
	IntentRetell   Intent = "retell"   // a copy in another language or form, which leaves the report alone
	IntentExport   Intent = "export"   // the result as a file
	IntentWatch    Intent = "watch"    // refreshes on a schedule
	IntentNote     Intent = "note"     // a fact about the team, for later reports
	IntentUndo     Intent = "undo"     // the version before
	IntentSpending Intent = "spending" // what has been spent
	IntentCap      Intent = "cap"      // a limit on what may be spent
	IntentStop     Intent = "stop"
	IntentNothing  Intent = "nothing" // thanks, or talk that needs no reply
	IntentUnable   Intent = "unable"  // something that Dossier cannot do
)

// A Reply is what came of a message that led to neither an Answer nor a Patch. A Method names
// the Intent. The engine does whatever that calls for, and fills in what really happened.
type Reply struct {
	Intent Intent `json:"intent"`
	// Obstacle says why nothing was done. It is empty if something was.
	Obstacle Obstacle `json:"obstacle,omitempty"`
	// Topic is that of a new report.
	Topic     string     `json:"topic,omitempty"`
	Retelling *Retelling `json:"retelling,omitempty"`
	Spent     *Spent     `json:"spent,omitempty"`
	// CapUSD is the cap that a message set, if it said nothing else.
	CapUSD float64 `json:"cap_usd,omitempty"`
	// Parts is how many numbered sections there are, for NoSuchPart.
	Parts int `json:"parts,omitempty"`
	// Order is what a message asks of the report's watch. The engine follows it, and puts in its place
	// the Watch as it then is, which is nil if there is none. Problem is the failure for which that paused.
	Order   *WatchOrder `json:"order,omitempty"`
	Watch   *Watch      `json:"watch,omitempty"`
	Problem *Problem    `json:"problem,omitempty"`
}

// An Obstacle is a reason why a message that was understood could not be acted on.
type Obstacle string

// The obstacles.
const (
	NoReportHere   Obstacle = "no-report-here"
	NoSuchPart     Obstacle = "no-such-part"
	PartIsGone     Obstacle = "part-is-gone" // somebody removed it after the message was typed
	NothingToUndo  Obstacle = "nothing-to-undo"
	NothingRunning Obstacle = "nothing-running"
	NotRetold      Obstacle = "not-retold" // no text passed the check in the form or language that was asked for
)

// A Retelling is a checked copy of a result, on the same evidence.
type Retelling struct {
	Language string `json:"language"`
	// Report has only a Summary, unless it is a translation of the whole. Its Version is the original's, and 0 for an answer.
	Report Report `json:"report"`
}

// Spent is what has been paid for.
type Spent struct {
	// Thread is the run's own total. It is zero for a message outside any run's thread.
	Thread Usage `json:"thread,omitzero"`
	// Channel and Person hold the tokens and dollars of this UTC month.
	Channel Total `json:"channel"`
	Person  Total `json:"person"`
}

// A Total is a sum of spending. USD counts only calls whose price is known.
type Total struct {
	Tokens int     `json:"tokens"`
	USD    float64 `json:"usd,omitempty"`
}
