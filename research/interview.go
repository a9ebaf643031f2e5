package research

import (
	"context"
	"fmt"
	"slices"

	"dossier/research/check"
	"dossier/research/evidence"
)

// turnPassages is what one answer is given to read. It is a few sentences long.
const turnPassages = 4

// perspectives chooses the interviewers. They never see the outline, so they
// need not wait for it, outlive its revisions, and stay clear of its taint.
func (j *job) perspectives(ctx context.Context, layouts []Layout) ([]Perspective, error) {
	count := j.workload().perspectives
	if count == 0 {
		return nil, nil
	}
	chosen, err := step(ctx, j, "perspectives", func(ctx context.Context) ([]Perspective, error) {
		chosen, err := j.config.Author.Perspectives(ctx, PerspectivesTask{Brief: j.brief(), Count: count, Layouts: layouts})
		for i, p := range chosen {
			chosen[i] = Perspective{Name: check.Plain(p.Name), Focus: check.Plain(p.Focus)}
		}
		return first(chosen, count), err
	})
	if err != nil {
		return nil, j.tolerate(err)
	}
	if j.mixed() {
		chosen = append(chosen, Perspective{Private: true})
	}
	if slices.Equal(chosen, j.record().Perspectives) {
		return chosen, nil
	}
	return chosen, j.update(func(r *record) { r.Perspectives = chosen })
}

// interviews takes them all, side by side, as far as a given turn. One that fails keeps what it had found.
func (j *job) interviews(ctx context.Context, layouts []Layout, until int) ([]Interview, error) {
	perspectives, err := j.perspectives(ctx, layouts)
	if err != nil {
		return nil, err
	}
	allTurns := len(perspectives) * j.workload().turns
	j.advance(func(p *Progress) { p.AllTurns = allTurns })
	return each(perspectives, func(i int, p Perspective) (Interview, error) {
		turns, err := j.interview(ctx, fmt.Sprint("interview/", i), p, until)
		if isCause(err, CauseUnreachable, CauseBlocked, CauseBadReply) {
			return Interview{p, turns, true}, nil
		}
		return Interview{p, turns, false}, j.tolerate(err)
	})
}

// interview ends at the turn limit, or when a question brings nothing new.
func (j *job) interview(ctx context.Context, key string, p Perspective, until int) ([]Turn, error) {
	w, from := j.workload(), j.cleanRoom()
	task := InterviewTask{Brief: j.brief(), Perspective: p, Queries: w.queries}
	if p.Private {
		from, task.Perspective = tainted, Perspective{Name: "Insider", Focus: "What the team's own documents say"}
	}
	question, err := step(ctx, j, key+"/ask", func(ctx context.Context) (Question, error) { return j.config.Author.Ask(ctx, task) })
	var read []evidence.Passage
	for turn := 1; err == nil && turn <= until && question.Text != ""; turn++ {
		var found Results
		if found, err = j.lookup(ctx, lookup{queries: question.queries(w.queries), origin: from, optional: true}); err != nil {
			break
		}
		task.Brief, task.Question, task.Last = j.brief(), check.Plain(question.Text), turn == w.turns
		if task.Passages = first(except(found.Passages, read), turnPassages); len(task.Passages) == 0 {
			break
		}
		read = append(read, task.Passages...)
		var answered answeredTurn
		if answered, err = j.answer(ctx, fmt.Sprintf("%s/%d/answer", key, turn), task); err == nil {
			task.Earlier, question = append(task.Earlier, answered.Turn), answered.Next
		}
		j.countTurns()
	}
	return task.Earlier, err
}

type answeredTurn struct {
	Turn
	Next Question `json:"next,omitzero"`
}

func (j *job) answer(ctx context.Context, key string, task InterviewTask) (answeredTurn, error) {
	return step(ctx, j, key, func(ctx context.Context) (answeredTurn, error) {
		reply, err := j.config.Author.Answer(ctx, task)
		return answeredTurn{Turn{task.Question, grounded(reply.Answer, task.Passages)}, reply.Next}, err
	})
}

// countTurns counts stored answers, because two tasks may walk through one interview.
func (j *job) countTurns() {
	w, turns := j.workload(), 0
	for i := range j.record().Perspectives {
		for turn := 1; turn <= w.turns; turn++ {
			if j.fact(fmt.Sprintf("%sinterview/%d/%d/answer", stepPrefix, i, turn)) != nil {
				turns++
			}
		}
	}
	j.advance(func(p *Progress) { p.Turns = max(p.Turns, turns) })
}

// queries returns up to n, or the question itself if it came with none.
func (q Question) queries(n int) []string {
	if len(q.Queries) == 0 {
		return []string{q.Text}
	}
	return first(q.Queries, n)
}

func findingsOf(interviews []Interview) (findings []check.Claim) {
	for _, interview := range interviews {
		for _, turn := range interview.Turns {
			findings = append(findings, turn.Answer...)
		}
	}
	return distinctBy(findings, func(c check.Claim) string { return c.Text })
}
