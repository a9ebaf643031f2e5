package research

import (
	"context"
	"math"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	refineFindings = 4
	refineLayouts  = 2
	maxSubsections = 5
)

// groundwork is all that is known before the first sentence is written.
type groundwork struct {
	interviews []Interview
	sections   []refined
}

// A refined section knows its subsections, and what was found for it.
type refined struct {
	Topic
	words       int
	table       bool
	subsections []Subsection // none if the section is written in one piece
	// leads are passages that suit the section although they may share no word with it, as across languages.
	leads []evidence.Passage
}

// groundwork runs the interviews and, beside them, each section's own search. Then it refines the sections.
func (j *job) groundwork(ctx context.Context, outline Outline) (g groundwork, err error) {
	var (
		topics   = outline.researched()
		searched []Results
		layouts  []Layout
	)
	err = together(
		func() (err error) {
			searched, err = each(topics, func(_ int, t Topic) (Results, error) {
				found, err := j.lookup(ctx, j.sectionLookup(outline, t))
				return found, j.tolerate(err)
			})
			return err
		},
		func() error {
			survey, err := j.surveyRelated(ctx)
			if err = j.tolerate(err); err == nil {
				layouts = survey.Layouts
				g.interviews, err = j.interviews(ctx, layouts)
			}
			return err
		})
	if err != nil {
		return g, err
	}
	findings := findingsOf(g.interviews)
	g.sections, err = each(topics, func(i int, t Topic) (refined, error) {
		near := pick(findings, nearest(textsOf(findings), t.Title+" "+t.Description, refineFindings))
		s := refined{
			Topic: t, words: outline.sectionWords(), table: outline.Shape == Comparison && i == 0,
			leads: distinct(interleave(j.citedBy(near), searched[i].Passages)),
		}
		var err error
		s.subsections, err = j.refine(ctx, outline, s, textsOf(near), first(merge(searched[i], Results{Layouts: layouts}).Layouts, refineLayouts))
		return s, j.tolerate(err)
	})
	return g, err
}

func (j *job) sectionLookup(outline Outline, t Topic) lookup {
	l := lookup{queries: []string{t.Title + " " + outline.Title}, origin: clean, limit: surveyPassages}
	if outline.Tainted {
		l.origin = tainted
	}
	l.optional = j.workload().perspectives > 0
	return l
}

func (j *job) refine(ctx context.Context, outline Outline, s refined, findings []string, layouts []Layout) ([]Subsection, error) {
	count := min(int(math.Round(float64(s.words)/float64(j.workload().partWords))), maxSubsections)
	if count < 2 || s.table || len(s.leads) == 0 {
		return nil, nil
	}
	task := RefineTask{Brief: j.brief(), Section: s.Topic, Others: outline.titlesBut(s.Topic), Count: count, Findings: findings, Layouts: layouts}
	return step(ctx, j, "section/"+s.ID+"/refine", func(ctx context.Context) ([]Subsection, error) {
		subsections, err := j.config.Author.Refine(ctx, task)
		for i := range subsections {
			subsections[i].Title = check.Plain(subsections[i].Title)
		}
		subsections = slices.DeleteFunc(subsections, func(sub Subsection) bool { return sub.Title == "" })
		if subsections = distinctBy(subsections, func(sub Subsection) string { return strings.ToLower(sub.Title) }); len(subsections) < 2 {
			return nil, err
		}
		return first(subsections, count), err
	})
}

func (o Outline) titlesBut(t Topic) (titles []string) {
	for _, other := range o.Sections {
		if other.ID != t.ID {
			titles = append(titles, other.Title)
		}
	}
	return titles
}

// summaryWords is the length of the summary, and of the conclusion.
func (o Outline) summaryWords() int { return min(max(o.Words/30, 25), 110) }

// distilledWords is the length of a section that needs no research.
func (o Outline) distilledWords() int { return 2 * o.summaryWords() }

// sectionWords is the length of a researched section.
func (o Outline) sectionWords() int {
	researched := len(o.researched())
	body := o.Words - 2*o.summaryWords() - (len(o.Sections)-researched)*o.distilledWords()
	return max(body/max(researched, 1), 20)
}
