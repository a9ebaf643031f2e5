package llmtest

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

var (
	clockTime = regexp.MustCompile(`\d{1,2}:\d\d`)
	zoneName  = regexp.MustCompile(`\w+/\w+`)
	condition = regexp.MustCompile(`only post if (.*)|、(.*)ときだけ`)
)

// schedule goes by keywords, and knows nothing of the current watch.
func schedule(p *prompt) object {
	message := p.field("Message")
	firstOf := func(otherwise string, choices ...string) string {
		for _, choice := range choices {
			value, pattern, _ := strings.Cut(choice, "=")
			if regexp.MustCompile(`(?i)` + pattern).MatchString(message) {
				return value
			}
		}
		return otherwise
	}
	weekday := time.Monday
	for day := range time.Weekday(7) {
		if strings.Contains(message, day.String()) || strings.Contains(message, string([]rune("日月火水木金土")[day])+"曜") {
			weekday = day
		}
	}
	return object{
		"action":   firstOf("set", `pause=\bpause|一時停止`, `resume=\bresume|再開`, `end=\b(?:end|stop)\b|終了`),
		"repeat":   firstOf("weekly", `more-often=every hour|毎時`, `daily=every day|毎日`, `other=every second`),
		"weekdays": []string{weekday.String()}, "month_day": 0,
		"time":      cmp.Or(clockTime.FindString(message), "09:00"),
		"zone":      firstOf(zoneName.FindString(message), `Asia/Tokyo=JST`),
		"condition": condition.ReplaceAllString(condition.FindString(message), "$1$2"),
	}
}
