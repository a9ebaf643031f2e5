package check

import (
	"slices"
	"strings"

	"dossier/research/evidence"
)

// Shares of a claim's terms that a passage has.
const (
	// bearsOn is enough to put a passage before the judge in place of a missing citation.
	bearsOn = 0.5
	// closeWording is enough to tell which passage a claim was drawn from.
	closeWording = 0.7
	// sameWording is enough to tell which sentences. A freer claim may lean on any of them, such as the one that names its subject.
	sameWording = 0.9
)

// Mechanical compares a claim's figures and quotations with its evidence.
func Mechanical(claim, evidenceText string) Fault {
	return mechanical(claim, []evidence.Passage{{Text: evidenceText}})
}

func mechanical(claim string, passages []evidence.Passage) Fault {
	if len(missingFigures(claim, passages)) > 0 {
		return Figure
	}
	if !quotations.MatchString(claim) {
		return Sound
	}
	var all strings.Builder
	for _, p := range passages {
		if foreign(claim, p.Text) {
			return Sound // a translated quotation is for the judge
		}
		all.WriteString(contextOf(p) + "\n" + p.Text + "\n")
	}
	if misquotes(claim, all.String()) {
		return Quotation
	}
	return Sound
}

// contextOf is what a passage's words are read under.
func contextOf(p evidence.Passage) string {
	return p.Source.Title + "\n" + strings.Join(p.Headings, "\n") + "\n" + p.Columns
}

// Ground is the mechanical check. It finds passages for a claim that cites
// none or the wrong ones, chooses the quotes, and compares figures and quotations.
func Ground(c Claim, shown []evidence.Passage) (Claim, Fault) {
	return newGrounds(shown).ground(c, "")
}

// grounds are the passages of one prompt. Their terms are worked out when first needed.
type grounds struct {
	shown []evidence.Passage
	terms []terms
}

func newGrounds(shown []evidence.Passage) *grounds {
	return &grounds{shown, make([]terms, len(shown))}
}

func (g *grounds) termsAt(indexes ...int) (all []terms) {
	for _, i := range indexes {
		if g.terms[i] == nil {
			g.terms[i] = termsOf(contextOf(g.shown[i]) + "\n" + g.shown[i].Text)
		}
		all = append(all, g.terms[i])
	}
	return all
}

func (g *grounds) passages(indexes []int) (passages []evidence.Passage) {
	for _, i := range indexes {
		passages = append(passages, g.shown[i])
	}
	return passages
}

// ground is Ground for a claim that may be read under a subject: a cell's row and column.
func (g *grounds) ground(c Claim, subject string) (Claim, Fault) {
	if c.Text == "" {
		return Claim{}, Sound
	}
	var cited []int
	for _, q := range c.Quotes {
		if i := indexOf(q, g.shown); i >= 0 && !slices.Contains(cited, i) {
			cited = append(cited, i)
		}
	}
	whole := subject + c.Text
	cited, fault := g.source(c.Text, termsOf(whole), cited)

	c.Quotes = nil
	for _, p := range g.passages(cited) {
		c.Quotes = append(c.Quotes, QuoteFor(whole, p))
	}
	// The quotes must hold the figures by themselves, a derived figure's operands included.
	if fault == Sound && mechanical(c.Text, g.quoted(c)) != Sound {
		for i, p := range g.passages(cited) {
			c.Quotes[i].Text = p.Text
		}
	}
	return c, fault
}

// quoted returns a grounded claim's passages, cut down to its quotes.
func (g *grounds) quoted(c Claim) (passages []evidence.Passage) {
	for _, q := range c.Quotes {
		p := g.shown[indexOf(q, g.shown)]
		p.Text = q.Text
		passages = append(passages, p)
	}
	return passages
}

