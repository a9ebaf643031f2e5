package quotes

import (
	"context"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// Distil opens the report with the sentences that best say what each subject of the topic is, if there are any,
// and takes them out of the body. Any other section could only repeat the body, and stays empty.
func (Author) Distil(_ context.Context, task research.DistilTask) (summary research.Distilled, _ error) {
	if task.Section.ID != research.SummaryID {
		return summary, nil
	}
	var labelled []string
	var quotes []quote // a quote's passage is the number of its first sentence
	for _, section := range task.Finished {
		for place, sentence := range section.Sentences {
			if s := check.Plain(sentence); place > 0 && leansBack(s, false) {
				last := &quotes[len(quotes)-1]
				last.sentences = append(last.sentences, s)
			} else {
				quotes = append(quotes, quote{sentences: []string{s}, passage: len(labelled), place: place, terms: termsIn(s)})
			}
			labelled = append(labelled, sentence)
		}
	}
	quotes = inLanguage(task.Language, quotes)
	var chosen []quote
	var text []string
	for _, subject := range subjectsOf(task.Topic) {
		var top quote
		for _, q := range quotes {
			if q.score = introduces(q, subject); q.score > top.score && !slices.ContainsFunc(chosen, q.repeats) {
				top = q
			}
		}
		// The body must keep most of what there is.
		if top.score == 0 || evidence.Words(summary.Text) >= task.Words*3/2 || 2*(len(text)+len(top.sentences)) > len(labelled) {
			continue
		}
		for i := range top.sentences {
			text, summary.Edits = append(text, labelled[top.passage+i]), append(summary.Edits, research.Edit{Sentence: top.passage + i})
		}
		chosen, summary.Text = append(chosen, top), strings.Join(text, " ")
	}
	return summary, nil
}

// definitionScore is more than any sentence scores that is not a definition.
const definitionScore = 2

// introduces scores a sentence as the first thing to read about a subject.
func introduces(q quote, subject string) float64 {
	lead, tokens, wanted := q.sentences[0], evidence.Tokens(subject), termsOf(subject)
	prominence := 1/float64(2+q.place) + 1/float64(1+q.passage)
	// In both English and Japanese a subject's last word tends to be the thing itself.
	name := evidence.Tokens(defined(lead))
	about, _, marked := strings.Cut(lead, "は")
	switch what := termsOf(defined(lead)); {
	case len(name) > 0 && name[len(name)-1] == tokens[len(tokens)-1] && wanted.share(q.terms) > 0.5 && what.share(wanted) >= 0.5:
		return definitionScore + prominence + wanted.share(what) + what.share(wanted)
	case oblique().MatchString(lead):
	case marked && termsOf(about).share(wanted) < 0.5: // a Japanese sentence says what it is about
	case strings.HasPrefix(inOrder(lead), inOrder(subject)),
		q.place == 0 && len(name) == 0 && wanted.share(q.terms) == 1 && (q.passage == 0 || strings.Contains(subject, " ")):
		return prominence
	}
	return 0
}
