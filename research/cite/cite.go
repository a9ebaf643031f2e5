// Package cite gives a quote its source's number and name, and a link that opens the source at its words.
package cite

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/phrase"
)

var (
	pagePlace  = phrase.Text{En: "p. %d", Ja: "%dページ"}
	undated    = phrase.Text{En: "undated", Ja: "日付不明"}
	slidePlace = phrase.Text{En: "slide %d", Ja: "スライド%d"}
	sheetPlace = phrase.Text{En: "sheet “%s”", Ja: "シート「%s」"}
)

// A Citation is a quote with its source, and that source's number.
type Citation struct {
	N      int
	Source evidence.Source
	Quote  check.Quote
}

// Link opens the source at the quote. It is empty if the source has no web address.
func (c Citation) Link() string { return Link(c.Source, c.Quote) }

// Place names the quote's page, slide or sheet. It is empty if the source has none.
func (c Citation) Place(lang string) string {
	heading, _, _ := strings.Cut(c.Quote.Under, "\n")
	sheet, isSheet := strings.CutPrefix(heading, evidence.SheetPrefix)
	switch {
	case c.Quote.Page == 0:
		return ""
	case isSheet:
		return sheetPlace.In(lang, phrase.OneLine(sheet))
	case strings.HasSuffix(strings.ToLower(c.Source.URL), ".pptx"):
		return slidePlace.In(lang, c.Quote.Page)
	}
	return pagePlace.In(lang, c.Quote.Page)
}

// Words returns the quote under the heading or the table's header that says what it is about.
func (c Citation) Words() string { return strings.TrimSpace(c.Quote.Under + "\n" + c.Quote.Text) }

// Address is a page's, or a private document's path.
func (c Citation) Address() string {
	if u := webAddress(c.Source); u != nil {
		return u.String()
	}
	return phrase.OneLine(c.Source.URL)
}

// Evidence resolves every quote, in order of number. Two may share a source.
func Evidence(quotes []check.Quote, refs research.References) (all []Citation) {
	for _, q := range quotes {
		if n, source := refs.Find(q.Source); n > 0 {
			all = append(all, Citation{n, source, q})
		}
	}
	slices.SortStableFunc(all, func(a, b Citation) int { return a.N - b.N })
	return all
}

// Citations returns the marks that follow a claim: one for each source, with its first quote.
func Citations(c check.Claim, refs research.References) []Citation {
	return slices.CompactFunc(Evidence(c.Quotes, refs), func(a, b Citation) bool { return a.N == b.N })
}

// Cited returns the source list for some claims: the sources that they cite, by number, without quotes.
func Cited(claims []check.Claim, refs research.References) (cited []Citation) {
	used := map[string]bool{}
	for _, c := range claims {
		for _, q := range c.Quotes {
			used[q.Source] = true
		}
	}
	for i, source := range refs {
		if used[source.ID()] {
			cited = append(cited, Citation{N: i + 1, Source: source})
		}
	}
	return cited
}

// SourceTitle is a source's title on one line, or else its address.
func SourceTitle(s evidence.Source) string {
	return cmp.Or(phrase.OneLine(s.Title), phrase.OneLine(s.URL))
}

// Origin says where a source is from and when: "example.com, 2024-05-01", or a document's path.
func Origin(s evidence.Source, lang string) string {
	place := phrase.OneLine(s.URL)
	if u := webAddress(s); u != nil {
		place = strings.TrimPrefix(u.Hostname(), "www.")
	}
	date := phrase.OneLine(s.Date)
	if s.Undated {
		date = undated.In(lang)
	}
	parts := slices.DeleteFunc([]string{place, date}, func(p string) bool { return p == "" || p == SourceTitle(s) })
	return strings.Join(parts, ", ")
}

func webAddress(s evidence.Source) *url.URL {
	address := s.URL
	if s.Private {
		address = s.Link
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil
	}
	u.User = nil
	return u
}

// delimiters would end a link early in Markdown or in Slack.
var delimiters = strings.NewReplacer(
	"(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "|", "%7C", " ", "%20", `"`, "%22", `\`, "%5C", "`", "%60",
)

// Link returns an address that opens the source at the quote's page or words,
// or at its top for an empty quote. It is "" for a source that is not on the web.
func Link(s evidence.Source, q check.Quote) string {
	u := webAddress(s)
	if u == nil {
		return ""
	}
	if s.Private { // Its words stay out of addresses, which end up in browsers' histories.
		return delimiters.Replace(u.String())
	}
	address, anchor, _ := strings.Cut(u.String(), "#")
	anchor, _, _ = strings.Cut(anchor, ":~:")
	if q.Page > 0 {
		anchor = "page=" + strconv.Itoa(q.Page)
	} else if fragment := textFragment(q.Text); fragment != "" {
		anchor += ":~:text=" + fragment
	}
	if anchor != "" {
		address += "#" + anchor
	}
	return delimiters.Replace(address)
}

// itemNumber matches the number of a list's item, which a browser draws but does not search.
var itemNumber = regexp.MustCompile(`(?m)^(\d{1,3}|[a-z])\. `)

// textFragment names a quote by its first and last words. Browsers match each
// end within one element and at word boundaries, so neither crosses a line or a
// cell, and Japanese is cut only at its punctuation.
func textFragment(quote string) string {
	pieces := strings.FieldsFunc(itemNumber.ReplaceAllString(quote, ""), func(r rune) bool { return strings.ContainsRune("\n|、。", r) })
	pieces = slices.DeleteFunc(pieces, func(p string) bool { return strings.TrimSpace(p) == "" })
	if len(pieces) == 0 {
		return ""
	}
	const opening, closing = 5, 3 // words
	first := strings.Fields(pieces[0])
	last := strings.Fields(pieces[len(pieces)-1])
	if len(pieces) == 1 && len(first) <= opening+closing {
		return fragmentPart(first)
	}
	return fragmentPart(first[:min(opening, len(first))]) + "," + fragmentPart(last[max(len(last)-closing, 0):])
}

func fragmentPart(words []string) string {
	return strings.NewReplacer("+", "%20", "-", "%2D").Replace(url.QueryEscape(strings.Join(words, " ")))
}

// Attribution names a quote's source, with its origin, date and page.
func Attribution(c Citation, lang string) string {
	origin := Origin(c.Source, lang)
	if c.Quote.Page > 0 {
		origin = strings.TrimPrefix(origin+", "+c.Place(lang), ", ")
	}
	return SourceTitle(c.Source) + phrase.Aside(origin, lang)
}
