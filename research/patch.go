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

// A rewritten section is what one wish came to.
type rewritten struct {
	Topic
	text  checked
	found []evidence.Passage
}

// patch adds, rewrites and removes the sections that a message names, and touches no other.
func (j *job) patch(ctx context.Context, scope, message string, wishes []SectionWish) (edit, error) {
	rec := j.record()
	// A section is rewritten once: its writer reads the whole message.
	wishes = first(distinctBy(wishes, func(w SectionWish) string { return fmt.Sprint(w.Change == Added, w.Section, w.Title) }), maxWishes)
	results, err := each(wishes, func(i int, wish SectionWish) (rewritten, error) {
		old, exists := rec.Report.section(wish.Section)
		t := rec.topicOf(old)
		switch {
		case wish.Change == Added:
			old, t = Section{}, newTopic(cmp.Or(vouched(wish.Title, message+"\n"+rec.Request.Topic, nil), message), wish.Description, true)
			t.ID = evidence.Hash(scope, t.ID)[:8]
		case !exists:
			return rewritten{}, &Problem{Cause: CauseInput, Detail: "I could not tell which section you mean; give its number or its title."}
		case wish.Change == Removed:
			return rewritten{Topic: t}, nil
		}
		return j.rewrite(ctx, fmt.Sprint(scope, "wish/", i), scope, message, wish, t, old)
	})
	if err != nil {
		return edit{}, err
	}

	e := edit{report: rec.Report}
	for i, wish := range wishes {
		t, text := results[i].Topic, results[i].text
		if t.Research {
			text = text.withoutRepeats(e.report.bodyClaimsBut(t.ID))
		}
		e.report.Tally, e.seen = e.report.Tally.Plus(text.tally), append(e.seen, results[i].found...)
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

// rewrite writes a section's subsections side by side, from their own passages and from new ones if the wish needs them.
func (j *job) rewrite(ctx context.Context, key, scope, message string, wish SectionWish, t Topic, old Section) (rewritten, error) {
	rec, result := j.record(), rewritten{Topic: t}
	outline, scale := rec.Outline(), min(cmp.Or(max(wish.Scale, 0), 1), 3)
	parts, texts := subsectionsOf(old)
	for i, text := range texts {
		claims := claimsOf(text.blocks)
		parts[i].Passages, parts[i].Words = j.citedBy(claims), int(float64(wordsOf(claims))*scale)
	}
	queries := first(wish.Queries, parallelHops)
	if wish.Change == Added {
		parts[0].Words, queries = min(outline.sectionWords(), maxAddedWords), append(queries, t.Title+" "+outline.Title)
	}
	if len(queries) > 0 {
		found, err := j.seek(ctx, lookup{queries: queries, scope: scope, vital: true}, queryText(message)+" "+rec.Request.Topic)
		if err != nil {
			return result, err
		}
		result.found = found.Passages
		unused := except(j.rank(t.Title+" "+strings.Join(wish.Queries, " "), found.Passages), j.citedBy(rec.Report.Claims()))
		for _, p := range first(unused, passagesFor(maxAddedWords)) {
			home := &parts[nearestText(texts, p.Text)]
			home.Passages = append(home.Passages, p)
		}
	}
	texts, err := each(parts, func(i int, p part) (checked, error) {
		return j.writeChecked(ctx, fmt.Sprint(key, "/", i), WriteTask{
			Shape: outline.Shape, Section: t, Subsection: p.Heading, Others: outline.titlesBut(t), Words: p.Words, Table: p.Table,
			Passages: p.Passages, Wishes: []string{message}, Existing: check.Markdown(texts[i].blocks, p.Passages),
		})
	})
	result.text = j.assemble(parts, texts)
	return result, err
}

// subsectionsOf cuts a section at its headings. Even an empty one has one part.
func subsectionsOf(s Section) (parts []part, texts []checked) {
	parts, texts = []part{{}}, []checked{{}}
	for i, b := range s.Blocks {
		if b.Kind == check.Heading && i > 0 {
			parts, texts = append(parts, part{}), append(texts, checked{})
		}
		if last := len(parts) - 1; b.Kind == check.Heading {
			parts[last].Heading = b.Title
		} else {
			texts[last].blocks, parts[last].Table = append(texts[last].blocks, b), parts[last].Table || b.Kind == check.Row
		}
	}
	return parts, texts
}

func (r Report) bodyClaimsBut(id string) (claims []check.Claim) {
	for _, s := range r.Sections {
		if s.ID != id {
			claims = append(claims, s.Claims()...)
		}
	}
	return claims
}
