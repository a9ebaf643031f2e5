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

// forecastGrid is a rule of thumb for what a grid uses. Most rows need a second look.
func (m Method) forecastGrid(w workload, plan research.Grid) research.Usage {
	const usualRows, looks, tokensPerCell = 10, 2, 300
	rows := cmp.Or(len(plan.Rows), usualRows)
	cells := rows * len(plan.Columns)
	usage := research.Usage{PromptTokens: rows*looks*grid.RowReading(w.Reading)/3 + cells*tokensPerCell, CompletionTokens: cells * 30}
	usage.USD = m.Prices.Fast.Of(usage) + m.Prices.Search*float64(rows*looks)
	return usage
}
