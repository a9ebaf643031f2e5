package amend

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/figures"
	"dossier/research/judge"
	"dossier/research/stage"
)

const (
	// maxAdditions keeps a refresh from growing a report without end.
	maxAdditions = 6
	// maxSuspects is how many claims one call is asked about. A price may be in dozens, and a long reply is slow.
	maxSuspects = 60
)

// A suspicion is why a claim may no longer hold.
type suspicion struct {
	// Lost is true if it lost a quote, Outdated if a new passage speaks against it, and Stale if
	// it still has a figure that was corrected elsewhere. With none, it rests on a claim that may change or has.
	Lost, Outdated, Stale bool
	// Passages are the new ones that bear on it.
	Passages []evidence.Passage
}

// suspects are claims, by ID.
type suspects map[string]suspicion

func (s suspects) add(id string, more suspicion) {
	old := s[id]
	s[id] = suspicion{
		Lost: old.Lost || more.Lost, Outdated: old.Outdated || more.Outdated, Stale: old.Stale || more.Stale,
		Passages: evidence.Distinct(more.Passages, old.Passages),
	}
}

// restingOn returns the claims that rest on some others, directly or not.
func restingOn(claims []check.Claim, ids []string) (resting []check.Claim) {
	for len(ids) > 0 {
		var next []check.Claim
		next, claims = lo.FilterReject(claims, func(c check.Claim, _ int) bool { return lo.Some(c.RestsOn, ids) })
		resting = append(resting, next...)
		ids = lo.Map(next, func(c check.Claim, _ int) string { return c.ID })
	}
	return resting
}

// revising asks the writer for the edits that news calls for.
type revising struct {
	stage.Brief
	stage.Excerpts
	// New holds the labels of the passages that are new.
	New      []string
	Lines    []reportLine
	Suspects []suspectLine
	// Condition is what a watch's owner wants to be told of.
	Condition string
}

// A suspectLine is a claim with its marks, and why it is in doubt.
type suspectLine struct {
	N                     int
	Text                  string
	Lost, Outdated, Stale bool
	// Was holds the words that it quoted, if they are Lost.
	Was []string
}

type reviseReply struct {
	Edits []struct {
		Sentence int      `json:"sentence"`
		Action   string   `json:"action" enum:"replace,add,drop"`
		Text     string   `json:"text"`
		Against  []string `json:"against"`
	} `json:"edits"`
	AnswerChanged bool `json:"answer_changed"`
	MeetsWish     bool `json:"meets_wish"`
}

var reviseTask = stage.Task[revising, reviseReply]{
	Name: "revise", Writer: true, Uncut: true,
	Room: func(r revising) int {
		return stage.RoomFor(r.Language, 40*(len(r.Suspects)+min(len(r.New), maxAdditions)+1))
	},
	Items: func(r revising) int { return len(r.Rank) + len(r.Lines) },
	// A small window gives up the report's other claims first, since the suspects are listed anyway.
	Keep: func(r revising, n int) revising {
		r.Lines = nearestLines(r.Lines, r.Passages, max(n-len(r.Rank), 0))
		r.Excerpts = r.Best(n)
		return r
	},
}

