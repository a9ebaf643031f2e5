package gather

import (
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
)

// A scope is the providers that one assignment may search.
type scope struct {
	public, private []string
	// remote are those of the private ones that are on another's server.
	remote []string
	// withheld are the private ones that the run may not read.
	withheld []string
	// channels are those that people named, and that all who see the run may read.
	channels []research.Channel
}

func (g *Gatherer) scope(a research.Assignment) (s scope) {
	request := a.Run.Request
	public, private := g.library.Providers()
	linksOnly := research.WantsLinksOnly(request.Topic)
	if !linksOnly {
		s.public = public
	}
	if !linksOnly && request.Card == nil {
		s.channels = a.Clearance.Channels
	}
	for _, name := range private {
		access := g.library.Access(name)
		// A run with no place is the operator's, who holds the folder and the servers' tokens.
		cleared := request.Place.Channel == "" || access.Audience.IsEveryone() || slices.Contains(a.Clearance.Sources, name)
		// The readers of a shared card were not given the private sources.
		if !cleared || linksOnly || request.Card != nil {
			s.withheld = append(s.withheld, name)
			continue
		}
		s.private = append(s.private, name)
		if access.Remote {
			s.remote = append(s.remote, name)
		}
	}
	return s
}

// Names returns the names of the providers that an assignment may search.
func (g *Gatherer) Names(a research.Assignment) []string {
	s := g.scope(a)
	return slices.Concat(s.public, s.private, lo.Map(s.channels, func(c research.Channel, _ int) string { return c.Name }))
}

// reach says which kinds of source a search may touch.
type reach struct {
	public, private bool
	// only confines a private reach to one remote source.
	only string
}

// hasOtherPrivateText reports whether the run has, or once had, private text that is not this source's.
func (s *Sources) hasOtherPrivateText(source string) bool {
	run := s.assignment.Run
	other := func(name string) bool { return name != source && !slices.Contains(s.scope.public, name) }
	cited := func(p evidence.Passage) bool { return p.Source.Private && p.Source.Provider != source }
	return len(run.Attachments)+len(run.Request.Notes)+len(s.scope.channels) > 0 || s.followsPrivate ||
		slices.ContainsFunc(slices.Concat(s.scope.private, run.Searched), other) ||
		slices.ContainsFunc(s.assignment.Memory.Passages, cited)
}

// keptApart returns the remote sources that a model with the private view may not search, since it may have read another's words.
func (s *Sources) keptApart() []string {
	return lo.Filter(s.scope.remote, func(name string, _ int) bool { return s.hasOtherPrivateText(name) })
}

// recipients returns the private providers that may be sent a query with this reach.
func (s *Sources) recipients(to reach) []string {
	switch {
	case !to.private:
		return nil
	case to.public: // words that may go out may go anywhere
		return s.scope.private
	case to.only != "":
		return []string{to.only}
	}
	return lo.Without(s.scope.private, s.keptApart()...)
}

// OwnViews returns a view of each remote source that the private view cannot search.
// Its model may be shown public text and that source's own, and nothing else.
func (s *Sources) OwnViews() []View {
	return lo.Map(s.keptApart(), func(name string, _ int) View { return View{s, reach{private: true, only: name}} })
}

// Only names the one source of a view from OwnViews. It is empty for any other view.
func (v View) Only() string { return v.reach.only }

// closedGaps names the sources that the run began with, and that its place may no longer read.
func (s *Sources) closedGaps() []research.Gap {
	return lo.Map(lo.Intersect(s.scope.withheld, s.assignment.Run.Searched), func(name string, _ int) research.Gap {
		return research.Gap{Kind: research.GapAudience, Subject: name}
	})
}
