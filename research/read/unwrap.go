package read

import (
	"strings"
	"unicode"

	"dossier/research/evidence"
)

// Text is wrapped at between these many columns. Shorter and longer lines end where their author meant them to.
const minWrap, maxWrap = 36, 140

// unwrap turns the lines of a text file or a PDF page into blocks, and rejoins
// those that were wrapped. known gives the level of headings, by headingKey.
func unwrap(raw []string, known map[string]int) (blocks []evidence.Block) {
	lines := make([]string, len(raw))
	widths := make([]int, len(raw))
	for i, line := range raw {
		lines[i] = squeeze(line)
		widths[i] = columns(lines[i])
	}
	var open evidence.Block
	var text strings.Builder
	flush := func() {
		open.Text = squeeze(text.String())
		blocks = add(blocks, open)
		open = evidence.Block{}
		text.Reset()
	}
	for i, line := range lines {
		if line == "" || isRule(line) {
			flush()
			continue
		}
		wrapped := text.Len() > 0 && wraps(lines, widths, i-1)
		if wrapped && endsSentence(lines[i-1]) && (isArticle(line) || tableCaption().MatchString(line)) {
			wrapped = false
		}
		heading, level := headingAt(lines, i, known, wrapped && !endsSentence(lines[i-1]))
		if level > 0 {
			flush()
			blocks = add(blocks, evidence.Block{Kind: evidence.Heading, Level: level, Text: heading})
			continue
		}
		if item, ok := cutBullet(line); ok {
			flush()
			open.Kind = evidence.Item
			line = item
		} else if !wrapped {
			flush()
		} else if !endsInHyphen(lines[i-1]) {
			text.WriteByte('\n')
		}
		text.WriteString(line)
	}
	flush()
	return blocks
}

// wraps reports whether line i goes on in the next: it is about as long as its
// neighbours, or breaks off in mid-sentence.
func wraps(lines []string, widths []int, i int) bool {
	line := lines[i]
	next := lines[i+1]
	if isTabular(line) && isTabular(next) {
		return false
	}
	if !endsSentence(line) && widths[i] >= minWrap/2 && (unicode.IsLower(firstRune(next)) || strings.ContainsRune(",、，", lastRune(line))) {
		return true
	}
	margin := 0
	for _, w := range widths[max(0, i-1):min(len(widths), i+3)] {
		margin = max(margin, w)
	}
	// Japanese in narrow columns fills each line to the same length.
	if widths[i] >= minWrap/2 && widths[i]+4 >= margin && widths[i] < minWrap && unspaced(lastRune(line)) && unspaced(firstRune(next)) {
		return !endsSentence(line) && !strings.Contains(line, " ") && strings.ContainsAny(line+next, "、。")
	}
	nextWord, _, _ := strings.Cut(next, " ")
	reach := widths[i]
	if !unspaced(firstRune(next)) {
		reach += 1 + len(nextWord)
	}
	return reach >= minWrap && widths[i] <= maxWrap && reach*10 >= margin*8
}

// isTabular is true of a line that may be a table's row: it has bars, ends in a figure, or is largely figures.
func isTabular(line string) bool {
	words := 0
	figures := 0
	for word := range strings.FieldsSeq(line) {
		if words++; unicode.IsDigit(firstRune(word)) && unicode.IsDigit(lastRune(word)) {
			figures++
		}
	}
	return strings.Contains(line, " | ") || unicode.IsDigit(lastRune(line)) ||
		figures >= 2 && figures*4 >= words && !unspaced(lastRune(line))
}

// headingAt returns line i's words and level if it is a heading, and else level 0.
func headingAt(lines []string, i int, known map[string]int, midSentence bool) (string, int) {
	line := lines[i]
	if isArticleCaption(lines, i) {
		return line, 6
	}
	if level := known[headingKey(line)]; level > 0 && !endsSentence(line) && (!midSentence || unicode.IsDigit(firstRune(line))) {
		return line, level
	}
	if len(line) > 200 || midSentence {
		return "", 0
	}
	if text, level := markedHeading(line, "=#"); level > 1 || level == 1 && i == 0 {
		return text, level
	}
	startsBlock := i == 0 || lines[i-1] == "" || isRule(lines[i-1])
	if startsBlock && i+1 < len(lines) && isRule(lines[i+1]) && !endsSentence(line) {
		if lines[i+1][0] == '=' {
			return line, 1
		}
		return line, 2
	}
	if i+1 < len(lines) && unicode.IsLower(firstRune(lines[i+1])) {
		return "", 0
	}
	return line, numberedHeading(line)
}

