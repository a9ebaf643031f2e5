package research

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dossier/research/evidence"
)

// A Source is text that can be searched: the folder, a company's server, a chat channel, or a whole Library. It is safe for concurrent use.
type Source interface {
	// Search returns the passages that fit a query best, each with its Provider's name and marked if it is Private.
	// Finding nothing is not an error. An error may fail the run, so a source that a run can do without returns a gap instead.
	Search(ctx context.Context, q Query) (Results, error)
	// Reread fetches a document that Search found as it is today, past every cache.
	// It returns ErrGone only if that was certainly withdrawn, as a deleted file is.
	Reread(ctx context.Context, s evidence.Source) (evidence.Document, error)
}

// Access says who may read a private source, and what it may be sent.
type Access struct {
	Audience Audience
	// Remote is true of a source on another's server. It is sent only public words, or its own.
	Remote bool
}

// An Audience lists the channels in which a private source may be used, each by its ID or as "#name".
type Audience []string

// The entries of an Audience that are no channel.
const (
	Everyone     = "everyone" // wherever the bot works
	TerminalOnly = "terminal" // adds no channel, since a terminal may read every source
)

var (
	channelID   = regexp.MustCompile(`^[CG][A-Z0-9]{2,}$`)
	channelName = regexp.MustCompile(`^#?[\pL\pN\pM_.-]+$`)
)

// ParseAudience gives each entry its one spelling. It refuses an audience with no entry.
func ParseAudience(entries []string) (Audience, error) {
	const advice = `list channels by name or ID, or say "everyone" or "terminal"`
	if len(entries) == 0 {
		return nil, fmt.Errorf("it has no audience: %s", advice)
	}
	var audience Audience
	for _, entry := range entries {
		entry = strings.TrimSpace(norm.NFKC.String(entry))
		lower := strings.ToLower(entry)
		switch {
		case channelID.MatchString(entry):
			audience = append(audience, entry)
		case lower == Everyone || lower == TerminalOnly:
			audience = append(audience, lower)
		case channelName.MatchString(lower):
			audience = append(audience, "#"+strings.TrimPrefix(lower, "#"))
		default:
			return nil, fmt.Errorf("%q is not an audience: %s", entry, advice)
		}
	}
	return audience, nil
}

// IsEveryone reports whether the source may be used wherever the bot works.
func (a Audience) IsEveryone() bool { return slices.Contains(a, Everyone) }

// Has reports whether the audience names a channel.
func (a Audience) Has(id, name string) bool {
	return slices.Contains(a, id) || slices.Contains(a, "#"+strings.ToLower(name))
}

// A Clearance says what everybody who can see a run may read, beyond the sources that are for everyone.
type Clearance struct {
	// Sources names the private sources in whose audience the run's place is.
	Sources []string
	// Channels are the chat channels that people named in the run, and Gaps has the names that could not be opened.
	Channels []Channel
	Gaps     []Gap
}

// A Channel is a chat channel's history. Its audience is whoever can read the channel itself.
type Channel struct {
	Name string
	Source
}
