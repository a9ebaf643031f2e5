package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	maxWishes = 5
	// maxAddedWords keeps a new section to one writer's call, and a short wait.
	maxAddedWords = 250
)

// patch adds, rewrites and removes the sections that a message names, and touches no other.
func (j *job) patch(ctx context.Context, scope, message string, wishes []SectionWish) (edit, error) {
	rec := j.record()
	wishes = first(wishes, maxWishes)
	topics := make([]Topic, len(wishes))
	texts, err := each(wishes, func(i int, wish SectionWish) (checked, error) {
		old, exists := rec.Report.section(wish.Section)
		switch {
		case wish.Change == Added:
			old, topics[i] = Section{}, newTopic(wish.Title, wish.Description, true)
			topics[i].ID = evidence.Hash(scope, topics[i].ID)[:8]
		case !exists:
			return checked{}, &Problem{Cause: CauseInput, Detail: "I could not tell which section you mean; give its number or its title."}
		case wish.Change == Removed:
			topics[i] = rec.topicOf(old)
			return checked{}, nil
		default:
			topics[i] = rec.topicOf(old)
		}
		return j.rewrite(ctx, fmt.Sprint(scope, "wish/", i), scope, message, wish, topics[i], old)
	})
	if err != nil {
		return edit{}, err
	}

	e := edit{report: rec.Report}
	for i, wish := range wishes {
		t, text := topics[i], texts[i]
		if t.Research {
			text = text.withoutRepeats(e.report.bodyClaimsBut(t.ID))
		}
		e.report.Tally = e.report.Tally.Plus(text.tally)
		if len(text.blocks) == 0 && wish.Change != Removed {
			e.patch.Gaps = withGaps(e.patch.Gaps, Gap{Kind: GapUnanswered, Subject: t.Title})
			continue
		}
		if old, exists := e.report.section(t.ID); exists {
			t.Title = old.Title
		}
		after := []string{wish.Section}
		if body := e.report.Sections; len(body) > 0 && !slices.ContainsFunc(body, func(s Section) bool { return s.ID == wish.Section }) {
			after = []string{body[len(body)-1].ID}
		}
		e.report = e.report.with(text.section(t), after)
		e.patch.Sections = append(e.patch.Sections, SectionChange{Change: wish.Change, ID: t.ID, Title: t.Title})
	}
	return e, nil
}

// rewrite writes a section from its own passages, if it has any, and from new ones if the wish needs them.
func (j *job) rewrite(ctx context.Context, key, scope, message string, wish SectionWish, t Topic, old Section) (checked, error) {
	rec := j.record()
	outline := rec.Outline()
	task := WriteTask{
		Shape: outline.Shape, Section: t, Wishes: []string{message}, Passages: j.citedBy(old.Claims()),
		Words: int(float64(wordsOf(old.Claims())) * min(cmp.Or(max(wish.Scale, 0), 1), 3)),
		Table: slices.ContainsFunc(old.Blocks, func(b check.Block) bool { return b.Kind == check.Row }),
	}
	for _, s := range rec.Report.Sections {
		if s.ID != t.ID {
			task.Others = append(task.Others, s.Title)
		}
	}
	queries := first(wish.Queries, parallelHops)
	if wish.Change == Added {
		task.Words, queries = min(outline.sectionWords(), maxAddedWords), append(queries, t.Title+" "+outline.Title)
	}
	if len(queries) > 0 {
		found, err := j.seek(ctx, lookup{queries: queries, scope: scope, vital: true}, queryText(message)+" "+rec.Request.Topic)
		if err != nil {
			return checked{}, err
		}
		unused := except(j.rank(t.Title+" "+strings.Join(wish.Queries, " "), found.Passages), j.citedBy(rec.Report.Claims()))
		task.Passages = append(task.Passages, first(unused, max(passagesFor(task.Words)-len(task.Passages), 4))...)
	}
	task.Existing = check.Markdown(old.Blocks, task.Passages)
	return j.writeChecked(ctx, key, task)
}

func (r Report) bodyClaimsBut(id string) (claims []check.Claim) {
	for _, s := range r.Sections {
		if s.ID != id {
			claims = append(claims, s.Claims()...)
		}
	}
	return claims
}
