package watch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no time zone database of its own.

	cron "github.com/netresearch/go-cron"
	"github.com/samber/lo"

	"dossier/research"
)

// lastMonthDay is the last day that every month has.
const lastMonthDay = 28

// Usual is the schedule of a watch that was started without one: Mondays at 9:00.
func Usual() research.Schedule {
	return research.Schedule{Weekdays: []time.Weekday{time.Monday}, Hour: 9}
}

// Validate says what is wrong with a schedule, if anything is.
func Validate(s research.Schedule) research.Obstacle {
	_, err := time.LoadLocation(s.Zone)
	if err != nil || s.Zone == "Local" { // That would differ between replicas.
		return research.UnknownZone
	}
	_, err = days(s)
	validTime := s.Hour >= 0 && s.Hour < 24 && s.Minute >= 0 && s.Minute < 60
	validDays := s.MonthDay >= 0 && s.MonthDay <= lastMonthDay && (s.MonthDay == 0 || len(s.Weekdays) == 0)
	if err != nil || !validTime || !validDays {
		return research.UnknownSchedule
	}
	return ""
}

// Location returns a schedule's time zone.
func Location(s research.Schedule) *time.Location {
	location, err := time.LoadLocation(s.Zone)
	if err != nil { // It was valid when it was stored, and zones are never withdrawn.
		return time.UTC
	}
	return location
}

// days returns the schedule's days, as midnights in UTC.
func days(s research.Schedule) (cron.Schedule, error) {
	weekdays := strings.Join(lo.Map(s.Weekdays, func(d time.Weekday, _ int) string { return strconv.Itoa(int(d)) }), ",")
	monthDay := lo.Ternary(s.MonthDay > 0, strconv.Itoa(s.MonthDay), "*")
	return cron.ParseStandard(fmt.Sprintf("CRON_TZ=UTC 0 0 %s * %s", monthDay, cmp.Or(weekdays, "*")))
}

// Next returns the first time of a valid schedule that is after a moment.
//
// Cron picks only the day. Given the time too, it would fire twice on a night when the clocks go back, and in
// some zones not at all when they go forward. time.Date gives exactly one instant for each day.
func Next(s research.Schedule, after time.Time) time.Time {
	calendar, err := days(s)
	if err != nil {
		return time.Time{}
	}
	location := Location(s)
	const margin = 48 * time.Hour // A local day never begins or ends further than this from the same day in UTC.
	for day := calendar.Next(after.UTC().Add(-margin)); !day.IsZero(); day = calendar.Next(day) {
		due := time.Date(day.Year(), day.Month(), day.Day(), s.Hour, s.Minute, 0, 0, location)
		if due.After(after) {
			return due.UTC()
		}
	}
	return time.Time{}
}
