package method

import (
	"math"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/compose"
	"dossier/research/investigate"
)

// Overrides replace the depths' own numbers. A nil field leaves the depth's.
type Overrides struct {
	Perspectives, Turns *int
	Queries             *int // sent to a public provider for each question
	GapRounds           *int
}

// Prices are for estimates, and for fitting a report to a cap in dollars. A model's is zero if it is unknown.
type Prices struct {
	Writer, Fast research.Price
	Search       float64 // dollars for one public query
}

func (p Prices) known() bool { return p.Writer != research.Price{} && p.Fast != research.Price{} }

// A workload is how much of each stage a run gets.
type workload struct {
	investigate.Effort
	minSections, maxSections int
	words                    int
	// storyline is false if the outline stands in for one.
	storyline bool
	// tight is true if the caps may not pay for every part.
	tight bool
	// searchingReviews is how many reviews may send questions back to be searched for. There is always one review.
	searchingReviews int
	partWords        int
	// grid is the size of the outline's grid, if it has one.
	grid gridSize

	// allowances are the rate limits that it is made to fit. slowed and readsLess are as in research.Estimate.
	allowances        research.Allowances
	slowed, readsLess bool
}

var workloads = map[research.Depth]workload{
	research.Quick: {
		// Its one round of interviews runs beside the plan, so it takes next to no time, and finds what a section's one search misses.
		Effort:      investigate.Effort{Perspectives: 4, Turns: 1, SectionTurns: 1, Queries: 1, Reading: 30_000, Notebook: 60_000},
		minSections: 5, maxSections: 6, words: 1200, searchingReviews: 1,
	},
	research.Standard: {
		Effort:      investigate.Effort{Perspectives: 4, Turns: 3, SectionTurns: 2, Queries: 1, Reading: 26_000, Notebook: 85_000},
		minSections: 4, maxSections: 6, words: 2200, storyline: true, searchingReviews: 1,
	},
	research.Deep: {
		Effort: investigate.Effort{
			Perspectives: 6, Turns: 5, SectionTurns: 3, Queries: 1, Reading: 26_000, Notebook: 150_000, FollowLinks: true,
		},
		minSections: 7, maxSections: 10, words: 4500, storyline: true, searchingReviews: 2,
	},
}

// fullWorkload returns the depth's, with the operator's overrides.
func (m Method) fullWorkload(depth research.Depth) workload {
	w := workloads[depth]
	w.partWords = compose.PartWords
	w.Perspectives = lo.FromPtrOr(m.Overrides.Perspectives, w.Perspectives)
	w.Turns = lo.FromPtrOr(m.Overrides.Turns, w.Turns)
	w.Queries = max(lo.FromPtrOr(m.Overrides.Queries, w.Queries), 1)
	w.searchingReviews = lo.FromPtrOr(m.Overrides.GapRounds, w.searchingReviews)
	if w.Turns == 0 {
		w.Perspectives = 0
	}
	return w
}

// workload is the full one, cut down to the rate limits and to what the assignment may spend.
// It is among the inputs of stored steps, so it depends on nothing that can change under one outline:
// the rate limits are learnt until the first outline is made, and then stay as it recorded them.
func (m Method) workload(a research.Assignment, outline research.Outline) workload {
	allowances := m.allowances(a.Run)
	w := m.fullWorkload(a.Run.Request.Depth)
	w.grid = gridSizeOf(outline)
	w = w.within(allowances, a.Time)
	w.allowances = allowances
	// The forecast is rough, and the last fifth of the caps is a reserve for the check.
	const room = 0.7
	for !w.isLeast() {
		usage := m.forecast(w, w.maxSections, w.words)
		if float64(usage.Tokens()) <= room*float64(a.Tokens) && usage.USD <= room*a.USD {
			break
		}
		w = w.smaller()
	}
	return w
}

// leastReading is in bytes: a handful of passages.
const leastReading = 2500

func (w workload) isLeast() bool { return w.Notebook <= leastReading }

