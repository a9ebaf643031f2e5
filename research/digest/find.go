package digest

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

const (
	searchPassages = 60
	// sourcesRead is how many of a search's best sources are read from end to end.
	sourcesRead = 10
	// fewParts is how many parts a subject should have. Passing mentions make up the number, and never exceed it.
	fewParts = 2
)

// listBreak divides a topic into its subjects, and an instruction into the sections that it names.
var listBreak = regexp.MustCompile(`(?i)\s*(?:[,、;&]|\b(?:and|or|vs|versus)\b\.?)\s*|([^\p{Hiragana}])[とや]`)

func listed(text string) []string {
	return lo.Compact(strings.Split(listBreak.ReplaceAllString(text, "$1\n"), "\n"))
}

// A finder looks for parts to quote, for one assignment.
type finder struct {
	run     research.Run
	journal research.Journal
	sources *gather.Sources
}

func (m Method) finder(a research.Assignment) finder {
	return finder{run: a.Run, journal: a.Journal, sources: m.Gatherer.For(a)}
}

// A finding is some parts, and what went wrong in looking for them.
type finding struct {
	Parts []part
	Gaps  []research.Gap
}

// read returns all the parts of the best sources of a search.
func (f finder) read(ctx context.Context, results research.Results) (finding, error) {
	sources := lo.Take(research.References{}.With(results.Passages), sourcesRead)
	each, err := stage.Each(sources, func(_ int, source evidence.Source) (finding, error) {
		doc, err := f.sources.Document(ctx, source)
		if err != nil {
			return finding{Gaps: unreadable(source, err)}, ctx.Err()
		}
		doc.Source = source
		return finding{Parts: partsOf(doc)}, nil
	})
	return join(append(each, finding{Gaps: results.Gaps})...), err
}

func join(findings ...finding) (all finding) {
	for _, f := range findings {
		all.Parts = append(all.Parts, f.Parts...)
		all.Gaps = research.MergeGaps(all.Gaps, f.Gaps)
	}
	return all
}

func unreadable(source evidence.Source, err error) []research.Gap {
	return []research.Gap{{Kind: research.GapUnreadable, Subject: source.Title, Detail: research.ProblemOf(err).Detail}}
}

// onTopic returns the parts of the first outline, in their documents' order. Each subject of the topic gets its turn.
func (f finder) onTopic(ctx context.Context) (finding, error) {
	request := f.run.Request
	return stage.Step(ctx, f.journal, "topic", request.Topic, func(ctx context.Context) (finding, error) {
		results, err := f.sources.Typed(ctx, gather.Search{Limit: searchPassages, Vital: true}, request.Topic)
		if err != nil {
			return finding{}, err
		}
		all, err := f.read(ctx, results)
		topic := research.WithoutLinks(request.Topic)
		var rankings [][]part
		for _, subject := range listed(topic) {
			matches := matching(all.Parts, subject, topic)
			if len(matches) == 0 {
				all.Gaps = research.MergeGaps(all.Gaps, unanswered(subject))
			}
			rankings = append(rankings, matches)
		}
		// A heading that is the topic itself comes first.
		exact := lo.Filter(slices.Concat(rankings...), func(p part, _ int) bool {
			return evidence.Coverage(topic, p.heading()) == 1 && evidence.Coverage(p.heading(), topic) == 1
		})
		chosen := slices.Concat(exact, lo.Interleave(rankings...))
		if len(chosen) == 0 { // "Summarise this" shares no word with the documents that come with it.
			chosen, all.Gaps = f.given(all)
		}
		chosen = lo.UniqBy(chosen, func(p part) string { return p.ID })
		chosen = lo.UniqBy(chosen, func(p part) string { return p.Paragraphs[0].Text })
		chosen = lo.Take(chosen, sectionsAt[cmp.Or(request.Depth, research.Standard)])
		bySource := lo.PartitionBy(chosen, func(p part) evidence.Source { return p.Source })
		for _, parts := range bySource {
			slices.SortFunc(parts, func(a, b part) int { return a.Ordinal - b.Ordinal })
		}
		return finding{Parts: slices.Concat(bySource...), Gaps: all.Gaps}, err
	})
}

// given returns the parts of the links and attachments that came with the request, and the gaps that still hold.
func (f finder) given(all finding) (parts []part, gaps []research.Gap) {
	links := research.LinksIn(f.run.Request.Topic)
	for _, p := range all.Parts {
		if !gather.CanReread(p.Source) || slices.Contains(links, p.Source.URL) {
			parts = append(parts, p.quoting(p.Paragraphs, p.heading()))
		}
	}
	return parts, lo.Reject(all.Gaps, func(g research.Gap, _ int) bool { return g.Kind == research.GapUnanswered })
}

