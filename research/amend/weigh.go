package amend

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	// weighedAtOnce is few enough passages for the fast model to hold each against a whole report.
	weighedAtOnce = 20
	// maxWeighed bounds the cost of one refresh. What is left over stays new for the next.
	maxWeighed = 16 * weighedAtOnce
)

// weighing is some new passages, and the report's claims to hold them against.
type weighing struct {
	stage.Brief
	Passages []evidence.Passage
	Lines    []reportLine
}

// A reportLine is a claim with its number in the whole report.
type reportLine struct {
	N        int
	Headings []string // in Markdown, of the section and the subsection that it opens
	Text     string
}

type weighReply struct {
	Findings []struct {
		Source   string `json:"source"`
		Why      string `json:"why" jsonschema:"at most 15 words"`
		Outdates []int  `json:"outdates"`
	} `json:"findings"`
}

var weighTask = stage.Task[weighing, weighReply]{
	Name: "weigh", Uncut: true,
	Room: func(w weighing) int { return 100 + 70*len(w.Passages) },
}

// nearestLines returns at most n lines, in their order.
func nearestLines(lines []reportLine, passages []evidence.Passage, n int) []reportLine {
	if n >= len(lines) {
		return lines
	}
	texts := lo.Map(lines, func(l reportLine, _ int) string { return l.Text })
	nearest := lo.Map(passages, func(p evidence.Passage, _ int) []int { return evidence.Nearest(texts, p.Text, n) })
	kept := lo.Take(lo.Uniq(lo.Interleave(nearest...)), n)
	return lo.Filter(lines, func(_ reportLine, i int) bool { return slices.Contains(kept, i) })
}

// linesOf numbers a report's claims as standalone lists them.
func linesOf(report research.Report) (lines []reportLine) {
	for _, s := range report.All() {
		headings := []string{"## " + lo.CoalesceOrEmpty(s.Title, s.ID)}
		for _, part := range compose.Subsections(s.Blocks) {
			if part[0].Kind == check.Heading {
				headings = append(headings, "### "+part[0].Title)
			}
			for _, claim := range check.Standalone(part) {
				lines = append(lines, reportLine{N: len(lines) + 1, Headings: headings, Text: claim.Text})
				headings = nil
			}
		}
	}
	return lines
}

// news is what the new passages mean for a report.
type news struct {
	// weighed are all that were read, and bearing those that outdate a claim or add something that matters.
	weighed, bearing []evidence.Passage
	outdated         suspects
}

// weigh has the fast model hold each new passage against the report's claims, and of the others those that are near a claim.
func (r *reviser) weigh(ctx context.Context, text unread) (news, error) {
	const forEachClaim = 4
	if len(text.fresh) > maxWeighed {
		r.Kit.Gaps.Add(research.Gap{Kind: research.GapUnweighed})
	}
	passages := slices.Concat(text.fresh, nearestTo(r.report, text.ofUnknownAge, forEachClaim))
	result := news{weighed: lo.Take(passages, maxWeighed), outdated: suspects{}}
	lines := linesOf(r.report)
	batches := lo.Chunk(stage.Arrange(result.weighed).Passages, weighedAtOnce)
	findings, err := stage.Each(batches, func(_ int, batch []evidence.Passage) ([]finding, error) { return r.weighBatch(ctx, batch, lines) })
	claims := r.report.Claims()
	for _, f := range slices.Concat(findings...) {
		if len(f.outdates) == 0 {
			f.passages = evidence.Except(f.passages, text.ofUnknownAge)
		}
		result.bearing = evidence.Distinct(result.bearing, f.passages)
		for _, claim := range stage.Pick(claims, f.outdates) {
			result.outdated.add(claim.ID, suspicion{Outdated: true, Passages: f.passages})
		}
	}
	return result, err
}

// A finding is new passages that matter, and the numbers of the claims that they outdate.
type finding struct {
	passages []evidence.Passage
	outdates []int
}

// weighBatch halves what a small window cannot hold. No passage is ever left out, since each will be marked as seen.
func (r *reviser) weighBatch(ctx context.Context, batch []evidence.Passage, lines []reportLine) ([]finding, error) {
	const fewestLines = 6
	reply, err := weighTask.Ask(ctx, r.Kit, weighing{Brief: r.Brief, Passages: batch, Lines: lines})
	if errors.Is(err, research.ErrTooLarge) && (len(batch) > 1 || len(lines) > fewestLines) {
		halves, err := stage.Each(lo.Chunk(batch, (len(batch)+1)/2), func(_ int, half []evidence.Passage) ([]finding, error) {
			return r.weighBatch(ctx, half, nearestLines(lines, half, max(len(lines)/2, fewestLines)))
		})
		return slices.Concat(halves...), err
	}
	var findings []finding
	for _, f := range reply.Findings {
		passages := labelled(batch, f.Source)
		if len(passages) > 0 {
			findings = append(findings, finding{passages, f.Outdates})
		}
	}
	return findings, err
}

// labelled returns the passages that a model named by their labels.
func labelled(shown []evidence.Passage, labels ...string) []evidence.Passage {
	numbers := lo.Map(strings.Split(strings.Join(labels, ","), ","), func(label string, _ int) int {
		n, _ := strconv.Atoi(strings.Trim(label, "[]Ss ")) // 0 names no passage
		return n
	})
	return stage.Pick(shown, numbers)
}
