package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestChannelsAreToldFromOtherUsesOfTheSign(t *testing.T) {
	for text, want := range map[string]string{
		"What did #Strategy say, and (#2026-plans)?":                                  "[#strategy #2026-plans]",
		"先月＃strategyで決めたことは？":                                                         "[#strategy]",
		"Is C# #1? #MeToo See `#include`, acme/app#fix and https://example.com/ #top": "[#top]",
		"Read https://example.com/?a=(#part)":                                         "[]",
	} {
		if got := fmt.Sprint(Mentions(text)); got != want {
			t.Errorf("Mentions(%q) = %s, want %s", text, got, want)
		}
	}
	if Mention("sales-emea").Names("sales") || !Mention("営業の方針").Names("営業") || Mention("営業").Names("") {
		t.Error("a name must be whole, unless Japanese follows it")
	}
}

func TestAnyChannelIsFoundInASentence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-zあ-ん][a-z0-9_あ-ん-]{0,20}`).Draw(t, "name")
		text := rapid.SampledFrom([]string{"#%s", "In #%s, what?", "「#%s」", "昨日#%sで"}).Draw(t, "sentence")
		found := Mentions(fmt.Sprintf(text, strings.ToUpper(name)))
		if len(found) != 1 || !found[0].Names(name) {
			t.Fatalf("found %q", found)
		}
	})
}

func TestAPeriodCoversItsDaysInEveryTimeZone(t *testing.T) {
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC) // a Tuesday
	for text, want := range map[string]string{
		"What did we decide Last Month?": "01-31 10h to 03-01 14h",
		"先週の決定":                          "03-22 10h to 03-30 14h",
		"yesterday and last week":        "03-22 10h to 03-31 14h",
		"since last month":               "01-31 10h to 04-01 02h",
		"in the last 10 days":            "03-20 10h to 01-01 00h",
		"the last monthly review":        "01-01 00h to 01-01 00h",
	} {
		period := PeriodIn(text, now)
		if got := period.From.Format("01-02 15h") + " to " + period.To.Format("01-02 15h"); got != want {
			t.Errorf("PeriodIn(%q) = %s, want %s", text, got, want)
		}
	}
}
