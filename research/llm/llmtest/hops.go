package llmtest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"dossier/research/evidence"
)

var (
	properName   = regexp.MustCompile(`(?:\b(?:The|An?|When|Who|What|Where|Which|How|Is|Does|Did) )?(\p{Lu}\pL+(?: \p{Lu}\pL+)+)?`)
	asksFigure   = regexp.MustCompile(`(?i)\b(when|year|how (many|much))\b|いつ|何年|いくつ|いくら`)
	questionWord = regexp.MustCompile(`(?i)\b(when|who|what|where|which|how|many|much)\b|いつ|何年|いくつ|いくら|ですか|ますか`)
)

// newName returns the first name of two or more words in text that seen lacks.
func newName(text, seen string) string {
	for _, m := range properName.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(seen, m[1]) {
			return m[1]
		}
	}
	return ""
}

// unsettled returns the question's words that text lacks. "Designed" settles "designer".
func unsettled(question, text string) []string {
	have := evidence.Tokens(text)
	return slices.DeleteFunc(distinct(evidence.Tokens(questionWord.ReplaceAllString(question, " "))), func(word string) bool {
		return slices.Contains(have, word)
	})
}

// hop follows names: each finding is the sentence about the last name that settles most of the question.
func hop(p *prompt) object {
	question := p.field("Question")
	chain := ""
	name := newName(question, "")
	var last sentence
	follow := func(s sentence) {
		name = newName(s.text, question+chain)
		chain += s.text + "\n"
		last = s
	}
	for _, s := range cited(strings.Join(p.list("Known:"), "\n")) {
		follow(s)
	}
	findings := []object{}
	for chain == "" || name != "" {
		var best sentence
		open := len(unsettled(question, chain+name))
		for _, s := range p.sentences() {
			n := len(unsettled(question, chain+s.text))
			if n < open && strings.Contains(s.text, name) {
				best = s
				open = n
			}
		}
		if best.text == "" || name == "" && 2*open > len(unsettled(question, "")) {
			break
		}
		findings = append(findings, object{"topic": cmp.Or(name, question), "fact": best.String()})
		follow(best)
	}

	if chain == "" || name != "" && len(unsettled(question, chain)) > 0 {
		next := object{"topic": cmp.Or(name, question), "query": p.leak(cmp.Or(name, question))}
		return object{"findings": findings, "answered": false, "answer": "", "next": []object{next}}
	}
	short := name
	if asksFigure.MatchString(question) {
		short = figure.FindString(last.text)
	}
	answer := sentence{text: cmp.Or(short, last.text), labels: last.labels}
	return object{"findings": findings, "answered": true, "answer": answer.String(), "next": []object{}}
}

var wantsTheWeb = regexp.MustCompile(`(?i)true|reputation|本当|評判`)

// propose wants the web for the first name in the sources, if the request asks for a second opinion.
func propose(p *prompt) object {
	queries := []string{}
	for _, s := range p.sentences() {
		if len(queries) == 0 && wantsTheWeb.MatchString(p.field("Request")) && newName(s.text, "") != "" {
			queries = append(queries, newName(s.text, ""))
		}
	}
	return object{"queries": queries}
}
