package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/figures"
	"dossier/research/language"
)

// Shares of a claim's terms that a passage has.
const (
	// nextToNothing shows that a citation is about something else.
	nextToNothing = 0.25
	// bearsOn is enough to put a passage before the judge in place of a missing citation.
	bearsOn = 0.5
	// closeWording is enough to tell which passage a claim was drawn from.
	closeWording = 0.7
)

// Mechanical compares a claim's figures and quotations with its evidence.
func Mechanical(claim, evidenceText string) Fault {
	return mechanical(claim, []evidence.Passage{{Text: evidenceText}}).Fault
}

func mechanical(claim string, passages []evidence.Passage) Flaw {
	if missing := figures.Missing(claim, passages); len(missing) > 0 {
		return figureFlaw(missing)
	}
	return quotationFlaw(claim, passages)
}

func figureFlaw(missing figures.Set) Flaw { return Flaw{Figure, strings.Join(missing.Written(), ", ")} }

func quotationFlaw(claim string, passages []evidence.Passage) Flaw {
	if !quotations.MatchString(claim) {
		return Flaw{}
	}
	var all strings.Builder
	for _, p := range passages {
		if language.Differ(claim, p.Text) {
			return Flaw{} // a translated quotation is for the judge
		}
		all.WriteString(p.Context() + "\n" + p.Text + "\n")
	}
	if misquotes(claim, all.String()) {
		return Flaw{Fault: Quotation}
	}
	return Flaw{}
}

// Grounds are all that a draft may rest on. They are safe for concurrent use.
type Grounds struct {
	shown    []evidence.Passage
	said     string
	premises []Claim

	// These are worked out when first needed, and once for all the drafts that share the grounds.
	terms   []func() terms
	figures func() figures.Set
	index   func() *evidence.Index
}

// NewGrounds returns the grounds of a writer who was shown these passages, by Label, and the asker's own words.
func NewGrounds(shown []evidence.Passage, said string) *Grounds {
	g := &Grounds{shown: shown, said: said}
	for _, p := range shown {
		g.terms = append(g.terms, sync.OnceValue(func() terms { return termsOf(p.Context() + "\n" + p.Text) }))
	}
	g.figures = sync.OnceValue(func() figures.Set { return append(figures.In(shown), figures.Of(said)...) })
	g.index = sync.OnceValue(func() *evidence.Index { return evidence.NewIndex(shown) })
	return g
}

// With returns the grounds with claims that have passed the mechanical check, whose figures reasoning may reuse.
func (g *Grounds) With(premises ...Claim) *Grounds {
	more := *g
	more.premises = slices.Concat(g.premises, premises)
	return &more
}

// Nearest returns the passages that match a text best.
func (g *Grounds) Nearest(text string, limit int) []evidence.Passage {
	return evidence.PassagesOf(evidence.Rank(text, limit, g.index()))
}

// Vet returns a model's title or question as plain text, or "" if it has a figure that is nowhere in the grounds.
func (g *Grounds) Vet(text string) string {
	text = Plain(text)
	if len(g.unknownFigures(text)) > 0 {
		return ""
	}
	return text
}

func (g *Grounds) unknownFigures(text string) figures.Set {
	claimed := figures.Claimed(text)
	if len(claimed) == 0 {
		return nil
	}
	return claimed.Without(g.figures()).Without(figures.Of(strings.Join(Texts(g.premises), "\n")))
}

// Sound returns the claims of a model's text that carry a mark and pass the mechanical check. No judge sees them,
// so they are leads and never evidence. A fact with no citation is not given one, since nobody would confirm the guess.
func (g *Grounds) Sound(text string) (sound []Claim) {
	for _, written := range Claims(Parse(text, g.shown)) {
		claim, flaw := g.With(sound...).Ground(written, "")
		if flaw.Fault == Sound && (len(written.Quotes) > 0 || written.IsReasoned()) {
			sound = append(sound, claim)
		}
	}
	return sound
}

