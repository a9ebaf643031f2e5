package render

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
