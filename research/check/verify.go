package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/language"
)

// nearPassages is how many uncited passages are put before the judge of a statement of absence, or the repairer of a claim.
const nearPassages = 3

// Verify lets through only the claims that both code and the judge accept. It calls Judge once; only if something failed,
// it calls Repair once and Judge once more. What still fails is removed as by [Drop]. After an error nothing passes.
func Verify(ctx context.Context, judge Judge, blocks []Block, grounds *Grounds) ([]Block, Tally, error) {
	v := verifier{draft: newDraft(blocks), grounds: grounds, judge: judge, flaws: map[*slot]Flaw{}}
	v.groundAll()
	v.dropFalseTitles()
	if err := v.judgeAll(ctx); err != nil {
		return nil, Tally{}, err
	}
	if err := v.repairAll(ctx); err != nil {
		return nil, Tally{}, err
	}
	v.mend()

	tally := Tally{Checked: len(v.slots)}
	tally.Repaired = lo.CountBy(v.slots, func(s *slot) bool { return !s.gone && s.Text != s.written })
	checked := withoutBlankColumns(v.result())
	tally.Removed = tally.Checked - len(Claims(checked))
	return checked, tally, nil
}

// Confirm gives both checks to a claim that is not ours to repair. The judge reads it after lead.
func Confirm(ctx context.Context, judge Judge, c Claim, lead string, grounds *Grounds) (Claim, bool, error) {
	flaw := mechanical(c.Text, Cited([]Claim{c}, grounds.shown))
	if c.IsReasoned() {
		c, flaw = grounds.Ground(c, "")
	}
	if c.Text == "" || len(c.Quotes) == 0 || flaw.Fault != Sound {
		return c, false, nil
	}
	v := verifier{draft: new(draft), grounds: grounds, judge: judge}
	objections, err := v.hear(ctx, []*slot{{Claim: &c, subject: lead}}, nil)
	return c, err == nil && objections[0] == "", err
}

// A verifier takes one draft through the check. A claim that fails is marked as gone until a repair takes its place.
type verifier struct {
	*draft
	grounds *Grounds
	judge   Judge
	flaws   map[*slot]Flaw // of the claims that are worth a repair
}

// groundAll is the mechanical check. Facts come first and calculations next, because later kinds may use their figures.
func (v *verifier) groundAll() {
	order := []ClaimKind{Fact, Calculation, Inference, Listing}
	byKind := slices.SortedStableFunc(slices.Values(v.slots), func(a, b *slot) int {
		return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
	})
	for _, s := range byKind {
		if isStub(s.Text, s.place) || v.introducesNothing(s) {
			s.gone = true
			continue
		}
		claim, flaw := v.grounds.Ground(*s.Claim, s.subject)
		*s.Claim = claim
		if flaw.Fault == Sound {
			v.grounds = v.grounds.With(claim)
		} else {
			v.fail(s, flaw)
		}
	}
}

func (v *verifier) fail(s *slot, flaw Flaw) {
	s.gone = true
	v.flaws[s] = flaw
}

// introducesNothing reports whether a paragraph ends in a colon with nothing after it to introduce.
func (v *verifier) introducesNothing(s *slot) bool {
	next := s.block + 1
	return s.place == Paragraph && s.last && leadsIn(s.Text) &&
		(next == len(v.blocks) || v.blocks[next].Kind == Paragraph || v.blocks[next].Kind == Heading)
}

// dropFalseTitles blanks each heading, column and row whose title has a figure or quotation that the grounds lack. Its cells go too.
func (v *verifier) dropFalseTitles() {
	isFalse := func(title string) bool {
		quotable := append(slices.Clip(v.grounds.shown), evidence.Passage{Text: v.grounds.said})
		return len(v.grounds.unknownFigures(title)) > 0 || quotationFlaw(title, quotable).Fault != Sound
	}
	for _, s := range v.slots {
		if s.place == Row && isFalse(s.subject) {
			s.gone = true
			delete(v.flaws, s)
		}
	}
	for i, b := range v.blocks {
		if isFalse(b.Title) {
			v.blocks[i].Title = ""
		}
		for k, column := range b.Columns {
			if isFalse(column) {
				b.Columns[k] = ""
			}
		}
	}
}