// revise has the writer mend what the news outdates, and then whatever rests on what it changed.
// A claim that is left in doubt is marked. It returns the new passages whose edits failed the check.
func (r *refresher) revise(ctx context.Context, doubted suspects, news news) (unused []evidence.Passage, err error) {
	const rounds = 2
	for id, s := range news.outdated {
		doubted.add(id, s)
	}
	r.read = evidence.Distinct(r.read, news.bearing)
	r.against = map[string][]check.Quote{}
	original := r.report
	fresh := news.bearing
	shown := map[string]bool{}
	for round := 0; round < rounds && len(doubted)+len(fresh) > 0; round++ {
		for _, claim := range restingOn(r.report.Claims(), lo.Keys(doubted)) {
			doubted.add(claim.ID, suspicion{})
		}
		before := r.report
		failed, err := r.reviseOnce(ctx, doubted, fresh)
		if err != nil {
			return nil, err
		}
		fresh = nil
		for id, s := range doubted {
			shown[id] = true
			if s.Lost || s.Stale {
				r.markIfUnchanged(before, id, s)
			}
		}
		for id, s := range failed {
			unused = evidence.Distinct(unused, s.Passages)
			r.markIfUnchanged(before, id, s)
		}
		doubted = r.leftBehind(before, shown)
	}
	for id, s := range doubted { // the rounds are used up
		if s.Stale {
			r.markIfUnchanged(r.report, id, s)
		}
	}
	summaryChanged := !slices.Equal(check.Texts(original.Summary.Claims()), check.Texts(r.report.Summary.Claims()))
	r.told.AnswerChanged = r.told.AnswerChanged && (summaryChanged || len(original.Summary.Blocks) == 0)
	r.told.Quiet = r.condition != "" && !r.meetsWish
	return evidence.Except(unused, check.Cited(r.report.Claims(), unused)), nil
}

// reviseOnce makes those of the writer's edits that pass the check. It returns the suspicions that the others were to settle.
func (r *refresher) reviseOnce(ctx context.Context, doubted suspects, fresh []evidence.Passage) (failed suspects, err error) {
	ids := lo.FilterMap(r.report.Claims(), func(c check.Claim, _ int) (string, bool) { return c.ID, lo.HasKey(doubted, c.ID) })
	proposed, err := r.propose(ctx, doubted, ids, fresh)
	if err != nil {
		return nil, err
	}
	r.told.AnswerChanged = r.told.AnswerChanged || proposed.answerChanged
	r.meetsWish = r.meetsWish || proposed.meetsWish

	edits := lo.UniqBy(proposed.edits, func(e edit) string { return e.claim.ID })
	var written, replaced []check.Claim
	for _, e := range edits {
		if e.claim.Text != "" {
			written = append(written, e.claim)
		}
		if !e.adds() {
			replaced = append(replaced, e.target)
		}
	}
	passed, err := r.verify(ctx, judge.Judge{Kit: r.Kit}, written, replaced)
	if err != nil {
		return nil, err
	}
	failed = suspects{}
	for _, e := range edits {
		claim, stands := passed[e.claim.ID]
		switch {
		case e.claim.Text == "":
			r.drop(e)
		case !stands:
			failed.add(e.claim.ID, suspicion{Lost: doubted[e.claim.ID].Lost, Passages: e.news})
		case e.adds():
			r.add(e.target, claim)
		default:
			r.replace(e.target, claim)
		}
	}
	return failed, nil
}

// A proposal is the writer's unchecked edits, and what it makes of them.
type proposal struct {
	edits                    []edit
	answerChanged, meetsWish bool
}

// propose asks the writer about the suspects with these IDs. If they are too many for one call, it asks about each half.
func (r *refresher) propose(ctx context.Context, doubted suspects, ids []string, fresh []evidence.Passage) (proposal, error) {
	if len(ids) <= maxSuspects {
		own := lo.PickByKeys(doubted, ids)
		task, shown := r.revising(own, fresh)
		reply, err := reviseTask.Ask(ctx, r.Kit, task)
		if !errors.Is(err, research.ErrTooLarge) || len(ids) <= 1 {
			return proposal{r.editsIn(reply, task, own, shown), reply.AnswerChanged, reply.MeetsWish}, err
		}
	}
	halves, err := stage.Each(lo.Chunk(ids, (len(ids)+1)/2), func(_ int, half []string) (proposal, error) {
		return r.propose(ctx, doubted, half, fresh)
	})
	if err != nil {
		return proposal{}, err
	}
	first := halves[0]
	second := halves[1]
	// Both halves saw the news, so only one may add to the report.
	edits := slices.Concat(first.edits, lo.Reject(second.edits, func(e edit, _ int) bool { return e.adds() }))
	return proposal{edits, first.answerChanged || second.answerChanged, first.meetsWish || second.meetsWish}, nil
}

