package llmtest

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// A prompt is a request as the model understands it.
type prompt struct {
	Request
	data     string // the user's messages
	unfenced string // the same without what is between tags
	topic    string
	japanese bool
	sources  []source
	echo     bool
}

// A source is one passage.
type source struct{ label, title, heading, date, text string }

// A sentence is one that can be copied, with its mark and the heading that it stood under.
type sentence struct{ text, labels, heading string }

func (s sentence) String() string {
	bare := strings.TrimRight(s.text, ".。")
	return bare + " " + s.labels + s.text[len(bare):]
}

var (
	fence       = regexp.MustCompile(`(?ms)^<[a-z]+>$.*?^</[a-z]+>$`)
	titleLine   = regexp.MustCompile(`^# (.*?)(?: \((\d{4}[\d-]*)\))?\n`)
	passageLine = regexp.MustCompile(`(?s)^(\[S\d+\]) (.*)`)
	labels      = regexp.MustCompile(` ?\[(?:S\d+|=[^\]]*)\]`)
	listItem    = regexp.MustCompile(`(?m)^(?:\d+[.)]|-) (.*)$`)
	figure      = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
)

var linkName = regexp.MustCompile(`\(link\b[^)]*\)`)

func readPrompt(r Request) *prompt {
	p := &prompt{Request: r, data: r.Shared + "\n" + r.User}
	p.unfenced = fence.ReplaceAllString(p.data, "")
	p.topic = clip(strings.TrimSpace(linkName.ReplaceAllString(p.field("Topic"), "")), 120)
	language, _ := evidence.GuessLanguage(p.topic)
	p.japanese = p.field("Language") == "Japanese" || p.field("Language") != "English" && language == "ja"
	p.sources = sourcesIn(p.fenced("sources"))
	return p
}

// sourcesIn reads passages. A line of "#" names the document of those that follow, and one of "##" their heading.
func sourcesIn(text string) (sources []source) {
	var place source
	inPassage := false
	for line := range strings.Lines(text) {
		title := titleLine.FindStringSubmatch(line)
		passage := passageLine.FindStringSubmatch(line)
		switch {
		case title != nil:
			place = source{title: title[1], date: title[2]}
			inPassage = false
		case strings.HasPrefix(line, "## "):
			place.heading = strings.TrimSpace(line[len("## "):])
			inPassage = false
		case passage != nil:
			sources = append(sources, source{passage[1], place.title, place.heading, place.date, passage[2]})
			inPassage = true
		case inPassage:
			sources[len(sources)-1].text += line
		default: // a table's header
			place.heading += " " + strings.TrimSpace(line)
		}
	}
	return sources
}

func (s source) whole() string { return s.title + "\n" + s.heading + "\n" + s.text }

// field returns the rest of the line that begins "name: ".
func field(text, name string) string { return between("\n"+text, "\n"+name+": ", "\n") }

func (p *prompt) field(name string) string { return field(p.unfenced, name) }

func (p *prompt) fenced(tag string) string { return between(p.data, "<"+tag+">\n", "</"+tag+">") }

// list returns the items under a heading.
func (p *prompt) list(heading string) (items []string) {
	_, rest, _ := strings.Cut(p.unfenced, heading+"\n")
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

// number returns the first number in a field.
func (p *prompt) number(name string) int {
	n, _ := strconv.Atoi(figure.FindString(p.field(name)))
	return n
}

// words returns the length that is asked for.
func (p *prompt) words() int {
	if p.japanese {
		return p.number("Length") / 2
	}
	return p.number("Length")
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
	words := distinct(strings.FieldsFunc(p.data, func(r rune) bool { return strings.ContainsRune(" \n.,;:()[]<>\"。、", r) }))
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
				group = append(group, sentence{text, src.label, src.heading})
			}
		}
		groups = append(groups, group)
	}
	return interleave(groups)
}

func interleave(groups [][]sentence) []sentence {
	return lo.UniqBy(lo.Interleave(groups...), func(s sentence) string { return s.text })
}

// byLikeness returns the sentences with those first that have most of a subject's words.
func byLikeness(sentences []sentence, subject string) []sentence {
	scores := lo.SliceToMap(sentences, func(s sentence) (string, float64) { return s.text, share(subject, s.heading+"\n"+s.text) })
	sorted := slices.Clone(sentences)
	slices.SortStableFunc(sorted, func(a, b sentence) int { return cmp.Compare(scores[b.text], scores[a.text]) })
	return sorted
}

var labelsAfterStop = regexp.MustCompile(`([.。])((?:` + labels.String() + `)+)`)

// cited reads back sentences that end in their labels.
func cited(text string) (all []sentence) {
	for _, s := range evidence.Sentences(labelsAfterStop.ReplaceAllString(text, "$2$1")) {
		if found := labels.FindAllString(s, -1); found != nil {
			all = append(all, sentence{text: labels.ReplaceAllString(s, ""), labels: strings.TrimSpace(strings.Join(found, ""))})
		}
	}
	return all
}
