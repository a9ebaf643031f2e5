package llmtest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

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

var allowance = regexp.MustCompile(`you have (\d+) (dollars|euros) for this`)

// spendingCap knows one way to set a cap that code does not.
func spendingCap(p *prompt) object {
	found := allowance.FindStringSubmatch(p.field("Request"))
	if found == nil {
		return object{"words": "", "amount": 0, "currency": ""}
	}
	return object{"words": found[0], "amount": json.Number(found[1]), "currency": lo.Ternary(found[2] == "euros", "EUR", "USD")}
}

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
	edits := p.edits(message)
	claims := itemsOf(p.fenced("claims"))
	switch {
	case len(edits) > 0:
		reply["kind"] = "change"
		reply["edits"] = edits
	case doubting.MatchString(message) && len(claims) > 0:
		// A figure that the message quotes outweighs its words.
		weight := func(claim string) float64 {
			return share(message, claim) + float64(boolInt(slices.Contains(figure.FindAllString(claim, -1), figure.FindString(message))))
		}
		claim := slices.MaxFunc(claims, func(a, b string) int { return cmp.Compare(weight(a), weight(b)) })
		reply["kind"] = "doubt"
		reply["flagged"] = []int{slices.Index(claims, claim) + 1}
		reply["question"] = p.leak(figure.ReplaceAllString(claim, ""))
	}
	return reply
}

// edits returns the changes to a report that a message asks for.
func (p *prompt) edits(message string) (edits []object) {
	for _, w := range wishesIn(message, itemsOf(p.fenced("sections"))) {
		edit := object{"action": w.action, "section": w.section, "title": "", "about": "", "scale": w.scale, "queries": []string{}}
		if w.action == "add" {
			edit["section"] = 0
			edit["title"] = w.subject
			edit["about"] = p.section(w.subject).About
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
	return edits
}
