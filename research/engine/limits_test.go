package engine_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/engine"
	"dossier/research/gather"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/source"
	"dossier/store"
	"dossier/store/storetest"
)

// endlessWeb answers as Tavily does, with long made-up pages on whatever is asked, so that every reading is as full as on the real web.
type endlessWeb struct{}

func (endlessWeb) RoundTrip(r *http.Request) (*http.Response, error) {
	var asked struct{ Query string }
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		return nil, err
	}
	dice := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(asked.Query))), 0))
	terms := strings.Fields(asked.Query)
	word := func() string {
		syllables := strings.Fields("bar ken dol mir sto van rel tor pan gul fen ash")
		return syllables[dice.IntN(12)] + syllables[dice.IntN(12)] + syllables[dice.IntN(12)]
	}
	type result struct {
		URL   string `json:"url"`
		Title string `json:"title"`
		Text  string `json:"raw_content"`
	}
	var found struct{ Results []result }
	for range 6 {
		var text strings.Builder
		fmt.Fprintf(&text, "The height of %s is 90 metres.\n\n", terms[0]) // So that a table has a cell.
		for range 8 {
			fmt.Fprintf(&text, "## The %s %s\n\n", word(), word())
			for range 7 {
				term := terms[dice.IntN(len(terms))]
				fmt.Fprintf(&text, "The %s of %s gives %s to the %s %s near %s. ", word(), word(), term, word(), word(), word())
			}
			text.WriteString("\n\n")
		}
		found.Results = append(found.Results, result{"https://" + word() + ".test/" + word(), "On " + word(), text.String()})
	}
	w := httptest.NewRecorder()
	err := json.NewEncoder(w).Encode(found)
	return w.Result(), err
}

// A rationedWorld is an engine whose model and web answer in memory, so that hours pass on synctest's clock.
type rationedWorld struct {
	*testing.T
	face   face
	model  *llmtest.Server
	engine *engine.Engine
}

func newRationedWorld(t *testing.T, limit llmtest.Limit, fastModel string, caps budget.Caps) *rationedWorld {
	w := &rationedWorld{T: t, model: llmtest.NewInMemory()}
	w.model.SetLimit(limit)
	w.model.SetLatency(1)
	stored := storetest.Open(t, store.Config{DataDir: t.TempDir()})
	config := llm.Config{BaseURL: w.model.URL, FastModel: fastModel, Network: w.model, SharedState: stored, Prompts: method.Prompts}
	model, err := llm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	library, err := source.New(source.Config{Sources: []string{"tavily"}, TavilyKey: "key", Network: endlessWeb{}})
	if err != nil {
		t.Fatal(err)
	}
	reports := method.Method{Model: model, Gatherer: gather.New(library), Allowances: model.Allowances}
	w.engine = engine.New(engine.Config{Store: stored, Method: reports, Caps: caps, LeaseTTL: time.Hour})
	return w
}

func (w *rationedWorld) saw(what func(research.Progress) bool) bool {
	return slices.ContainsFunc(w.face.all(), func(run research.Run) bool { return what(run.Progress) })
}

// drive takes a request to its end.
func (w *rationedWorld) drive(r research.Request) research.Run {
	id := research.NewID()
	r.Frontend = w.face.Name()
	r.AutoApprove = true
	if err := w.engine.Start(w.Context(), id, r); err != nil {
		w.Error(err)
	}
	run, err := w.engine.Drive(w.Context(), id, &w.face)
	if err != nil || run.Status != research.Done {
		w.Errorf("the run is %s: %v, %v", run.Status, run.Problem, err)
	}
	return run
}

// wantWholeReport fails unless every section was written, and no gap is named but these.
func (w *rationedWorld) wantWholeReport(run research.Run, gaps ...research.GapKind) {
	w.Helper()
	unwanted := func(g research.Gap) bool { return !slices.Contains(gaps, g.Kind) }
	whole := len(run.Report.Sections) == len(run.Outline().Sections) && len(run.Report.Summary.Blocks) > 0
	if !whole || slices.ContainsFunc(run.Report.Gaps, unwanted) {
		w.Errorf("%d sections of %d, with the gaps %+v", len(run.Report.Sections), len(run.Outline().Sections), run.Report.Gaps)
	}
}

