package journal

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// A Listing is a run's entry in the store's catalogue.
type Listing struct {
	research.Entry
	// Terms are its search terms, each between spaces, so that searching needs no index.
	Terms string `json:"terms"`
	// Waiting is the hour of the run's last change, if it has steps that may expire.
	Waiting time.Time `json:"waiting,omitzero"`
}

func listingOf(r Record) Listing {
	e := research.Entry{
		ID: r.ID, Kind: r.Request.Kind, Status: r.Status, Topic: r.Request.Topic, Title: r.Title(),
		Language: r.Language, Requester: r.Request.Requester, Place: r.Request.Place, Private: r.Private(),
		Aside: r.Reply != nil, Watch: r.Watch, Created: r.Created, Updated: cmp.Or(r.Finished, r.Created),
	}
	if claims := r.Report.Summary.Claims(); len(claims) > 0 {
		e.Answer = claims[0].Text
	} else if r.Answer != nil {
		e.Answer = r.Answer.Short.Text
	}
	for _, s := range r.Shares {
		e.SharedTo = append(e.SharedTo, s.Channel)
	}
	text := []string{e.Topic, e.Title, e.Answer}
	for _, s := range r.Report.Sections {
		text = append(text, s.Title)
	}
	if r.Report.Version > 0 { // Until then, each new section would have the whole indexed again.
		text = append(text, check.Texts(r.Report.Claims())...)
	}
	l := Listing{Entry: e, Terms: " " + strings.Join(Terms(strings.Join(text, "\n")), " ") + " "}
	if !r.AtRest() && !r.Dormant {
		l.Waiting = time.Now().Truncate(time.Hour) // any finer, and every change would rewrite the catalogue
	}
	return l
}

// Terms returns a text's distinct search terms, sorted.
func Terms(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(evidence.Tokens(text))))
}

// Matches counts the terms that the listing has.
func (l *Listing) Matches(terms []string) (n int) {
	for _, term := range terms {
		if strings.Contains(l.Terms, " "+term+" ") {
			n++
		}
	}
	return n
}
