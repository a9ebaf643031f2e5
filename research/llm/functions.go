package llm

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// A title of this many characters, and this many headings, tell what a page is about.
const titleLength, maxHeadings = 80, 8

var (
	// fenceTag matches the tags that the prompts put around data.
	fenceTag  = regexp.MustCompile(`(?i)<(\s*/?\s*(?:sources|pages|findings|existing|text|context|sections|claims|earlier)\s*)>`)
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
		"structure":  func() string { return structure },
		"sources":    sources,
		"pages":      pages,
		"line":       line,
		"lines":      lines,
		"join":       func(items []string) string { return line(strings.Join(items, "; ")) },
		"unlabelled": func(text string) string { return label.ReplaceAllString(text, "") },
		"inc":        func(i int) int { return i + 1 },
		"language":   func(code string) string { return cmp.Or(languageNames[code], "ISO 639-1 code "+code) },
		"length":     length,
	}
}

// lines keeps text from closing the fence around it.
func lines(text string) string { return fenceTag.ReplaceAllString(strings.TrimSpace(text), "($1)") }

// line also keeps it from passing for another entry of a list.
func line(text string) string { return lines(strings.Join(strings.Fields(text), " ")) }

// sources shows passages under their labels, with what is known of where each is from.
func sources(passages []evidence.Passage) string {
	if len(passages) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("<sources>\n")
	for i, p := range passages {
		head := clip(p.Source.Title, titleLength)
		if heading := numbering.ReplaceAllString(strings.Join(last(p.Headings, 1), ""), ""); !strings.Contains(p.Source.Title, heading) {
			head += " > " + clip(heading, titleLength)
		}
		if p.Source.Date != "" {
			head += " (" + p.Source.Date + ")"
		}
		// A page must not pass its words off as another source's.
		text := label.ReplaceAllString(line(head)+"\n"+lines(p.Columns+"\n"+p.Text), " ($1)")
		fmt.Fprintf(&b, "[%s] %s\n", check.Label(i), text)
	}
	return b.String() + "</sources>"
}

// pages shows how the first n pages are organised.
func pages(n int, layouts []research.Layout) string {
	if len(layouts) == 0 {
		return ""
	}
	var b strings.Builder
	for _, l := range first(layouts, n) {
		headings := []string{l.Title}
		for _, h := range l.Headings {
			headings = append(headings, clip(numbering.ReplaceAllString(h, ""), titleLength))
		}
		if headings = tidy(headings, 1+maxHeadings); len(headings) > 0 {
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

// roomFor is the output cap for a reply of about so many words: twice what they take with their labels and JSON.
func roomFor(language string, words int) int {
	perWord := 3
	if language != "en" {
		perWord = 5
	}
	return 100 + perWord*words
}