// revising returns the writer's task, and all the new passages in it.
func (r *refresher) revising(doubted suspects, fresh []evidence.Passage) (revising, []evidence.Passage) {
	claims := standalone(r.report)
	var cited []evidence.Passage
	for _, claim := range claims {
		s, isSuspect := doubted[claim.ID]
		if isSuspect {
			fresh = evidence.Distinct(fresh, s.Passages)
			cited = append(cited, check.Cited([]check.Claim{claim}, r.read)...)
		}
	}
	passages := evidence.Distinct(fresh, evidence.Except(cited, r.retired))
	task := revising{Brief: r.Brief, Excerpts: stage.Arrange(passages), Lines: linesOf(r.report), Condition: r.condition}
	for i, p := range task.Passages {
		if slices.Contains(evidence.IDs(fresh), p.ID) {
			task.New = append(task.New, check.Label(i))
		}
	}
	for i, claim := range claims {
		s, isSuspect := doubted[claim.ID]
		if !isSuspect {
			continue
		}
		line := suspectLine{N: i + 1, Text: check.Labelled(claim, task.Passages), Lost: s.Lost, Outdated: s.Outdated, Stale: s.Stale}
		for _, q := range claim.Quotes {
			if s.Lost && slices.Contains(evidence.IDs(r.retired), q.Passage) {
				line.Was = append(line.Was, q.Text)
			}
		}
		task.Suspects = append(task.Suspects, line)
	}
	return task, fresh
}

// An edit puts an unchecked claim in the place of its target, or with an ID of its own after it. With no text it drops the target.
type edit struct {
	target, claim check.Claim
	// news are the new passages that it is made for.
	news []evidence.Passage
}

func (e edit) adds() bool { return e.claim.ID != e.target.ID }

