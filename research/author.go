package research

import (
	"context"
	"time"

	"dossier/research/check"
	"dossier/research/evidence"
)

// An Author does the tasks that take language. Its methods are called
// concurrently. Text that it returns cites the task's Passages by
// [check.Label], as in "Tides are regular [S2].", and none of it is trusted.
// A reply that cannot be used is a Problem with CauseBadReply.
type Author interface {
	check.Judge

	// Verbatim reports whether the author only quotes, in whatever language its sources use.
	Verbatim() bool

	// Relate names subjects close to the topic, as search queries. If the
	// topic is not in English and English sources would help, one is the topic in English.
	Relate(context.Context, Brief) ([]string, error)
	// Plan makes an outline, or revises one.
	Plan(context.Context, PlanTask) (Plan, error)
	// Perspectives chooses interviewers. The first gathers basic facts; the last of several is a sceptic.
	Perspectives(context.Context, PerspectivesTask) ([]Perspective, error)
	// Ask opens an interview. The task has no Question or Passages yet.
	Ask(context.Context, InterviewTask) (Question, error)
	// Answer answers an interview's question and, unless it is the Last, asks the next.
	Answer(context.Context, InterviewTask) (Reply, error)
	// Refine divides a section into subsections.
	Refine(context.Context, RefineTask) ([]Subsection, error)
	// Write returns Markdown without headings: paragraphs, lists or a table. It is empty if the passages offer nothing.
	Write(context.Context, WriteTask) (string, error)
	// Grade names what a section's description promises and its text lacks. Most sections lack nothing.
	Grade(context.Context, GradeTask) ([]Question, error)
	// Distil writes a summary, a conclusion or another section from the finished ones.
	Distil(context.Context, DistilTask) (Distilled, error)

	// Hop notes what the passages add toward an answer, then answers or names the missing facts.
	Hop(context.Context, HopTask) (Step, error)
	// Rule says what the passages make of a claim.
	Rule(context.Context, RuleTask) (Ruled, error)
	// Route works out what a message under a report asks for.
	Route(context.Context, RouteTask) (Intent, error)
}

// A Brief is what every task knows.
type Brief struct {
	Topic    string
	Language string // ISO 639-1
	// Guessed is true if Language comes from the topic's script alone, and the author may know better.
	Guessed bool
	Today   time.Time
}

// A Layout is how a page is organised.
type Layout struct {
	Title    string   `json:"title"`
	Headings []string `json:"headings"`
}

// A PlanTask asks for an outline.
type PlanTask struct {
	Brief
	// MinSections and MaxSections hold unless the request or the feedback says otherwise.
	MinSections, MaxSections int
	Passages                 []evidence.Passage // best first
	Layouts                  []Layout
	// Previous is the outline to revise, if any. Feedback is all that was said, and its
	// last entry is new. Sections that it does not concern come back word for word.
	Previous []Topic
	Title    string // of Previous
	Shape    Shape  // likewise
	Feedback []string
}

// A Plan is an outline as its author gives it. The engine sets the sections' IDs.
type Plan struct {
	Title    string `json:"title"`
	Language string `json:"language"`
	Shape    Shape  `json:"shape"`
	// Words is the length that people asked for ("one page", "five bullets"), or 0.
	Words    int     `json:"words,omitempty"`
	Sections []Topic `json:"sections"`
}

// A PerspectivesTask asks for Count interviewers.
type PerspectivesTask struct {
	Brief
	Count   int
	Layouts []Layout // of pages on the topic and on related subjects
}

// A Question is something to find out, with the searches that should find it.
type Question struct {
	Text    string   `json:"text"`
	Queries []string `json:"queries"`
}

// An InterviewTask is one turn of an interview.
type InterviewTask struct {
	Brief
	Perspective Perspective
	Earlier     []Turn
	Question    string
	Passages    []evidence.Passage
	Queries     int // how many to give with a new question
	Last        bool
}

// A Reply is a short cited answer, and the next question. That is empty if there is no more to ask.
type Reply struct {
	Answer string
	Next   Question
}

// A RefineTask asks for at most Count subsections.
type RefineTask struct {
	Brief
	Section Topic
	Others  []string // the other sections' titles
	Count   int
	// Findings are the interview answers nearest to the section, and Layouts the pages.
	Findings []string
	Layouts  []Layout
}

