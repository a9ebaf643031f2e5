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
	chain, name := "", newName(question, "")
	var last sentence
	follow := func(s sentence) {
		name = newName(s.text, question+chain)
		chain, last = chain+s.text+"\n", s
	}
	for _, s := range cited(strings.Join(p.list("Known:"), "\n")) {
		follow(s)
	}
	findings := []object{}
	for chain == "" || name != "" {
		best, open := sentence{}, len(unsettled(question, chain+name))
		for _, s := range p.sentences() {
			if n := len(unsettled(question, chain+s.text)); n < open && strings.Contains(s.text, name) {
				best, open = s, n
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

var doubting = regexp.MustCompile(`(?i)come from|out of date|outdated|wrong|are you sure|really|根拠|古い|間違|本当`)

// intents tells what a message wants by its words. The first that matches counts.
var intents = []struct {
	kind  string
	words *regexp.Regexp
}{
	{"stop", regexp.MustCompile(`(?i)pull the plug|もう十分`)},
	{"note", regexp.MustCompile(`(?i)keep in mind`)},
	{"retell", regexp.MustCompile(`(?i)^translate|bullets for|訳して`)},
	{"export", regexp.MustCompile(`(?i)\b(?:excel|word file|docx|xlsx|csv)\b|エクセル`)},
	{"watch", regexp.MustCompile(`(?i)\brerun\b|\bwatch(?:ing)?\b|\bevery (?:day|week|\w+day)|毎[日週月]`)},
	{"report", regexp.MustCompile(`(?i)^(?:research|write a report)|調査して`)},
	{"unable", regexp.MustCompile(`(?i)^(?:email|book)\b|予約して`)},
	{"cap", regexp.MustCompile(`(?i)pocket change`)},
	{"nothing", regexp.MustCompile(`(?i)^(?:wow|lol)\b|なるほど`)},
	{"change", regexp.MustCompile(`(?i)\bpart \d`)},
	{"check", regexp.MustCompile(`(?i)check (?:the|this|its) .*claims`)},
	{"doubt", regexp.MustCompile(`(?i)is this true|これ本当`)},
}

var pronoun = regexp.MustCompile(`(?i)\b(?:s?he|this|it)\b|彼女?|これ`)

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

var wantsTheWeb = regexp.MustCompile(`(?i)true|reputation|本当|評判`)

// translate cannot, and so gives each line back as it is.
func translate(p *prompt) object { return object{"lines": itemsOf(p.fenced("text"))} }

func route(p *prompt) object {
	message := p.field("Message")
	reply := object{
		"kind": "question", "refers": pronoun.MatchString(message), "question": p.leak(message),
		"language": "", "words": 0, "of_answer": false, "flagged": []int{}, "edits": []object{},
	}
	// A pronoun stands for the last answer.
	if _, answers, found := strings.Cut(p.fenced("earlier"), " → "); found {
		last := strings.Split(answers, " → ")
		answer, _, _ := strings.Cut(last[len(last)-1], "\n")
		reply["question"] = p.leak(pronoun.ReplaceAllLiteralString(message, answer))
	}
	for _, intent := range intents {
		if !intent.words.MatchString(message) {
			continue
		}
		reply["kind"] = intent.kind
		if strings.Contains(message, "Japanese") || strings.Contains(message, "日本語") {
			reply["language"] = "ja"
		}
		if strings.Contains(message, "bullets") {
			reply["words"] = 60
		}
		if intent.kind != "change" {
			return reply
		}
	}
	var edits []object
	for _, w := range wishesIn(message, itemsOf(p.fenced("sections"))) {
		edit := object{"action": w.action, "section": w.section, "title": "", "about": "", "scale": w.scale, "queries": []string{}}
		if w.action == "add" {
			edit["section"], edit["title"], edit["about"] = 0, w.subject, p.section(w.subject).About
		}
		if w.action == "add" || w.scale > 1 {
			edit["queries"] = []string{p.leak(p.topic + " " + w.subject)}
		}
		edits = append(edits, edit)
	}
	if tableWish.MatchString(message) {
		table := slices.IndexFunc(itemsOf(p.fenced("sections")), func(title string) bool { return strings.Contains(title, "(a table") })
		edits = []object{{"action": "rewrite", "section": table + 1, "title": "", "about": "", "scale": 0, "queries": []string{}}}
	}
	claims := itemsOf(p.fenced("claims"))
	switch {
	case len(edits) > 0:
		reply["kind"], reply["edits"] = "change", edits
	case doubting.MatchString(message) && len(claims) > 0:
		// A figure that the message quotes outweighs its words.
		weight := func(claim string) float64 {
			return share(message, claim) + float64(boolInt(slices.Contains(figure.FindAllString(claim, -1), figure.FindString(message))))
		}
		claim := slices.MaxFunc(claims, func(a, b string) int { return cmp.Compare(weight(a), weight(b)) })
		reply["kind"], reply["flagged"] = "doubt", []int{slices.Index(claims, claim) + 1}
		reply["question"] = p.leak(figure.ReplaceAllString(claim, ""))
	}
	return reply
}
