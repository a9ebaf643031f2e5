package cite

import (
	"strings"
	"testing"

	"dossier/research/check"
	"dossier/research/evidence"
)

func TestACitationNamesItsPageSlideOrSheet(t *testing.T) {
	for _, c := range []struct{ file, under, lang, want string }{
		{"a.pdf", "Rents", "en", "p. 2"},
		{"a.PPTX", "Rents", "en", "slide 2"},
		{"a.xlsx", "Sheet: Rents\nDepot | Rent", "en", "sheet “Rents”"},
		{"a.xlsx", "Sheet: 売上", "ja", "シート「売上」"},
	} {
		cited := Citation{Source: evidence.Source{URL: c.file, Title: "A"}, Quote: check.Quote{Page: 2, Under: c.under}}
		if got := Attribution(cited, c.lang); !strings.Contains(got, c.want) {
			t.Errorf("%s is cited as %q, want %q", c.file, got, c.want)
		}
	}
}

func TestALinkToAListItemLeavesOutItsNumber(t *testing.T) {
	got := Link(evidence.Source{URL: "https://example.com/"}, check.Quote{Text: "7. Pay now"})
	if got != "https://example.com/#:~:text=Pay%20now" {
		t.Errorf("link = %s", got)
	}
}

func TestLinksOpenAtTheQuote(t *testing.T) {
	for _, c := range []struct {
		url, quote string
		page       int
		want       string
	}{
		{"https://example.com/a_(b)#top", "A well-known site, by R&D staff, was opened in May 1966.", 0, "https://example.com/a_%28b%29#top:~:text=A%20well%2Dknown%20site%2C%20by%20R%26D,in%20May%201966."},
		{"https://example.com/t", "Orlen | 24 | 1966", 0, "https://example.com/t#:~:text=Orlen,1966"},
		{"https://example.com/j", "潮、船。", 0, "https://example.com/j#:~:text=%E6%BD%AE,%E8%88%B9"},
		{"https://me:secret@example.com/a.pdf?x=1|2", "Anything", 37, "https://example.com/a.pdf?x=1%7C2#page=37"},
		{"javascript:alert(1)", "", 0, ""},
		{"notes/a.md", "", 0, ""},
	} {
		if got := Link(evidence.Source{URL: c.url}, check.Quote{Text: c.quote, Page: c.page}); got != c.want {
			t.Errorf("Link(%q) = %q, want %q", c.url, got, c.want)
		}
	}
	if got := Link(evidence.Source{URL: "https://example.com/", Private: true}, check.Quote{}); got != "" {
		t.Errorf("a private source links to %q", got)
	}
}
