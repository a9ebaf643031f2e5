package llmtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"dossier/research/evidence"
)

// prose copies sentences until it has about so many words. It never pads.
func prose(sentences []sentence, words int) string {
	var b strings.Builder
	for i, s := range sentences {
		if words -= evidence.Words(s.text); i > 0 && words < -evidence.Words(s.text)/2 {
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

func answer(p *prompt) object {
	reply := object{}
	if strings.Contains(p.System, "Then ask") {
		reply = ask(p)
	}
	reply["answer"] = prose(p.sentences(), p.words("Answer in about "))
	return reply
}

func write(p *prompt) object {
	if strings.Contains(p.orders, "Give a Markdown table") {
		return object{"text": table(p)}
	}
	existing := cited(p.fenced("existing"))
	sentences := slices.DeleteFunc(p.sentences(), func(s sentence) bool {
		return slices.ContainsFunc(existing, func(e sentence) bool { return states(e.text, s.text) })
	})
	if strings.Contains(p.orders, "Replace the existing text") {
		sentences = append(existing, sentences...)
	}
	return object{"text": prose(sentences, p.words("Length: about "))}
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

// grade finds a gap only in a section that never touches on its own title.
func grade(p *prompt) object {
	title, _, _ := strings.Cut(p.field("Section"), ". ")
	gaps := []object{}
	if text := p.fenced("text"); share(title, text) == 0 && evidence.Words(text) < 60 {
		gaps = append(gaps, object{"topic": title, "query": p.leak(p.topic + " " + title)})
	}
	return object{"gaps": gaps}
}

var numberedLine = regexp.MustCompile(`^\d+\. `)

// distil opens a summary with each section's first sentence, and anything else with its last.
func distil(p *prompt) object {
	var groups [][]sentence
	seen, edits, n := map[string]bool{}, []object{}, 0
	for line := range strings.Lines(p.fenced("findings")) {
		if strings.HasPrefix(line, "#") {
			groups = append(groups, nil)
			continue
		}
		n++
		for _, s := range cited(numberedLine.ReplaceAllString(line, "")) {
			if seen[s.text] {
				edits = append(edits, object{"number": n, "text": ""})
			}
			seen[s.text], groups[len(groups)-1] = true, append(groups[len(groups)-1], s)
		}
	}
	if !strings.Contains(p.orders, "Write the summary") {
		for _, group := range groups {
			slices.Reverse(group)
		}
	}
	reply := object{"text": prose(interleave(groups), p.words("Length: about "))}
	if strings.Contains(p.orders, "\nedits") {
		reply["edits"] = edits
	}
	return reply
}

// subject is the row and column ahead of a table's cell, or the question ahead of its answer.
var subject = regexp.MustCompile(`^(?:.+? — .+?|The answer to “.+” is): `)

// judge passes a claim if the sources that it cites have all its words and figures.
func judge(p *prompt) object {
	supported := []int{}
	for i, claim := range p.list("Claims:") {
		claim, _, _ = strings.Cut(claim, " (context, not evidence")
		var quotes string
		for _, s := range p.sources {
			if strings.Contains(claim, s.label) {
				quotes += s.title + "\n" + s.heading + "\n" + s.text
			}
		}
		if states(quotes, subject.ReplaceAllString(labels.ReplaceAllString(claim, ""), "")) {
			supported = append(supported, i+1)
		}
	}
	return object{"supported": supported}
}

// nearest returns the sentence that has most of the claim's words, figures aside. Of equals, it is the newest.
func (p *prompt) nearest(claim string) (best sentence, likeness float64) {
	dates := map[string]string{}
	for _, s := range p.sources {
		dates[s.label] = s.date
	}
	for _, s := range p.sentences() {
		score := share(figure.ReplaceAllString(claim, " "), figure.ReplaceAllString(s.text, " "))
		if cmp.Or(cmp.Compare(score, likeness), cmp.Compare(dates[s.labels], dates[best.labels]), boolInt(states(s.text, claim))) > 0 {
			best, likeness = s, score
		}
	}
	return best, likeness
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

var faultNote = regexp.MustCompile(` \((?:a number or|misquoted|must name|no source|says more).*`)

func repair(p *prompt) object {
	repairs := []object{}
	for i, claim := range p.list("Claims:") {
		text := ""
		if s, likeness := p.nearest(faultNote.ReplaceAllString(claim, "")); likeness >= 0.7 {
			text = s.String()
		}
		repairs = append(repairs, object{"id": i + 1, "text": text})
	}
	return object{"repairs": repairs}
}

// rule takes a sentence with the claim's words and other figures to contradict it.
func rule(p *prompt) object {
	claim := p.field("Claim")
	s, likeness := p.nearest(claim)
	reply := object{"reason": "", "sources": []string{strings.Trim(s.labels, "[]")}, "ruling": "supported", "correction": ""}
	switch {
	case states(s.text, claim):
	case likeness >= 0.8 && figure.MatchString(claim) && figure.MatchString(s.text):
		reply["ruling"], reply["correction"] = "contradicted", s.String()
	default:
		reply["ruling"], reply["sources"] = "unsupported", []string{}
	}
	return reply
}
