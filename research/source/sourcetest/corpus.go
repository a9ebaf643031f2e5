package sourcetest

import (
	_ "embed"
	"strings"

	"dossier/research/evidence"
)

// What the corpus is about. Its places, people and figures are fiction.
const (
	Topic         = "tidal power"
	JapaneseTopic = "潮力発電"
	// Question takes three pages to answer: kestrel-sound, maren-oakhollow and tarnwick-school.
	Question = "When was the school of the designer of the Kestrel Sound barrage founded?"
	Answer   = "1871"
)

// corpusText holds the pages, each under a line "# name | title | date".
//
//go:embed corpus.txt
var corpusText string

func corpus() (pages []Page) {
	for _, entry := range strings.Split("\n"+corpusText, "\n# ")[1:] {
		header, text, _ := strings.Cut(entry, "\n")
		fields := strings.Split(header, " | ")
		language, _ := evidence.GuessLanguage(text)
		pages = append(pages, Page{Name: fields[0], Title: fields[1], Date: fields[2], Language: language, Text: strings.TrimSpace(text)})
	}
	return pages
}
