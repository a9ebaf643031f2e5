package main

import (
	"context"
	"fmt"
	"sync/atomic"

	"dossier/research"
	"dossier/research/source"
)

type retrievalCmd struct {
	Folders []string `arg:"" help:"Folders with corpus.jsonl of {id, title, text} and questions.jsonl of {id, question, gold}."`
}

// retrieved is as many passages as a survey asks for. They come from ten documents or more.
const retrieved = 24

// A ranking holds documents' ids, best first.
type ranking struct {
	Question string   `json:"question"`
	Gold     []string `json:"gold"`
	BM25     []string `json:"bm25"`
	Fused    []string `json:"with_embeddings,omitempty"`
}

func (cmd retrievalCmd) Run(s *session) error {
	model, err := s.OpenModel(nil, s.log)
	if err != nil {
		return err
	}
	measures := recalls("BM25", func(r ranking) []string { return r.BM25 })
	var embedder *strictEmbedder
	if model != nil && model.EmbeddingModel() != "" {
		embedder = &strictEmbedder{Embedder: model}
		measures = append(measures, recalls("with embeddings", func(r ranking) []string { return r.Fused })...)
	}
	var sets []set[question, ranking]
	for _, dir := range cmd.Folders {
		c, err := s.openCorpus(dir, nil)
		if err != nil {
			return err
		}
		defer c.Close()
		fused, err := source.New(source.Config{Reader: c.Reader, Folder: c.Folder, Embedder: embedder})
		if err != nil {
			return err
		}
		sets = append(sets, set[question, ranking]{c.name, c.questions, func(q question) (r ranking, err error) {
			r = ranking{Question: q.Question, Gold: q.Gold}
			if r.BM25, err = c.rank(s.ctx, c.Library, q); err != nil || embedder == nil {
				return r, err
			}
			if r.Fused, err = c.rank(s.ctx, fused, q); err == nil && embedder.failure.Load() != nil {
				err = fmt.Errorf("the embeddings have failed: %w", *embedder.failure.Load())
			}
			return r, err
		}})
	}
	return evaluate(s, sets, measures)
}

func (c *corpus) rank(ctx context.Context, library research.Library, q question) ([]string, error) {
	found, err := library.Search(ctx, research.Query{Text: q.Question, Language: q.Lang, Private: true, Limit: retrieved})
	return c.documentsOf(nil, found.Passages), err
}

func recalls(name string, ids func(ranking) []string) (measures []measure[ranking]) {
	at := func(r ranking, k int) float64 { return recall(r.Gold, ids(r)[:min(k, len(ids(r)))]) }
	for _, k := range []int{1, 2, 5, 10} {
		measures = append(measures, mean(fmt.Sprintf("%s: recall@%d", name, k), func(r ranking) float64 { return at(r, k) }))
	}
	return append(measures, share(name+": all gold in top 5", func(r ranking) bool { return at(r, 5) == 1 }))
}

// A strictEmbedder remembers a failure. The library would go on with BM25
// alone, which must not be scored as the work of embeddings.
type strictEmbedder struct {
	source.Embedder
	failure atomic.Pointer[error]
}

func (e *strictEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := e.Embedder.Embed(ctx, texts)
	if err != nil {
		e.failure.CompareAndSwap(nil, &err)
	}
	return vectors, err
}
