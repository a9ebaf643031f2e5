package investigate

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

const (
	// rankingQueries is how many queries a reader gives. All rank the pages in hand, and of those that these do not meet,
	// the first Effort.Queries go to a provider.
	rankingQueries = 3
	// relevanceFloor is the share of the best score below which a passage is about something else.
	relevanceFloor = 0.25
	// withNeighbours is how many of the best passages are shown with those beside them.
	withNeighbours = 14
	// mostKept is what a reader may keep of one reading. One that reads a document whole may keep twice as much.
	mostKept = 14
	// The pages in hand spare a paid search if this many passages each have this share of its words.
	enoughMatches, closeMatch = 2, 0.75
)

// A Question is something to find out, with the searches that should find it.
type Question struct {
	Text    string
	Queries []string
}

// queries returns up to n, or the question itself if it came with none.
func (q Question) queries(n int) []string {
	queries := lo.Uniq(lo.Compact(lo.Map(q.Queries, func(query string, _ int) string { return strings.TrimSpace(query) })))
	if len(queries) == 0 {
		return []string{q.Text}
	}
	return lo.Take(queries, n)
}

// A reader pursues one line of questions: an interview, a section's question, a follow-up, or a stretch of a document.
type reader struct {
	role        string
	perspective *research.Perspective // of an interview
	view        gather.View
	// shares is true if others may use its pages, and pass over what it has kept. Only the public
	// interviews share, so that no reader depends on the outline's other sections or on private text.
	shares bool
	// narrow is true if it keeps only what answers its question, rather than all that the report could use.
	narrow bool
	// stretch is what it reads, if it does not search.
	stretch               []evidence.Passage
	question              Question
	firstRound, turnsLeft int

	latest      []evidence.Passage // what this round's search ranked best
	found, read []evidence.Passage
	kept        [][]evidence.Passage // by reading, best first
	turns       []research.Turn
	failed      bool
}

// sharedPages are what readers have in common. They change only between the halves of a round,
// so no prompt depends on which call came back first, and a run can be replayed.
type sharedPages struct {
	pages   *evidence.Pool     // that any reader may see
	private []evidence.Passage // that only readers with the private view may see
	kept    []evidence.Passage
}

func (s *sharedPages) pagesFor(r *reader) *evidence.Pool {
	if r.view.Only() != "" { // In a run with no public provider, the common pages hold other sources' text.
		return evidence.NewPool(r.view.Visible(slices.Concat(s.pages.All(), s.private, r.found))...)
	}
	return s.pages.With(slices.Concat(r.view.Visible(s.private), r.found)...)
}

// rounds is the one loop of reading: all readers search, then all read, keep passages and name what is still
// unknown. A reader stops when its question is answered, nothing new comes or its turns are used up.
func (in Investigator) rounds(ctx context.Context, readers []*reader, inHand []evidence.Passage) (Notebook, error) {
	public := in.Sources.Public().Visible(inHand)
	common := &sharedPages{pages: evidence.NewPool(public...), private: evidence.Except(inHand, public)}
	allRounds := lo.Max(lo.Map(readers, func(r *reader, _ int) int { return r.firstRound + r.turnsLeft }))
	for round := range allRounds {
		active := lo.Filter(readers, func(r *reader, _ int) bool { return r.firstRound <= round && r.turnsLeft > 0 })
		if err := in.all(active, func(r *reader) error { return in.search(ctx, r, common) }); err != nil {
			return Notebook{}, err
		}
		sharers := lo.Filter(active, func(r *reader, _ int) bool { return r.shares })
		for _, r := range sharers {
			common.pages.Add(r.found...)
		}
		if err := in.all(active, func(r *reader) error { return in.read(ctx, r, common) }); err != nil {
			return Notebook{}, err
		}
		for _, r := range sharers {
			common.kept = append(common.kept, lo.LastOrEmpty(r.kept)...)
		}
		in.Kit.Journal.Advance(func(p *research.Progress) {
			p.AllTurns = max(p.AllTurns, allRounds)
			p.Turns = max(p.Turns, round+1)
			p.Sources = max(p.Sources, common.pages.Sources())
		})
	}
	return in.notebookOf(readers, inHand), nil
}

// all has the readers work side by side. One that fails by itself stops and keeps what it has, and the rest go on.
func (in Investigator) all(readers []*reader, work func(*reader) error) error {
	_, err := stage.Each(readers, func(_ int, r *reader) (struct{}, error) {
		if r.turnsLeft == 0 {
			return struct{}{}, nil
		}
		err := work(r)
		if err == nil {
			return struct{}{}, nil
		}
		r.turnsLeft = 0
		r.failed = research.HasCause(err, research.CauseBadReply) ||
			r.perspective != nil && research.HasCause(err, research.CauseUnreachable, research.CauseBlocked)
		if r.failed {
			return struct{}{}, nil
		}
		if research.HasCause(err, research.CauseStopped) { // what was read so far must not be stored as the whole notebook
			return struct{}{}, err
		}
		return struct{}{}, in.Kit.Gaps.IgnoreSoft(err)
	})
	return err
}

