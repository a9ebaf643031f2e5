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

// A candidate is a heading that could be a section.
type candidate struct {
	title  string
	first  evidence.Passage // the best under it
	terms  terms            // of the title
	below  []string         // the headings under it that the search found
	weight float64
}

func outline(task research.PlanTask) (sections []research.Topic) {
	if len(task.Passages) == 0 {
		return nil
	}
	topic, th := titleOf(task.Topic), themeOf(task.Topic)
	candidates := candidatesIn(task)
	var chosen []candidate
	for len(chosen) < task.MaxSections && len(candidates) > 0 {
		top := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.weight, b.weight) })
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
		return "“" + quotesIn(c.first, 0)[0].sentences[0] + "”"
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
func candidatesIn(task research.PlanTask) (candidates []candidate) {
	th, topic := themeOf(task.Topic), titleOf(task.Topic)
	worth, named := make([]float64, len(task.Passages)), make([]bool, len(task.Passages))
	for _, q := range quotesOf(task.Language, task.Passages) {
		share := th.share(q.terms, termsIn(pathOf(task.Passages[q.passage])...))
		named[q.passage] = named[q.passage] || th.share(termsIn(q.sentences[0])) > 0.9
		worth[q.passage] += share * share * float64(len(q.sentences))
	}
	for i, p := range task.Passages {
		title := headingFor(p, topic)
		if worth[i] == 0 || title == "" && !namesTopic(p, topic) {
			continue
		}
		k := slices.IndexFunc(candidates, func(c candidate) bool { return same(c.title, title) })
		if k < 0 {
			k, candidates = len(candidates), append(candidates, candidate{title: title, first: p, terms: termsIn(title)})
		}
		path := pathOf(p)
		if last := path[len(path)-1]; slices.Contains(path, title) && last != title && canHead(last) && !slices.Contains(candidates[k].below, last) {
			candidates[k].below = append(candidates[k].below, last)
		}
		fit := 1 + 2*th.share(candidates[k].terms)
		if termsOf(path[0]).share(termsOf(topic)) == 1 && termsOf(topic).share(termsIn(path[0])) > 0.6 {
			fit += 3 // the whole page is on the topic
		} else if fit < 2 && !named[i] {
			fit /= 5 // it may only have the topic's words scattered through it
		}
		// The search has weighed the topic's words by their rarity, which cannot be known here.
		candidates[k].weight += min(worth[i], 3) * fit / float64(i+6)
	}
	return candidates
}

// Refine divides a section that is a whole page into an overview and that page's headings on the topic.
// Layouts do not say which headings are under which, so other sections stay in one piece.
func (Author) Refine(_ context.Context, task research.RefineTask) (subsections []research.Subsection, _ error) {
	th, taken := themeOf(task.Topic), append([]string{task.Section.Title, task.Topic}, task.Others...)
	subsections = []research.Subsection{{Title: overview.In(task.Language), Query: task.Section.Description}}
	for _, layout := range task.Layouts {
		if !same(tidy(layout.Title), task.Section.Title) {
			continue
		}
		for _, heading := range layout.Headings {
			heading = tidy(heading)
			if len(subsections) < task.Count && canHead(heading) && !among(taken, heading) && th.share(termsIn(heading)) > 0.5 &&
				termsOf(heading).share(termsOf(task.Section.Title)) < 1 {
				subsections, taken = append(subsections, research.Subsection{Title: heading, Query: heading}), append(taken, heading)
			}
		}
	}
	if len(subsections) == 1 {
		return nil, nil
	}
	return subsections, nil
}
