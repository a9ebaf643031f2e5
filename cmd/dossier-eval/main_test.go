package main

import (
	"encoding/json"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dossier/research/llm/llmtest"
)

const pairs = `{"id":"copied","claim":"The ferry carries 300 people.","evidence":"Gulls follow it.\nThe ferry carries 300 people.","supported":true}
{"id":"absent","claim":"The ferry was built in 1990.","evidence":"The ferry was built long ago.","supported":true}
{"id":"altered","claim":"The ferry carries 900 people.","evidence":"The ferry carries 300 people.","supported":false}
{"id":"unrelated","claim":"Otters sleep while holding hands.","evidence":"The ferry is painted red.","supported":false}
`

const documents = `{"id":"bridge","title":"Heron Bridge","text":"Heron Bridge was designed by Ilse Varga."}
{"id":"../engineer","title":"Ilse Varga","text":"Ilse Varga was born in 1931."}
{"id":"ferry","title":"Ferry","text":"The ferry carries 300 people."}
`

const questions = `{"id":"q1","lang":"en","question":"When was the designer of Heron Bridge born?","answers":["1931"],"gold":["bridge","../engineer"]}
`

// write returns a folder named "set" that holds the files.
func write(t *testing.T, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "set")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type printed struct {
	status       int
	table, notes string // with each run of white space as one space
	items        []outcome[json.RawMessage]
}

func eval(t *testing.T, model *llmtest.Server, args ...string) (p printed) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "items.jsonl")
	var out, notes strings.Builder
	args = append(args, "-o", output, "--openai-base-url", model.URL, "--openai-api-key", "secret-key", "--model", "writer")
	p.status = run(t.Context(), args, &out, &notes)
	p.table, p.notes = strings.Join(strings.Fields(out.String()), " ")+" ", notes.String()
	data, _ := os.ReadFile(output)
	for line := range strings.Lines(string(data)) {
		var o outcome[json.RawMessage]
		if err := json.Unmarshal([]byte(line), &o); err != nil {
			t.Fatal(err)
		}
		p.items = append(p.items, o)
	}
	return p
}

func (p printed) expect(t *testing.T, status int, rows ...string) {
	t.Helper()
	for _, row := range rows {
		if !strings.Contains(p.table, row+" ") {
			t.Errorf("no row %q in: %s", row, p.table)
		}
	}
	if p.status != status {
		t.Errorf("exit status %d, want %d: %s", p.status, status, p.notes)
	}
}

func TestSupportScoresCodeAndJudgeWithoutRepair(t *testing.T) {
	model := llmtest.NewServer(t)
	dir := write(t, map[string]string{"pairs.jsonl": "\ufeff" + strings.ReplaceAll(pairs, "}\n", "}\r\n\r\n")})
	p := eval(t, model, "support", filepath.Join(dir, "pairs.jsonl"))
	p.expect(t, 0, "items 4 failed 0", "flagged by code 50.0 (1/2)", "evidence lacks 50.0 (1/2)", "other reason 0.0 (0/2)",
		"passed 50.0 (1/2)", "refused 100.0 (2/2)", "balanced accuracy 75.0")
	if len(p.items) != 4 || len(model.Requests("judge")) == 0 || len(model.Requests("repair")) > 0 {
		t.Errorf("%d items after %+v", len(p.items), model.Requests())
	}
}

func TestAFailedItemIsReportedAndCountsAsWrong(t *testing.T) {
	model := llmtest.NewServer(t)
	model.Hook(func(llmtest.Request) llmtest.Fault { return llmtest.Fault{Status: http.StatusUnauthorized} })
	dir := write(t, map[string]string{"pairs.jsonl": pairs, "corpus.jsonl": documents, "questions.jsonl": questions})
	p := eval(t, model, "support", filepath.Join(dir, "pairs.jsonl"))
	p.expect(t, 1, "items 4", "passed 0.0 (0/2)")
	if !strings.Contains(p.notes, `"copied" failed`) || len(p.items) != 4 {
		t.Errorf("%d items; notes: %s", len(p.items), p.notes)
	}
	eval(t, model, "multihop", "--withhold", dir).expect(t, 1, "failed 1", "cannot answer 0.0")
	eval(t, model, "retrieval", "--embedding-model", "vectors", dir).expect(t, 1, "failed 1")
}