func (w *rationedWorld) wantFewRefusals() {
	w.Helper()
	sent, refused := len(w.model.Requests()), w.model.Throttled()
	w.Logf("%d of %d requests were refused", refused, sent)
	if 10*refused >= sent {
		w.Fail()
	}
}

func TestFiveReportsOnASmallAllowanceReadLessAndQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newRationedWorld(t, llmtest.Limit{Tokens: 30_000}, "", budget.Caps{})
		start := time.Now()
		var reports sync.WaitGroup
		for _, topic := range []string{"tidal power", "river dams", "wind farms", "peat bogs", "salt marshes"} {
			reports.Go(func() {
				run := w.drive(research.Request{Topic: topic, Depth: research.Standard})
				w.wantWholeReport(run, research.GapRateLimit)
				estimate := run.Outline().Estimate
				t.Logf("%d tokens, done after %v, with an estimate of %v", run.Usage.Tokens(), time.Since(start), estimate.Time)
				if !estimate.ReadsLess || estimate.Time < 5*time.Minute {
					t.Errorf("the outline's estimate was %+v", estimate)
				}
			})
		}
		time.Sleep(5 * time.Minute)
		w.drive(research.Request{Kind: research.KindAsk, Topic: "What gives tidal power?"})
		if waited := time.Since(start) - 5*time.Minute; waited > 5*time.Minute {
			t.Errorf("a question waited %v behind the reports", waited)
		}
		reports.Wait()
		w.wantFewRefusals()
		if !w.saw(func(p research.Progress) bool { return p.Queued == 4 }) {
			t.Error("nobody was told of a place in the queue")
		}
		if !w.saw(func(p research.Progress) bool { return p.LimitedBy == "model.test" }) {
			t.Error("nobody was told of the rate limit")
		}
	})
}

func TestAnUnstatedLimitOnRequestsCostsNoReadingAndNoWorkingTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const timeCap = 2 * time.Minute
		w := newRationedWorld(t, llmtest.Limit{Requests: 15, Telling: llmtest.TellsNothing}, llm.DefaultModel, budget.Caps{Time: timeCap})
		start := time.Now()
		w.wantWholeReport(w.drive(research.Request{Topic: "tidal power", Depth: research.Standard}))
		w.wantFewRefusals()
		t.Logf("it took %v", time.Since(start))
		if time.Since(start) < timeCap {
			t.Error("the limit was never met")
		}
	})
}

func TestTheForecastUnderARateLimitCountsAGrid(t *testing.T) {
	var took, forecast [2]time.Duration
	for i, rows := range []int{3, 30} {
		synctest.Test(t, func(t *testing.T) {
			w := newRationedWorld(t, llmtest.Limit{Tokens: 30_000}, "", budget.Caps{})
			var names []string
			for row := range rows {
				names = append(names, fmt.Sprint("Dam", row))
			}
			start := time.Now()
			run := w.drive(research.Request{Topic: "Compare dams: a table of " + strings.Join(names, " and ") + " by height and age"})
			took[i] = time.Since(start)
			forecast[i] = run.Outline().Estimate.Time
		})
	}
	t.Logf("3 and 30 rows took %v, and were forecast to take %v", took, forecast)
	added := took[1] - took[0]
	if (forecast[1] - forecast[0] - added).Abs() > added/2 {
		t.Fail()
	}
}

func TestAModelThatHangsIsToldOfWithinHalfAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newRationedWorld(t, llmtest.Limit{}, "", budget.Caps{})
		w.model.Hook(func(llmtest.Request) llmtest.Fault { return llmtest.Fault{Hang: true} })
		var report sync.WaitGroup
		report.Go(func() { w.wantWholeReport(w.drive(research.Request{Topic: "tidal power", Depth: research.Quick})) })
		time.Sleep(30 * time.Second)
		if !w.saw(func(p research.Progress) bool { return p.Unanswered == "model.test" }) {
			t.Error("nobody was told")
		}
		w.model.Hook(nil)
		report.Wait()
		if last := w.face.last().Progress; last.Unanswered != "" {
			t.Errorf("at the end it still waits for %s", last.Unanswered)
		}
	})
}
