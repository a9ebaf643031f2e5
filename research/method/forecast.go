package method

import (
	"math"
	"time"

	"github.com/samber/lo"

	"dossier/research"
)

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
	parts := sections + 1 // with the summary
	writings := parts + 1 // with the review
	if w.storyline {
		parts = max(words/w.partWords, sections) + 1
		writings = parts + 2 // with the storyline too
	}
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
