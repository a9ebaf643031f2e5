package llmtest

import (
	"cmp"
	"regexp"
	"strings"
)

// subject is the row and column ahead of a table's cell, or the question ahead of its answer.
var subject = regexp.MustCompile(`^(?:.+? — .+?|The answer to “.+” is): `)

// judged takes a claim apart: its kind, its text and its marks. What follows them is context.
var judged = regexp.MustCompile(`^\((\w+)\) (.*?)((?:` + labels.String() + `)+|$)`)

// judge passes a fact if the sources that it cites have all its words and figures, and an inference if its words are
// somewhere in the prompt's evidence. It leaves calculations, listings and headings to the code that checks them.
func judge(p *prompt) object {
	supported := []int{}
	faults := []object{}
	for i, line := range p.list("Claims:") {
		claim := judged.FindStringSubmatch(line)
		text := subject.ReplaceAllString(claim[2], "")
		stands := true
		switch claim[1] {
		case "fact":
			var quotes string
			for _, s := range p.sources {
				if strings.Contains(claim[3], s.label) {
					quotes += s.whole()
				}
			}
			stands = states(quotes, text)
		case "inference":
			stands = share(text, p.fenced("sources")+p.fenced("asker")+p.fenced("accepted")+englishInference+japaneseInference) == 1
		}
		if stands {
			supported = append(supported, i+1)
		} else {
			faults = append(faults, object{"id": i + 1, "why": "the sources have other words"})
		}
	}
	return object{"faults": faults, "supported": supported}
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
			best = s
			likeness = score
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

func repair(p *prompt) object {
	repairs := []object{}
	for i, claim := range p.list("Claims:") {
		text := ""
		claim, _, _ = strings.Cut(claim, " (fault:")
		s, likeness := p.nearest(labels.ReplaceAllString(claim, ""))
		if likeness >= 0.7 {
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
		reply["ruling"] = "contradicted"
		reply["correction"] = s.String()
	default:
		reply["ruling"] = "unsupported"
		reply["sources"] = []string{}
	}
	return reply
}
