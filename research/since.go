package research

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

var (
	age = regexp.MustCompile(`^(\d{1,4}) ?(d|days?|w|weeks?|m|months?|y|years?|日間?|週間?|[かヶヵカ]月間?|年間)$`)
	// "The last 90 days of the war" names no recent period, so a following "of" is matched, to be ruled out.
	recentInEnglish = regexp.MustCompile(
		`\b(?:in|over|during|from|within|for) the (?:last|past) (\d{1,3} |two |three |six )?(day|week|month|year)s?\b( of\b| before\b)?`)
	recentInJapanese = regexp.MustCompile(`(?:過去|直近|最近|ここ) ?(\d{1,3}) ?(日|週|[かヶヵカ]月|年)()`)
	smallNumbers     = map[string]string{"": "1", "two": "2", "three": "3", "six": "6"}
)

// parseSince returns the day (YYYY-MM-DD) that a date or an age such as 90d stands for, or "" if it is neither.
func parseSince(text string, now time.Time) string {
	text = strings.ToLower(strings.TrimSpace(norm.NFKC.String(text)))
	parts := age.FindStringSubmatch(text)
	if parts != nil {
		return before(now, parts[1], parts[2])
	}
	layouts := []string{"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2006-1", "2006/1", "2006年1月", "2006", "2006年"}
	for _, layout := range layouts {
		day, err := time.Parse(layout, text)
		if err == nil {
			return day.Format(time.DateOnly)
		}
	}
	return ""
}

// SinceIn returns the first day of a period such as "in the last 90 days" in a text, or "" if it names none.
// Code decides, because the first search goes out before any model is asked.
func SinceIn(text string, now time.Time) string {
	text = strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(text)), " "))
	for _, pattern := range []*regexp.Regexp{recentInEnglish, recentInJapanese} {
		parts := pattern.FindStringSubmatch(text)
		if parts != nil && parts[3] == "" {
			count := strings.TrimSpace(parts[1])
			return before(now, cmp.Or(smallNumbers[count], count), parts[2])
		}
	}
	return ""
}

// before returns the day that is a number of days, weeks, months or years before now.
func before(now time.Time, count, unit string) string {
	n, _ := strconv.Atoi(count) // The patterns allow only digits.
	switch []rune(unit)[0] {
	case 'd', '日':
		now = now.AddDate(0, 0, -n)
	case 'w', '週':
		now = now.AddDate(0, 0, -7*n)
	case 'y', '年':
		now = now.AddDate(-min(n, now.Year()-1), 0, 0)
	default:
		now = now.AddDate(0, -n, 0)
	}
	return now.Format(time.DateOnly)
}
