package read

import (
	"cmp"
	"html"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

var (
	adocAttribute = lazyRegexp(`^:([\w-]+):\s*(.*)$`)
	adocReference = lazyRegexp(`\{[\w-]+\}`)
	adocDirective = lazyRegexp(`^(include|image|video|toc)::.*\]$`)
	adocCondition = lazyRegexp(`^(ifdef|ifndef|ifeval|endif)::([^\[]*)\[(.*)\]$`)
	adocTerm      = lazyRegexp(`^(\S.{0,80}?)::+(?:\s+(.*))?$`)
	adocFootnote  = lazyRegexp(`footnote:[\w-]*\[([^\]]*)\]`)
	adocPicture   = lazyRegexp(`(?:icon|image):([^\s\[]+)\[([^\],=]*)[^\]]*\]`)
	adocItem      = lazyRegexp(`^(\*{1,5}|-|\.{1,5}|\d+\.)\s+(.*)$`)
	adocColumns   = lazyRegexp(`cols="?(?:(\d+)\*|([^"\]]*))`)
	// A cell starts with a bar. The columns and rows that it spans, its alignment and its style may come before that.
	// A number with * repeats it, which comes to the same as spanning.
	adocCell = lazyRegexp(`(?:(?:^|\s)(?:(\d*)(?:\.(\d+))?[+*])?[<^>]?(?:\.[<^>])?[adehlms]?)?\|`)
	// adocInline is applied in order.
	adocInline = []struct {
		pattern func() *regexp.Regexp
		to      string
	}{
		{lazyRegexp(`\[\.?line-through\](##[^#]*##|#[^#]*#|\*[^*]*\*)|\+\+\+<(del|s)>.*?</(del|s)>\+\+\+`), gap},
		{lazyRegexp(`image:[^\s\[]+\[[^\]]*\]|\[\[[\w-]+\]\]`), gap},
		{lazyRegexp(`(?:https?://|link:|xref:|mailto:)[^\s\[]*\[([^\]]+)\]|<<[^,>]+, *([^>]+)>>`), "$1$2"},
		{lazyRegexp(`\^([^\s^]+)\^`), raise + "$1" + endScript},
		{lazyRegexp(`(\pL)~([\dA-Za-z]+)~`), "$1" + lower + "$2" + endScript},
		{lazyRegexp("`([^`]+)`|(^|[^\\d*])\\*\\*([^*]+)\\*\\*"), "$1$2$3"},
		{lazyRegexp(`(^|[\s(])(?:\*([^\s*](?:[^*]*[^\s*])?)\*|_([^\s_](?:[^_]*[^\s_])?)_)\B`), "$1$2$3"},
	}
)

// An asciiDoc reads the common forms of AsciiDoc. What it does not know stays as it is written, and included files are not opened.
type asciiDoc struct {
	blocks     []evidence.Block
	attributes map[string]string
	expanded   int // bytes that references to attributes have added
	open       evidence.Block
	lines      []string // of the open block
	options    string   // the line in brackets above the next block
	counts     [listLevels]int
	conditions []bool // whether each that is open holds
	notes      []evidence.Block
}

func readAsciiDoc(text string) evidence.Document {
	a := asciiDoc{attributes: map[string]string{"nbsp": " ", "deg": "°", "plus": "+"}}
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		line, isShown := a.shown(strings.TrimSpace(line))
		if !isShown {
			continue
		}
		isDelimiter := len(line) >= 4 && strings.ContainsAny(line[:1], "-./+") && strings.Trim(line, line[:1]) == ""
		if !isDelimiter && !strings.HasPrefix(line, "|===") && line != ",===" && !isFence(line) {
			a.line(line)
			continue
		}
		a.flush()
		var content string
		content, text = cutFence(text, line[:min(len(line), 4-strings.Count(line[:1], "`"))])
		switch {
		case line[0] == ',' || line[0] == '|' && strings.Contains(strings.ReplaceAll(a.options, `"`, ""), "format=csv"):
			table, _ := readCSV(content) // One that is malformed is left out.
			a.blocks = append(a.blocks, table.Blocks...)
		case line[0] == '|':
			a.table(content)
		case line[0] != '/':
			a.blocks = addListing(a.blocks, content)
		}
		a.options = ""
	}
	a.flush()
	if len(a.notes) > 0 {
		a.notes[0].Ends = 1 // They belong to no section.
	}
	return evidence.Document{Source: evidence.Source{Date: dateIn(a.attributes["revdate"])}, Blocks: append(a.blocks, a.notes...)}
}

// shown returns what is left of a line once conditions have been applied. Only the file's own attributes count as set.
func (a *asciiDoc) shown(line string) (text string, isShown bool) {
	holds := len(a.conditions) == 0 || a.conditions[len(a.conditions)-1]
	condition := adocCondition().FindStringSubmatch(line)
	if condition == nil {
		return line, holds
	}
	isSet := slices.ContainsFunc(strings.Split(condition[2], ","), func(name string) bool { return lo.HasKey(a.attributes, name) })
	holds = holds && (condition[1] == "ifdef" && isSet || condition[1] == "ifndef" && !isSet)
	switch {
	case condition[1] == "endif":
		a.conditions = a.conditions[:max(len(a.conditions)-1, 0)]
	case condition[1] != "ifeval" && condition[3] != "":
		return condition[3], holds
	default:
		a.conditions = append(a.conditions, holds)
	}
	return "", false
}

