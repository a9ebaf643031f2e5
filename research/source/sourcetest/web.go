package sourcetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"time"
)

type object = map[string]any

func (s *Server) result(p Page) object {
	return object{"title": p.Title, "url": cmp.Or(p.URL, s.PageURL(p.Name)), "content": p.intro()}
}

func (s *Server) tavily(w http.ResponseWriter, _ *http.Request, r Request) {
	var asked struct {
		MaxResults int  `json:"max_results"`
		Raw        any  `json:"include_raw_content"`
		Dates      bool `json:"include_published_date"`
	}
	if json.Unmarshal([]byte(r.Body), &asked) != nil || r.Query == "" || asked.MaxResults > 20 || len([]rune(r.Query)) > 400 {
		http.Error(w, `{"detail":{"error":"Bad request"}}`, http.StatusBadRequest)
		return
	}
	results := []object{}
	for _, p := range s.find(r.Query, "", cmp.Or(asked.MaxResults, 5)) {
		result := s.result(p)
		result["raw_content"] = nil
		if asked.Raw != nil && asked.Raw != false && !p.SnippetOnly {
			result["raw_content"] = strings.ReplaceAll(p.Text, "\n", "\n\n")
		}
		if date, err := time.Parse(time.DateOnly, p.Date); err == nil && asked.Dates {
			result["published_date"] = date.Format(http.TimeFormat)
		}
		results = append(results, result)
	}
	sendJSON(w, object{"query": r.Query, "results": results})
}

// openAI gives links and no text, and then a model's answer that nobody should use.
func (s *Server) openAI(w http.ResponseWriter, _ *http.Request, r Request) {
	var asked struct{ Input string }
	if json.Unmarshal([]byte(r.Body), &asked) != nil || asked.Input == "" {
		http.Error(w, `{"error":{"code":"missing_required_parameter"}}`, http.StatusBadRequest)
		return
	}
	var sources []object
	for _, p := range s.find(asked.Input, "", 10) {
		sources = append(sources, object{"type": "url", "url": cmp.Or(p.URL, s.PageURL(p.Name)) + "?utm_source=openai"})
	}
	sendJSON(w, object{"output": []object{
		{"type": "web_search_call", "action": object{"type": "search", "sources": sources}},
		{"type": "message", "content": []object{{"type": "output_text", "text": "See https://invented.example.com/"}}},
	}})
}

func (s *Server) searxng(w http.ResponseWriter, req *http.Request, r Request) {
	if req.FormValue("format") != "json" {
		http.Error(w, "Forbidden", http.StatusForbidden)
		return
	}
	results := []object{}
	for _, p := range s.find(r.Query, "", 20) {
		results = append(results, s.result(p))
	}
	sendJSON(w, object{"query": r.Query, "results": results, "unresponsive_engines": []any{}})
}

func (s *Server) duckduckgo(w http.ResponseWriter, _ *http.Request, r Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, `<div id="links"><div class="result result--ad"><h2><a href="https://ads.example.com/">An advert</a></h2></div>`)
	for _, p := range s.find(r.Query, "", 10) {
		link := "//duckduckgo.com/l/?uddg=" + url.QueryEscape(cmp.Or(p.URL, s.PageURL(p.Name)))
		fmt.Fprintf(w, `<div class="result web-result"><h2><a href="%s">%s</a></h2><a class="result__snippet">%s</a></div>`,
			link, html.EscapeString(p.Title), html.EscapeString(p.intro()))
	}
	fmt.Fprint(w, `</div>`)
}

// arxiv gives a page's introduction as the abstract, and the page itself in place of a PDF.
func (s *Server) arxiv(w http.ResponseWriter, req *http.Request, r Request) {
	pages := s.find(strings.ReplaceAll(r.Query, "all:", ""), "en", 10)
	if p := s.Page(req.FormValue("id_list")); p.Name != "" {
		pages = []Page{p}
	}
	fmt.Fprintf(w, `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/"><o:totalResults>%d</o:totalResults>`, len(pages))
	for _, p := range pages {
		fmt.Fprintf(w, `<entry><id>%[1]s/abs/%[2]sv2</id><title>%[3]s</title><updated>%[4]sT00:00:00Z</updated><summary>%[5]s</summary>`+
			`<link href="%[1]s/abs/%[2]sv2" rel="alternate"/><link title="pdf" href="%[1]s/pdf/%[2]sv2" rel="related"/></entry>`,
			s.URL, p.Name, html.EscapeString(p.Title), p.Date, html.EscapeString(strings.ReplaceAll(p.intro(), " of ", "\n  of ")))
	}
	fmt.Fprint(w, `</feed>`)
}

func (s *Server) page(w http.ResponseWriter, req *http.Request, _ Request) {
	p := s.Page(req.PathValue("name"))
	if p.Name == "" {
		http.NotFound(w, req)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<!doctype html><html lang="%s"><head><title>%s</title><meta property="article:published_time" content="%s"></head>`+
		`<body><nav><a href="/">Home</a></nav><article><h1>%[2]s</h1>`, p.Language, html.EscapeString(p.Title), p.Date)
	for line := range strings.SplitSeq(html.EscapeString(p.Text), "\n") {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			fmt.Fprintf(w, "<h2>%s</h2>\n", heading)
		} else {
			fmt.Fprintf(w, "<p>%s</p>\n", line)
		}
	}
	fmt.Fprint(w, `</article></body></html>`)
}
