package llm

import (
	"fmt"
	"sort"
	"strings"

	"dossier/research/evidence"
)

const (
	// framingTokens is what a chat template adds around two messages.
	framingTokens = 32
	// shortestLine, in characters, is the least that is left of a line that has to be cut.
	shortestLine = 200
)

// A prompt is a job as it is sent.
type prompt struct {
	dialect
	system, user string
	tokens       int // an estimate, which errs high
	outputCap    int
}

func (p prompt) size() int { return p.tokens + p.outputCap }

// fit renders a job within its model's window. The lowest-ranked items go
// first. If the best one alone is too much, the longest lines are cut.
func (ps prompts) fit(j job, s *schema, remind bool) (prompt, error) {
	p := prompt{dialect: j.model.speaks()}
	p.outputCap = min(j.room+p.headroom, p.window/2)
	var err error
	fits := func(keep, lineLength int) bool {
		if p.system, p.user, err = ps.render(j.name, j.data(keep)); err != nil {
			return false
		}
		if lineLength > 0 {
			p.user = cutLines(p.user, lineLength)
		}
		if p.spellSchema {
			p.system += fmt.Sprintf("\nReply with nothing but a JSON object, of this %q schema: %s", j.name, s.json)
		}
		if remind {
			p.user += "\nYour last reply could not be used. Reply with the complete JSON object alone."
		}
		p.tokens = evidence.EstimateTokens(p.system) + evidence.EstimateTokens(p.user) + framingTokens
		if !p.noSchema {
			p.tokens += evidence.EstimateTokens(string(s.json))
		}
		return p.size() <= p.window
	}
	if fits(j.items, 0) || err != nil {
		return p, err
	}
	if keep := sort.Search(j.items, func(i int) bool { return !fits(i+1, 0) }); keep > 0 {
		fits(keep, 0)
		return p, err
	}
	for length := p.window; !j.uncut && length >= shortestLine; length = length * 3 / 4 {
		if fits(min(j.items, 1), length) {
			return p, nil
		}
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
		if length--; length < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// first returns at most the first n items.
func first[T any](items []T, n int) []T { return items[:max(min(n, len(items)), 0)] }

// last returns at most the last n items.
func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