func (a *asciiDoc) line(line string) {
	attribute := adocAttribute().FindStringSubmatch(line)
	item := adocItem().FindStringSubmatch(line)
	term := adocTerm().FindStringSubmatch(line)
	title := strings.TrimLeft(line, "=")
	switch {
	case strings.HasPrefix(line, "//") || adocDirective().MatchString(line):
	case line == "+" && len(a.lines) == 2 && a.lines[1] == "": // A term's definition follows.
	case line == "" || line == "+" || line == "--" || isRule(line):
		a.flush()
	case attribute != nil:
		a.attributes[attribute[1]] = attribute[2]
	case line[0] == '[' && strings.HasSuffix(line, "]"):
		a.flush()
		a.options += line
	case line[0] == '=' && strings.HasPrefix(title, " "):
		a.flush()
		a.blocks = add(a.blocks, evidence.Block{Kind: evidence.Heading, Level: min(len(line)-len(title), 6), Text: a.inline(title)})
		clear(a.counts[:])
	case item != nil:
		a.flush()
		a.item(item[1], item[2])
	case term != nil:
		a.flush()
		a.open.Kind = evidence.Item
		a.lines = []string{term[1] + ":", term[2]}
	case line[0] == '.' && len(a.lines) == 0 && unicode.IsLetter(firstRune(line[1:])): // a block's title
		a.blocks = add(a.blocks, evidence.Block{Text: a.inline(line[1:])})
	default:
		if len(a.lines) == 0 {
			clear(a.counts[:])
			a.options = ""
		}
		a.lines = append(a.lines, strings.TrimSuffix(line, " +"))
	}
}

func (a *asciiDoc) item(marker, text string) {
	a.open = evidence.Block{Kind: evidence.Item, Level: len(marker) - 1}
	switch marker[0] {
	case '*', '-':
		text = strings.Replace(text, "[*]", "[x]", 1)
	case '.':
		_, start, _ := strings.Cut(strings.TrimSuffix(a.options, "]"), "start=")
		if first, err := strconv.Atoi(start); err == nil {
			a.counts[a.open.Level] = first - 1
		}
		a.counts[a.open.Level]++
		clear(a.counts[a.open.Level+1:])
		style := []string{"", "lowerLetter", "lowerRoman", "upperLetter", "upperRoman"}[a.open.Level]
		text = numeral(a.counts[a.open.Level], style) + ". " + text
	default:
		a.open.Level = 0
		text = marker + " " + text
	}
	a.options = ""
	a.lines = append(a.lines, text)
}

func (a *asciiDoc) flush() {
	if len(a.lines) > 0 {
		a.open.Text = a.inline(strings.Join(a.lines, "\n"))
		a.blocks = add(a.blocks, a.open)
	}
	a.open = evidence.Block{}
	a.lines = nil
}

func (a *asciiDoc) inline(text string) string {
	if !strings.ContainsAny(text, "{[<^~`*_&") {
		return squeeze(text)
	}
	text = adocReference().ReplaceAllStringFunc(text, func(reference string) string {
		value, known := a.attributes[reference[1:len(reference)-1]]
		a.expanded += len(value)
		if !known || a.expanded > maxTextBytes {
			return reference
		}
		return value
	})
	text = adocFootnote().ReplaceAllStringFunc(text, func(note string) string {
		a.notes = add(a.notes, evidence.Block{Text: squeeze(adocFootnote().ReplaceAllString(note, "$1"))})
		return gap
	})
	for _, rule := range adocInline {
		text = rule.pattern().ReplaceAllString(text, rule.to)
	}
	return plain(html.UnescapeString(text))
}

// table reads cells, which may be spread over lines in any way, into rows of the table's width.
func (a *asciiDoc) table(content string) {
	content = strings.TrimSpace(strings.ReplaceAll(content, `\|`, "¦"))
	firstLine, rest, _ := strings.Cut(content, "\n")
	starts := adocCell().FindAllStringSubmatchIndex(content, maxRows)
	var cells []spanCell
	width := 0
	for i, at := range starts {
		end := len(content)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		c := spanCell{text: a.cell(strings.TrimSpace(content[at[1]:end]))}
		c.across, _ = strconv.Atoi(content[max(at[2], 0):max(at[3], 0)])
		c.down, _ = strconv.Atoi(content[max(at[4], 0):max(at[5], 0)])
		cells = append(cells, c)
		if at[1] <= len(firstLine) {
			width += max(c.across, 1)
		}
	}
	columns := adocColumns().FindStringSubmatch(a.options)
	if columns != nil {
		width = strings.Count(columns[2], ",") + 1
		count, _ := strconv.Atoi(cmp.Or(columns[1], columns[2]))
		if width == 1 && count > 0 {
			width = count
		}
	}
	table := spanGrid{grid: grid{blocks: a.blocks}}
	if strings.Contains(a.options, "header") && !strings.Contains(a.options, "noheader") || strings.HasPrefix(rest, "\n") && width > 1 {
		table.headers = 1
	}
	for _, c := range cells {
		table.place(c)
		if len(table.row) >= width {
			table.endRow()
		}
	}
	table.endRow()
	a.blocks = table.end()
}

// cell reads a cell, which may be only an icon.
func (a *asciiDoc) cell(text string) string {
	picture := adocPicture().FindStringSubmatch(text)
	if picture != nil && picture[0] == text {
		return squeeze(cmp.Or(picture[2], markNamed(path.Base(picture[1])), unknownIcon))
	}
	return a.inline(text)
}