// editsIn reads the writer's edits, and passes over those that no news calls for.
func (r *refresher) editsIn(reply reviseReply, task revising, doubted suspects, fresh []evidence.Passage) (edits []edit) {
	claims := r.report.Claims()
	for i, raw := range reply.Edits {
		for _, target := range stage.Pick(claims, []int{raw.Sentence}) {
			claim := check.Join(check.Claims(check.Parse(raw.Text, task.Passages)))
			claim.ID = target.ID
			e := edit{target: target, news: check.Cited([]check.Claim{claim}, fresh)}
			var wanted bool
			switch stage.Choice(raw.Action) {
			case "drop":
				claim.Text = ""
				e.news = lo.Filter(labelled(task.Passages, raw.Against...), func(p evidence.Passage, _ int) bool {
					return slices.Contains(evidence.IDs(fresh), p.ID)
				})
				// A quote that has gone does not show that a fact is false. Reasoning goes with its premises.
				wanted = lo.HasKey(doubted, target.ID) && len(e.news) > 0 && (!doubted[target.ID].Lost || doubted[target.ID].Outdated)
			case "add":
				claim.ID = evidence.Hash(strconv.Itoa(len(r.Run.Exchanges)), strconv.Itoa(i), claim.Text)[:8]
				wanted = claim.Text != "" && len(e.news) > 0 && lo.CountBy(edits, edit.adds) < maxAdditions
			default:
				claim.Text = check.WithoutSubject(r.placeOf(target), claim.Text)
				keepsForm := (claim.Kind == check.Listing) == (target.Kind == check.Listing)
				wanted = claim.Text != "" && keepsForm && (lo.HasKey(doubted, target.ID) || len(e.news) > 0 || claim.IsReasoned())
			}
			e.claim = claim
			if wanted {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

func (r *refresher) replace(old, claim check.Claim) {
	claim.RestsOn = old.RestsOn
	r.report = r.report.Replaced(map[string][]check.Claim{old.ID: {claim}})
	if claim.Text != old.Text {
		r.report.Tally.Repaired++
		r.retired = append(r.retired, evidence.Except(check.Cited([]check.Claim{old}, r.read), check.Cited([]check.Claim{claim}, r.read))...)
	}
}

func (r *refresher) drop(e edit) {
	count := len(r.report.Claims())
	r.report = r.report.Replaced(map[string][]check.Claim{e.target.ID: nil})
	r.report.Tally.Removed += count - len(r.report.Claims())
	r.retired = append(r.retired, check.Cited([]check.Claim{e.target}, r.read)...)
	r.quoteAgainst(e.target, e.news)
}

// add puts a claim after another, unless the report says it already. What follows a cell or a listing gets a paragraph of its own.
func (r *refresher) add(after, claim check.Claim) {
	for _, s := range r.report.All() {
		place := check.Alone(s.Blocks, after)
		others := lo.Ternary(s.ID == research.SummaryID, s.Claims(), research.Report{Sections: r.report.Sections}.Claims())
		if place == nil || slices.ContainsFunc(others, func(c check.Claim) bool { return check.Repeats(c, claim) }) {
			continue
		}
		kind := place[len(place)-1].Kind
		if kind == check.Row || kind == check.Code || claim.Kind == check.Listing {
			own := check.Block{Kind: lo.Ternary(claim.Kind == check.Listing, check.Code, check.Paragraph), Claims: []check.Claim{claim}}
			s.Blocks = append(slices.Clip(s.Blocks), own)
		} else {
			current, _ := lo.Find(s.Claims(), func(c check.Claim) bool { return c.ID == after.ID })
			s.Blocks = check.Replace(s.Blocks, map[string][]check.Claim{after.ID: {current, claim}})
		}
		r.report = r.report.With(s, "")
		r.report.Tally.Checked++
	}
}

// quoteAgainst notes the passages that speak against a claim, so that people can see why it went or was marked.
func (r *refresher) quoteAgainst(claim check.Claim, passages []evidence.Passage) {
	r.against[claim.ID] = check.QuotesFor(claim.Text, passages)
	r.report.Sources = r.report.Sources.With(passages)
}

// markIfUnchanged marks a claim that is in doubt, unless it has been given other words or quotes since before.
func (r *refresher) markIfUnchanged(before research.Report, id string, s suspicion) {
	old, _ := lo.Find(before.Claims(), func(c check.Claim) bool { return c.ID == id })
	r.report = r.report.Mapped(func(c check.Claim) check.Claim {
		if c.ID != id || c.Text != old.Text || !slices.Equal(c.Quotes, old.Quotes) {
			return c
		}
		c.Doubt = lo.Ternary(s.Lost, check.Withdrawn, check.Disputed)
		if !s.Lost {
			r.quoteAgainst(c, s.Passages)
		}
		return c
	})
}

// leftBehind returns the claims that rest on one which changed, and which the writer either was not asked about
// or left with the old figure.
func (r *refresher) leftBehind(before research.Report, shown map[string]bool) suspects {
	now := lo.KeyBy(r.report.Claims(), func(c check.Claim) string { return c.ID })
	left := suspects{}
	for _, old := range before.Claims() {
		if now[old.ID].Text == old.Text {
			continue
		}
		corrected := figures.Claimed(old.Text).Without(figures.Of(now[old.ID].Text))
		corrections := check.Cited([]check.Claim{now[old.ID], {Quotes: r.against[old.ID]}}, r.read)
		for _, claim := range restingOn(before.Claims(), []string{old.ID}) {
			stale := len(corrected.Without(figures.Of(claim.Text))) < len(corrected)
			if now[claim.ID].Text == claim.Text && (stale || !shown[claim.ID]) {
				left.add(claim.ID, suspicion{Stale: stale, Passages: corrections})
			}
		}
	}
	return left
}