// smaller reads a fifth less. Once readings are short, it holds fewer of them, since each costs its instructions and perhaps a search.
func (w workload) smaller() workload {
	w.Reading = max(w.Reading*4/5, leastReading)
	w.Notebook = max(w.Notebook*4/5, leastReading)
	if w.Reading < 4*leastReading {
		w.Turns = min(w.Turns, 1)
		w.SectionTurns = 1
		w.storyline = false // it would cut the little that was read into many parts, and each pays for the instructions
		w.tight = true
	}
	return w
}

// calls are a number of calls of about one size, in tokens.
type calls struct {
	count                    int
	prompt, reply, outputCap int
}

func (c calls) usage() research.Usage {
	return research.Usage{PromptTokens: c.count * c.prompt, CompletionTokens: c.count * c.reply}
}

// A demand is what a report asks of the models: the fast one's reading, the writer's work, and the fast one's judging.
type demand struct {
	fast, writer, judge calls
	// cells and cellJudge are the fast model's too, for a grid.
	cells, cellJudge calls
	notebook         int // tokens
}

const (
	bytesPerToken = 3.5  // with the passages' labels and headings
	instructions  = 1200 // tokens, in each call
	// The output caps leave room to spare, and the writer's also for thinking.
	fastCap   = 500
	writerCap = 3500
)

// demand is a rule of thumb for a report, from start to end.
func (w workload) demand(sections, words int) demand {
	const (
		writtenPerWord = 3  // tokens: the text with its marks, the storyline and the repairs
		judgedPerWord  = 20 // tokens of cited passages
	)
	if w.grid.alone { // Only a summary is written, from the passages behind the cells.
		w.Perspectives = 0
		w.Notebook = min(w.Reading, w.Notebook)
		sections = 0
		words = 0
	}
	parts := max(words/w.partWords, sections) + 1 // with the summary
	// The storyline and the review read the whole notebook too.
	writings := parts + 2
	notebook := int(float64(w.Notebook) / bytesPerToken)
	return demand{
		notebook: notebook, cells: w.grid.filling(w.Reading), cellJudge: w.grid.judging(),
		fast: calls{
			count:  w.Perspectives*w.Turns + sections*w.SectionTurns,
			prompt: int(float64(w.Reading)/bytesPerToken) + instructions/2, reply: 150, outputCap: fastCap,
		},
		writer: calls{count: writings, prompt: notebook + 2*instructions, reply: words * writtenPerWord / writings, outputCap: writerCap},
		judge:  calls{count: parts, prompt: words * judgedPerWord / parts, outputCap: fastCap},
	}
}

// forecast is what a report's demand comes to, with its paid searches.
func (m Method) forecast(w workload, sections, words int) research.Usage {
	d := w.demand(sections, words)
	fast := d.fast.usage().Plus(d.judge.usage()).Plus(d.cells.usage()).Plus(d.cellJudge.usage())
	writer := d.writer.usage()
	if w.storyline { // its call fills the provider's cache for all the others
		writer.CachedTokens = (d.writer.count - 1) * d.notebook
	}
	usage := fast.Plus(writer)
	usage.USD = m.Prices.Fast.Of(fast) + m.Prices.Writer.Of(writer) + m.Prices.Search*float64(1+d.fast.count*w.Queries+d.cells.count)
	return usage
}

// estimate is for a hosted model that writes about 80 tokens a second.
func (m Method) estimate(w workload, outline research.Outline) research.Estimate {
	const secondsPerRound, secondsToDecide, secondsToWrite = 3, 8, 11
	seconds := max(w.Turns, w.SectionTurns)*secondsPerRound + lo.Ternary(w.storyline, secondsToDecide, 0) + secondsToWrite
	usage := m.forecast(w, len(outline.Sections), outline.Words)
	estimate := research.Estimate{
		Time: time.Duration(seconds) * time.Second, Tokens: usage.Tokens(),
		Allowances: w.allowances, Slowed: w.slowed, ReadsLess: w.readsLess,
	}
	if w.slowed {
		estimate.Time = max(w.demand(len(outline.Sections), outline.Words).timeWithin(w.allowances).Round(time.Minute), time.Minute)
	}
	if m.Prices.known() {
		estimate.USD = math.Ceil(usage.USD*100) / 100
	}
	return estimate
}
