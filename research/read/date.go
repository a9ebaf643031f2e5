package read

import (
	"strings"
	"time"

	"golang.org/x/text/width"

	"dossier/research/evidence"
)

var (
	// Forms such as 01/02/2024 are left out, because they are ambiguous.
	datePattern     = lazyRegexp(`\d{4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,2}|[A-Z][a-z]{2,8}\.? \d{1,2},? \d{4}|\d{1,2} [A-Z][a-z]{2,8},? \d{4}`)
	datelinePattern = lazyRegexp(`(?i)^(date|published|(last )?(updated|modified|revised)|日付|公開日|発行日|作成日|改訂日|(最終)?更新日?)( on)? ?[:：]`)
)

// dateIn returns the first date in text as YYYY-MM-DD, or "".
func dateIn(text string) string {
	fields := strings.FieldsFunc(datePattern().FindString(width.Fold.String(text)), func(r rune) bool {
		return strings.ContainsRune("-/.,年月 ", r)
	})
	for _, layout := range []string{"2006 1 2", "January 2 2006", "Jan 2 2006", "2 January 2006", "2 Jan 2006"} {
		// Publishing systems write the years 1 and 1970 for "unknown".
		if t, err := time.Parse(layout, strings.Join(fields, " ")); err == nil && t.Year() > 1 && t.Unix() != 0 {
			return t.Format(time.DateOnly)
		}
	}
	return ""
}

// dateline returns the date of a line such as "Updated: 3 May 2024" at a document's head.
func dateline(blocks []evidence.Block) string {
	for _, b := range blocks[:min(len(blocks), 5)] {
		if len(b.Text) < 80 && datelinePattern().MatchString(b.Text) {
			return dateIn(b.Text)
		}
	}
	return ""
}
