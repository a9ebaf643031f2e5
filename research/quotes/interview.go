package quotes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/phrase"
)

// An angle is a perspective. Its focus is the words that it adds to a search.
type angle struct{ name, focus phrase.Text }

var (
	angles = []angle{
		{phrase.Text{En: "Basic facts", Ja: "基本事項"}, phrase.Text{En: "definition and overview", Ja: "定義と概要"}},
		{phrase.Text{En: "Workings", Ja: "仕組み"}, phrase.Text{En: "structure and process", Ja: "構成と特徴"}},
		{phrase.Text{En: "Practice", Ja: "実践"}, phrase.Text{En: "uses and effects", Ja: "利用と影響"}},
		{phrase.Text{En: "Origins", Ja: "成り立ち"}, phrase.Text{En: "history and background", Ja: "歴史と背景"}},
		{phrase.Text{En: "Alternatives", Ja: "比較"}, phrase.Text{En: "types and differences", Ja: "種類と違い"}},
	}
	sceptic = angle{phrase.Text{En: "Sceptic", Ja: "懐疑派"}, phrase.Text{En: "limitations and problems", Ja: "制限と問題"}}

	whatIsSaid = phrase.Text{En: "What do the sources say about %s?", Ja: "資料は%sについて何を述べているか？"}
)

// answerWords is the length of an interview's answer.
const answerWords = 50

// Perspectives are the same for every topic. They serve to widen the search.
func (Author) Perspectives(_ context.Context, task research.PerspectivesTask) (chosen []research.Perspective, _ error) {
	picked := angles[:max(0, min(task.Count, 1))]
	if task.Count > 1 {
		picked = slices.Concat(angles[:min(task.Count-1, len(angles))], []angle{sceptic})
	}
	for _, a := range picked {
		chosen = append(chosen, research.Perspective{Name: a.name.In(task.Language), Focus: a.focus.In(task.Language)})
	}
	return chosen, nil
}

// Ask opens with the perspective's focus.
func (Author) Ask(_ context.Context, task research.InterviewTask) (research.Question, error) {
	return questionOn(task.Perspective.Focus, task), nil
}

func questionOn(subject string, task research.InterviewTask) research.Question {
	return research.Question{Text: whatIsSaid.In(task.Language, subject), Queries: []string{titleOf(task.Topic) + " " + subject}}
}

// Answer quotes what bears on the topic and the question, then follows a heading that it has not yet asked about.
func (Author) Answer(_ context.Context, task research.InterviewTask) (reply research.Reply, _ error) {
	th, asked := themeOf(task.Topic), termsOf(task.Question)
	quotes := quotesOf(task.Language, task.Passages)
	for i, q := range quotes {
		quotes[i].sentences = q.sentences[:1] // the engine may list an answer's sentences apart
		if share := th.share(termsIn(q.sentences[0])); share > 0.5 {
			quotes[i].score = share + asked.share(q.terms) + th.share(termsOf(defined(q.sentences[0])))
		}
	}
	var answer []string
	for _, q := range best(quotes, task.Passages, answerWords) {
		answer = append(answer, q.cited())
	}
	reply.Answer = strings.Join(answer, " ")
	if task.Last {
		return reply, nil
	}
	for _, p := range task.Passages {
		heading := headingFor(p, titleOf(task.Topic))
		next := questionOn(heading, task)
		if heading != "" && next.Text != task.Question && !slices.ContainsFunc(task.Earlier, func(t research.Turn) bool { return t.Question == next.Text }) {
			reply.Next = next
			break
		}
	}
	return reply, nil
}

// Hop notes the sentences that hold most of the question's words. It gives no
// answer: sharing a question's words does not show that a sentence answers it.
func (Author) Hop(_ context.Context, task research.HopTask) (step research.Step, _ error) {
	const findingWords, nearlyAsGood = 80, 0.85
	asked := termsOf(task.Topic)
	quotes := quotesOf(task.Language, task.Passages)
	for i, q := range quotes {
		known := slices.ContainsFunc(task.Known, func(f research.Finding) bool { return strings.Contains(bare(f.Text), bare(q.sentences[0])) })
		if share := asked.share(q.terms, termsIn(pathOf(task.Passages[q.passage])...)); share >= 0.5 && !known && asked.share(q.terms) > 0 {
			quotes[i].score = share + asked.share(q.terms) - 0.02*float64(q.passage)
		}
	}
	found := best(quotes, task.Passages, findingWords)
	for _, q := range found {
		if q.score < nearlyAsGood*found[0].score {
			break
		}
		path := pathOf(task.Passages[q.passage])
		step.Findings = append(step.Findings, research.Finding{Question: whatIsSaid.In(task.Language, cmp.Or(headingFor(task.Passages[q.passage], task.Topic), path[0])), Text: q.cited()})
	}
	return step, nil
}
