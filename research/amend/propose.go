package amend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	// maxAdditions keeps a refresh from growing a report without end.
	maxAdditions = 6
	// maxSuspects is how many claims one call is asked about. A price may be in dozens, and a long reply is slow.
	maxSuspects = 60
)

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
	// Change is what somebody asked of the table, if the edits follow that. Nothing is then New or among the Suspects.
	Change string
	Title  string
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
	Headings      []retitling `json:"headings"`
	AnswerChanged bool        `json:"answer_changed"`
	MeetsWish     bool        `json:"meets_wish"`
}

var reviseTask = stage.Task[revising, reviseReply]{
	Name: "revise", Writer: true, Uncut: true,
	Room: func(r revising) int {
		edits := len(r.Suspects) + min(len(r.New), maxAdditions) + 2 // with the headings
		if r.Change != "" {
			edits += min(len(r.Lines), maxSuspects)
		}
		return stage.RoomFor(r.Language, 40*edits)
	},
	Items: func(r revising) int { return len(r.Rank) + len(r.Lines) },
	// A small window gives up the report's other claims first, since the suspects are listed anyway.
	Keep: func(r revising, n int) revising {
		r.Lines = nearestLines(r.Lines, r.Passages, max(n-len(r.Rank), 0))
		r.Excerpts = r.Best(n)
		return r
	},
}

// A proposal is the writer's unchecked edits, and what it makes of them.
type proposal struct {
	edits                    []edit
	headings                 []retitling
	answerChanged, meetsWish bool
}

// propose asks the writer about the suspects with these IDs. If they are too many for one call, it asks about each half.
func (r *reviser) propose(ctx context.Context, doubted suspects, ids []string, fresh []evidence.Passage) (proposal, error) {
	if len(ids) <= maxSuspects {
		own := lo.PickByKeys(doubted, ids)
		task, shown := r.revising(own, fresh)
		reply, err := reviseTask.Ask(ctx, r.Kit, task)
		if !errors.Is(err, research.ErrTooLarge) || len(ids) <= 1 {
			return proposal{r.editsIn(reply, task, own, shown), reply.Headings, reply.AnswerChanged, reply.MeetsWish}, err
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
	headings := slices.Concat(first.headings, second.headings)
	return proposal{edits, headings, first.answerChanged || second.answerChanged, first.meetsWish || second.meetsWish}, nil
}

// revising returns the writer's task, and all the new passages in it.
func (r *reviser) revising(doubted suspects, fresh []evidence.Passage) (revising, []evidence.Passage) {
	claims := standalone(r.report)
	var cited []evidence.Passage
	for _, claim := range claims {
		s, isSuspect := doubted[claim.ID]
		if isSuspect {
			fresh = evidence.Distinct(fresh, s.Passages)
			cited = append(cited, check.Cited([]check.Claim{claim}, r.read)...)
		}
	}
	task := revising{Brief: r.Brief, Title: r.report.Title, Lines: linesOf(r.report), Condition: r.condition}
	if r.table != nil {
		task.Change = r.table.message
		cited = r.table.passages
	}
	task.Excerpts = stage.Arrange(evidence.Distinct(fresh, evidence.Except(cited, r.retired)))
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

// An edit puts an unchecked claim in the place of its target, or with an ID of its own after it. With no text it rejects the target.
type edit struct {
	target, claim check.Claim
	// news are the new passages that it is made for.
	news []evidence.Passage
}

func (e edit) adds() bool { return e.claim.ID != e.target.ID }

// editsIn reads the writer's edits, and passes over those that nothing calls for.
func (r *reviser) editsIn(reply reviseReply, task revising, doubted suspects, fresh []evidence.Passage) (edits []edit) {
	claims := r.report.Claims()
	for i, raw := range reply.Edits {
		for _, target := range stage.Pick(claims, []int{raw.Sentence}) {
			written := check.Claims(check.Parse(raw.Text, task.Passages))
			claim := check.Join(written)
			claim.Lead = cmp.Or(lo.FirstOrEmpty(written).Lead, target.Lead)
			claim.ID = target.ID
			e := edit{target: target, news: check.Cited([]check.Claim{claim}, fresh)}
			sound := claim.Text != ""
			switch stage.Choice(raw.Action) {
			case "drop":
				claim.Text = ""
				e.news = lo.Filter(labelled(task.Passages, raw.Against...), func(p evidence.Passage, _ int) bool {
					return slices.Contains(evidence.IDs(fresh), p.ID)
				})
				sound = true
			case "add":
				claim.ID = evidence.Hash(strconv.Itoa(len(r.Run.Exchanges)), strconv.Itoa(i), claim.Text)[:8]
				sound = sound && lo.CountBy(edits, edit.adds) < maxAdditions
			default:
				claim.Text = check.WithoutSubject(r.placeOf(target), claim.Text)
				sound = claim.Text != "" && (claim.Kind == check.Listing) == (target.Kind == check.Listing)
			}
			e.claim = claim
			if sound && r.callsFor(e, doubted) {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// callsFor reports whether what has happened is a reason for an edit.
func (r *reviser) callsFor(e edit, doubted suspects) bool {
	s, isSuspect := doubted[e.target.ID]
	switch {
	case r.table != nil: // Its cells have been researched, and anything else may have to follow them.
		return e.adds() || !slices.ContainsFunc(r.table.cells, func(cell check.Claim) bool { return cell.ID == e.target.ID })
	case e.adds():
		return len(e.news) > 0
	case e.claim.Text == "": // A quote that has gone does not show that a fact is false.
		return isSuspect && len(e.news) > 0 && (!s.Lost || s.Outdated)
	}
	return isSuspect || len(e.news) > 0 || e.claim.IsReasoned()
}
