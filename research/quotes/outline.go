package quotes

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/phrase"
)

var (
	overview = phrase.Text{En: "Overview", Ja: "概要"}
	// A description is also its section's query, so its own words are all stop words.
	from        = phrase.Text{En: "From “%s”", Ja: "「%s」より"}
	onTopicFrom = phrase.Text{En: "%s, from “%s”", Ja: "%sについて、「%s」より"}
)

// Plan makes an outline of the headings over the best passages, or applies the newest feedback to the last one.
func (Author) Plan(_ context.Context, task research.PlanTask) (research.Plan, error) {
	plan := research.Plan{Title: titleOf(task.Topic), Language: task.Language, Shape: research.Article, Words: wordsAsked(task.Topic)}
	if len(task.Previous) == 0 || len(task.Feedback) == 0 {
		plan.Sections = outline(task)
		return plan, nil
	}
	feedback := task.Feedback[len(task.Feedback)-1]
	plan.Sections, plan.Words = revise(task, feedback), wordsAsked(feedback)
	return plan, nil
}

func titleOf(topic string) string {
	title := strings.TrimSpace(check.Plain(instruction().ReplaceAllString(topic, "")))
	first, size := utf8.DecodeRuneInString(title)
	// A name such as pg_dump or iOS keeps its case.
	if word, _, _ := strings.Cut(title, " "); title == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) || !check.InLanguage(title, "en") {
		return title
	}
	return string(unicode.ToUpper(first)) + title[size:]
}

// shortestSection is in words.
const shortestSection = 25

// A candidate is a heading that could be a section.
type candidate struct {
	title   string
	first   evidence.Passage // the best under it
	terms   terms            // of the title
	below   []string         // the headings under it that the search found
	weight  float64
	opening string // the first thing to quote under it
	words   int    // of all that there is to quote
	// onTopic is false if it may only have the topic's words scattered through it.
	onTopic bool
}

func byWeight(a, b candidate) int { return cmp.Compare(a.weight, b.weight) }

func outline(task research.PlanTask) (sections []research.Topic) {
	if len(task.Passages) == 0 {
		return nil
	}
	topic, th := titleOf(task.Topic), themeOf(task.Topic)
	candidates := candidatesIn(task, "")
	if len(candidates) > 0 && len(candidates) < task.MinSections { // the best page may have more sections in it
		candidates = candidatesIn(task, slices.MaxFunc(candidates, byWeight).title)
	}
	var chosen []candidate
	for len(chosen) < task.MaxSections && len(candidates) > 0 {
		top := slices.MaxFunc(candidates, byWeight)
		if len(chosen) >= max(task.MinSections, 1) && top.weight < chosen[len(chosen)-1].weight/4 {
			break
		}
		chosen = append(chosen, top)
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.title == top.title })
		for i, c := range candidates {
			// Each subject of the topic gets its turn.
			if len(th) > 1 && slices.ContainsFunc(th, func(s terms) bool { return s.share(c.terms) > 0.5 && s.share(top.terms) > 0.5 }) {
				candidates[i].weight *= 0.6
			}
		}
	}
	// Sections from one source stand together, in its order.
	rank := func(c candidate) int {
		if c.title == "" {
			return -1
		}
		return slices.IndexFunc(chosen, func(o candidate) bool { return o.title != "" && o.first.Source == c.first.Source })
	}
	for _, c := range slices.SortedStableFunc(slices.Values(chosen), func(a, b candidate) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.first.Position, b.first.Position))
	}) {
		sections = append(sections, research.Topic{Title: cmp.Or(c.title, overview.In(task.Language)), Description: c.description(topic, task.Language), Research: true})
	}
	if len(sections) == 0 {
		return []research.Topic{{Title: overview.In(task.Language), Description: topic, Research: true}}
	}
	return sections
}

// description names the source and the subheadings, and the topic if those do not. The overview has its first sentence.
func (c candidate) description(topic, language string) string {
	const most = 3
	if c.title == "" { // no heading leads to an overview's passages, so their opening words must
		return "“" + c.opening + "”"
	}
	source := tidy(c.first.Source.Title)
	if source == "" {
		return topic
	}
	text := from.In(language, source)
	if themeOf(topic).share(c.terms, termsIn(source)) < 0.5 {
		text = onTopicFrom.In(language, topic, source)
	}
	if len(c.below) > 0 {
		text += ": " + strings.Join(c.below[:min(most, len(c.below))], "; ")
	}
	return text
}

// candidatesIn weighs each heading by how much there is to quote on the topic under it. The empty title is the overview.
// The page whose title is divided gives its main headings too.
func candidatesIn(task research.PlanTask, divided string) (candidates []candidate) {
	th, topic := themeOf(task.Topic), titleOf(task.Topic)
	worth, named := make([]float64, len(task.Passages)), make([]bool, len(task.Passages))
	openings, words := make([]string, len(task.Passages)), make([]int, len(task.Passages))
	for _, q := range preferring(quotesOf(task.Language, task.Passages), isProse) {
		openings[q.passage] = cmp.Or(openings[q.passage], q.sentences[0])
		words[q.passage] += evidence.Words(q.text())
		share := th.share(q.terms, termsIn(pathOf(task.Passages[q.passage])...))
		named[q.passage] = named[q.passage] || slices.ContainsFunc(th, func(s terms) bool { return names(q.sentences[0], s) })
		worth[q.passage] += share * share * float64(len(q.sentences))
	}
	for i, p := range task.Passages {
		title, path := headingFor(p, topic), pathOf(p)
		isPart := path[0] == divided && same(title, divided) && len(path) > 1 && canHead(path[1])
		if isPart {
			title = path[1]
		}
		if worth[i] == 0 || title == "" && !namesTopic(p, topic) {
			continue
		}
		k := slices.IndexFunc(candidates, func(c candidate) bool { return same(c.title, title) })
		if k < 0 {
			k, candidates = len(candidates), append(candidates, candidate{title: title, first: p, opening: openings[i], terms: termsIn(title)})
		}
		if last := path[len(path)-1]; slices.Contains(path, title) && last != title && canHead(last) && !slices.Contains(candidates[k].below, last) {
			candidates[k].below = append(candidates[k].below, last)
		}
		fit := 1 + 2*th.share(candidates[k].terms)
		if slices.Contains(path, topic) || termsOf(path[0]).share(termsOf(topic)) == 1 && termsOf(topic).share(termsIn(path[0])) > 0.6 {
			fit += 3 // the whole page or chapter is on the topic
		}
		candidates[k].onTopic = candidates[k].onTopic || fit >= 2 && th.share(termsIn(p.Text), termsIn(path...)) > 0.5 || named[i] || title == "" || isPart || slices.Contains(path, topic)
		candidates[k].words += words[i]
		// The search has weighed the topic's words by their rarity, which cannot be known here.
		candidates[k].weight += min(worth[i], 3) * fit / float64(i+6)
	}
	// Fewer sections are better than one that is off the topic, or only a line long.
	candidates = preferring(candidates, func(c candidate) bool { return c.onTopic })
	return preferring(candidates, func(c candidate) bool { return c.title == "" || c.words >= shortestSection })
}

// Refine leaves every section in one piece: nothing in its task shows whether a subheading has enough under it.
func (Author) Refine(context.Context, research.RefineTask) ([]research.Subsection, error) {
	return nil, nil
}