func (v *verifier) standing() []*slot {
	return lo.Reject(v.slots, func(s *slot, _ int) bool { return s.gone })
}

// judgeAll puts the claims that code accepts to the judge, and with them the headings, since a heading may assert something.
func (v *verifier) judgeAll(ctx context.Context) error {
	heard := v.standing()
	if len(heard) == 0 {
		return nil
	}
	for i, b := range v.blocks {
		if b.Kind == Heading && b.Title != "" {
			heard = append(heard, &slot{Claim: &Claim{Kind: Title, Text: b.Title}, block: i})
		}
	}
	objections, err := v.hear(ctx, heard, nil)
	if err != nil {
		return err
	}
	for i, s := range heard {
		switch {
		case objections[i] == "":
		case s.Kind == Title:
			v.blocks[s.block].Title = ""
		default:
			v.fail(s, Flaw{Unsupported, objections[i]})
		}
	}
	for _, s := range v.standing() {
		if s.before != nil && v.flaws[s.before].Fault != Sound && s.place != Code && refersBack(s.Text) {
			v.flaws[s] = Flaw{Fault: Dangling}
		}
	}
	return nil
}

// hear asks the judge about some claims, beside others that stand.
func (v *verifier) hear(ctx context.Context, slots, standing []*slot) ([]string, error) {
	if len(slots) == 0 {
		return nil, nil
	}
	var hearing Hearing
	for _, s := range slots {
		statement := Statement{
			Text: s.subject + s.Text, Kind: cmp.Or(s.Kind, Fact), Formulas: s.Formulas, Assumed: s.Assumed,
			Evidence: Cited([]Claim{*s.Claim}, v.grounds.shown),
		}
		if s.before != nil && (refersBack(s.Text) || leadsIn(s.before.Text)) {
			statement.Before = s.before.Text
		}
		hearing.Statements = append(hearing.Statements, statement)
		if statement.Kind != Fact {
			hearing.Said = v.grounds.said
			hearing.Standing = lo.Map(standing, func(s *slot, _ int) string { return s.subject + s.Text })
		}
		if s.IsReasoned() && len(s.Quotes) == 0 { // it may say that the evidence is silent, which only the evidence can bear out
			hearing.Background = evidence.Distinct(hearing.Background, v.grounds.Nearest(s.Text, nearPassages))
		}
	}
	objections, err := v.judge.Judge(ctx, hearing)
	if err != nil {
		return nil, fmt.Errorf("judge claims: %w", err)
	}
	if len(objections) != len(slots) {
		return nil, fmt.Errorf("judge claims: %d answers on %d statements", len(objections), len(slots))
	}
	return objections, nil
}

// repairAll puts in each flawed claim's place a replacement that passes both checks, if it gets one.
func (v *verifier) repairAll(ctx context.Context) error {
	flawed := lo.Filter(v.slots, func(s *slot, _ int) bool { return v.flaws[s].Fault != Sound })
	task := v.repairTask(flawed)
	if len(task.Claims) == 0 || len(task.Passages) == 0 {
		return nil
	}
	replies, err := v.judge.Repair(ctx, task)
	if err != nil {
		return fmt.Errorf("repair claims: %w", err)
	}
	var candidates, targets []*slot
	for i, s := range lo.Take(flawed, len(replies)) {
		if c, ok := v.replacement(s, Parse(strings.TrimPrefix(replies[i], s.subject), task.Passages)); ok {
			candidate := *s
			candidate.Claim = &c
			candidates = append(candidates, &candidate)
			targets = append(targets, s)
		}
	}
	objections, err := v.hear(ctx, candidates, v.standing())
	if err != nil {
		return err
	}
	for i, s := range targets {
		if objections[i] == "" && !v.alreadySaid(*candidates[i].Claim, s) {
			*s.Claim = *candidates[i].Claim
			s.gone = false
		}
	}
	return nil
}

