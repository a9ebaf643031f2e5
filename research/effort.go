package research

import (
	"math"
	"time"
)

// Effort overrides the depths' own numbers. A nil field leaves the depth's.
type Effort struct {
	Perspectives, Turns *int
	Queries             *int // for each question
	GapRounds           *int
}

// A workload is how much of each stage a run gets.
type workload struct {
	perspectives, turns, queries, gapRounds int
	minSections, maxSections                int
	words                                   int
	// partWords is the length of a subsection. Subsections are written side by side, so it sets the writing time.
	partWords int
	// appetite multiplies the passages that an author is shown.
	appetite int
}

var workloads = map[Depth]workload{
	Quick:    {queries: 2, gapRounds: 1, minSections: 3, maxSections: 4, words: 1250, partWords: 140},
	Standard: {perspectives: 4, turns: 3, queries: 2, gapRounds: 1, minSections: 4, maxSections: 6, words: 2000, partWords: 180},
	Deep:     {perspectives: 6, turns: 5, queries: 2, gapRounds: 2, minSections: 7, maxSections: 10, words: 4800, partWords: 180},
}

func (j *job) workload() workload {
	rec, effort := j.record(), j.config.Effort
	w := workloads[rec.Request.Depth]
	if j.mixed() && w.perspectives == 0 {
		// Its outline has seen private text, so its sections may not search in public. Interviews must.
		w.perspectives, w.turns = 3, 1
	}
	for field, override := range map[*int]*int{
		&w.perspectives: effort.Perspectives, &w.turns: effort.Turns, &w.queries: effort.Queries, &w.gapRounds: effort.GapRounds,
	} {
		if override != nil {
			*field = *override
		}
	}
	if effort.Turns == nil {
		w.turns = max(w.turns, 1)
	}
	if w.turns == 0 {
		w.perspectives = 0
	}
	if w.queries, w.appetite = max(w.queries, 1), 1; j.config.Author.Verbatim() {
		w.appetite = 3 // reading costs it nothing, and it can use only whole sentences
	}
	return w
}

// estimate is a rule of thumb for a hosted model that writes about 80 tokens a second.
func (j *job) estimate(w workload, words int) Estimate {
	const (
		tokensPerTurn, secondsPerTurn = 1200, 3
		readPerWord, writtenPerWord   = 14, 2 // tokens, over drafting, checking and summing up
		secondsToWrite                = 12
	)
	if j.config.Author.Verbatim() {
		return Estimate{Time: time.Duration(2+w.turns) * time.Second}
	}
	read, written := w.perspectives*w.turns*tokensPerTurn+words*readPerWord, words*writtenPerWord
	usd := (float64(read)*j.config.Price.In + float64(written)*j.config.Price.Out) / 1e6
	return Estimate{
		Time:   time.Duration(w.turns*secondsPerTurn+secondsToWrite) * time.Second,
		Tokens: read + written,
		USD:    math.Ceil(usd*100) / 100,
	}
}