// source returns the passages that a claim should cite.
func (g *grounds) source(text string, wanted terms, cited []int) ([]int, Fault) {
	fault, have := Uncited, wanted.share(g.termsAt(cited...)...)
	if len(cited) > 0 {
		cited = g.withoutIdle(text, wanted, cited)
		if fault = mechanical(text, g.passages(cited)); fault == Sound && (have >= bearsOn || g.anyForeign(text, cited)) {
			return cited, Sound
		}
	}
	// Overruling a writer's citation takes more than filling in a missing one.
	need := bearsOn
	if len(cited) > 0 {
		need = max(closeWording, have)
	}
	ranked := g.rank(wanted)
	for _, i := range ranked {
		if wanted.share(g.termsAt(i)...) >= need && mechanical(text, g.passages([]int{i})) == Sound {
			return []int{i}, Sound
		}
	}
	if fault == Sound || len(ranked) == 0 {
		return cited, fault
	}
	// The claim may join two passages. The second must bring words as well as the missing figure.
	base := cited
	if len(base) == 0 {
		base = ranked[:1]
	}
	for _, i := range ranked {
		both := append(slices.Clone(base), i)
		covered := wanted.shared(g.termsAt(both...)...)
		if covered >= wanted.shared(g.termsAt(base...)...)+2 && float64(covered) >= closeWording*float64(len(wanted)) &&
			mechanical(text, g.passages(both)) == Sound {
			return both, Sound
		}
	}
	return cited, fault
}

// rank returns the few passages that have most of the terms, best first.
func (g *grounds) rank(wanted terms) (ranked []int) {
	const few = 4
	shared := make([]int, len(g.shown))
	for i := range g.shown {
		if shared[i] = wanted.shared(g.termsAt(i)...); shared[i] > 0 {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return shared[b] - shared[a] })
	return ranked[:min(few, len(ranked))]
}

// withoutIdle drops a citation that has next to nothing of the claim, where the others carry it.
func (g *grounds) withoutIdle(text string, wanted terms, cited []int) []int {
	const nextToNothing = 0.25
	busy := slices.DeleteFunc(slices.Clone(cited), func(i int) bool {
		return wanted.share(g.termsAt(i)...) < nextToNothing && !foreign(text, g.shown[i].Text)
	})
	if len(busy) == 0 || len(busy) == len(cited) || wanted.shared(g.termsAt(busy...)...) < wanted.shared(g.termsAt(cited...)...) ||
		mechanical(text, g.passages(busy)) != Sound {
		return cited
	}
	return busy
}

func (g *grounds) anyForeign(text string, cited []int) bool {
	return slices.ContainsFunc(cited, func(i int) bool { return foreign(text, g.shown[i].Text) })
}

// QuoteFor returns the shortest run of p's sentences that holds what the claim
// draws from it. Where wording is no guide, as across languages, that is all of p.
func QuoteFor(claim string, p evidence.Passage) Quote {
	q := citation(p)
	q.Text = p.Text
	sentences := evidence.Sentences(p.Text)
	if len(sentences) < 2 {
		return q
	}
	wanted := termsOf(claim)
	each := make([]terms, len(sentences))
	best := 0
	for i, s := range sentences {
		if each[i] = termsOf(s); wanted.shared(each[i]) > wanted.shared(each[best]) {
			best = i
		}
	}
	if copied := slices.Index(sentences, claim); copied >= 0 {
		best = copied
	} else if wanted.share(each...) < sameWording || foreign(claim, p.Text) {
		return q
	}

	first, last, all := 0, len(sentences)-1, wanted.shared(each...)
	for first < best && wanted.shared(each[first+1:]...) == all {
		first++
	}
	for last > best && wanted.shared(each[first:last]...) == all {
		last--
	}
	for first > 0 && refersBack(sentences[first]) {
		first--
	}
	for last < len(sentences)-1 && (leadsIn(sentences[last]) || qualifies(sentences[last+1])) {
		last++
	}

	start, end := 0, 0
	for i, s := range sentences[:last+1] {
		at := end + strings.Index(p.Text[end:], s)
		if end = at + len(s); i == first {
			start = at
		}
	}
	q.Text = p.Text[start:end]
	return q
}
