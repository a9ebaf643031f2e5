package check

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/language"
)

// longestHeading is in words. Anything longer is a statement, and is checked as one.
const longestHeading = 16

var (
	headingLine = regexp.MustCompile(`^#{1,6}\s+(.*?)(?:\s+#+)?$`)
	boldLine    = regexp.MustCompile(`^\*\*([^*]+?)[:：]?\*\*[:：]?$`)
	itemLine    = regexp.MustCompile(`^(?:[-*+]\s+|[•・●]\s*)(.*)`)
	stepLine    = regexp.MustCompile(`^[0-9０-９]{1,2}(?:[.)]\s+|[．）]\s*)([^0-9０-９].*|[0-9].*\s.*)`)
	firstStep   = regexp.MustCompile(`^[1１][.)．）]`)
	ruleLine    = regexp.MustCompile(`^(?:[-*_=] ?){3,}$`)
	sourcesLine = regexp.MustCompile(`(?i)^[#*_(（【\s]*(?:references?|sources?(?: cited| used)?|bibliography|citations|works cited|` +
		`further reading|footnotes|quellen|fuentes|références|参考(?:文献|資料)?|引用(?:文献|元)?|出典|情報源)[*_】\s]*(?:[:：](.*))?$`)
	entryLine   = regexp.MustCompile(`^(?:[-*+] |[0-9]+\. )?\[\^?S?[0-9]+\][:\s]*(.*)`)
	midSentence = regexp.MustCompile(`(?:\bal|etc|vs|Inc|Ltd|\.[A-Za-z])\.$`)
)

// Parse takes a model's Markdown apart. Labels become Quotes that have no
// Text yet. Invented labels, URLs, bibliographies and markup go.
func Parse(markdown string, shown []evidence.Passage) []Block {
	p := parser{cleaner: cleaner{shown: shown}}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown), "\n")
	for len(lines) > 0 {
		prose := slices.IndexFunc(lines, isFence)
		if prose < 0 {
			prose = len(lines)
		}
		p.prose(lines[:prose])
		lines = p.fenced(lines[prose:])
	}
	return p.blocks
}

// prose reads lines that have no fence among them.
func (p *parser) prose(lines []string) {
	lines = p.withoutBibliography(lines)
	for len(lines) > 0 {
		if n := tableLength(lines); n > 0 {
			p.flush()
			p.blocks = append(p.blocks, p.table(lines[:n])...)
			lines = lines[n:]
			continue
		}
		p.line(lines[0])
		lines = lines[1:]
	}
	p.flush()
}

type parser struct {
	cleaner
	blocks  []Block
	kind    Kind     // of the open block
	open    []string // its lines
	resumes bool     // as in Block
}

func (p *parser) line(raw string) {
	line := strings.TrimSpace(raw)
	// A quoted shell prompt or comment is neither a heading nor a block quote.
	if at := labels.FindStringIndex(line); at != nil && strings.IndexAny(line, "#>") == 0 && p.copied(strings.TrimSpace(line[:at[0]])) {
		p.start(Paragraph, line)
		return
	}
	for strings.HasPrefix(line, "> ") {
		line = strings.TrimSpace(line[1:])
	}
	if line == "" || ruleLine.MatchString(line) {
		p.flush()
	} else if m := headingLine.FindStringSubmatch(line); m != nil {
		p.heading(m[1], m[1])
	} else if m := boldLine.FindStringSubmatch(line); m != nil {
		p.heading(m[1], line)
	} else if m := itemLine.FindStringSubmatch(line); m != nil {
		p.start(Item, m[1])
	} else if m := stepLine.FindStringSubmatch(line); m != nil {
		p.start(Step, m[1])
		p.resumes = lo.LastOrEmpty(p.blocks).Kind == Paragraph && !firstStep.MatchString(line)
	} else if len(p.open) > 0 && (p.kind == Paragraph || raw != line || anyMark.FindString(line) == line) {
		p.open = append(p.open, line)
	} else {
		p.start(Paragraph, line)
	}
}

// heading adds a heading, or if its text is really a statement, the paragraph.
func (p *parser) heading(text, paragraph string) {
	p.flush()
	isBold := text != paragraph
	switch title := p.claim(text).Text; {
	case evidence.Words(title) > longestHeading || (isBold || anyMark.MatchString(text)) && endsSentence(title):
		p.start(Paragraph, paragraph)
		p.flush()
	case title != "":
		p.blocks = append(p.blocks, Block{Kind: Heading, Title: title})
	}
}

func (p *parser) start(kind Kind, line string) {
	p.flush()
	p.kind = kind
	p.open = []string{withPlainLabel(line)}
}

