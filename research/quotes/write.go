package quotes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/evidence"
)

// Write quotes the sentences that best fit the section and the topic, in their sources' order.
func (Author) Write(_ context.Context, task research.WriteTask) (string, error) {
	heading := task.Subsection
	if heading == "" || heading == overview.In(task.Language) {
		heading = task.Section.Title
	}
	isOverview := heading == overview.In(task.Language)
	if isOverview {
		heading = strings.Join(subjectsOf(task.Topic), " ")
	}
	th, subject, existing := themeOf(task.Topic), termsOf(heading), bare(task.Existing)
	var under, elsewhere []quote
	for _, q := range quotesOf(task.Language, task.Passages) {
		p := task.Passages[q.passage]
		path := pathOf(p)
		above, around := termsIn(path...), termsIn(p.Text)
		// Passages come best first, and a paragraph's first sentences carry it.
		q.score = (1 + subject.share(q.terms) + th.share(q.terms) + th.share(around) + subject.share(termsOf(defined(q.sentences[0])))) /
			(1 + 0.03*float64(q.passage+q.place))
		said := strings.Contains(existing, bare(q.sentences[0]))
		if said {
			q.score++
		}
		switch {
		case said && task.Extend:
		case !said && belongsElsewhere(path, heading, task.Others):
		case !isOverview && isUnder(path, heading), isOverview && (len(task.Others) == 0 || namesTopic(p, task.Topic) && headingFor(p, task.Topic) == ""):
			if th.share(around) >= 0.5 || th.share(termsIn(path[len(path)-1])) >= 0.5 || th.share(termsIn(path[0])) == 1 {
				under = append(under, q)
			}
		case said || isAbout(q.sentences[0], subject) && th.share(above, around) >= 0.5:
			elsewhere = append(elsewhere, q)
		}
	}
	// What stands under the heading reads as one text. Sentences from elsewhere do not, so they only top it up.
	chosen := best(under, task.Passages, task.Words)
	room := task.Words
	for _, q := range chosen {
		room -= evidence.Words(q.text())
	}
	if len(chosen) > 0 {
		room = min(room, task.Words/4)
		elsewhere = slices.DeleteFunc(elsewhere, func(q quote) bool {
			return !strings.Contains(inOrder(q.sentences[0]), inOrder(heading)) && !strings.Contains(existing, bare(q.sentences[0]))
		})
	}
	if room > shortestSentence {
		elsewhere = slices.DeleteFunc(elsewhere, func(q quote) bool { return slices.ContainsFunc(chosen, q.repeats) })
		chosen = append(chosen, best(elsewhere, task.Passages, room)...)
	}
	return paragraphs(chosen, task.Passages), nil
}

// belongsElsewhere reports whether the innermost heading of a path that has a section of its own is another's.
func belongsElsewhere(path []string, heading string, others []string) bool {
	for i := len(path) - 1; i >= 0 && !isUnder(path[i:], heading); i-- {
		if i > 0 && among(others, path[i]) {
			return true
		}
	}
	return false
}

// inOrder returns a text's terms so that a phrase is a substring.
func inOrder(text string) string { return " " + strings.Join(evidence.Tokens(text), " ") + " " }

// isAbout reports whether a sentence names all of a subject early on, and not merely in passing.
func isAbout(sentence string, subject terms) bool {
	const early = 6 // terms, besides the subject's own
	tokens := evidence.Tokens(sentence)
	opening := terms{}
	for _, token := range tokens[:min(len(tokens), max(len(tokens)/2, len(subject)+early))] {
		opening[token] = true
	}
	return subject.share(opening) == 1
}

// paragraphWords is the length past which a paragraph takes in no other passage.
const paragraphWords = 70

// paragraphs lays out quotes, which come best first: the best source leads, and each keeps its own order.
func paragraphs(quotes []quote, passages []evidence.Passage) string {
	rank := func(q quote) int {
		return slices.IndexFunc(quotes, func(o quote) bool { return passages[o.passage].Source == passages[q.passage].Source })
	}
	ordered := slices.SortedStableFunc(slices.Values(quotes), func(a, b quote) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(passages[a.passage].Position, passages[b.passage].Position),
			cmp.Compare(a.passage, b.passage), cmp.Compare(a.place, b.place))
	})
	var text strings.Builder
	words := 0
	for i, q := range ordered {
		if i > 0 {
			p, before := passages[q.passage], passages[ordered[i-1].passage]
			if q.passage == ordered[i-1].passage || words < paragraphWords && p.Source == before.Source && slices.Equal(p.Headings, before.Headings) {
				text.WriteString(" ")
			} else {
				text.WriteString("\n\n")
				words = 0
			}
		}
		text.WriteString(q.cited())
		words += evidence.Words(q.text())
	}
	return text.String()
}

// Grade finds nothing lacking: a section promises no more than what its sources say under its heading.
func (Author) Grade(context.Context, research.GradeTask) ([]research.Question, error) {
	return nil, nil
}
