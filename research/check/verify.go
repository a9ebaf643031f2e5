package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"dossier/research/evidence"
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
	repairs, err := v.repairAll(ctx)
	if err != nil {
		return nil, Tally{}, err
	}
	if err := v.judgeAgain(ctx, repairs); err != nil {
		return nil, Tally{}, err
	}
	for _, h := range v.headings {
		v.blocks[h.block].Title = lo.Ternary(h.gone, "", h.Text)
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

// Unfounded judges again some claims whose premises have changed, and returns those that no longer follow.
func Unfounded(ctx context.Context, judge Judge, claims, premises []Claim, grounds *Grounds) ([]Claim, error) {
	slotOf := func(c Claim, _ int) *slot { return &slot{Claim: &c} }
	v := verifier{draft: new(draft), grounds: grounds, judge: judge}
	objections, err := v.hear(ctx, lo.Map(claims, slotOf), lo.Map(premises, slotOf))
	if err != nil {
		return nil, err
	}
	return lo.Filter(claims, func(_ Claim, i int) bool { return objections[i] != "" }), nil
}

// A verifier takes one draft through the check. A claim that fails is marked as gone until a repair takes its place.
type verifier struct {
	*draft
	grounds *Grounds
	judge   Judge
	flaws   map[*slot]Flaw // of the claims that are worth a repair
	// headings are judged and repaired like claims, since a heading may assert something.
	headings []*slot
}

// groundAll is the mechanical check. Reasoning may use the figures of a claim that has passed,
// wherever that stands, so what fails is tried again for as long as more claims pass.
func (v *verifier) groundAll() {
	for _, s := range v.slots {
		s.gone = isStub(s.Text, s.place) || v.introducesNothing(s)
	}
	// Facts come first, so that reasoning takes a figure from where it is quoted.
	order := []ClaimKind{Fact, Calculation, Inference, Listing}
	waiting := slices.SortedStableFunc(slices.Values(v.standing()), func(a, b *slot) int {
		return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
	})
	for before := 0; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, v.passesGrounding)
	}
	for _, s := range waiting {
		claim, flaw := v.grounds.Ground(*s.Claim, s.subject)
		*s.Claim = claim
		v.fail(s, flaw)
	}
}

// passesGrounding makes a sound claim a premise for the others, and leaves a flawed one as it was written.
func (v *verifier) passesGrounding(s *slot) bool {
	claim, flaw := v.grounds.Ground(*s.Claim, s.subject)
	if flaw.Fault != Sound {
		return false
	}
	*s.Claim = claim
	v.grounds = v.grounds.With(claim)
	return true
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
	for _, s := range v.slots {
		if s.place == Row && v.isFalseTitle(s.subject) {
			s.gone = true
			delete(v.flaws, s)
		}
	}
	for i, b := range v.blocks {
		if v.isFalseTitle(b.Title) {
			v.blocks[i].Title = ""
		}
		for k, column := range b.Columns {
			if v.isFalseTitle(column) {
				b.Columns[k] = ""
			}
		}
	}
}

func (v *verifier) isFalseTitle(title string) bool {
	quotable := append(slices.Clip(v.grounds.shown), evidence.Passage{Text: v.grounds.said})
	return len(v.grounds.unknownFigures(title)) > 0 || quotationFlaw(title, quotable).Fault != Sound
}

func (v *verifier) standing() []*slot {
	return lo.Reject(v.slots, func(s *slot, _ int) bool { return s.gone })
}

// judgeAll puts to the judge the claims and headings that code accepts.
func (v *verifier) judgeAll(ctx context.Context) error {
	if len(v.standing()) == 0 {
		return nil
	}
	for i, b := range v.blocks {
		if b.Kind == Heading && b.Title != "" {
			v.headings = append(v.headings, &slot{Claim: &Claim{Kind: Title, Text: b.Title}, place: Heading, block: i})
		}
	}
	heard := slices.Concat(v.standing(), v.headings)
	objections, err := v.hear(ctx, heard, nil)
	if err != nil {
		return err
	}
	for i, s := range heard {
		if objections[i] != "" {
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

// withoutBlankColumns removes what dropFalseTitles left of a table's columns and rows.
func withoutBlankColumns(blocks []Block) []Block {
	for i, b := range blocks {
		if b.Kind == Header && len(b.Columns) > 0 {
			withoutColumns(tableAt(blocks, i), func(column string) bool { return column == "" })
		}
	}
	return slices.DeleteFunc(blocks, func(b Block) bool { return b.Kind == Row && b.Title == "" && !says(b) })
}