var (
	articleStart   = lazyRegexp(`^第[\d０-９一二三四五六七八九十百千]+条(の[\d０-９一二三四五六七八九十]+)*( |[(（]|$)`)
	articleCaption = lazyRegexp(`^[(（][^。()（）]+[)）]$`)
)

// isArticle is true of the first line of an article of a Japanese statute or contract.
func isArticle(line string) bool {
	return strings.HasPrefix(line, "第") && articleStart().MatchString(line)
}

// isArticleCaption is true of the words in brackets that stand above such an article, and name it.
func isArticleCaption(lines []string, i int) bool {
	next := i + 1
	if next < len(lines) && lines[next] == "" {
		next++
	}
	return next < len(lines) && isArticle(lines[next]) && articleCaption().MatchString(lines[i])
}

// headArticles makes headings of the captions of articles, in the formats that have them as paragraphs.
func headArticles(blocks []evidence.Block) {
	for i := 1; i < len(blocks); i++ {
		above := &blocks[i-1]
		if above.Kind == evidence.Prose && isArticle(blocks[i].Text) && articleCaption().MatchString(above.Text) {
			above.Kind = evidence.Heading
			above.Level = 6
		}
	}
}

// headingKey is a heading less its number, which a PDF's bookmarks often leave out.
func headingKey(line string) string {
	return strings.ReplaceAll(strings.TrimLeft(line, "0123456789. "), " ", "")
}

// markedHeading reads "## Heading" and "== Heading ==", where marks has that character. Level 0 is no heading.
func markedHeading(line, marks string) (text string, level int) {
	if strings.IndexByte(marks, line[0]) < 0 {
		return "", 0
	}
	mark := line[:1]
	text = strings.TrimLeft(line, mark)
	level = len(line) - len(text)
	if level > 6 || mark == "#" && !unicode.IsSpace(firstRune(text)) ||
		mark == "=" && (level < 2 || !strings.HasSuffix(text, line[:level])) {
		return "", 0
	}
	if bare := strings.TrimRight(text, mark); mark == "=" || strings.HasSuffix(bare, " ") { // but not "C#"
		text = bare
	}
	return strings.TrimSpace(text), level
}

// numberedHeading returns the depth of a line such as "2.1. Method", or 0.
func numberedHeading(line string) int {
	if len(line) > 100 || line[0] < '1' || line[0] > '9' {
		return 0
	}
	rest := strings.TrimLeft(line, "0123456789.")
	number := line[:len(line)-len(rest)]
	title := strings.TrimSpace(rest)
	depth := 1 + strings.Count(strings.TrimSuffix(number, "."), ".")
	if depth < 2 || title == "" || title == rest || strings.ContainsRune(".。,、;:0123456789", lastRune(title)) {
		return 0
	}
	// Without its last dot the number may be a quantity: "3.5 million", "2.4 GHz", "1.2 億円".
	word := []rune(title + " ")
	capitalised := unicode.IsUpper(word[0]) && unicode.IsLower(word[1])
	if strings.HasSuffix(number, ".") || capitalised || unspaced(word[0]) && !strings.ContainsRune("百千万億兆倍％円", word[0]) {
		return min(depth, 6)
	}
	return 0
}

// cutBullet returns a list item without its bullet. A number stays, since it may be a figure.
func cutBullet(line string) (item string, ok bool) {
	switch first := firstRune(line); first {
	case '•', '・', '●', '◦', '▪', '○', '\uF0B7', '\uF0A7':
		return strings.TrimSpace(line[len(string(first)):]), true
	case '-', '*', '+':
		if unicode.IsSpace(firstRune(line[1:])) {
			return strings.TrimSpace(line[1:]), true
		}
	}
	if strings.HasPrefix(line, "[x]") || strings.HasPrefix(line, "[ ]") || strings.ContainsRune("☐☑☒□■✓✗", firstRune(line)) {
		return line, true
	}
	number := strings.TrimPrefix(line, "(")
	rest := strings.TrimLeft(number, "0123456789")
	digits := len(number) - len(rest)
	return line, 0 < digits && digits <= 2 && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
}

// isRule is true of a line drawn with one kind of punctuation.
func isRule(line string) bool {
	return len(line) >= 3 && strings.IndexByte("=-~_*^", line[0]) >= 0 && strings.Trim(line, line[:1]) == ""
}

func endsInHyphen(line string) bool {
	word, ok := strings.CutSuffix(line, "-")
	return ok && unicode.IsLetter(lastRune(word))
}

// columns is the width of a line in a fixed-width font.
func columns(line string) (width int) {
	for _, r := range line {
		if width++; unspaced(r) {
			width++
		}
	}
	return width
}
