package history

import (
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"dossier/research"
)

var (
	code = regexp.MustCompile("`[^`]*`")
	// A sign after a Latin letter or a slash is part of something else, as in "C#" or "acme/app#fix".
	mention = regexp.MustCompile(`(?:^|[^\w#&/])#(\pL[\pL\pN\pM_-]*|\d+[\pL_-][\pL\pN\pM_-]*)`)
	// A hashtag such as #MeToo is no channel, whose names are in lower case and IDs in upper.
	hashtag = regexp.MustCompile(`[a-z][A-Z]`)
	latin   = regexp.MustCompile(`^[\w-]*`)
)

// A Mention is a word that follows a # in somebody's text, in lower case. It may run on past a channel's name, as Japanese has no spaces.
type Mention string

// Mentions returns the words of a text that may name channels.
func Mentions(text string) (mentions []Mention) {
	text = code.ReplaceAllString(research.WithoutLinks(norm.NFKC.String(text)), " ")
	for _, found := range mention.FindAllStringSubmatch(text, -1) {
		if !hashtag.MatchString(found[1]) {
			mentions = append(mentions, Mention(strings.ToLower(found[1])))
		}
	}
	return mentions
}

// Names reports whether the mention is a channel's name or ID, alone or followed by Japanese.
func (m Mention) Names(name string) bool {
	rest, starts := strings.CutPrefix(string(m), strings.ToLower(name))
	return name != "" && starts && latin.FindString(rest) == ""
}

// String is the mention as a channel's name, without the Japanese that follows a name in Latin letters.
func (m Mention) String() string {
	name := latin.FindString(string(m))
	if name == "" {
		name = string(m)
	}
	return "#" + name
}

// A Period is a stretch of time. A zero end is open.
type Period struct{ From, To time.Time }

// zoneMargin widens a period, so that it covers the same days in any time zone. A model sees each message's date.
const zoneMargin = 14 * time.Hour

// Since returns the period from a day (YYYY-MM-DD) on. With no day, it is open at both ends.
func Since(day string) Period {
	from, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return Period{}
	}
	return Period{From: from.Add(-zoneMargin)}
}

var calendarWords = regexp.MustCompile(`\b(?:(?:last|this) (?:week|month|year)|yesterday)\b|先週|今週|先月|今月|去年|昨年|今年|昨日`)

// PeriodIn returns the period that a text names, such as "last month". It is zero if there is none.
func PeriodIn(text string, now time.Time) Period {
	day := research.SinceIn(text, now)
	if day != "" {
		return Since(day)
	}
	today := now.UTC().Truncate(24 * time.Hour)
	week := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
	month := today.AddDate(0, 0, 1-today.Day())
	year := today.AddDate(0, 0, 1-today.YearDay())
	periods := map[string]Period{
		"yesterday": {today.AddDate(0, 0, -1), today}, "昨日": {today.AddDate(0, 0, -1), today},
		"this week": {week, now}, "今週": {week, now},
		"last week": {week.AddDate(0, 0, -7), week}, "先週": {week.AddDate(0, 0, -7), week},
		"this month": {month, now}, "今月": {month, now},
		"last month": {month.AddDate(0, -1, 0), month}, "先月": {month.AddDate(0, -1, 0), month},
		"this year": {year, now}, "今年": {year, now},
		"last year": {year.AddDate(-1, 0, 0), year}, "去年": {year.AddDate(-1, 0, 0), year}, "昨年": {year.AddDate(-1, 0, 0), year},
	}
	text = strings.ToLower(text)
	var all Period
	// "This week against last week" needs both, and "since last week" runs until now.
	for _, word := range calendarWords.FindAllString(text, -1) {
		from := periods[word].From.Add(-zoneMargin)
		to := periods[word].To.Add(zoneMargin)
		if strings.Contains(text, "since "+word) || strings.Contains(text, word+"から") || strings.Contains(text, word+"以降") {
			to = now.Add(zoneMargin)
		}
		if all.From.IsZero() || from.Before(all.From) {
			all.From = from
		}
		if to.After(all.To) {
			all.To = to
		}
	}
	return all
}
