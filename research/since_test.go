package research

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

var today = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)

func TestSinceIsADateOrAnAge(t *testing.T) {
	for typed, want := range map[string]string{
		"90d": "2026-03-17", "2 Weeks": "2026-06-01", "６m": "2025-12-15", "1y": "2025-06-15", "3か月": "2026-03-15",
		"2026-01-31": "2026-01-31", "2026/1/5": "2026-01-05", "2026年2月": "2026-02-01", "2025": "2025-01-01", "2025年": "2025-01-01",
		"": "", "90": "", "soon": "", "2026-02-30": "", "1/5/2026": "", "-3d": "",
	} {
		if got := parseSince(typed, today); got != want {
			t.Errorf("parseSince(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestATopicMayNameItsPeriod(t *testing.T) {
	for topic, want := range map[string]string{
		"What changed in Go in the last 90 days?": "2026-03-17", "Outages over the past  week": "2026-06-08",
		"News from the last two months": "2026-04-15", "過去３０日間の障害": "2026-05-16", "直近1年の動向": "2025-06-15",
		"Berlin in the last 10 days of the war": "", "The last mile": "", "Life in the last year before Rome fell": "",
	} {
		if got := SinceIn(topic, today); got != want {
			t.Errorf("SinceIn(%q) = %q, want %q", topic, got, want)
		}
	}
}

func TestAPeriodThatIsUnderstoodIsADayThatReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := parseSince(rapid.StringMatching(`\d{1,4}( ?[dwmy]|[-/]\d\d?([-/]\d\d?)?)?`).Draw(t, "typed"), today)
		if again := parseSince(day, today); again != day {
			t.Fatalf("%q reads back as %q", day, again)
		}
	})
}

func TestARequestKeepsItsFirstDay(t *testing.T) {
	const topic = "Sales rose in the last 3 years"
	if r := (Request{Topic: topic, Since: "2020"}).Tidy(); r.Since != "2020-01-01" {
		t.Errorf("the flag gave way to the topic: %q", r.Since)
	}
	if (Request{Topic: topic}).Tidy().Since == "" || (Request{Kind: KindCheck, Topic: topic}).Tidy().Since != "" {
		t.Error("a topic's period must limit the sources, and a claim's must not")
	}
	for _, wrong := range []string{"soon", "2999"} {
		if err := (Request{Topic: topic, Since: wrong}).Validate(); !HasCause(err, CauseInput) {
			t.Errorf("--since %s gave %v", wrong, err)
		}
	}
}
