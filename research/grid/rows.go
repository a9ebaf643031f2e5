package grid

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// listing asks for the names of a grid's rows.
type listing struct {
	stage.Brief
	stage.Excerpts
	Kind string
}

type names struct {
	Rows []string `json:"rows"`
}

var rowsTask = stage.Task[listing, names]{
	Name: "rows", Writer: true,
	Room:  func(l listing) int { return stage.RoomFor(l.Language, 6*research.MaxGridRows) },
	Items: func(l listing) int { return len(l.Rank) },
	Keep: func(l listing, n int) listing {
		l.Excerpts = l.Best(n)
		return l
	},
}

// findRows searches for the things that a request only gives the kind of. It also says whether private text went into their names.
func (r Researcher) findRows(ctx context.Context, plan research.Grid) (rows []string, readPrivate bool, err error) {
	f := finder{Researcher: r}
	ranked, err := f.look(ctx, query{planned: plan.Find}, plan.Find, nil)
	if err != nil || len(ranked) == 0 {
		return nil, r.ReadPrivate, err
	}
	shown := evidence.Fitting(ranked, r.Reading)
	reply, err := rowsTask.Ask(ctx, r.Kit, listing{Brief: r.Brief, Excerpts: stage.Arrange(shown), Kind: plan.Kind})
	rows = lo.Filter(check.PlainList(reply.Rows), func(name string, _ int) bool { return isNamed(name, shown) })
	return rows, r.ReadPrivate || evidence.AnyPrivate(shown), err
}

// isNamed reports whether a name occurs in the passages. No judge reads a row's name, so it may not be a model's own words.
func isNamed(name string, passages []evidence.Passage) bool {
	return name != "" && slices.ContainsFunc(passages, func(p evidence.Passage) bool { return contains(p.Context()+"\n"+p.Text, name) })
}

func contains(text, name string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(name))
}
