package stage

import (
	"cmp"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// A Brief is what every task knows.
type Brief struct {
	Topic    string
	Language string // ISO 639-1
	// Guessed is true if Language comes from the topic's script alone, and a model may know better.
	Guessed bool
	// Today is the day of the request rather than of the call, so that a step stays valid overnight.
	Today time.Time
	// Wishes are what people said of the outline.
	Wishes []string
}

// OpeningBrief returns what was known of a run before its first outline. It never
// changes, so work that rests on it alone outlives every revision.
func OpeningBrief(run research.Run) Brief {
	request := run.Request
	guess, sure := evidence.GuessLanguage(research.WithoutLinks(request.Topic))
	return Brief{
		Topic:    request.Topic,
		Language: cmp.Or(request.Language, guess),
		Guessed:  request.Language == "" && !sure,
		Today:    Day(run.Created),
	}
}

// BriefOf returns what is known of a run now.
func BriefOf(run research.Run) Brief {
	brief := OpeningBrief(run)
	if len(run.Outlines) > 0 {
		brief.Language = run.Language
		brief.Guessed = false
	}
	for _, f := range run.Feedback {
		if f.Wish() != "" {
			brief.Wishes = append(brief.Wishes, f.Wish())
		}
	}
	return brief
}

// Day returns the start of a time's UTC day.
func Day(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

// Said returns the asker's own words, which an inference or a calculation may rest on.
func (b Brief) Said() string { return strings.Join(append([]string{b.Topic}, b.Wishes...), "\n") }

// Grounds returns all that a report's claims may rest on: some passages, the asker's words and today's date.
func (b Brief) Grounds(passages []evidence.Passage) *check.Grounds {
	return check.NewGrounds(passages, b.Said()+"\nToday: "+b.Today.Format(time.DateOnly))
}
