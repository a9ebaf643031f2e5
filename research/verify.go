package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

// A draft is an author's text with its labels resolved. Nobody may see it.
type draft struct {
	Blocks []check.Block `json:"blocks,omitempty"`
	// Shown is what the author was given, and so all that the draft may cite.
	Shown         []evidence.Passage `json:"shown,omitempty"`
	Edits         []Edit             `json:"edits,omitempty"`
	WrongLanguage bool               `json:"wrong_language,omitempty"`
}

// checked is text that may be shown.
type checked struct {
	blocks        []check.Block
	tally         check.Tally
	wrongLanguage bool
}

func (c checked) plus(more checked) checked {
	return checked{slices.Concat(c.blocks, more.blocks), c.tally.Plus(more.tally), c.wrongLanguage || more.wrongLanguage}
}

// withoutRepeats drops the claims that say nothing beyond these, or beyond an earlier one of its own. Table cells may repeat.
func (c checked) withoutRepeats(earlier []check.Claim) checked {
	earlier, before := slices.Clone(earlier), len(claimsOf(c.blocks))
	blocks := slices.Clone(c.blocks)
	for i, b := range blocks {
		blocks[i].Claims = slices.Clone(b.Claims)
		for k, claim := range b.Claims {
			switch {
			case b.Kind == check.Row:
			case slices.ContainsFunc(earlier, func(e check.Claim) bool { return check.Repeats(e, claim) }):
				blocks[i].Claims[k].Quotes = nil
			default:
				earlier = append(earlier, claim)
			}
		}
	}
	c.blocks = dropUncited(blocks)
	c.tally.Removed += before - len(claimsOf(c.blocks))
	return c
}

func dropUncited(blocks []check.Block) []check.Block {
	return check.Drop(blocks, func(c check.Claim) bool { return c.Text != "" && len(c.Quotes) == 0 })
}

// compose stores what write returns as a draft. One in the wrong language is asked for again, once.
func (j *job) compose(ctx context.Context, key string, shown []evidence.Passage, write func(ctx context.Context, again bool) (Distilled, error)) (draft, error) {
	attempt := func(key string, again bool) (draft, error) {
		return step(ctx, j, key, func(ctx context.Context) (draft, error) {
			written, err := write(ctx, again)
			d := draft{Blocks: check.Parse(written.Text, shown), Shown: shown, Edits: written.Edits}
			prose := strings.Join(textsOf(claimsOf(d.Blocks)), " ")
			d.WrongLanguage = prose != "" && !j.config.Author.Verbatim() && !check.InLanguage(prose, j.record().Language)
			return d, err
		})
	}
	d, err := attempt(key, false)
	if err != nil || !d.WrongLanguage {
		return d, err
	}
	second, err := attempt(key+"-2", true)
	if err != nil || len(second.Blocks) == 0 {
		return d, j.tolerate(err)
	}
	return second, nil
}

// draft has the writer do a task. Thin evidence shortens it: there is no padding.
func (j *job) draft(ctx context.Context, key string, task WriteTask) (draft, error) {
	if len(task.Passages) == 0 {
		return draft{}, nil
	}
	material := 0
	for _, p := range task.Passages {
		material += evidence.Words(p.Text)
	}
	task.Brief, task.Words = j.brief(), min(task.Words, material)
	return j.compose(spending(ctx, draftShare), key+"/write", task.Passages, func(ctx context.Context, again bool) (Distilled, error) {
		task.Again = again
		text, err := j.config.Author.Write(ctx, task)
		return Distilled{Text: text}, err
	})
}

// verify is the only way from a draft to checked text.
func (j *job) verify(ctx context.Context, key string, d draft) (checked, error) {
	j.stock(d.Shown)
	blocks, tally, err := check.Verify(spending(ctx, wholeShare), &storedJudge{j: j, key: key}, d.Blocks, d.Shown)
	if err != nil {
		return checked{}, err
	}
	return checked{blocks, tally, d.WrongLanguage && len(blocks) > 0}, nil
}

func (j *job) writeChecked(ctx context.Context, key string, task WriteTask) (checked, error) {
	d, err := j.draft(ctx, key, task)
	if err != nil {
		return checked{}, err
	}
	return j.verify(ctx, key, d)
}

// grounded returns the sentences of text that cite a passage and pass the mechanical check.
// One without a citation is not re-sourced, since no judge may come to confirm the guess.
func grounded(text string, shown []evidence.Passage) (sound []check.Claim) {
	for _, claim := range claimsOf(check.Parse(text, shown)) {
		if quoted, fault := check.Ground(claim, shown); fault == check.Sound && len(claim.Quotes) > 0 {
			sound = append(sound, quoted)
		}
	}
	return sound
}

// vouched returns a model's heading or question as plain text, or "" if it has a
// figure that neither people's words nor the passages have. It is no claim, so no judge sees it.
func vouched(text, said string, passages []evidence.Passage) string {
	if text = check.Plain(text); check.Mechanical(text, said+"\n"+contextOf(passages)) == check.Figure {
		return ""
	}
	return text
}

// contextOf is all the words of some passages, their titles and headings included.
func contextOf(passages []evidence.Passage) string {
	var text strings.Builder
	for _, p := range passages {
		fmt.Fprintln(&text, p.Source.Title, p.Source.Date, p.Headings, p.Columns, p.Text)
	}
	return text.String()
}

// confirm gives both checks to a claim that is not ours to repair. The judge reads it after lead.
func (j *job) confirm(ctx context.Context, key, lead string, c check.Claim) (bool, error) {
	statement := check.Statement{Text: lead + c.Text, Evidence: j.quoted(c.Quotes)}
	if c.Text == "" || len(c.Quotes) == 0 || check.Mechanical(c.Text, contextOf(statement.Evidence)) != check.Sound {
		return false, nil
	}
	verdicts, err := (&storedJudge{j: j, key: key}).Judge(spending(ctx, wholeShare), []check.Statement{statement})
	return err == nil && len(verdicts) == 1 && verdicts[0], err
}

// quoted returns the passages of some quotes, each cut down to its quote.
func (j *job) quoted(quotes []check.Quote) (passages []evidence.Passage) {
	for _, q := range quotes {
		if p, ok := j.pool.Get(q.Passage); ok {
			p.Text = q.Text
			passages = append(passages, p)
		}
	}
	return passages
}

// A storedJudge makes each of the check's calls a step. A key holds a hash of
// what was asked, which comes from a stored draft: if an upgrade should cut
// the draft into other claims, old verdicts must not be taken for theirs.
type storedJudge struct {
	j   *job
	key string
}

func (s *storedJudge) Judge(ctx context.Context, statements []check.Statement) ([]bool, error) {
	return step(ctx, s.j, s.keyFor("judge", statements), func(ctx context.Context) ([]bool, error) {
		return s.j.config.Author.Judge(ctx, statements)
	})
}

// Repair gives up rather than fail: the flawed claims go, and those that passed stay.
func (s *storedJudge) Repair(ctx context.Context, task check.RepairTask) ([]string, error) {
	repairs, err := step(spending(ctx, summaryShare), s.j, s.keyFor("repair", task.Flaws), func(ctx context.Context) ([]string, error) {
		return s.j.config.Author.Repair(ctx, task)
	})
	if err != nil {
		return make([]string, len(task.Flaws)), s.j.tolerate(err)
	}
	return repairs, nil
}

func (s *storedJudge) keyFor(stage string, asked any) string {
	return fmt.Sprintf("%s/%s/%s", s.key, evidence.Hash(string(encode(asked)))[:8], stage)
}
