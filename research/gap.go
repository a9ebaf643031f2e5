package research

import (
	"slices"

	"github.com/samber/lo"
)

// A GapKind is a way in which a result falls short.
type GapKind string

// The kinds of gap, each with what its Subject is.
const (
	GapUnanswered GapKind = "unanswered" // a point or section that no evidence was found for
	GapAngle      GapKind = "angle"      // a perspective whose interview failed
	GapProvider   GapKind = "provider"   // a search provider that failed
	GapAudience   GapKind = "audience"   // a private source that not everybody who can see the run may read
	GapChannel    GapKind = "channel"    // a name after # that is no channel which may be read here
	GapHistory    GapKind = "history"    // a channel of which only a part was read; Detail says which
	GapUnreadable GapKind = "unreadable" // a link or file
	GapPartial    GapKind = "partial"    // a link or file that was too large to keep whole beside the others
	GapUnwritten  GapKind = "unwritten"  // a section that was not finished
	GapUnreviewed GapKind = "unreviewed" // none: the report could not be read as a whole
	GapRow        GapKind = "row"        // a row of a grid whose research was cut short
	GapUnapproved GapKind = "unapproved" // none: searches from private text were not approved, and so not made
	GapClaims     GapKind = "claims"     // a document that was too long, or had too many claims, to be checked in full
	GapThin       GapKind = "thin"       // none: the evidence allowed only a short report
	GapBudget     GapKind = "budget"     // none: a cap ended the research early
	GapRateLimit  GapKind = "rate-limit" // none: less was read, to fit the model's rate limit
	// GapUnrecognised is a source that now shows something else altogether, such as a notice of maintenance.
	GapUnrecognised GapKind = "unrecognised"
	// GapUnweighed has no subject. A refresh left some new text for the next.
	GapUnweighed GapKind = "unweighed"
)

// A Gap is something that a result lacks, and says it lacks.
type Gap struct {
	Kind    GapKind `json:"kind"`
	Subject string  `json:"subject,omitempty"`
	Detail  string  `json:"detail,omitempty"` // the cause, if one is known
}

// MergeGaps joins lists of gaps, and names each subject once for each kind.
func MergeGaps(lists ...[]Gap) []Gap {
	all := slices.Concat(lists...)
	if len(all) == 0 {
		return nil
	}
	return lo.UniqBy(all, func(g Gap) Gap { return Gap{Kind: g.Kind, Subject: g.Subject} })
}
