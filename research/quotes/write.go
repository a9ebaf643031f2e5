package quotes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/evidence"
)

// Write quotes the paragraphs that best fit the section and the topic, in their sources' order.
func (Author) Write(_ context.Context, task research.WriteTask) (string, error) {
	heading := task.Section.Title
	isOverview := heading == overview.In(task.Language)
	if isOverview {
		heading = strings.Join(subjectsOf(task.Topic), " ")
	}
	th, subject, existing := themeOf(task.Topic), termsOf(heading), bare(task.Existing)
	said := func(q quote) bool { return strings.Contains(existing, bare(q.sentences[0])) }
	quotes := slices.DeleteFunc(quotesOf(task.Language, task.Passages), func(q quote) bool {
		return task.Extend && said(q) || !q.survives(task.Passages[q.passage])
	})
	var under, elsewhere []quote
	for _, q := range runs(quotes, task.Words/2) {
		p := task.Passages[q.passage]
		path := pathOf(p)
		onTopic := th.share(termsIn(path...), termsIn(p.Text))
		// A source explains a thing first, and goes into particulars later.
		q.score = (1 + onTopic + th.share(q.terms) + subject.share(q.terms) + subject.share(termsOf(defined(q.sentences[0])))) / (1 + 0.4*float64(depthOf(p, task.Passages)))
		if !q.opens || len(q.sentences) == 1 && q.place > 0 {
			q.score /= 2
		}
		if said(q) {
			q.score += 5
		}
		switch {
		case !said(q) && belongsElsewhere(path, heading, task.Others):
		case !isOverview && isUnder(path, heading), isOverview && (len(task.Others) == 0 || namesTopic(p, task.Topic) && headingFor(p, titleOf(task.Topic)) == ""):
			// A whole page may touch on the topic in a few places only.
			if onTopic > 0.5 || !isOverview && !same(heading, path[0]) && onTopic >= 0.5 {
				under = append(under, q)
			}
		case said(q) || isAbout(q.sentences[0], subject) && onTopic >= 0.5:
			elsewhere = append(elsewhere, q)
		}
	}
	// What stands under the heading reads as one text. Paragraphs from elsewhere do not, so they serve only where there is none.
	if len(under) > 0 {
		elsewhere = slices.DeleteFunc(elsewhere, func(q quote) bool { return !said(q) })
	}
	return paragraphs(best(preferring(append(under, elsewhere...), isProse), task.Passages, task.Words), task.Passages), nil
}

// runs joins the quotes that follow one another in a paragraph, until they come to so many words.
func runs(quotes []quote, words int) (joined []quote) {
	for _, q := range quotes {
		if n := len(joined) - 1; n >= 0 && q.continues(joined[n]) && evidence.Words(joined[n].text()) < words {
			joined[n].sentences = append(joined[n].sentences, q.sentences...)
			maps.Copy(joined[n].terms, q.terms)
		} else {
			joined = append(joined, q)
		}
	}
	return joined
}

func (q quote) continues(other quote) bool {
	return !q.opens && q.passage == other.passage && q.place == other.place+len(other.sentences)
}

// depthOf counts the passages that come before p under its heading.
func depthOf(p evidence.Passage, passages []evidence.Passage) (depth int) {
	for _, o := range passages {
		if o.Position < p.Position && o.Source == p.Source && slices.Equal(o.Headings, p.Headings) {
			depth++
		}
	}
	return depth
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

// names reports whether a sentence has all of a subject's terms close together.
func names(sentence string, subject terms) bool {
	const slack = 3
	tokens := evidence.Tokens(sentence)
	for i := range tokens {
		if subject[tokens[i]] && subject.share(setOf(tokens[i:min(len(tokens), i+len(subject)+slack)])) == 1 {
			return true
		}
	}
	return false
}

// isAbout reports whether a sentence names all of a subject early on, and not merely in passing.
func isAbout(sentence string, subject terms) bool {
	const early = 6 // terms, besides the subject's own
	tokens := evidence.Tokens(sentence)
	return names(sentence, subject) && subject.share(setOf(tokens[:min(len(tokens), max(len(tokens)/2, len(subject)+early))])) == 1
}

// paragraphWords is the length past which a paragraph takes in no other.
const paragraphWords = 40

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
			if q.passage == ordered[i-1].passage && !q.opens || words < paragraphWords && (p.ID == before.ID || follows(p, before)) {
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
