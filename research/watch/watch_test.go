package watch

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dossier/research"
)

// The zones include those whose clocks change at midnight, by half an hour, or on the other side of the date line.
var zones = []string{
	"UTC", "Asia/Tokyo", "Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati",
}

func TestADailyWatchIsDueOnceOnEveryDayOfAYear(t *testing.T) {
	for _, zone := range zones {
		for _, hour := range []int{0, 1, 2, 23} {
			s := research.Schedule{Hour: hour, Minute: 15, Zone: zone}
			due := time.Date(2027, 1, 1, hour, 15, 0, 0, Location(s))
			for range 365 {
				next := Next(s, due)
				if gap := next.Sub(due); gap < 23*time.Hour || gap > 25*time.Hour {
					t.Fatalf("in %s, %v follows %v", zone, next, due)
				}
				due = next
			}
			if want := time.Date(2028, 1, 1, hour, 15, 0, 0, Location(s)); !due.Equal(want) {
				t.Errorf("in %s the year ends at %v, want %v", zone, due, want)
			}
		}
	}
}

func TestTheNextTimeIsTheFirstThatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := research.Schedule{Hour: rapid.IntRange(4, 22).Draw(t, "hour"), Zone: rapid.SampledFrom(zones).Draw(t, "zone")}
		if rapid.Bool().Draw(t, "monthly") {
			s.MonthDay = rapid.IntRange(1, lastMonthDay).Draw(t, "day")
		} else {
			s.Weekdays = rapid.SliceOfN(rapid.SampledFrom([]time.Weekday{0, 1, 2, 3, 4, 5, 6}), 1, 3).Draw(t, "weekdays")
		}
		after := time.Date(2027, 1, 1, 0, 30*rapid.IntRange(0, 20_000).Draw(t, "after"), 0, 0, time.UTC)
		want := after.In(Location(s))
		for fits := false; !fits; {
			want = want.Add(30 * time.Minute)
			fits = want.Hour() == s.Hour && want.Minute() == 0 && (want.Day() == s.MonthDay || slices.Contains(s.Weekdays, want.Weekday()))
		}
		if got := Next(s, after); !got.Equal(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAnOrderThatCannotBeFollowedChangesNothing(t *testing.T) {
	now := time.Now()
	current, _ := Follow(nil, research.WatchOrder{Action: research.WatchStart}, Sender{"alice", "Asia/Tokyo"}, now)
	for _, c := range []struct {
		by       string
		schedule research.Schedule
		want     research.Obstacle
	}{
		{"bob", Usual(), research.NotTheWatcher},
		{"alice", research.Schedule{Zone: "Mars/Olympus"}, research.UnknownZone},
		{"alice", research.Schedule{Zone: "Local"}, research.UnknownZone},
		{"alice", research.Schedule{Hour: 24}, research.UnknownSchedule},
		{"alice", research.Schedule{MonthDay: 31}, research.UnknownSchedule},
		{"alice", research.Schedule{Weekdays: []time.Weekday{9}}, research.UnknownSchedule},
	} {
		got, obstacle := Follow(current, research.WatchOrder{Action: research.WatchSet, Schedule: c.schedule}, Sender{ID: c.by}, now)
		if got != current || obstacle != c.want {
			t.Errorf("%+v gave %+v, %q", c, got, obstacle)
		}
	}
}