func TestTheSeedDecidesTheSampleWhichIsEvenOverTheSets(t *testing.T) {
	model, dir := llmtest.NewServer(t), write(t, map[string]string{"a.jsonl": pairs, "b.jsonl": pairs})
	drawn := func(seed string) (ids []string) {
		p := eval(t, model, "support", "--sample", "3", "--seed", seed, filepath.Join(dir, "a.jsonl"), filepath.Join(dir, "b.jsonl"))
		p.expect(t, 0, "a b all items 2 1 3")
		for _, item := range p.items {
			ids = append(ids, item.Set+item.ID)
		}
		return slices.Sorted(slices.Values(ids))
	}
	first := drawn("1")
	if !slices.Equal(first, drawn("1")) || slices.Equal(first, drawn("2")) && slices.Equal(first, drawn("3")) {
		t.Errorf("the sample %v does not follow the seed", first)
	}
}

func TestMultihopGoesThroughTheEngineAndWithholdsGold(t *testing.T) {
	model, dir := llmtest.NewServer(t), write(t, map[string]string{"corpus.jsonl": documents, "questions.jsonl": questions})
	p := eval(t, model, "multihop", dir)
	p.expect(t, 0, "shown to the model 100.0", "answered 100.0")
	var a attempt
	if err := json.Unmarshal(p.items[0].Result, &a); err != nil || !strings.Contains(a.Answer, "1931") || a.F1 == 0 || a.Usage.Calls == 0 {
		t.Errorf("attempt = %+v, %v", a, err)
	}

	model = llmtest.NewServer(t)
	p = eval(t, model, "multihop", "--withhold", dir)
	if err := json.Unmarshal(p.items[0].Result, &a); err != nil || p.status != 0 {
		t.Fatal(err, p.notes)
	}
	hidden := map[string]string{"bridge": "was designed by", "../engineer": "1931"}[a.Withheld]
	if len(model.Requests()) == 0 || slices.ContainsFunc(model.Requests(), func(r llmtest.Request) bool { return strings.Contains(r.User, hidden) }) {
		t.Errorf("the model saw the withheld %q, or nothing at all", a.Withheld)
	}
}

func TestRetrievalScoresBothRankings(t *testing.T) {
	model, dir := llmtest.NewServer(t), write(t, map[string]string{"corpus.jsonl": documents, "questions.jsonl": questions})
	eval(t, model, "retrieval", "--embedding-model", "vectors", dir).expect(t, 0,
		"BM25: recall@1 50.0", "BM25: recall@2 100.0", "with embeddings: all gold in top 5 100.0")
	if len(model.Requests("embed")) == 0 {
		t.Error("nothing was embedded")
	}
}

func TestBadDataIsRefusedBeforeAnyCall(t *testing.T) {
	model := llmtest.NewServer(t)
	for want, text := range map[string]string{
		"line 5: each line":                      pairs + "{oops",
		`line 1: it needs the field "supported"`: `{"id":"a","claim":"A."}`,
		"line 5: give it an id":                  pairs + pairs,
		"no items":                               "\n",
	} {
		p := eval(t, model, "support", filepath.Join(write(t, map[string]string{"pairs.jsonl": text}), "pairs.jsonl"))
		if p.status != 2 || !strings.Contains(p.notes, want) || len(model.Requests()) > 0 {
			t.Errorf("status %d, %q; want %q", p.status, p.notes, want)
		}
	}
}

func TestAnswersAreGradedByWordsOrJapaneseCharacters(t *testing.T) {
	for _, c := range []struct {
		answer, right string
		f1            float64
		exact         bool
	}{
		{"The Heron Bridge.", "heron bridge", 1, true},
		{"Ilse Varga", "Varga", 2.0 / 3, false},
		{"１９３１年", "1931年", 1, true},
		{"京都市", "京都", 0.8, false},
		{"はい、どちらもです。", "YES", 1, true},
		{"No man's land", "no", 0, false},
		{"", "no", 0, false},
		{"", "The The", 0, false},
	} {
		if f1, exact := grade(c.answer, []string{"wrong", c.right}); math.Abs(f1-c.f1) > 1e-9 || exact != c.exact {
			t.Errorf("grade(%q, %q) = %.2f, %v", c.answer, c.right, f1, exact)
		}
	}
}
