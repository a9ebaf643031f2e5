package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/digest"
	"dossier/research/engine"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/investigate"
	"dossier/research/llm"
	"dossier/research/method"
)

type multihopCmd struct {
	Folders  []string `arg:"" help:"Folders with corpus.jsonl {id, title, text} and questions.jsonl {id, lang, question, answers, gold}."`
	Withhold bool     `help:"Take one of each question's gold documents out of the corpus, and count how often it says that it cannot answer."`
}

// An attempt is one question's run.
type attempt struct {
	Question string   `json:"question"`
	Answers  []string `json:"answers"`
	Gold     []string `json:"gold"`
	Withheld string   `json:"withheld,omitempty"`

	Answered bool     `json:"answered"`
	Answer   string   `json:"answer,omitempty"`
	F1       float64  `json:"f1"`
	Exact    bool     `json:"exact"`
	Findings []string `json:"findings,omitempty"`
	Missing  string   `json:"missing,omitempty"`
	Queries  []string `json:"queries"`
	// Found are the documents that searches returned, and Shown those that the model read.
	Found []string       `json:"found"`
	Shown []string       `json:"shown"`
	Usage research.Usage `json:"usage"`
}

var (
	answerMeasures = []measure[attempt]{
		share("all gold shown to the model", func(a attempt) bool { return recall(a.Gold, a.Shown) == 1 }),
		share("all gold found by a search", func(a attempt) bool { return recall(a.Gold, a.Found) == 1 }),
		share("answered", func(a attempt) bool { return a.Answered }),
		mean("answer F1", func(a attempt) float64 { return a.F1 }),
		share("exact match", func(a attempt) bool { return a.Exact }),
		tokensEach,
	}
	withheldMeasures = []measure[attempt]{
		share("said that it cannot answer", func(a attempt) bool { return !a.Answered }),
		share("answered exactly all the same", func(a attempt) bool { return a.Exact }),
		tokensEach,
	}
	tokensEach = measure[attempt]{"tokens per question", func(outcomes []outcome[attempt]) string {
		tokens := 0
		for _, o := range outcomes {
			tokens += o.Result.Usage.Tokens()
		}
		return strconv.Itoa(tokens / len(outcomes))
	}}
)

func (cmd multihopCmd) Run(s *session) error {
	store, err := s.Store(s.ctx, s.log)
	if err != nil {
		return err
	}
	defer store.Close()
	config := engine.Config{Store: store, Caps: s.Caps(), Log: s.log}
	config.Caps.PersonDaily = math.MaxInt32 // each question's own caps hold
	config.Caps.WorkspaceDaily = math.MaxInt32
	model, err := s.OpenModel(nil, s.log)
	if err != nil {
		return err
	}
	var sets []set[question, attempt]
	for _, dir := range cmd.Folders {
		c, err := s.openCorpus(dir, model)
		if err != nil {
			return err
		}
		defer c.Close()
		if i := slices.IndexFunc(c.questions, func(q question) bool { return len(q.Answers) == 0 }); i >= 0 {
			return usagef(`%s: question %q needs the field "answers"`, dir, c.questions[i].ID)
		}
		sets = append(sets, set[question, attempt]{c.name, c.questions, func(q question) (attempt, error) {
			t := &trial{model: model, Library: c.Library, corpus: c, attempt: attempt{Question: q.Question, Answers: q.Answers, Gold: q.Gold}}
			if cmd.Withhold {
				t.attempt.Withheld = slices.MinFunc(q.Gold, func(a, b string) int { return cmp.Compare(s.draw(q.ID+a), s.draw(q.ID+b)) })
			}
			return t.run(s.ctx, config, q)
		}})
	}
	if cmd.Withhold {
		return evaluate(s, sets, withheldMeasures)
	}
	return evaluate(s, sets, answerMeasures)
}

// A trial stands between the engine and its model and library, and notes what passes.
type trial struct {
	research.Library
	model  *llm.Client // nil for a digest
	corpus *corpus

	mu      sync.Mutex
	attempt attempt
}

func (t *trial) run(ctx context.Context, config engine.Config, q question) (attempt, error) {
	config.Method = digest.Method{Gatherer: gather.New(t)}
	if t.model != nil {
		config.Method = method.Method{Model: t, Gatherer: gather.New(t)}
	}
	runner := engine.New(config)
	id := research.NewID()
	request := research.Request{Frontend: unseen{}.Name(), Kind: research.KindAsk, Topic: q.Question, Language: q.Lang}
	if err := runner.Start(ctx, id, request); err != nil {
		return t.attempt, err
	}
	run, err := runner.Drive(ctx, id, unseen{})
	t.mu.Lock()
	defer t.mu.Unlock()
	a := t.attempt
	a.Usage = run.Usage
	switch {
	case err != nil:
		return a, err
	case run.Problem != nil:
		return a, run.Problem
	case run.Answer == nil:
		return a, errors.New("the run ended as " + string(run.Status))
	}
	a.Answered = run.Answer.Answered
	a.Answer = run.Answer.Short.Text
	a.Missing = run.Answer.Missing
	for _, hop := range run.Answer.Hops {
		a.Findings = append(a.Findings, hop.Finding.Text)
	}
	a.F1, a.Exact = grade(a.Answer, q.Answers)
	return a, nil
}

func (t *trial) Search(ctx context.Context, q research.Query) (research.Results, error) {
	found, err := t.Library.Search(ctx, q)
	t.mu.Lock()
	defer t.mu.Unlock()
	isWithheld := func(p evidence.Passage) bool { return t.corpus.ids[p.Source.URL] == t.attempt.Withheld }
	found.Passages = slices.DeleteFunc(found.Passages, isWithheld)
	t.attempt.Queries = append(t.attempt.Queries, q.Text)
	t.attempt.Found = t.corpus.documentsOf(t.attempt.Found, found.Passages)
	return found, err
}

func (t *trial) Call(ctx context.Context, call research.Call, reply any) error {
	if hop, isHop := call.Data(call.Items).(investigate.Hopping); isHop {
		t.mu.Lock()
		t.attempt.Shown = t.corpus.documentsOf(t.attempt.Shown, hop.Passages)
		t.mu.Unlock()
	}
	return t.model.Call(ctx, call, reply)
}

// unseen is the frontend of a run that nobody watches.
type unseen struct{}

func (unseen) Name() string { return "eval" }

func (unseen) Admit(context.Context, research.Run, *research.Event) (bool, error) { return true, nil }

func (unseen) Show(context.Context, research.Run, research.Ledger) (time.Duration, error) {
	return 0, nil
}

func (unseen) Open(context.Context, research.Attachment) (evidence.Document, error) {
	return evidence.Document{}, errors.ErrUnsupported
}
