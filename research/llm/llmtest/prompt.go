package llmtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dossier/research/evidence"
)

// A prompt is a request as the model understands it.
type prompt struct {
	Request
	orders   string // the user message without its fenced data
	topic    string
	japanese bool
	sources  []source
	echo     bool
}

type source struct{ label, title, heading, date, text string }

// A sentence is one that can be copied, with its labels.
type sentence struct{ text, labels string }

func (s sentence) String() string {
	bare := strings.TrimRight(s.text, ".。")
	return bare + " " + s.labels + s.text[len(bare):]
}

var (
	fence      = regexp.MustCompile(`(?ms)^<[a-z]+>$.*?^</[a-z]+>$`)
	sourceHead = regexp.MustCompile(`^(\[S\d+\]) ?(.*?)(?: > (.*?))?(?: \((\d{4}-[\d-]+)\))?$`)
	labels     = regexp.MustCompile(` ?\[S\d+\]`)
	listItem   = regexp.MustCompile(`(?m)^(?:\d+[.)]|-) (.*)$`)
	figure     = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
)

func readPrompt(r Request) *prompt {
	p := &prompt{Request: r, orders: fence.ReplaceAllString(r.User, "")}
	p.topic = clip(strings.TrimSpace(strings.ReplaceAll(p.field("Topic"), "(link)", "")), 120)
	language, _ := evidence.GuessLanguage(p.topic)
	p.japanese = p.field("Language") == "Japanese" || p.field("Language") != "English" && language == "ja"
	for line := range strings.Lines(p.fenced("sources")) {
		if m := sourceHead.FindStringSubmatch(strings.TrimSuffix(line, "\n")); m != nil {
			p.sources = append(p.sources, source{label: m[1], title: m[2], heading: m[3], date: m[4]})
		} else if len(p.sources) > 0 {
			p.sources[len(p.sources)-1].text += line
		}
	}
	return p
}

// field returns the rest of the line that begins "name: ".
func (p *prompt) field(name string) string { return between("\n"+p.orders, "\n"+name+": ", "\n") }

func (p *prompt) fenced(tag string) string { return between(p.User, "<"+tag+">\n", "</"+tag+">") }

// list returns the items under a heading.
func (p *prompt) list(heading string) (items []string) {
	_, rest, _ := strings.Cut(p.orders, heading+"\n")
	for line := range strings.Lines(rest) {
		m := listItem.FindStringSubmatch(line)
		if m == nil {
			break
		}
		items = append(items, m[1])
	}
	return items
}

func itemsOf(text string) (items []string) {
	for _, m := range listItem.FindAllStringSubmatch(text, -1) {
		items = append(items, m[1])
	}
	return items
}

// number returns the first number after a phrase of the orders.
func (p *prompt) number(after string) int {
	_, rest, _ := strings.Cut(p.orders, after)
	n, _ := strconv.Atoi(figure.FindString(rest))
	return n
}

// words returns the length that is asked for after a phrase.
func (p *prompt) words(after string) int {
	if p.japanese {
		return p.number(after) / 2
	}
	return p.number(after)
}

func (p *prompt) say(english, japanese string) string {
	if p.japanese {
		return japanese
	}
	return english
}

// leak adds all that the model saw to text, if it is to echo. Made-up and
// rare words tend to be long, so those go first, where no limit cuts them off.
func (p *prompt) leak(text string) string {
	if !p.echo {
		return text
	}
	words := distinct(strings.FieldsFunc(p.User, func(r rune) bool { return strings.ContainsRune(" \n.,;:()[]<>\"。、", r) }))
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return text + " " + strings.Join(words, " ")
}

// sentences returns the sources' whole sentences, one from each in turn.
func (p *prompt) sentences() []sentence {
	var groups [][]sentence
	for _, src := range p.sources {
		var group []sentence
		for _, text := range evidence.Sentences(src.text) {
			if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "。") {
				group = append(group, sentence{text, src.label})
			}
		}
		groups = append(groups, group)
	}
	return interleave(groups)
}

func interleave(groups [][]sentence) (all []sentence) {
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, group := range groups {
			if turn >= len(group) {
				continue
			}
			if more = true; !slices.ContainsFunc(all, func(s sentence) bool { return s.text == group[turn].text }) {
				all = append(all, group[turn])
			}
		}
	}
	return all
}

var labelsAfterStop = regexp.MustCompile(`([.。])((?: ?\[S\d+\])+)`)

// cited reads back sentences that end in their labels.
func cited(text string) (all []sentence) {
	for _, s := range evidence.Sentences(labelsAfterStop.ReplaceAllString(text, "$2$1")) {
		if found := labels.FindAllString(s, -1); found != nil {
			all = append(all, sentence{labels.ReplaceAllString(s, ""), strings.ReplaceAll(strings.Join(found, ""), " ", "")})
		}
	}
	return all
}

// share is how much of a's wording is in b, from 0 to 1.
func share(a, b string) float64 {
	want, have := distinct(evidence.Tokens(a)), evidence.Tokens(b)
	found := slices.DeleteFunc(slices.Clone(want), func(word string) bool { return !slices.Contains(have, word) })
	return float64(len(found)) / float64(max(len(want), 1))
}

// states reports whether text has every word and figure of claim.
func states(text, claim string) bool {
	have := figure.FindAllString(text, -1)
	return share(claim, text) == 1 && !slices.ContainsFunc(figure.FindAllString(claim, -1), func(n string) bool { return !slices.Contains(have, n) })
}

func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	inside, _, _ := strings.Cut(rest, end)
	return inside
}
