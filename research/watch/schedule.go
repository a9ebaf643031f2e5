package watch

import (
	"slices"
	"time"
	_ "time/tzdata" // A container may have no time zone database of its own.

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
	validTime := s.Hour >= 0 && s.Hour < 24 && s.Minute >= 0 && s.Minute < 60
	validDays := s.MonthDay >= 0 && s.MonthDay <= lastMonthDay && (s.MonthDay == 0 || len(s.Weekdays) == 0)
	isNoWeekday := func(day time.Weekday) bool { return day < time.Sunday || day > time.Saturday }
	if !validTime || !validDays || slices.ContainsFunc(s.Weekdays, isNoWeekday) {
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

// Next returns the first time of a valid schedule that is after a moment.
// time.Date gives exactly one instant for each day, even on a night when the clocks skip or repeat that time.
func Next(s research.Schedule, after time.Time) time.Time {
	const longestWait = 32 // days
	location := Location(s)
	year, month, today := after.In(location).Date()
	for n := today - 1; n <= today+longestWait; n++ { // A skipped time of yesterday may fall on today.
		day := time.Date(year, month, n, 0, 0, 0, 0, time.UTC)
		isDueDay := (s.MonthDay == 0 || s.MonthDay == day.Day()) && (len(s.Weekdays) == 0 || slices.Contains(s.Weekdays, day.Weekday()))
		due := time.Date(year, month, n, s.Hour, s.Minute, 0, 0, location)
		if isDueDay && due.After(after) {
			return due.UTC()
		}
	}
	return time.Time{}
}
