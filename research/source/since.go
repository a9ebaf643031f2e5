package source

import (
	"time"

	"dossier/research/evidence"
)

// isRecent reports whether a source may be used. One with no date may, and is marked as undated where it is cited.
func (r request) isRecent(s evidence.Source) bool { return s.Date == "" || s.Date >= r.Since }

// timeRange returns the shortest of "day", "week", "month" and "year" that reaches back to Since, or "" if none does.
func (r request) timeRange() string {
	since, err := time.Parse(time.DateOnly, r.Since)
	if err != nil {
		return ""
	}
	switch days := int(time.Since(since).Hours() / 24); {
	case days < 1:
		return "day"
	case days <= 7:
		return "week"
	case days <= 31:
		return "month"
	case days <= 366:
		return "year"
	}
	return ""
}

// markUndated marks the passages that may be older than the request allows.
func (r request) markUndated(passages []evidence.Passage) {
	for i, p := range passages {
		passages[i].Source.Undated = r.Since != "" && p.Source.Date == ""
	}
}
