package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/wording"
)

// commonJSON is what every kind of run has.
type commonJSON struct {
	// Generator comes first, where a scan of a documents folder looks for it.
	Generator string `json:"generator"`

	ID       string          `json:"id"`
	Topic    string          `json:"topic"`
	Language string          `json:"language"`
	Status   research.Status `json:"status"`
	Error    string          `json:"error,omitempty"`
	Sources  []sourceJSON    `json:"sources"`
	Gaps     []string        `json:"gaps"`
	Queries  []string        `json:"queries"`
	Usage    research.Usage  `json:"usage"`
}

type researchJSON struct {
	commonJSON
	Title      string          `json:"title"`
	Version    int             `json:"version"`
	Digest     bool            `json:"digest"`
	Markdown   string          `json:"markdown"`
	Sections   []sectionJSON   `json:"sections"`
	Tables     []tableJSON     `json:"tables"`
	Claims     []claimJSON     `json:"claims"`
	Interviews []interviewJSON `json:"interviews"`
	Check      check.Tally     `json:"check"`
}

type askJSON struct {
	commonJSON
	Answered bool        `json:"answered"`
	Answer   string      `json:"answer"`
	Missing  string      `json:"missing,omitempty"`
	Hops     []hopJSON   `json:"hops"`
	Tables   []tableJSON `json:"tables"`
	Claims   []claimJSON `json:"claims"`
	Check    check.Tally `json:"check"`
}

type checkJSON struct {
	commonJSON
	// Verdict is empty only if the run failed: a failure is no finding.
	Verdict  research.Ruling `json:"verdict"`
	Evidence []quoteJSON     `json:"evidence"`
}

type sourceJSON struct {
	N     int    `json:"n"`
	Title string `json:"title"`
	URL   string `json:"url"`
	Date  string `json:"date,omitempty"`
}

type sectionJSON struct {
	Title    string `json:"title"`
	Markdown string `json:"markdown"`
}

// A tableJSON has as many cells in each row as it has columns. An unknown cell is "".
type tableJSON struct {
	Title   string     `json:"title"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

func (t table) json() tableJSON {
	cells := func(row check.Block) []string { return append([]string{row.Title}, check.Texts(row.Claims)...) }
	return tableJSON{t.title, t.columns, each(t.rows, cells)}
}

type claimJSON struct {
	ID       string          `json:"id"`
	Kind     check.ClaimKind `json:"kind"`
	Text     string          `json:"text"`
	Evidence []quoteJSON     `json:"evidence"`
	RestsOn  []string        `json:"rests_on"`
	// Formula has a semicolon between several.
	Formula string      `json:"formula,omitempty"`
	Assumed []string    `json:"assumed,omitempty"`
	Doubt   check.Doubt `json:"doubt,omitempty"`
}

type quoteJSON struct {
	Source int    `json:"source"`
	Quote  string `json:"quote"`
	Page   int    `json:"page,omitempty"`
	Under  string `json:"under,omitempty"`
}

type interviewJSON struct {
	Perspective string     `json:"perspective"`
	Turns       []turnJSON `json:"turns"`
}

type turnJSON struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

type hopJSON struct {
	Question string `json:"question"`
	Finding  string `json:"finding"`
}

// JSON renders a run as one object, whose fields depend on its kind. No array is ever null.
func JSON(run research.Run) ([]byte, error) {
	r := resultOf(run)
	common := commonJSON{
		Generator: research.OutputMark,

		ID: run.ID, Topic: run.Request.Topic, Language: run.Language, Status: run.Status, Error: wording.Advice(run.Problem, run.Language),
		Gaps: r.gapTexts(), Queries: append([]string{}, run.Queries...), Usage: run.Spent(),
		Sources: each(r.cited(), func(c cite.Citation) sourceJSON {
			return sourceJSON{c.N, cite.SourceTitle(c.Source), cmp.Or(c.Source.Link, c.Source.URL), c.Source.Date}
		}),
	}
	var value any
	switch kind := run.Request.Kind; {
	case run.ShowsReport():
		value = r.researchJSON(common, run)
	case kind == research.KindAsk:
		value = r.askJSON(common, run.Answer)
	case kind == research.KindCheck:
		out := checkJSON{commonJSON: common, Evidence: r.quotesJSON(r.quotes)}
		if run.Verdict != nil {
			out.Verdict = run.Verdict.Ruling
		}
		value = out
	default:
		value = r.researchJSON(common, run)
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("render JSON: %w", err)
	}
	return append(data, '\n'), nil
}

func (r result) researchJSON(common commonJSON, run research.Run) researchJSON {
	m := markdown{r, true}
	var claims []check.Claim
	for _, s := range r.sections {
		claims = append(claims, check.Standalone(s.Blocks)...)
	}
	out := researchJSON{
		commonJSON: common, Title: r.title, Version: run.Report.Version, Digest: run.Digest, Check: r.tally, Claims: each(claims, r.claimJSON),
		Tables: each(r.tables(), table.json),
		Sections: each(r.sections, func(s research.Section) sectionJSON {
			return sectionJSON{wording.SectionTitle(s, r.lang), m.section(s)}
		}),
		Interviews: each(run.Interviews, func(i research.Interview) interviewJSON {
			return interviewJSON{wording.PerspectiveName(i.Perspective, r.lang), each(i.Turns, func(t research.Turn) turnJSON {
				return turnJSON{t.Question, Join(t.Answer, func(c check.Claim) string { return c.Text })}
			})}
		}),
	}
	if len(r.sections) > 0 {
		out.Markdown = m.document()
	}
	return out
}

func (r result) askJSON(common commonJSON, a *research.Answer) askJSON {
	if a == nil {
		a = new(research.Answer)
	}
	return askJSON{
		commonJSON: common, Answered: a.Answered, Answer: a.Short.Text, Missing: a.Missing, Check: r.tally, Claims: each(r.claims, r.claimJSON),
		Tables: each(r.tables(), table.json),
		Hops:   each(a.Hops, func(h research.Hop) hopJSON { return hopJSON{h.Question, h.Finding.Text} }),
	}
}

func (r result) claimJSON(c check.Claim) claimJSON {
	return claimJSON{
		ID: c.ID, Kind: c.Kind, Text: c.Text, Evidence: r.quotesJSON(c.Quotes),
		RestsOn: append([]string{}, c.RestsOn...), Formula: strings.Join(c.Formulas, "; "), Assumed: c.Assumed, Doubt: c.Doubt,
	}
}

func (r result) quotesJSON(quotes []check.Quote) []quoteJSON {
	return each(cite.Evidence(quotes, r.refs), func(c cite.Citation) quoteJSON {
		return quoteJSON{c.N, c.Quote.Text, c.Quote.Page, c.Quote.Under}
	})
}

// each maps a slice. The result is never nil.
func each[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
