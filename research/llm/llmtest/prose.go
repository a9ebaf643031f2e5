package llmtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// prose copies sentences until it has about so many words. It never pads.
func prose(sentences []sentence, words int) string {
	var b strings.Builder
	for i, s := range sentences {
		words -= evidence.Words(s.text)
		if i > 0 && words < -evidence.Words(s.text)/2 {
			break
		}
		if i%4 == 0 {
			b.WriteString("\n\n")
		} else {
			b.WriteString(" ")
		}
		b.WriteString(s.String())
	}
	return strings.TrimSpace(b.String())
}

// report fills in the fields of the shared reply format that a task leaves empty.
func report(own object) object {
	return lo.Assign(object{"text": "", "figures": []string{}, "parts": []object{}, "edits": []object{}, "lookups": []object{}}, own)
}

// storyline shares the parts evenly among the sections. The first part of a comparison is a table.
func storyline(p *prompt) object {
	sections := itemsOf(p.fenced("sections"))
	aspects := strings.Split(p.say(" basics| in practice| limits| prospects", "の基礎|の実際|の限界|の見通し"), "|")
	var parts []object
	for i := range min(p.number("Count"), len(sections)*len(aspects)) {
		title, _, _ := strings.Cut(sections[i%len(sections)], ": ")
		point := title
		if i == 0 && comparing.MatchString(p.topic) {
			point += " (table)"
		}
		parts = append(parts, object{"section": 1 + i%len(sections), "heading": title + aspects[i/len(sections)], "point": point})
	}
	return report(object{"text": lo.FirstOrEmpty(p.sentences()).text, "parts": parts})
}

func write(p *prompt) object {
	part := p.field("Part")
	parts := itemsOf(p.fenced("storyline"))
	place := slices.IndexFunc(parts, func(line string) bool { return strings.HasPrefix(line, part+": ") })
	existing := cited(p.fenced("existing"))
	fresh := lo.Reject(byLikeness(p.sentences(), part), func(s sentence, _ int) bool {
		return slices.ContainsFunc(existing, func(e sentence) bool { return states(e.text, s.text) })
	})
	var text string
	switch {
	case p.field("Mode") == "extend":
		text = prose(fresh, p.words())
	case len(existing) > 0 || len(parts) == 0 || part != "summary" && place < 0:
		text = prose(append(existing, fresh...), p.words())
	case part == "summary":
		text = prose(interleave(shareOut(p.sentences(), parts)), p.words())
	case strings.HasSuffix(p.field("Point"), "(table)"):
		text = table(p)
	default:
		own := shareOut(p.sentences(), parts)[place]
		text = prose(own, p.words())
		if place%2 == 0 && len(own) > 0 {
			text += p.infer(own[0])
		}
	}
	return report(object{"text": text})
}

// shareOut lets the parts take turns to pick the sentence that suits them best, so that no two say the same.
func shareOut(sentences []sentence, parts []string) [][]sentence {
	wanted := lo.Map(parts, func(part string, _ int) []sentence {
		name, _, _ := strings.Cut(part, ": ")
		return byLikeness(sentences, name)
	})
	shares := make([][]sentence, len(parts))
	taken := map[string]bool{}
	for turn := 0; turn < len(sentences) && len(parts) > 0; turn++ {
		i := turn % len(parts)
		pick, _ := lo.Find(wanted[i], func(s sentence) bool { return !taken[s.text] })
		taken[pick.text] = true
		shares[i] = append(shares[i], pick)
	}
	return shares
}

// The only thought that the model has of its own, in each language.
const englishInference, japaneseInference = "On balance, “%s” deserves attention.", "したがって「%s」は注目に値する。"

// infer returns an inference from a sentence's first words, if it has a few ahead of any figure or punctuation.
func (p *prompt) infer(s sentence) string {
	end := strings.IndexFunc(s.text, func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) })
	words := strings.TrimSpace(clip(s.text[:end], 40))
	if evidence.Words(words) < 3 {
		return ""
	}
	return " " + sentence{text: fmt.Sprintf(p.say(englishInference, japaneseInference), words), labels: "[=" + s.labels[1:]}.String()
}

var optionBreak = regexp.MustCompile(`(?i)^compare | (?:vs\.?|versus|and|with) |と|の比較.*|を比較.*| for .*|[.?:].*`)

// table has a row for each option that the topic names. One cell holds a figure, if the sources have one.
func table(p *prompt) string {
	rows := []string{p.say("| Option | What it is | In figures |", "| 選択肢 | 概要 | 数値 |"), "| --- | --- | --- |"}
	for _, option := range distinct(optionBreak.Split(p.topic, -1)) {
		cells := []string{"unknown", "unknown"}
		for _, s := range slices.Backward(p.sentences()) {
			if share(option, s.text) == 1 {
				cells[min(len(figure.FindString(s.text)), 1)] = s.String()
			}
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", capital(option), cells[0], cells[1]))
	}
	return strings.Join(rows, "\n")
}

// review asks for no edits, and looks up what a section without a sentence was to say.
func review(p *prompt) object {
	lookups := []object{}
	for i, section := range itemsOf(p.fenced("sections")) {
		title, _, _ := strings.Cut(section, ": ")
		if strings.Contains(p.fenced("text"), "## "+title+"\n## ") {
			lookups = append(lookups, object{"section": i + 1, "topic": title, "query": p.leak(p.topic + " " + title)})
		}
	}
	return report(object{"lookups": lookups})
}