// repairTask shows what the flawed claims cite and what lies nearest to them, which is quicker to read than all the grounds.
func (v *verifier) repairTask(flawed []*slot) RepairTask {
	task := RepairTask{Said: v.grounds.said}
	for _, s := range flawed {
		task.Passages = evidence.Distinct(task.Passages, Cited([]Claim{*s.Claim}, v.grounds.shown))
	}
	for _, s := range flawed {
		task.Passages = evidence.Distinct(task.Passages, v.grounds.Nearest(s.subject+s.Text, nearPassages))
		claim := FlawedClaim{Flaw: v.flaws[s], Text: Labelled(*s.Claim, task.Passages), Before: strings.TrimSuffix(s.subject, ": ")}
		if s.before != nil {
			claim.Before = s.before.Text
		}
		task.Claims = append(task.Claims, claim)
	}
	return task
}

// replacement grounds a repair. One that changes nothing is not judged again: asking twice is no evidence.
func (v *verifier) replacement(s *slot, reply []Block) (Claim, bool) {
	c := Join(Claims(reply))
	c.ID = s.ID
	if len(c.Quotes) == 0 {
		c.Quotes = s.Quotes
	}
	// A fact that failed is not let off as an inference. Only a figure that proves to be arithmetic may gain a formula.
	isArithmetic := c.Kind == Calculation && v.flaws[s].Fault == Figure
	if s.Kind == Fact && !isArithmetic {
		c = Claim{ID: c.ID, Kind: Fact, Text: c.Text, Quotes: c.Quotes}
	}
	c.Lead = s.Lead
	keepsForm := (c.Kind == Listing) == (s.Kind == Listing) && leadsIn(c.Text) == leadsIn(s.Text) && language.Fits(c.Text, language.Of(s.Text))
	if !keepsForm || isStub(c.Text, s.place) || unknownCell.MatchString(c.Text) {
		return c, false
	}
	c, flaw := v.grounds.Ground(c, s.subject)
	return c, flaw.Fault == Sound && Labelled(c, v.grounds.shown) != Labelled(*s.Claim, v.grounds.shown)
}

// Join makes one claim of several sentences. It is reasoning if any of them is.
func Join(claims []Claim) Claim {
	joined := Claim{Kind: Fact}
	for _, c := range claims {
		if c.Kind == Listing {
			return c
		}
		if joined.Text != "" && !strings.HasSuffix(joined.Text, "。") {
			joined.Text += " "
		}
		joined.Text += c.Text
		joined.Quotes = withQuotes(joined.Quotes, c.Quotes...)
		joined.Formulas = slices.Concat(joined.Formulas, c.Formulas)
		joined.Assumed = slices.Concat(joined.Assumed, c.Assumed)
		if c.IsReasoned() && joined.Kind != Calculation {
			joined.Kind = c.Kind
		}
	}
	return joined
}

// alreadySaid reports whether a repair would only repeat a sentence that stands.
func (v *verifier) alreadySaid(c Claim, target *slot) bool {
	return target.place != Row && slices.ContainsFunc(v.standing(), func(s *slot) bool {
		return s != target && s.place != Row && Repeats(*s.Claim, c)
	})
}

// withoutBlankColumns removes what dropFalseTitles left of a table's columns and rows.
func withoutBlankColumns(blocks []Block) []Block {
	for i, b := range blocks {
		if b.Kind == Header && len(b.Columns) > 0 {
			withoutColumns(tableAt(blocks, i), func(column string) bool { return column == "" })
		}
	}
	return slices.DeleteFunc(blocks, func(b Block) bool { return b.Kind == Row && b.Title == "" && !says(b) })
}