func (in Investigator) search(ctx context.Context, r *reader, common *sharedPages) error {
	r.latest = nil
	if r.stretch != nil {
		return nil
	}
	all := r.question.queries(rankingQueries)
	search := gather.Search{Queries: all, Limit: surveyPassages, Around: true, Optional: true, FollowLinks: in.Effort.FollowLinks}
	if !r.view.IsPrivate() { // private sources cost nothing
		search.Focus = strings.Join(all, "\n")
		search.Queries = lo.Take(unmet(all, common.pagesFor(r)), in.Effort.Queries)
	}
	found, err := r.view.Search(ctx, search)
	in.Kit.Gaps.Add(found.Gaps...)
	r.latest = found.Passages
	r.found = evidence.Distinct(r.found, found.Passages, found.Around)
	return err
}

// unmet returns the queries that the pages in hand do not meet already, which alone are worth paying a provider for.
func unmet(queries []string, pages *evidence.Pool) []string {
	return lo.Filter(queries, func(query string, _ int) bool {
		isClose := func(h evidence.Hit) bool { return evidence.Coverage(query, h.Context()+"\n"+h.Text) >= closeMatch }
		return lo.CountBy(pages.Search(query, 10*enoughMatches), isClose) < enoughMatches
	})
}

func (r *reader) unread(passages []evidence.Passage, common *sharedPages) []evidence.Passage {
	return evidence.Except(passages, slices.Concat(r.read, common.kept))
}

// choose returns what a reader is shown next, best first: the best unread matches for each of its queries, with their neighbours.
func (in Investigator) choose(r *reader, common *sharedPages) []evidence.Passage {
	if r.stretch != nil {
		return r.stretch
	}
	pages := common.pagesFor(r)
	// The provider's own ranking is among them, since it may know synonyms and other languages.
	rankings := [][]evidence.Passage{r.unread(r.latest, common)}
	for _, query := range append(r.question.queries(rankingQueries), r.question.Text) {
		hits := pages.Search(query, surveyPassages)
		relevant := lo.Filter(hits, func(h evidence.Hit, _ int) bool { return h.Score >= relevanceFloor*hits[0].Score })
		rankings = append(rankings, r.unread(evidence.PassagesOf(relevant), common))
	}
	best := evidence.Distinct(lo.Interleave(rankings...))
	chosen := lo.Take(best, withNeighbours)
	around := lo.FlatMap(chosen, func(p evidence.Passage, _ int) []evidence.Passage { return pages.Around(p) })
	return evidence.Fitting(evidence.Distinct(chosen, r.unread(around, common), best), in.Effort.Reading)
}

// reading is what a reader is shown in one turn.
type reading struct {
	stage.Brief
	stage.Excerpts
	Role, Question string
	// Earlier holds its earlier questions and what they found.
	Earlier      []string
	Keep         int
	Narrow, Last bool
}

type notes struct {
	Keep     []int    `json:"keep"`
	Answer   string   `json:"answer" jsonschema:"at most 16 words"`
	Question string   `json:"question" jsonschema:"at most 14 words"`
	Queries  []string `json:"queries"`
}

var readTask = stage.Task[reading, notes]{
	Name:  "read",
	Room:  func(r reading) int { return stage.RoomFor(r.Language, 70+r.Keep) },
	Items: func(r reading) int { return len(r.Rank) },
	Keep: func(r reading, n int) reading {
		r.Excerpts = r.Best(n)
		return r
	},
}

func (in Investigator) read(ctx context.Context, r *reader, common *sharedPages) error {
	chosen := in.choose(r, common)
	r.turnsLeft--
	if len(chosen) == 0 {
		r.turnsLeft = 0
		return nil
	}
	task := reading{
		Brief: in.Brief, Excerpts: stage.Arrange(chosen), Role: r.role, Question: r.question.Text,
		Keep: mostKept, Narrow: r.narrow, Last: r.turnsLeft == 0,
	}
	if r.stretch != nil {
		task.Keep = 2 * mostKept
	}
	for _, turn := range r.turns {
		task.Earlier = append(task.Earlier, turn.Question+" → "+check.Join(turn.Answer).Text)
	}
	reply, err := readTask.Ask(ctx, in.Kit, task)
	if err != nil {
		r.kept = append(r.kept, lo.Take(chosen, mostKept/2)) // with no reader, the ranking is the best guess
		return err
	}
	grounds := check.NewGrounds(task.Passages, in.Brief.Said())
	answer := grounds.Sound(reply.Answer)
	kept := evidence.Distinct(check.Cited(answer, task.Passages), lo.Take(stage.Pick(task.Passages, reply.Keep), task.Keep))
	r.kept = append(r.kept, kept)
	r.read = append(r.read, chosen...)
	r.turns = append(r.turns, research.Turn{Question: r.question.Text, Answer: answer})
	r.question = Question{check.Plain(reply.Question), reply.Queries}
	if r.question.Text == "" {
		r.turnsLeft = 0
	}
	return nil
}
