package llm

import (
	"regexp"

	"dossier/research"
)

// listPrices are OpenAI's, by family.
var listPrices = map[string]research.Price{
	"gpt-6.2-astra":       {In: 8, Cached: 0.40, CacheWrite: 10, Out: 40},
	"gpt-6.2-sol":         {In: 2, Cached: 0.10, CacheWrite: 2.50, Out: 10},
	"gpt-6.1-terra":       {In: 1, Cached: 0.05, CacheWrite: 1.25, Out: 5},
	"gpt-6-luna":          {In: 0.10, Cached: 0.01, CacheWrite: 0.125, Out: 0.50},
	DefaultEmbeddingModel: {In: 0.02},
}

var snapshotDate = regexp.MustCompile(`-\d{4}-?\d\d-?\d\d$`)

// family returns a model's name without the date of its snapshot.
func family(name string) string { return snapshotDate.ReplaceAllString(name, "") }

// listPrice is zero for a model that is not listed.
func listPrice(name string) research.Price { return listPrices[family(name)] }