func (p *parser) flush() {
	var text strings.Builder
	for i, line := range p.open {
		line = p.clean(line)
		text.WriteString(line)
		if last, _ := utf8.DecodeLastRuneInString(line); strings.HasSuffix(line, markClose) {
			text.WriteByte('\n') // a line that ends in a label is complete
		} else if i < len(p.open)-1 && !language.Unspaced(last) {
			text.WriteByte(' ')
		}
	}
	if claims := p.sentences(text.String()); len(claims) > 0 {
		claims[0].Lead = p.leadOf(p.open[0], claims[0].Text)
		if len(claims) > 1 && claims[0].isBareLabel() { // like a lead-in, it is judged on what it introduces
			claims[0].Kind = Inference
			claims[0].Quotes = claims[1].Quotes
		}
		p.blocks = append(p.blocks, Block{Kind: p.kind, Claims: claims, Resumes: p.resumes})
	}
	p.open = nil
	p.resumes = false
}

// sentences splits marked text, and gives each citation to the sentence that it is in or follows.
func (p *parser) sentences(marked string) (claims []Claim) {
	type cite struct {
		at    int
		marks string
	}
	var cites []cite
	var plain strings.Builder
	done := 0
	for _, at := range mark.FindAllStringIndex(marked, -1) {
		plain.WriteString(marked[done:at[0]])
		cites = append(cites, cite{plain.Len(), marked[at[0]:at[1]]})
		// A label beside a full stop settles what the splitter could only guess.
		before := marked[done:at[0]]
		after := marked[at[1]:]
		done = at[1]
		if strings.HasPrefix(after, ". ") {
			plain.WriteString(".\n")
			done++
		} else if next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " ")); endsSentence(before) && !continues(before, next) {
			plain.WriteByte('\n')
		}
	}
	text := plain.String() + marked[done:]

	var starts []int
	done = 0
	for _, sentence := range evidence.Sentences(text) {
		start := done + strings.Index(text[done:], sentence)
		done = start + len(sentence)
		sentence = tidyText(sentence)
		if strings.ContainsFunc(sentence, isAlphanumeric) {
			claims = append(claims, Claim{Kind: Fact, Text: sentence})
			starts = append(starts, start)
		}
	}
	if len(claims) == 0 {
		return nil
	}
	marks := make([]string, len(claims))
	for _, c := range cites {
		i, _ := slices.BinarySearch(starts, c.at)
		marks[max(i-1, 0)] += c.marks
	}
	for i := len(claims) - 1; i >= 0; i-- {
		claims[i] = p.withMarks(claims[i], marks[i])
		switch {
		case marks[i] != "":
		case i+1 < len(claims) && claims[i+1].IsReasoned(): // one mark may close a whole line of thought
			claims[i].Kind = Inference
			claims[i].Quotes = claims[i+1].Quotes
		case leadsIn(claims[i].Text): // "The options are:" has nothing to cite
			claims[i].Kind = Inference
		}
	}
	return claims
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"”’)`))
	return strings.ContainsRune(".!?。！？", last)
}

// continues reports whether a sentence goes on past a full stop, as after "et al.".
func continues(before string, next rune) bool {
	isLowerCase := next >= 'a' && next <= 'z'
	return strings.ContainsRune(",;:.)」』）", next) || isLowerCase && (midSentence.MatchString(before) || !strings.HasSuffix(before, "."))
}

// withoutBibliography drops a list of sources. "Sources" may also head real text, which stays.
func (p *parser) withoutBibliography(lines []string) (kept []string) {
	inside := false
	for _, raw := range lines {
		line := strings.TrimSpace(raw)
		if m := sourcesLine.FindStringSubmatch(line); m != nil && !p.isCitedSentence(m[1]) {
			inside = strings.Trim(m[1], "*_ ") == ""
			continue
		}
		inside = inside && !headingLine.MatchString(line)
		if m := entryLine.FindStringSubmatch(line); m != nil && m[1] != "" && (inside || bareURL.MatchString(line) || p.isTitle(m[1])) {
			continue
		}
		if !inside || line == "" || p.isCitedSentence(line) {
			kept = append(kept, raw)
		}
	}
	return kept
}

func (p *parser) isCitedSentence(line string) bool {
	c := p.claim(line)
	return len(c.Quotes) > 0 && endsSentence(c.Text) && evidence.Words(c.Text) > 3 && !bareURL.MatchString(line)
}

func (p *parser) isTitle(text string) bool {
	return slices.ContainsFunc(p.shown, func(s evidence.Passage) bool { return squeeze(s.Source.Title) == squeeze(text) })
}
