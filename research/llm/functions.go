package llm

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// A title of this many characters, and this many headings, tell what a page is about.
const titleLength, maxHeadings = 80, 8

// fences are the tags that the prompts put around data.
const fences = "sources|pages|findings|existing|text|context|sections|claims|earlier|wishes|asker|accepted|storyline|table"

var (
	fenceTag  = regexp.MustCompile(`(?i)<(\s*/?\s*(?:` + fences + `)\s*)>`)
	label     = regexp.MustCompile(` ?\[(S\d+)\]`)
	numbering = regexp.MustCompile(`^(\d+\.)+[\s\pZ]+`)
)

var languageNames = map[string]string{
	"ar": "Arabic", "de": "German", "en": "English", "es": "Spanish", "fr": "French", "hi": "Hindi",
	"it": "Italian", "ja": "Japanese", "ko": "Korean", "pt": "Portuguese", "ru": "Russian", "zh": "Chinese",
}

// functions are those that templates may call. docs/models.md lists them.
func functions(structure string) template.FuncMap {
	return template.FuncMap{
		"structure": func() string { return structure },
		"sources":   sources,
		"pages":     pages,
		"line":      line,
		"request":   request,
		"lines":     lines,
		"join":      func(items []string) string { return line(strings.Join(items, "; ")) },
		"inc":       func(i int) int { return i + 1 },
		"language":  func(code string) string { return cmp.Or(languageNames[code], "ISO 639-1 code "+code) },
		"length":    length,
	}
}

// lines keeps text from closing the fence around it, or the message that it is in.
func lines(text string) string {
	return divider.ReplaceAllString(fenceTag.ReplaceAllString(strings.TrimSpace(text), "($1)"), "—")
}

// line also keeps it from passing for another entry of a list.
func line(text string) string { return lines(strings.Join(strings.Fields(text), " ")) }

// request is line for a person's words. Each link is named by its site and page, so that a model can tell them apart without an address.
func request(text string) string {
	return webAddress.ReplaceAllStringFunc(line(text), func(link string) string {
		_, address, _ := strings.Cut(link, "//")
		address, _, _ = strings.Cut(cmp.Or(address, link), "?")
		parts := lo.Compact(strings.Split(strings.TrimPrefix(address, "www."), "/"))
		return "(link: " + strings.Join(lo.Uniq([]string{lo.FirstOrEmpty(parts), lo.LastOrEmpty(parts)}), ", ") + ")"
	})
}

// sources shows passages under their labels. A line of "#" names the document, and one of "##" the
// headings and the table's header, of all the passages up to the next. An empty passage is left out.
func sources(passages []evidence.Passage) string {
	if len(passages) == 0 {
		return ""
	}
	// A page must not pass its words off as another passage's, or as another document's.
	inert := func(text string) string {
		return strings.ReplaceAll(label.ReplaceAllString(lines(text), " ($1)"), "\n#", "\n #")
	}
	var b strings.Builder
	var document evidence.Source
	var place string
	for i, p := range passages {
		if p.Text == "" {
			continue
		}
		if p.Source != document {
			document = p.Source
			place = ""
			fmt.Fprintln(&b, "#", inert(line(titleOf(p.Source))))
		}
		if here := placeOf(p); here != place {
			place = here
			fmt.Fprintln(&b, "##", inert(here))
		}
		fmt.Fprintf(&b, "[%s] %s\n", check.Label(i), inert(p.Text))
	}
	return "<sources>\n" + b.String() + "</sources>"
}

func titleOf(s evidence.Source) string {
	if s.Date == "" {
		return clip(s.Title, titleLength)
	}
	return clip(s.Title, titleLength) + " (" + s.Date + ")"
}

// placeOf gives a passage's nearest headings. The last may be the name of a setting, or a list's lead-in, and is kept longer.
func placeOf(p evidence.Passage) string {
	const nearest = 3
	var path []string
	for _, heading := range p.Headings[max(len(p.Headings)-nearest, 0):] {
		heading = numbering.ReplaceAllString(heading, "")
		if !strings.HasSuffix(p.Source.Title, heading) {
			path = append(path, line(clip(heading, 3*titleLength)))
		}
	}
	return strings.TrimSpace(strings.Join(path, " > ") + "\n" + p.Columns)
}

// pages shows how the first n pages are organised.
func pages(n int, layouts []research.Layout) string {
	if len(layouts) == 0 {
		return ""
	}
	var b strings.Builder
	for _, l := range lo.Take(layouts, n) {
		headings := []string{l.Title}
		for _, h := range l.Headings {
			headings = append(headings, clip(numbering.ReplaceAllString(h, ""), titleLength))
		}
		headings = lo.Take(lo.Uniq(lo.Compact(headings)), 1+maxHeadings)
		if len(headings) > 0 {
			fmt.Fprintln(&b, line(clip(headings[0], titleLength)+": "+strings.Join(headings[1:], "; ")))
		}
	}
	return "<pages>\n" + b.String() + "</pages>"
}

// length states a number of words as the language counts them.
func length(language string, words int) string {
	if language == "ja" || language == "zh" {
		return fmt.Sprintf("%d字", 2*words)
	}
	return fmt.Sprintf("%d words", words)
}
