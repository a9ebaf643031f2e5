package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	gapsPerRound = 2
	gapWords     = 60
)

// grade asks what a section lacks. A report that people wanted short has no room for more.
func (w *writing) grade(ctx context.Context, t Topic, round int, blocks []check.Block) ([]Question, error) {
	if round > w.workload().gapRounds || len(blocks) == 0 || w.outline.sectionWords() < 2*gapWords {
		return nil, nil
	}
	lacking, err := step(spending(ctx, draftShare), w.job, fmt.Sprintf("section/%s/grade-%d", t.ID, round), func(ctx context.Context) ([]Question, error) {
		return w.config.Author.Grade(ctx, GradeTask{Brief: w.brief(), Section: t, Text: check.Markdown(blocks, nil)})
	})
	return first(lacking, gapsPerRound), w.tolerate(err)
}

// fillGaps searches for what is lacking and adds it to the nearest of texts, for as many rounds as the depth allows.
// It returns what could not be found.
func (w *writing) fillGaps(ctx context.Context, t Topic, texts []checked, lacking []Question) (gaps []Gap, err error) {
	for round := 1; err == nil && len(lacking) > 0; round++ {
		var additions []checked
		soFar, grew := w.assemble(w.partsOf(t), texts), false
		additions, err = each(lacking, func(i int, q Question) (checked, error) {
			addition, err := w.fillGap(ctx, fmt.Sprintf("section/%s/gap/%d/%d", t.ID, round, i), t, q, soFar.blocks)
			return addition, w.tolerate(err)
		})
		for i, addition := range additions {
			point := vouched(lacking[i].Text, w.record().Request.Topic+"\n"+t.Description, w.dealt())
			if addition = addition.withoutRepeats(claimsOf(soFar.blocks)); len(addition.blocks) == 0 && point != "" && point != t.Title {
				gaps = withGaps(gaps, Gap{Kind: GapUnanswered, Subject: point})
			}
			home := nearestText(texts, lacking[i].Text)
			texts[home], grew = texts[home].plus(addition), grew || len(addition.blocks) > 0
		}
		if err != nil || !grew {
			break
		}
		lacking, err = w.grade(ctx, t, round+1, w.assemble(w.partsOf(t), texts).blocks)
	}
	return gaps, err
}

func (w *writing) fillGap(ctx context.Context, key string, t Topic, q Question, existing []check.Block) (checked, error) {
	queries := q.queries(w.workload().queries)
	found, err := w.lookup(spending(ctx, draftShare), lookup{queries: queries, origin: w.informed(), optional: true})
	if err != nil {
		return checked{}, err
	}
	passages := first(except(w.rank(strings.Join(queries, " "), found.Passages), w.dealt()), passagesFor(gapWords)+1)
	t.Description = q.Text
	return w.writeChecked(ctx, key, WriteTask{
		Shape: w.outline.Shape, Section: t, Words: gapWords, Passages: passages, Existing: check.Markdown(existing, nil), Extend: true,
	})
}

func (w *writing) dealt() (passages []evidence.Passage) {
	for _, p := range w.parts {
		passages = append(passages, p.Passages...)
	}
	return passages
}

// nearestText returns the index of the text that a question belongs with, or of the last.
func nearestText(texts []checked, question string) int {
	var prose []string
	for _, text := range texts {
		prose = append(prose, strings.Join(textsOf(claimsOf(text.blocks)), " "))
	}
	return slices.Concat(nearest(prose, question, 1), []int{len(texts) - 1})[0]
}
