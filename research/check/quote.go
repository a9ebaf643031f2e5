package check

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/language"
)

// sameWording is the share of a claim's terms that shows which sentences it was drawn
// from. A freer claim may lean on any of them, such as the one that names its subject.
const sameWording = 0.9

// citation returns a quote of p that has no words yet.
func citation(p evidence.Passage) Quote {
	under := lo.Compact([]string{lo.LastOrEmpty(p.Headings), p.Columns})
	return Quote{Passage: p.ID, Source: p.Source.ID(), Page: p.Page, Under: strings.Join(lo.Without(under, p.Source.Title), "\n")}
}

// WholeQuote returns all of a passage as a quote.
func WholeQuote(p evidence.Passage) Quote {
	q := citation(p)
	q.Text = p.Text
	return q
}

func wholeQuotes(passages []evidence.Passage) (quotes []Quote) {
	for _, p := range passages {
		quotes = append(quotes, WholeQuote(p))
	}
	return quotes
}

// QuotesFor returns QuoteFor of each passage.
func QuotesFor(claim string, passages []evidence.Passage) (quotes []Quote) {
	for _, p := range passages {
		quotes = append(quotes, QuoteFor(claim, p))
	}
	return quotes
}

// withQuotes adds the quotes whose words are not among the others yet.
func withQuotes(quotes []Quote, more ...Quote) []Quote {
	for _, q := range more {
		if !slices.ContainsFunc(quotes, func(other Quote) bool { return other.Passage == q.Passage && strings.Contains(other.Text, q.Text) }) {
			quotes = append(slices.Clip(quotes), q)
		}
	}
	return quotes
}

// QuoteFor returns the shortest run of p's sentences that holds what the claim
// draws from it. Where wording is no guide, as across languages, that is all of p.
func QuoteFor(claim string, p evidence.Passage) Quote {
	q := WholeQuote(p)
	sentences := evidence.Sentences(p.Text)
	if len(sentences) < 2 {
		return q
	}
	wanted := termsOf(claim)
	each := make([]terms, len(sentences))
	best := 0
	for i, s := range sentences {
		each[i] = termsOf(s)
		if wanted.shared(each[i]) > wanted.shared(each[best]) {
			best = i
		}
	}
	if copied := slices.Index(sentences, claim); copied >= 0 {
		best = copied
	} else if wanted.share(each...) < sameWording || language.Differ(claim, p.Text) {
		return q
	}

	first := 0
	last := len(sentences) - 1
	all := wanted.shared(each...)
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

	var start, end int
	for i, s := range sentences[:last+1] {
		at := end + strings.Index(p.Text[end:], s)
		end = at + len(s)
		if i == first {
			start = at
		}
	}
	q.Text = p.Text[start:end]
	return q
}
