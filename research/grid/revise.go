package grid

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// reshaping asks what a message makes of a table's rows and columns.
type reshaping struct {
	stage.Brief
	Message       string
	Rows, Columns []string
}

type shape struct {
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
}

var reshapeTask = stage.Task[reshaping, shape]{
	Name: "reshape", Uncut: true,
	Room: func(r reshaping) int {
		return stage.RoomFor(r.Language, 30+evidence.Words(words(slices.Concat(r.Rows, r.Columns, []string{r.Message})...)))
	},
	Usable: func(_ reshaping, s shape) bool { return len(s.Rows) > 0 && len(s.Columns) > 0 },
}

// TableIn returns the header and the rows that a grid's section opens with.
func TableIn(section []check.Block) []check.Block {
	rows := lo.TakeWhile(section[1:], func(b check.Block) bool { return b.Kind == check.Row })
	return section[:1+len(rows)]
}

// Revise adds, removes and reorders the rows and columns of a table as a message asks. Only the new cells are
// researched, and the Tally and Cited are theirs alone. Blocks that follow the table stay. plan is the one that it was made from.
func (r Researcher) Revise(ctx context.Context, plan research.Grid, blocks []check.Block, message string) (Table, error) {
	old := TableIn(blocks)[1:]
	oldColumns := blocks[0].Columns[1:]
	oldRows := lo.Map(old, func(b check.Block, _ int) string { return b.Title })
	wanted, err := reshapeTask.Ask(ctx, r.Kit, reshaping{Brief: r.Brief, Message: message, Rows: oldRows, Columns: oldColumns})
	if err != nil {
		return Table{}, err
	}
	plan.Rows = check.PlainList(wanted.Rows)
	plan.Columns = check.PlainList(wanted.Columns)
	if err := plan.CheckSize(); err != nil {
		return Table{}, err
	}
	r.Brief.Wishes = append(slices.Clip(r.Brief.Wishes), message) // it may hold a quantity, or a figure for a heading
	known := func(row string) map[string]check.Claim {
		i := slices.Index(oldRows, row)
		if i < 0 {
			return nil
		}
		return byColumn(oldColumns, old[i])
	}
	table, err := r.complete(ctx, plan, known)
	table.Blocks = append(table.Blocks, blocks[1+len(old):]...)
	return table, err
}
