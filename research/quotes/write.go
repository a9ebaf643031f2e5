package quotes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// Write quotes the sentences that best fit the section and the topic, in their sources' order.
func (Author) Write(_ context.Context, task research.WriteTask) (string, error) {
	heading := cmp.Or(task.Subsection, task.Section.Title)
	if heading == overview.In(task.Language) {
		heading = titleOf(task.Topic)
	}
	th, subject := themeOf(task.Topic), termsOf(heading)
	quotes := quotesOf(task.Language, task.Passages)
	for i, q := range quotes {
		p := task.Passages[q.passage]
		quotes[i].score = fit(q, p, heading, subject, th, task.Others)
		if strings.Contains(bare(task.Existing), bare(q.sentences[0])) {
			if quotes[i].score++; task.Extend {
				quotes[i].score = 0
			}
		}
	}
	return paragraphs(best(quotes, task.Passages, task.Words), task.Passages), nil
}

// fit scores a quote for a section. It is 0 unless the quote is about both the section and the topic.
func fit(q quote, p evidence.Passage, heading string, subject terms, th theme, others []string) float64 {
	path := pathOf(p)
	above, around := termsIn(path...), termsIn(p.Text)
	home := among(path, heading)
	onSection, onTopic := subject.share(q.terms), th.share(q.terms)
	switch {
	case home && max(th.share(above, around), th.share(subject)) < 0.5:
		return 0
	case !home && (onSection < 0.5 || subject.share(q.terms, above) < 0.75 || th.share(above, q.terms) < 0.5):
		return 0
	case !home && onSection < 1 && among(others, path[len(path)-1]):
		return 0
	}
	score := onSection + onTopic + th.share(above, around) + subject.share(above) + subject.share(defined(q.sentences[0]))
	if home {
		score += 1.5
	}
	// Passages come best first, and a paragraph's first sentences carry it.
	return score / (1 + 0.03*float64(q.passage) + 0.03*float64(q.place))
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

// Distil opens the report with the sentences that best say what each subject of
// the topic is. Any other section could only repeat the body, and stays empty.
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
	th := themeOf(task.Topic)
	var chosen []quote
	var summary []string
	for turn, words := 0, 0; turn < max(len(th), 2) && words < task.Words*3/2 && len(th) > 0; turn++ {
		subject, top := th[turn%len(th)], quote{}
		for _, q := range quotes {
			if q.score = introduces(q, subject); q.score > top.score && !slices.ContainsFunc(chosen, q.repeats) {
				top = q
			}
		}
		// A subject gets a second sentence only if that defines it too.
		if top.score > 0 && (turn < len(th) || subject.share(defined(top.text())) == 1) {
			chosen, summary, words = append(chosen, top), append(summary, labelled[top.passage]), words+evidence.Words(top.text())
		}
	}
	return research.Distilled{Text: strings.Join(summary, " ")}, nil
}

// introduces scores a sentence as the first thing to read about a subject.
func introduces(q quote, subject terms) float64 {
	share := subject.share(q.terms)
	if share < 0.5 {
		return 0
	}
	score := share + 1/float64(2+q.place) + 0.5/float64(1+q.passage)
	if what := defined(q.text()); subject.share(what) > 0 {
		score += subject.share(what) + what.share(subject)
	}
	return score
}
