package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/research/evidence"
)

// Verify lets through only the claims that both code and the judge accept. It
// calls Judge once; only if something failed, it calls Repair once and Judge
// once more. What still fails is removed as by [Drop]. After an error nothing passes.
func Verify(ctx context.Context, judge Judge, blocks []Block, shown []evidence.Passage) ([]Block, Tally, error) {
	v := verifier{draft: newDraft(withoutFalseTitles(blocks, shown)), grounds: newGrounds(shown), judge: judge}
	faults, err := v.examine(ctx)
	if err == nil {
		err = v.repair(ctx, faults)
	}
	if err != nil {
		return nil, Tally{}, err
	}
	v.mend()

	tally := Tally{Checked: countClaims(blocks)}
	for _, s := range v.slots {
		if !s.gone && s.Text != s.written {
			tally.Repaired++
		}
	}
	checked := v.result()
	tally.Removed = tally.Checked - countClaims(checked)
	return checked, tally, nil
}

type verifier struct {
	*draft
	*grounds
	judge Judge
}

// examine marks the claims that fail as gone, and returns the faults of those worth a repair.
func (v *verifier) examine(ctx context.Context) (map[*slot]Fault, error) {
	faults := map[*slot]Fault{}
	var grounded []*slot
	for _, s := range v.slots {
		if s.gone = isStub(s.Text, s.kind) || v.introducesNothing(s); s.gone {
			continue
		}
		if *s.Claim, faults[s] = v.ground(*s.Claim, s.subject); faults[s] == Sound {
			grounded = append(grounded, s)
		} else if s.gone = true; faults[s] == Uncited && leadsIn(s.Text) {
			delete(faults, s) // "The options are:" has no fact to put right
		}
	}
	verdicts, err := v.ask(ctx, grounded)
	if err != nil {
		return nil, err
	}
	for i, s := range grounded {
		if s.gone = !verdicts[i]; s.gone {
			faults[s] = Unsupported
		}
	}
	for _, s := range v.slots {
		if !s.gone && s.before != nil && (s.before.gone || faults[s.before] == Dangling) && refersBack(s.Text) {
			faults[s] = Dangling
		}
	}
	return faults, nil
}

// introducesNothing reports whether a paragraph ends in a colon with no list after it, as when a listing was dropped.
func (v *verifier) introducesNothing(s *slot) bool {
	next := s.block + 1
	return s.kind == Paragraph && s.last && leadsIn(s.Text) &&
		(next == len(v.blocks) || v.blocks[next].Kind == Paragraph || v.blocks[next].Kind == Heading)
}

// repair puts in each flawed claim's place a replacement that passes both checks, if it gets one.
func (v *verifier) repair(ctx context.Context, faults map[*slot]Fault) error {
	task := RepairTask{Passages: v.shown}
	var flawed []*slot
	for _, s := range v.slots {
		if faults[s] == Sound {
			continue
		}
		flaw := Flaw{Text: s.Text, Before: strings.TrimSuffix(s.subject, ": "), Fault: faults[s]}
		if s.before != nil {
			flaw.Before = s.before.Text
		}
		task.Flaws, flawed = append(task.Flaws, flaw), append(flawed, s)
	}
	if len(flawed) == 0 || len(v.shown) == 0 {
		return nil
	}
	replies, err := v.judge.Repair(ctx, task)
	if err != nil {
		return fmt.Errorf("repair claims: %w", err)
	}

	var candidates, targets []*slot
	for i, s := range flawed[:min(len(flawed), len(replies))] {
		if c, ok := v.replacement(s, replies[i]); ok {
			candidate := *s
			candidate.Claim = &c
			candidates, targets = append(candidates, &candidate), append(targets, s)
		}
	}
	verdicts, err := v.ask(ctx, candidates)
	if err != nil {
		return err
	}
	for i, s := range targets {
		if c := *candidates[i].Claim; verdicts[i] && !v.alreadySaid(c, s) {
			*s.Claim, s.gone = c, false
		}
	}
	return nil
}

// replacement grounds a repair. One that changes nothing is not judged again: asking twice is no evidence.
func (v *verifier) replacement(s *slot, reply string) (Claim, bool) {
	var c Claim
	for _, b := range Parse(strings.TrimPrefix(reply, s.subject), v.shown) {
		for _, sentence := range b.Claims {
			if c.Text != "" && !strings.HasSuffix(c.Text, "。") {
				c.Text += " "
			}
			c.Text, c.Quotes = c.Text+sentence.Text, withQuotes(c.Quotes, sentence.Quotes...)
		}
	}
	if isStub(c.Text, s.kind) || unknownCell.MatchString(c.Text) || leadsIn(c.Text) || !InLanguage(c.Text, languageOf(s.Text)) {
		return c, false
	}
	if len(c.Quotes) == 0 {
		c.Quotes = s.Quotes
	}
	c, fault := v.ground(c, s.subject)
	return c, fault == Sound && (c.Text != s.Text || !slices.Equal(c.Quotes, s.Quotes))
}

// alreadySaid reports whether a repair would only repeat a sentence that stands.
func (v *verifier) alreadySaid(c Claim, target *slot) bool {
	return target.kind != Row && slices.ContainsFunc(v.slots, func(s *slot) bool {
		return s != target && !s.gone && s.kind != Row && Repeats(*s.Claim, c)
	})
}

func (v *verifier) ask(ctx context.Context, slots []*slot) ([]bool, error) {
	if len(slots) == 0 {
		return nil, nil
	}
	statements := make([]Statement, len(slots))
	for i, s := range slots {
		statements[i] = Statement{Text: s.subject + s.Text, Evidence: v.quoted(*s.Claim)}
		if s.before != nil && (refersBack(s.Text) || leadsIn(s.before.Text)) {
			statements[i].Before = s.before.Text
		}
	}
	verdicts, err := v.judge.Judge(ctx, statements)
	if err != nil {
		return nil, fmt.Errorf("judge claims: %w", err)
	}
	if len(verdicts) != len(statements) {
		return nil, fmt.Errorf("judge claims: %d verdicts on %d statements", len(verdicts), len(statements))
	}
	return verdicts, nil
}

// withoutFalseTitles drops each heading, column and row whose title has a figure or quotation that no passage has.
func withoutFalseTitles(blocks []Block, shown []evidence.Passage) []Block {
	isFalse := func(title string) bool { return mechanical(title, shown) != Sound }
	blocks = cloned(blocks)
	for i, b := range blocks {
		if b.Kind == Header && len(b.Columns) > 0 {
			if isFalse(b.Columns[0]) {
				b.Columns[0] = ""
			}
			withoutColumns(tableAt(blocks, i), isFalse)
		}
	}
	return slices.DeleteFunc(blocks, func(b Block) bool { return isFalse(b.Title) })
}
