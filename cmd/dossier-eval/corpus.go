package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dossier/cmd/internal/app"
	"dossier/research/evidence"
	"dossier/research/llm"
)

type document struct{ ID, Title, Text string }

func (d document) id() string { return d.ID }

func (d document) missing() string {
	if d.Text == "" {
		return "text"
	}
	return ""
}

type question struct {
	ID, Lang, Question string
	Answers            []string // any is right
	Gold               []string // the documents that it takes
}

func (q question) id() string { return q.ID }

func (q question) missing() string {
	switch {
	case q.Question == "":
		return "question"
	case len(q.Gold) == 0:
		return "gold"
	}
	return ""
}

// A corpus is a set's documents, searched as a folder of the user's own would be.
type corpus struct {
	*app.Sources
	name      string
	questions []question
	ids       map[string]string // by file name
}

// openCorpus reads a folder's corpus.jsonl and questions.jsonl. model may be nil, for no embeddings.
func (s *session) openCorpus(dir string, model *llm.Client) (*corpus, error) {
	documents, err := load[document](filepath.Join(dir, "corpus.jsonl"))
	if err != nil {
		return nil, err
	}
	c := &corpus{name: filepath.Base(dir), ids: map[string]string{}}
	if c.questions, err = load[question](filepath.Join(dir, "questions.jsonl")); err != nil {
		return nil, err
	}
	settings := s.Settings
	settings.Sources = app.List{"docs"}
	if settings.Docs, err = os.MkdirTemp(s.scratch, "corpus"); err != nil {
		return nil, err
	}
	for _, d := range documents {
		c.ids[fileOf(d.ID)] = d.ID
		text := "# " + strings.Join(strings.Fields(d.Title), " ") + "\n\n" + strings.ReplaceAll(d.Text, "\n", "\n\n")
		if err := os.WriteFile(filepath.Join(settings.Docs, fileOf(d.ID)), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	for _, q := range c.questions {
		for _, id := range q.Gold {
			if c.ids[fileOf(id)] == "" {
				return nil, usagef("%s: question %q needs the document %q, which corpus.jsonl lacks", dir, q.ID, id)
			}
		}
	}
	c.Sources, err = settings.OpenSources(nil, model, s.log)
	return c, err
}

// fileOf hides the id, which may be no file name or may give the answer away.
func fileOf(id string) string { return evidence.Hash(id) + ".md" }

// documentsOf adds to ids those of the passages' documents, in order and each once.
func (c *corpus) documentsOf(ids []string, passages []evidence.Passage) []string {
	for _, p := range passages {
		if id := c.ids[p.Source.URL]; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// recall is the share of gold that is among the ids.
func recall(gold, ids []string) float64 {
	lost := slices.DeleteFunc(slices.Clone(gold), func(id string) bool { return slices.Contains(ids, id) })
	return 1 - float64(len(lost))/float64(len(gold))
}
