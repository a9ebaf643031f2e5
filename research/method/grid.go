package method

import (
	"cmp"

	"dossier/research"
	"dossier/research/grid"
	"dossier/research/investigate"
	"dossier/research/stage"
)

func gridResearcher(in investigate.Investigator, run research.Run, outline research.Outline) grid.Researcher {
	return grid.Researcher{
		Kit: in.Kit, Sources: in.Sources, Brief: stage.BriefOf(run), Reading: in.Effort.Reading, ReadPrivate: outline.ReadPrivate,
	}
}

// A gridSize is what a forecast needs of a grid. The zero value is none, and asks nothing of the models.
type gridSize struct {
	rows, columns int
	// alone is true if the report is only the table and a summary.
	alone bool
}

func gridSizeOf(outline research.Outline) gridSize {
	const usualRows = 10 // of a grid whose rows have yet to be found
	planned, hasGrid := outline.GridSection()
	if !hasGrid {
		return gridSize{}
	}
	return gridSize{rows: cmp.Or(len(planned.Grid.Rows), usualRows), columns: len(planned.Grid.Columns), alone: outline.IsOnlyGrid()}
}

// filling is the calls that read for the cells, each after one search. Most rows need a second look.
func (g gridSize) filling(reading int) calls {
	const looks, writtenPerCell = 2, 15
	prompt := int(float64(grid.RowReading(reading))/bytesPerToken) + instructions/2
	return calls{count: g.rows * looks, prompt: prompt, reply: g.columns * writtenPerCell, outputCap: fastCap}
}

// judging is the calls that check the cells, one for each row.
func (g gridSize) judging() calls {
	const judgedPerCell = 200 // tokens of cited passages
	return calls{count: g.rows, prompt: g.columns*judgedPerCell + instructions/2, outputCap: fastCap}
}