// A Subsection is a heading, with a query that ranks passages for it.
type Subsection struct {
	Title string `json:"title"`
	Query string `json:"query"`
}

// A WriteTask asks for a section, or one subsection of it.
type WriteTask struct {
	Brief
	Shape      Shape
	Section    Topic
	Subsection string   // empty for a whole section
	Others     []string // the headings that other writers cover
	Words      int
	Table      bool // a comparison's table is wanted here
	Passages   []evidence.Passage
	// Wishes are people's words on the report: feedback, or the change that they asked for.
	Wishes []string
	// Existing is the section as it stands, with labels. If Extend is true the reply is
	// only what the passages add to it. Otherwise the reply replaces it, as the Wishes say.
	Existing string
	Extend   bool
	// Again is true if the last attempt came back in the wrong language.
	Again bool
}

// A GradeTask asks whether a section does what its description says.
type GradeTask struct {
	Brief
	Section Topic
	Text    string
}

// A Finished section is checked text as an author reads it back.
type Finished struct {
	Title string
	// Sentences end in their labels. Through all of a task's sections they count from 0.
	Sentences []string
}

// A DistilTask asks for text that rests on the finished sections alone, and cites their labels.
type DistilTask struct {
	Brief
	Shape Shape
	// Section is the one to write. Its ID may be SummaryID or ConclusionID, which have no title.
	Section  Topic
	Words    int
	Wishes   []string
	Finished []Finished
	// Mend also asks for Edits.
	Mend  bool
	Again bool // as in WriteTask
}

// Distilled is a DistilTask's Markdown, and the small edits that the finished sections need.
type Distilled struct {
	Text  string
	Edits []Edit
}

// An Edit drops a sentence that repeats an earlier one (Text is empty), or rewords one that is out of voice.
type Edit struct {
	Sentence int    `json:"sentence"`
	Text     string `json:"text"`
}

// A HopTask is one round of a question, which is the Brief's Topic.
type HopTask struct {
	Brief
	// Context is what the question may refer to: a report's title, or the conversation around it.
	Context  string
	Known    []Finding // from earlier rounds; their labels are among the Passages
	Tried    []string  // queries already made
	Passages []evidence.Passage
}

// A Finding is one cited sentence, and the question that it settles.
type Finding struct {
	Question string
	Text     string
}

// A Step is a round's new findings, and either the answer or what is missing.
type Step struct {
	Findings []Finding
	// Answer is as short as can be, and follows from the findings. It is empty if they fall short.
	Answer string
	// Missing holds facts that can be looked up independently. Each query is best an entity's name.
	Missing []Question
}

// A RuleTask asks about one claim.
type RuleTask struct {
	Brief
	Claim string
	// Doubt is why somebody questions the claim, if anybody does.
	Doubt    string
	Passages []evidence.Passage
}

// Ruled is a ruling, with the passages that decide it. Where passages disagree, the newer prevails.
type Ruled struct {
	Ruling   Ruling
	Passages []int // indexes into the task's
	// Correction is, for a contradicted claim, the same sentence put right, with labels.
	Correction string
}

// A RouteTask is a message under a report. The Brief's Topic is the report's.
type RouteTask struct {
	Brief
	Message string
	// Earlier holds the last few messages and their answers, which Message may refer to.
	Earlier []string
	// Sections are the body's as people number them, from 1; then the summary and the conclusion, by their IDs.
	Sections []Topic
	// Claims are the report's sentences that are nearest to the message.
	Claims []string
}

// An Intent is what a message asks for: changes, else a second look at claims, else an answer.
type Intent struct {
	Changes []SectionWish `json:"changes,omitempty"`
	Doubted []int         `json:"doubted,omitempty"` // indexes into the task's Claims
	// Question is the message put so that it stands alone. For a doubt, it is a search query.
	Question string `json:"question,omitempty"`
}

// A SectionWish is a change to one section.
type SectionWish struct {
	Change Change `json:"change"`
	// Section is the ID of the section to change or remove, or that a new one follows (empty for last).
	Section     string `json:"section,omitempty"`
	Title       string `json:"title,omitempty"`       // of a new section
	Description string `json:"description,omitempty"` // of a new section
	// Scale is the new length as a share of the old: 0.5 for "shorter". 0 keeps it.
	Scale float64 `json:"scale,omitempty"`
	// Queries are empty if the change needs no new facts.
	Queries []string `json:"queries,omitempty"`
}
