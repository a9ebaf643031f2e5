package source

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"dossier/research"
	"dossier/research/evidence"
)

// An Embedder returns a vector for each text.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

const (
	// embedded is how many of a search's best candidates are ranked by meaning too.
	embedded = 40
	// vectorBytes holds some 650 vectors of 1,536 dimensions.
	vectorBytes = 4 << 20
	// embedTimeout allows for a model that runs on a CPU.
	embedTimeout = 20 * time.Second
	// embedRest keeps a failing server from slowing every search.
	embedRest = time.Minute
)

// vectors ranks passages by meaning. Its cache stays in the process, as the text may be private.
type vectors struct {
	embedder  Embedder
	kept      *cache[[]float32]
	restUntil atomic.Int64 // in Unix seconds
}

func newVectors(e Embedder) *vectors {
	return &vectors{embedder: e, kept: newCache(vectorBytes, func(v []float32) int { return 4 * len(v) })}
}

// rank orders the first of the hits by their likeness to the query. It returns none if it cannot.
func (v *vectors) rank(ctx context.Context, query string, hits []evidence.Hit) ([]evidence.Hit, error) {
	if len(hits) < 2 || time.Now().Unix() < v.restUntil.Load() {
		return nil, nil
	}
	hits = slices.Clone(hits[:min(len(hits), embedded)])
	texts := []string{query}
	for _, h := range hits {
		texts = append(texts, strings.Join(slices.Concat([]string{h.Source.Title}, h.Headings, []string{h.Text}), "\n"))
	}
	found, err := v.of(ctx, texts)
	if err != nil {
		return nil, err
	}
	for i := range hits {
		hits[i].Score = cosine(found[0], found[i+1])
	}
	return byScore(hits), nil
}

// of embeds, in one call, the texts that it has not seen.
func (v *vectors) of(ctx context.Context, texts []string) ([][]float32, error) {
	found := make([][]float32, len(texts))
	var missing []string
	var places []int
	for i, text := range texts {
		found[i], _ = v.kept.get(evidence.Hash(text))
		if found[i] == nil {
			missing = append(missing, text)
			places = append(places, i)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	limited, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	made, err := v.embedder.Embed(limited, missing)
	if err == nil && len(made) != len(missing) {
		err = errors.New("the embedder skipped some texts")
	}
	if err != nil {
		// One run's end, or its budget, says nothing of the server.
		if ctx.Err() == nil && !overBudget(err) {
			v.restUntil.Store(time.Now().Add(embedRest).Unix())
		}
		return nil, err
	}
	for i, vector := range made {
		found[places[i]] = vector
		v.kept.put(evidence.Hash(missing[i]), vector)
	}
	return found, nil
}

func overBudget(err error) bool {
	cause := research.ProblemOf(err).Cause
	return cause == research.CauseBudget || cause == research.CauseDailyCap
}

func cosine(a, b []float32) float64 {
	var dot, aa, bb float32
	for i := range min(len(a), len(b)) {
		dot += a[i] * b[i]
		aa += a[i] * a[i]
		bb += b[i] * b[i]
	}
	if dot == 0 {
		return 0
	}
	return float64(dot) / math.Sqrt(float64(aa)*float64(bb))
}