// onSubject returns the best part, if any, for a subject that a message names.
func (f finder) onSubject(ctx context.Context, subject, message string) (finding, error) {
	return stage.Step(ctx, f.journal, "subject", []string{subject, message}, func(ctx context.Context) (finding, error) {
		topic := f.run.Request.Topic
		// The subject may be a private heading, so it is searched for as a model's words would be.
		search := gather.Search{Queries: []string{subject + " " + topic}, Focus: subject, Limit: searchPassages, Vital: true}
		results, err := f.sources.OnBehalfOf(ctx, search, lo.Uniq([]string{message, topic})...)
		if err != nil {
			return finding{}, err
		}
		// In a large folder the topic's words would crowd out the subject's.
		alone, err := f.sources.Private().Search(ctx, gather.Search{Queries: []string{subject}})
		if err != nil {
			return finding{}, err
		}
		all, err := f.read(ctx, gather.Merge(alone, results))
		return finding{Parts: lo.Take(matching(all.Parts, subject, topic), 1), Gaps: all.Gaps}, err
	})
}

// forOutlines returns all that was found for the run's outlines.
func (f finder) forOutlines(ctx context.Context) (finding, error) {
	all, err := f.onTopic(ctx)
	if err != nil {
		return all, err
	}
	for i, feedback := range lo.Take(f.run.Feedback, len(f.run.Outlines)-1) {
		for _, c := range changesIn(feedback.Wish(), f.run.Outlines[i].Sections) {
			if c.verb != add {
				continue
			}
			found, err := f.onSubject(ctx, c.subject, feedback.Text)
			if err != nil {
				return all, err
			}
			all = join(all, found)
		}
	}
	return all, nil
}

// covers reports whether a text has enough of a subject's words to be about it: "power" is not about "tidal power".
// A long subject is a sentence, of which half will do.
func covers(subject, text string) bool {
	const fewTerms = 4
	needed := lo.Ternary(len(lo.Uniq(evidence.Tokens(subject))) <= fewTerms, 0.75, 0.5)
	return evidence.Coverage(subject, text) >= needed
}

// matching returns the parts on a subject, best first. One whose headings name the subject is quoted
// from its start. Of any other, only the paragraphs that mention the subject are.
func matching(parts []part, subject, topic string) []part {
	var named, mentioning []part
	scores := map[string]float64{}
	for _, p := range parts {
		path := strings.Join(p.Path, "\n")
		mentions := lo.Filter(p.Paragraphs, func(q evidence.Passage, _ int) bool {
			return q.Kind == evidence.Prose && sentenceEnd.MatchString(q.Text) && covers(subject, path+"\n"+q.Text)
		})
		switch {
		case len(mentions) == 0:
			continue
		case covers(subject, path):
			p = p.quoting(p.Paragraphs, topic+" "+subject)
			named = append(named, p)
		default:
			p = p.quoting(mentions, topic+" "+subject)
			mentioning = append(mentioning, p)
		}
		scores[p.ID] = p.score(subject, topic)
	}
	for _, ranked := range [][]part{named, mentioning} {
		slices.SortStableFunc(ranked, func(a, b part) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	}
	return append(named, lo.Take(mentioning, max(fewParts-len(named), 0))...)
}

// score is higher for a heading that is the subject and no more, for text on the whole topic, and for enough to quote.
func (p part) score(subject, topic string) float64 {
	quoted := opening(p.Paragraphs, sectionWords)
	text := strings.Join(lo.Map(quoted, func(q evidence.Passage, _ int) string { return q.Text }), "\n")
	heading := evidence.Coverage(subject, p.heading()) + evidence.Coverage(p.heading(), subject)
	onTopic := evidence.Coverage(topic, strings.Join(p.Path, "\n")) + evidence.Coverage(topic, text)
	return heading + onTopic + min(2*float64(wordsOf(quoted))/sectionWords, 1)
}

// quoting returns the part cut down to some of its paragraphs, and gives it a title.
// A heading that has none of the words asked for, such as "Overview", needs its document's title before it,
// unless that title is just what was asked for.
func (p part) quoting(paragraphs []evidence.Passage, asked string) part {
	p.Seen = p.Seen.With(p.whole()...)
	p.Paragraphs = lo.Take(paragraphs, maxParagraphs)
	p.Title = p.heading()
	vague := evidence.Coverage(p.heading(), asked) == 0 && !covers(p.heading(), p.Paragraphs[0].Text)
	if vague && len(p.Path) > 1 && evidence.Coverage(p.Path[0], asked) < 1 {
		p.Title = p.Path[0] + ": " + p.heading()
	}
	return p
}