// Ground is the mechanical check, for each kind of claim in its own way. It returns the claim with
// its quotes chosen. subject is what the claim is read under: a cell's row and column.
func (g *Grounds) Ground(c Claim, subject string) (Claim, Flaw) {
	switch {
	case c.Text == "":
		return Claim{}, Flaw{}
	case c.Kind == Listing:
		return g.groundListing(c)
	case c.IsReasoned():
		return g.groundReasoning(c, subject)
	}
	return g.groundFact(c, subject)
}

// groundFact finds passages for a fact that cites none or the wrong ones, and compares figures and quotations.
func (g *Grounds) groundFact(c Claim, subject string) (Claim, Flaw) {
	whole := subject + c.Text
	cited, flaw := g.source(c.Text, termsOf(whole), g.cited(c))
	passages := g.at(g.withContext(c.Text, cited)...)
	c.Quotes = QuotesFor(whole, passages)
	// The quotes must hold the figures by themselves, a derived figure's operands included.
	quoted := slices.Clone(passages)
	for i, q := range c.Quotes {
		quoted[i].Text = q.Text
	}
	if flaw.Fault == Sound && mechanical(c.Text, quoted).Fault != Sound {
		c.Quotes = wholeQuotes(passages)
	}
	return c, flaw
}

// cited returns the indexes of the passages that a claim cites.
func (g *Grounds) cited(c Claim) (cited []int) {
	for _, q := range c.Quotes {
		if i := indexOf(q, g.shown); i >= 0 {
			cited = append(cited, i)
		}
	}
	return lo.Uniq(cited)
}

func (g *Grounds) at(indexes ...int) []evidence.Passage {
	return lo.Map(indexes, func(i, _ int) evidence.Passage { return g.shown[i] })
}

func (g *Grounds) termsAt(indexes ...int) []terms {
	return lo.Map(indexes, func(i, _ int) terms { return g.terms[i]() })
}

// source returns the passages that a fact should cite. A writer's citation stays unless it is about something else.
func (g *Grounds) source(text string, wanted terms, cited []int) ([]int, Flaw) {
	flaw := Flaw{Fault: Uncited}
	have := wanted.share(g.termsAt(cited...)...)
	need := bearsOn
	if len(cited) > 0 {
		flaw = mechanical(text, g.at(cited...))
		translated := slices.ContainsFunc(g.at(cited...), func(p evidence.Passage) bool { return language.Differ(text, p.Text) })
		if flaw.Fault == Sound && (have >= bearsOn || translated) {
			return cited, flaw
		}
		need = max(closeWording, have) // overruling a citation takes more than filling in a missing one
	}
	ranked := g.rank(wanted)
	for _, i := range ranked {
		if wanted.share(g.termsAt(i)...) < need || mechanical(text, g.at(i)).Fault != Sound {
			continue
		}
		if have < nextToNothing {
			cited = nil
		}
		return lo.Uniq(append(cited, i)), Flaw{}
	}
	if flaw.Fault == Sound || len(ranked) == 0 {
		return cited, flaw
	}
	// The claim may join two passages. The second must bring words as well as the missing figure.
	base := cited
	if len(base) == 0 {
		base = ranked[:1]
	}
	for _, i := range ranked {
		both := append(slices.Clone(base), i)
		covered := wanted.shared(g.termsAt(both...)...)
		addsWords := covered >= wanted.shared(g.termsAt(base...)...)+2
		if addsWords && float64(covered) >= closeWording*float64(len(wanted)) && mechanical(text, g.at(both...)).Fault == Sound {
			return both, Flaw{}
		}
	}
	return cited, flaw
}

// rank returns the few passages that have most of the terms, best first.
func (g *Grounds) rank(wanted terms) (ranked []int) {
	const few = 4
	shared := make([]int, len(g.shown))
	for i := range g.shown {
		shared[i] = wanted.shared(g.terms[i]())
		if shared[i] > 0 {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return shared[b] - shared[a] })
	return lo.Take(ranked, few)
}
