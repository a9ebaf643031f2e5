package grid

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/judge"
	"dossier/research/stage"
)

// mostLooks is how many searches a row may make. The second is made for any empty cell, and the third if the reader has a new idea.
const mostLooks = 3

// filling asks for the cells of one row.
type filling struct {
	stage.Brief
	stage.Excerpts
	Kind, Row string
	// Columns are those that are still empty, and Known the cells that are not.
	Columns, Known []string
	// Tried are the row's searches so far.
	Tried []string
}

type cellsReply struct {
	Name  string `json:"name"`
	Cells []struct {
		Column int    `json:"column"`
		Text   string `json:"text"`
	} `json:"cells"`
	Query string `json:"query"`
}

var cellsTask = stage.Task[filling, cellsReply]{
	Name:  "cells",
	Room:  func(f filling) int { return stage.RoomFor(f.Language, 30+30*len(f.Columns)) },
	Items: func(f filling) int { return len(f.Rank) },
	Keep: func(f filling, n int) filling {
		f.Excerpts = f.Best(n)
		return f
	},
}

// A row is one row's research so far.
type row struct {
	finder
	plan  research.Grid
	name  string
	cells []check.Claim // one for each column, not checked yet
	read  []evidence.Passage
	tried []string
}

// row researches and checks one row. One that a cap or a stop cuts short is a gap, since its empty cells were not looked for.
func (r Researcher) row(ctx context.Context, plan research.Grid, name string, inHand []evidence.Passage) (Table, error) {
	w := &row{finder: finder{Researcher: r, found: inHand}, plan: plan, name: name, cells: make([]check.Claim, len(plan.Columns))}
	fillErr := w.fill(ctx)
	if err := r.Kit.Gaps.IgnoreSoft(fillErr); err != nil {
		return Table{}, err
	}
	table, err := w.check(ctx)
	if fillErr != nil || err != nil {
		r.Kit.Gaps.Add(research.Gap{Kind: research.GapRow, Subject: w.name})
	}
	return table, r.Kit.Gaps.IgnoreSoft(err)
}

// empty returns the indexes of the cells that have no value yet.
func (w *row) empty() []int {
	return lo.Filter(lo.Range(len(w.cells)), func(i, _ int) bool { return w.cells[i].Text == "" })
}

func (w *row) columns(indexes []int) []string {
	return lo.Map(indexes, func(i, _ int) string { return w.plan.Columns[i] })
}

func (w *row) fill(ctx context.Context) error {
	asked := w.name // the name that is found later may come from private text
	q := query{planned: words(asked, w.plan.Subject)}
	for look := 1; look <= mostLooks && len(w.empty()) > 0; look++ {
		ranked, err := w.look(ctx, q, w.name, w.columns(w.empty()))
		if err != nil {
			return err
		}
		w.tried = append(w.tried, lo.CoalesceOrEmpty(q.written, q.planned))
		next, err := w.readOnce(ctx, ranked)
		if err != nil {
			return err
		}
		if slices.Contains(w.tried, next) {
			next = ""
		}
		if look > 1 && next == "" {
			break
		}
		q = query{planned: words(asked, w.plan.Subject, strings.Join(w.columns(w.empty()), " ")), written: next}
	}
	return nil
}

// readOnce has the empty cells filled from passages that come best first, and returns what the reader would search for next.
func (w *row) readOnce(ctx context.Context, ranked []evidence.Passage) (next string, err error) {
	// A total needs the passages behind the other cells, and a general rule needs those that say what the row is.
	const reminders = 6
	known := evidence.Distinct(check.Cited(w.cells, w.read), lo.Take(w.read, reminders))
	unread := evidence.Except(ranked, w.read)
	if len(unread) == 0 {
		return "", nil
	}
	shown := evidence.Fitting(evidence.Distinct(lo.Take(unread, 1), known, unread), RowReading(w.Reading))
	empty := w.empty()
	task := filling{
		Brief: w.Brief, Excerpts: stage.Arrange(shown), Kind: w.plan.Kind, Row: w.name, Columns: w.columns(empty), Tried: w.tried,
	}
	for i, cell := range w.cells {
		if cell.Text != "" {
			task.Known = append(task.Known, w.plan.Columns[i]+": "+cell.Text)
		}
	}
	reply, err := cellsTask.Ask(ctx, w.Kit, task)
	if err != nil {
		return "", err
	}
	w.read = evidence.Distinct(w.read, shown)
	if name := check.Plain(reply.Name); len(task.Known) == 0 && isNamed(name, shown) && !contains(name, w.name) {
		w.name = name
	}
	for _, cell := range reply.Cells {
		for _, i := range stage.Pick(empty, []int{cell.Column}) {
			w.cells[i] = check.ParseCell(cell.Text, task.Passages)
		}
	}
	return strings.TrimSpace(reply.Query), nil
}

// check returns the row with the cells that pass. A cell that fails, or could not be checked, is unknown.
func (w *row) check(ctx context.Context) (Table, error) {
	header := check.Block{Kind: check.Header, Columns: append([]string{w.plan.Kind}, w.plan.Columns...)}
	scope := evidence.Hash(append([]string{w.name}, w.plan.Columns...)...)
	draft := check.Identify([]check.Block{header, {Kind: check.Row, Title: w.name, Claims: w.cells}}, scope)
	checked, tally, err := check.Verify(ctx, judge.Judge{Kit: w.Kit}, draft, check.NewGrounds(w.read, w.Brief.Said()))
	passed := lo.KeyBy(check.Claims(checked), func(c check.Claim) string { return c.ID })
	cells := lo.Map(draft[1].Claims, func(c check.Claim, _ int) check.Claim { return passed[c.ID] })
	return Table{
		Blocks: []check.Block{{Kind: check.Row, Title: w.name, Claims: cells}},
		Tally:  tally, Cited: check.Cited(cells, w.read), Seen: w.found,
	}, err
}
