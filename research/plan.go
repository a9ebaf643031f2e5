package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	planPassages = 5
	// maxSections and the bounds on words hold whatever people or the planner ask for.
	maxSections        = 15
	minWords, maxWords = 40, 12000
)

// plan makes the next outline: the first, or the one that the oldest unheard feedback calls for.
func (j *job) plan(ctx context.Context) error {
	ctx = spending(ctx, draftShare)
	rec, w := j.record(), j.workload()
	previous := rec.Outline()
	version := previous.Version + 1
	task := PlanTask{
		Brief: j.brief(), MinSections: w.minSections, MaxSections: w.maxSections,
		Previous: previous.Sections, Title: previous.Title, Shape: previous.Shape,
	}
	for _, f := range rec.Feedback[:version-1] {
		task.Feedback = append(task.Feedback, f.Text)
	}
	found, err := j.survey(ctx, clean)
	if err == nil && version > 1 {
		var more Results
		more, err = j.lookup(ctx, lookup{queries: []string{queryText(task.Feedback[version-2]) + " " + task.Topic}, origin: clean, optional: true})
		found = merge(more, found)
	}
	if err != nil {
		return err
	}
	task.Passages, task.Layouts = first(found.Passages, planPassages), found.Layouts

	type planned struct {
		Plan
		Tainted bool `json:"tainted,omitempty"`
	}
	plan, err := step(ctx, j, fmt.Sprintf("outline/%d/plan", version), func(ctx context.Context) (planned, error) {
		if j.config.Author.Verbatim() { // its only material, and reading costs it nothing
			task.Passages = j.withBestFiles(ctx, found.Passages)
		}
		plan, err := j.config.Author.Plan(ctx, task)
		if plan.Sections = topicsOf(plan.Sections); err == nil && len(plan.Sections) == 0 {
			if err = (&Problem{Cause: CauseBadReply, Detail: "the outline has no sections"}); j.config.Author.Verbatim() {
				err = j.noEvidence()
			}
		}
		return planned{plan, j.informed() == tainted}, err
	})
	if err != nil {
		return err
	}

	outline := Outline{
		Version: version, Title: cmp.Or(check.Plain(plan.Title), previous.Title, task.Topic), Shape: cmp.Or(plan.Shape, Article),
		Words: cmp.Or(previous.Words, w.words), Sections: plan.Sections, Tainted: plan.Tainted,
	}
	if plan.Words > 0 {
		outline.Words = min(max(plan.Words, minWords), maxWords)
	}
	outline.Estimate = j.estimate(w, outline.Words)
	return j.update(func(r *record) {
		if task.Guessed && languageCode.MatchString(plan.Language) {
			r.Language = plan.Language
		}
		r.Outlines = append(r.Outlines, outline)
		switch {
		case len(r.Outlines) <= len(r.Feedback): // more came meanwhile
		case r.Request.AutoApprove:
			r.Status, r.Approved = Working, time.Now()
		default:
			r.Status = Reviewing
		}
	})
}

// topicsOf cleans a planner's sections. An ID comes from the words, so work on a section outlives a revision that spares it.
func topicsOf(sections []Topic) (topics []Topic) {
	for _, s := range sections {
		if s = newTopic(s.Title, s.Description, s.Research); s.Title != "" {
			topics = append(topics, s)
		}
	}
	topics = first(distinctBy(topics, func(t Topic) string { return strings.ToLower(t.Title) }), maxSections)
	if !slices.ContainsFunc(topics, func(t Topic) bool { return t.Research }) {
		for i := range topics {
			topics[i].Research = true
		}
	}
	return topics
}

func newTopic(title, description string, research bool) Topic {
	title, description = check.Plain(title), check.Plain(description)
	return Topic{ID: evidence.Hash(title, description)[:8], Title: title, Description: description, Research: research}
}

// vetted replaces the titles that have a figure which is neither in people's words nor in the
// parts' passages. They were planned before the research, and an approval does not check them.
func (j *job) vetted(o Outline, parts []part) Outline {
	rec := j.record()
	topic := cmp.Or(check.Plain(queryText(rec.Request.Topic)), rec.Request.Topic)
	said := fmt.Sprintln(rec.Request.Topic, rec.wishes(), rec.Created.Year())
	var passages []evidence.Passage
	for _, p := range parts {
		passages = append(passages, p.Passages...)
	}
	said += contextOf(passages)
	o.Title, o.Sections = cmp.Or(vouched(o.Title, said, nil), topic), slices.Clone(o.Sections)
	for i, t := range o.Sections {
		o.Sections[i].Title = cmp.Or(vouched(t.Title, said, nil), vouched(t.Description, said, nil), topic)
	}
	return o
}

// researched returns the sections that are written from passages.
func (o Outline) researched() []Topic {
	return slices.DeleteFunc(slices.Clone(o.Sections), func(t Topic) bool { return !t.Research })
}

// prepare does all that comes before prose, while people are still reading the outline.
func (j *job) prepare(ctx context.Context) error {
	_, err := j.groundwork(ctx, j.record().Outline())
	return err
}

func (j *job) noEvidence() error {
	const shown = 5
	rec := j.record()
	for _, gap := range j.takeGaps() {
		switch {
		case gap.Kind == GapProvider:
			return &Problem{Cause: CauseNoEvidence, Subject: gap.Subject, Detail: gap.Detail}
		case gap.Kind == GapUnreadable && len(rec.Searched) == 0:
			return &Problem{Cause: CauseUnreadable, Subject: gap.Subject, Detail: gap.Detail}
		}
	}
	tried := first(j.readBooks().Queries, shown)
	if len(tried) == 0 {
		tried = []string{queryText(rec.Request.Topic)}
	}
	return &Problem{Cause: CauseNoEvidence, Subject: strings.Join(rec.Searched, ", "), Detail: strings.Join(tried, "; ")}
}
