package llm

import (
	"fmt"
	"sort"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

const (
	// framingTokens is what a chat template adds around the messages.
	framingTokens = 32
	// shortestLine, in characters, is the least that is left of a line that has to be cut.
	shortestLine = 200
)

// A prompt is a job as it is sent.
type prompt struct {
	dialect
	system string
	// user has one message, or two if the first is shared with other calls and so can be cached.
	user      []string
	tokens    int // an estimate, which errs high
	outputCap int
}

func (p prompt) size() int { return p.tokens + p.outputCap }

// fit renders a job within its model's window. The lowest-ranked items go
// first. If the best one alone is too much, the longest lines are cut.
func (ps prompts) fit(j *job) (prompt, error) {
	p := prompt{dialect: j.model.speaks()}
	p.outputCap = min(j.Room+p.headroom, p.longestOutput)
	var err error
	fits := func(keep, lineLength int) bool {
		p.system, p.user, err = ps.render(j.Task, j.Data(keep))
		if err != nil {
			return false
		}
		if lineLength > 0 {
			p.user = lo.Map(p.user, func(text string, _ int) string { return cutLines(text, lineLength) })
		}
		if p.spellSchema {
			p.system += fmt.Sprintf("\nReply with nothing but a JSON object, of this %q schema: %s", j.schema.name, j.schema.json)
		}
		if j.remind {
			p.user[len(p.user)-1] += "\nYour last reply could not be used. Reply with the complete JSON object alone."
		}
		p.tokens = evidence.EstimateTokens(p.system) + lo.SumBy(p.user, evidence.EstimateTokens) + framingTokens
		if !p.noSchema {
			p.tokens += evidence.EstimateTokens(string(j.schema.json))
		}
		return p.size() <= p.window
	}
	if fits(j.Items, 0) || err != nil {
		return p, err
	}
	if keep := sort.Search(j.Items, func(i int) bool { return !fits(i+1, 0) }); keep > 0 {
		fits(keep, 0)
		return p, err
	}
	for length := p.window; !j.Uncut && length >= shortestLine; length = length * 3 / 4 {
		if fits(min(j.Items, 1), length) {
			return p, nil
		}
	}
	// Few replies need half of their room, which may also have been doubled after a cut-off.
	if room := p.window - p.tokens; !j.Uncut && room >= p.outputCap/2 {
		p.outputCap = room
		return p, nil
	}
	return p, errTooLarge(j.model.name)
}

func cutLines(text string, length int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = clip(line, length)
	}
	return strings.Join(lines, "\n")
}

// clip shortens text to a number of characters.
func clip(text string, length int) string {
	for i := range text {
		if length <= 0 {
			return text[:i] + "…"
		}
		length--
	}
	return text
}
