package engine

import (
	"bytes"
	"slices"
	"time"

	"dossier/research"
	"dossier/research/journal"
)

// keepVersion records how to get back from the report that an exchange has made to the one that the record still has.
func keepVersion(r *journal.Record, next research.Report, by string) {
	before := r.Report
	before.Sources = nil // They only grow.
	before.Sections = slices.Clone(before.Sections)
	for i, old := range before.Sections {
		now, _ := next.Section(old.ID)
		if bytes.Equal(journal.Encode(old.Blocks), journal.Encode(now.Blocks)) {
			before.Sections[i].Blocks = nil
		}
	}
	r.Versions = append(r.Versions, journal.Version{Report: before, Retired: r.Retired, ReplacedBy: by, Replaced: time.Now()})
}

// undo brings back the text from before the last change that still stands. That is a new version, so no file's name ever means two texts.
func undo(r journal.Record, memory research.Memory) research.Outcome {
	if len(r.Versions) == 0 {
		obstacle := research.NothingToUndo
		if r.Report.Version == 0 {
			obstacle = research.NoReportHere
		}
		return research.Outcome{Reply: &research.Reply{Intent: research.IntentUndo, Obstacle: obstacle}, Memory: memory}
	}
	last := r.Versions[len(r.Versions)-1]
	report := last.Report
	report.Sources = r.Report.Sources
	report.Version = r.Report.Version + 1
	report.Sections = slices.Clone(report.Sections)
	for i, s := range report.Sections {
		if s.Blocks == nil {
			now, _ := r.Report.Section(s.ID)
			report.Sections[i].Blocks = now.Blocks
		}
	}
	memory.Retired = last.Retired
	return research.Outcome{Report: &report, Patch: &research.Patch{Version: report.Version, Restored: last.Report.Version}, Memory: memory}
}

// applyVersion puts an exchange's report in the record, and keeps the way back.
func applyVersion(r *journal.Record, outcome research.Outcome, by string) {
	switch {
	case outcome.Report == nil:
		return
	case outcome.Patch != nil && outcome.Patch.Restored > 0:
		r.Versions = r.Versions[:len(r.Versions)-1]
	case outcome.Report.Version > r.Report.Version:
		keepVersion(r, *outcome.Report, by)
	}
	r.Report = *outcome.Report
}

// sectionsSeen returns the sections as a message's author saw them numbered: the report's, or until it is finished the outline's.
func sectionsSeen(r *journal.Record, e research.Event) (seen []research.PlannedSection) {
	if r.Finished.IsZero() {
		return r.Outline().Sections
	}
	report := r.Report
	for _, version := range slices.Backward(r.Versions) {
		if !unseenBy(e, version.ReplacedBy, version.Replaced) {
			break
		}
		report = version.Report
	}
	for _, s := range report.Sections {
		seen = append(seen, research.PlannedSection{ID: s.ID, Title: s.Title})
	}
	return seen
}

// feedbackOf returns an event as feedback. If that will be applied to another outline than its author saw, its numbers become titles.
func feedbackOf(r *journal.Record, e research.Event) research.Feedback {
	feedback := research.Feedback{By: e.By, Text: e.Text}
	seen := len(r.Outlines) - 1
	for seen > 0 && unseenBy(e, r.Feedback[seen-1].By, r.Feedback[seen-1].Applied) {
		seen--
	}
	if seen >= 0 && seen < len(r.Feedback) {
		feedback.Meant = research.NameSections(e.Text, r.Outlines[seen].Sections)
	}
	return feedback
}

// undoFeedback takes back the last feedback that still stands, and returns the outline from before it.
// Feedback[undoing] is the request to do so.
func undoFeedback(r *journal.Record, undoing int) research.Outline {
	r.Feedback[undoing].Undone = true
	for i := undoing - 1; i >= 0; i-- {
		if !r.Feedback[i].Undone {
			r.Feedback[i].Undone = true
			return r.Outlines[i]
		}
	}
	return r.Outline()
}
