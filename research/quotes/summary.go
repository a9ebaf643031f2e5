package quotes

import (
	"context"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// Distil opens the report with the sentences that best say what each subject of
// the topic is, if there are any. Any other section could only repeat the body, and stays empty.
func (Author) Distil(_ context.Context, task research.DistilTask) (research.Distilled, error) {
	if task.Section.ID != research.SummaryID {
		return research.Distilled{}, nil
	}
	var labelled []string
	var quotes []quote
	for _, section := range task.Finished {
		for place, sentence := range section.Sentences {
			if s := check.Plain(sentence); !leansBack(s) {
				quotes = append(quotes, quote{sentences: []string{s}, passage: len(labelled), place: place, terms: termsIn(s)})
				labelled = append(labelled, sentence)
			}
		}
	}
	quotes = inLanguage(task.Language, quotes)
	var chosen []quote
	var summary []string
	words := 0
	for _, subject := range subjectsOf(task.Topic) {
		var top quote
		for _, q := range quotes {
			if q.score = introduces(q, subject); q.score > top.score && !slices.ContainsFunc(chosen, q.repeats) {
				top = q
			}
		}
		if top.score > 0 && words < task.Words*3/2 {
			chosen, summary, words = append(chosen, top), append(summary, labelled[top.passage]), words+evidence.Words(top.text())
		}
	}
	return research.Distilled{Text: strings.Join(summary, " ")}, nil
}

// definitionScore is more than any sentence scores that is not a definition.
const definitionScore = 2

// introduces scores a sentence as the first thing to read about a subject.
func introduces(q quote, subject string) float64 {
	tokens, wanted := evidence.Tokens(subject), termsOf(subject)
	prominence := 1/float64(2+q.place) + 0.5/float64(1+q.passage)
	// In both English and Japanese a subject's last word tends to be the thing itself.
	if name := evidence.Tokens(defined(q.text())); len(name) > 0 && name[len(name)-1] == tokens[len(tokens)-1] {
		what := termsOf(defined(q.text()))
		return definitionScore + prominence + wanted.share(q.terms) + wanted.share(what) + what.share(wanted)
	}
	// A sentence that opens with the subject has not left out its own, as Japanese may.
	if opening := evidence.Tokens(q.text()); len(opening) > 0 && wanted[opening[0]] && !oblique().MatchString(q.text()) && isAbout(q.text(), wanted) {
		return prominence + 1/float64(evidence.Words(q.text()))
	}
	return 0
}
