package evidence

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// longCaption is the size in bytes of the longest paragraph that is carried whole as a caption or a unit.
	longCaption = 240
	// longHeader bounds in bytes what each passage of a very wide table repeats.
	longHeader = 4000
)

// tableNote matches a line under a table that names the table or gives its unit.
var tableNote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bin (thousands|millions|billions)\b|^\W*(units?:|(all )?(figures|amounts|values|prices) (are|in) )|単位`)
})

// captionNumber matches the start of a numbered caption.
var captionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:table|表) ?[\d０-９]`) })

// leadIn returns the sentence of b that introduces what follows it, or "".
func leadIn(b Block) string {
	if b.Kind != Prose && b.Kind != Item {
		return ""
	}
	// An item names its subject first, unless it ends by announcing a list.
	first := b.Kind == Item && !strings.HasSuffix(b.Text, ":") && !strings.HasSuffix(b.Text, "：")
	text := b.Text[max(0, len(b.Text)-longSentence):]
	if first {
		text = b.Text[:min(len(b.Text), longSentence)]
	}
	sentences := Sentences(text)
	if len(sentences) == 0 {
		return ""
	}
	sentence := sentences[len(sentences)-1]
	if first {
		sentence = sentences[0]
	}
	if len(sentence) > longPassage {
		return ""
	}
	return sentence
}

// tableLabels returns the caption and the unit of the table that is blocks[start:end].
// They are the last few words before it, and a note after it.
func tableLabels(blocks []Block, start, end int) (labels []string) {
	const maxLines = 3 // a title, a period and a unit
	for i := start - 1; i >= max(0, start-maxLines) && blocks[i].Kind == Prose && blocks[i+1].Ends == 0; i-- {
		text := blocks[i].Text
		nearest := i == start-1
		if len(text) > longCaption {
			if nearest {
				labels = append(labels, leadIn(blocks[i]))
			}
			break
		}
		numbered := captionNumber().MatchString(text)
		isSentence := strings.HasSuffix(text, ".") || strings.HasSuffix(text, "。")
		if !nearest && isSentence && !numbered && !tableNote().MatchString(text) {
			break
		}
		labels = append(labels, text)
		if numbered {
			break
		}
	}
	slices.Reverse(labels)
	if end == len(blocks) || blocks[end].Kind != Prose || len(blocks[end].Text) > longCaption {
		return labels
	}
	// A line that stands just above another table belongs to that one.
	if slices.ContainsFunc(blocks[end:min(len(blocks), end+maxLines)], func(b Block) bool { return b.Kind == Row }) {
		return labels
	}
	note := blocks[end].Text
	hasCaption := slices.ContainsFunc(labels, captionNumber().MatchString)
	if tableNote().MatchString(note) || !hasCaption && captionNumber().MatchString(note) {
		labels = append(labels, note)
	}
	return labels
}

// tableAt returns where the body of the table that starts at blocks[start] begins, and where the table ends.
func tableAt(blocks []Block, start int) (body, end int) {
	isRow := func(i, level int) bool { return i < len(blocks) && blocks[i].Kind == Row && blocks[i].Level == level }
	body = start
	size := 0
	for isRow(body, HeaderRow) {
		size += len(blocks[body].Text)
		body++
	}
	end = max(body, start+1)
	for isRow(end, BodyRow) || isRow(end, GroupRow) {
		end++
	}
	if end == body || size > longHeader {
		return start, end // The header has nothing to label, or is too long to repeat, so it is read as rows.
	}
	return body, end
}

// joinLines joins the lines that are not empty, in memory of its own.
func joinLines(lines ...string) string {
	return strings.Clone(strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }), "\n"))
}

// An outline follows the indentation of a listing, to find the keys or declarations that enclose a line.
type outline struct {
	read    int // bytes
	lines   []string
	indents []int
}

// around returns the lines that enclose the one at an offset, outermost first. Offsets must not go back.
func (o *outline) around(code string, offset int) []string {
	const maxLines = 6
	for o.read <= offset && o.read < len(code) {
		line, _, _ := strings.Cut(code[o.read:], "\n")
		o.read += len(line) + 1
		text := strings.TrimLeft(line, " \t")
		if text == "" {
			continue
		}
		indent := 2 * (len(line) - len(text))
		if strings.HasPrefix(text, "- ") { // In YAML an item may be level with its key.
			indent++
		}
		depth, _ := slices.BinarySearch(o.indents, indent)
		o.indents = append(o.indents[:depth], indent)
		if len(text) > longCaption || strings.Trim(text, "{[ ") == "" {
			text = ""
		}
		o.lines = append(o.lines[:depth], text)
	}
	end := max(len(o.lines)-1, 0)
	return o.lines[max(0, end-maxLines):end]
}
