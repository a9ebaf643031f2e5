package research

import (
	"cmp"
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
	// found is what each subsection's own search brought, if it made one, and leads what the section's did.
	// They suit it even if they share no word with it, as across languages.
	found []Results
	leads []evidence.Passage
}

// groundwork runs the interviews and refines the sections. Beside that, each section searches for itself.
func (j *job) groundwork(ctx context.Context, outline Outline) (g groundwork, err error) {
	var searched []Results
	err = together(
		func() (err error) {
			searched, err = each(outline.researched(), func(_ int, t Topic) (Results, error) {
				found, err := j.lookup(ctx, j.sectionLookup(outline, t))
				return found, j.tolerate(err)
			})
			return err
		},
		func() (err error) {
			g, err = j.interviewAndRefine(ctx, outline)
			return err
		})
	if err != nil {
		return g, err
	}
	findings := findingsOf(g.interviews)
	for i, s := range g.sections {
		g.sections[i].leads = distinct(interleave(j.citedBy(findingsFor(s.Topic, findings)), searched[i].Passages))
	}
	return g, nil
}

// interviewAndRefine refines during the interviews' last turn. That turn's findings
// still reach the writers, and nobody waits for the subsections or their searches.
func (j *job) interviewAndRefine(ctx context.Context, outline Outline) (g groundwork, err error) {
	survey, err := j.surveyRelated(ctx)
	if err = j.tolerate(err); err != nil {
		return g, err
	}
	turns := j.workload().turns
	early, err := j.interviews(ctx, survey.Layouts, max(turns-1, 1))
	if err != nil {
		return g, err
	}
	err = together(
		func() (err error) {
			g.interviews, err = j.interviews(ctx, survey.Layouts, turns)
			return err
		},
		func() (err error) {
			g.sections, err = each(outline.researched(), func(_ int, t Topic) (refined, error) {
				s := refined{Topic: t, words: outline.sectionWords(), table: outline.Shape == Comparison && t == outline.Sections[0]}
				err := j.refine(ctx, outline, &s, findingsFor(t, findingsOf(early)), survey.Layouts)
				return s, j.tolerate(err)
			})
			return err
		})
	return g, err
}

func findingsFor(t Topic, findings []check.Claim) []check.Claim {
	return pick(findings, nearest(textsOf(findings), t.Title+" "+t.Description, refineFindings))
}

func (j *job) sectionLookup(outline Outline, t Topic) lookup {
	l := lookup{queries: []string{t.Title + " " + outline.Title}, origin: clean, limit: surveyPassages, optional: true}
	if outline.Tainted {
		l.origin = tainted
	}
	return l
}

func (j *job) refine(ctx context.Context, outline Outline, s *refined, findings []check.Claim, layouts []Layout) (err error) {
	w := j.workload()
	count := min(int(math.Round(float64(s.words)/float64(w.partWords))), maxSubsections)
	if count < 2 || s.table {
		return nil
	}
	var pages []string
	for _, l := range layouts {
		pages = append(pages, l.Title+"\n"+strings.Join(l.Headings, "\n"))
	}
	task := RefineTask{
		Brief: j.brief(), Section: s.Topic, Others: outline.titlesBut(s.Topic), Count: count,
		Findings: textsOf(findings), Layouts: pick(layouts, nearest(pages, s.Title+" "+s.Description, refineLayouts)),
	}
	s.subsections, err = step(ctx, j, "section/"+s.ID+"/refine", func(ctx context.Context) ([]Subsection, error) {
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
	if err != nil || w.perspectives == 0 { // with no interview to hide behind, these searches would keep people waiting
		return err
	}
	s.found, err = each(s.subsections, func(_ int, sub Subsection) (Results, error) {
		return j.lookup(ctx, lookup{queries: []string{cmp.Or(sub.Query, sub.Title)}, origin: j.informed(), optional: true})
	})
	return err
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
func (o Outline) summaryWords() int { return min(max(o.Words/24, 25), 110) }

// distilledWords is the length of a section that needs no research.
func (o Outline) distilledWords() int { return 2 * o.summaryWords() }

// sectionWords is the length of a researched section.
func (o Outline) sectionWords() int {
	researched := len(o.researched())
	body := o.Words - 2*o.summaryWords() - (len(o.Sections)-researched)*o.distilledWords()
	return max(body/max(researched, 1), 20)
}
