package source

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/provider"
)

const (
	// openAISearch is the dollars for one search: a list price of 0.01, and about 0.002 for the tokens that the model reads.
	openAISearch = 0.012
	// openAIDomains is the most domains that its filter takes.
	openAIDomains = 20
	// openAIOutput leaves the model room to call its tool. Its own answer is never used.
	openAIOutput = 600
)

// openAI uses the web search of OpenAI's Responses API for its links alone. The pages are read here, like any others.
type openAI struct{ service }

func newOpenAI(s service) (finder, error) {
	if s.config.OpenAIKey == "" {
		return nil, badInput("The source openai needs a key. Set OPENAI_API_KEY.")
	}
	s = s.connect(provider.Policy{Timeout: 45 * time.Second, Hopeless: isOutOfCredit}) // a model runs before it replies
	return web{s, openAI{s}.search}, nil
}

func isOutOfCredit(status int, body []byte) bool {
	return status == http.StatusTooManyRequests && bytes.Contains(body, []byte("insufficient_quota"))
}

type openAIRequest struct {
	Model        string       `json:"model"`
	Instructions string       `json:"instructions"`
	Input        string       `json:"input"`
	Tools        []openAITool `json:"tools"`
	ToolChoice   string       `json:"tool_choice"`
	MaxToolCalls int          `json:"max_tool_calls"`
	MaxOutput    int          `json:"max_output_tokens"`
	Include      []string     `json:"include"`
	Store        bool         `json:"store"`
}

type openAITool struct {
	Type    string `json:"type"`
	Filters struct {
		Domains []string `json:"allowed_domains"`
	} `json:"filters,omitzero"`
	// A location with no country keeps the search from assuming the United States.
	Location struct {
		Type string `json:"type"`
	} `json:"user_location"`
}

func (o openAI) request(r request) openAIRequest {
	tool := openAITool{Type: "web_search"}
	tool.Location.Type = "approximate"
	if len(r.within()) <= openAIDomains {
		tool.Filters.Domains = r.within()
	}
	instructions := "Search the web once for the user's words, as they are. Then reply with the one word: done."
	if r.Since != "" { // It has no filter by date.
		instructions += " Look for pages published since " + r.Since + "."
	}
	return openAIRequest{
		Model: o.config.OpenAIModel, Instructions: instructions, Input: strings.Join(r.words(), " "),
		Tools: []openAITool{tool}, ToolChoice: "required", MaxToolCalls: 1, MaxOutput: openAIOutput,
		Include: []string{"web_search_call.results", "web_search_call.action.sources"},
	}
}

func (o openAI) search(ctx context.Context, r request) ([]hit, error) {
	body, err := json.Marshal(o.request(r))
	if err != nil {
		return nil, err
	}
	header := http.Header{"Authorization": {"Bearer " + o.config.OpenAIKey}, "Content-Type": {"application/json"}}
	reply, err := o.send(ctx, r, http.MethodPost, endpoint(o.url, "/responses"), bytes.NewReader(body), header)
	if err != nil {
		return nil, err
	}
	if reply.status != http.StatusOK {
		said, _ := io.ReadAll(reply.body) // It is in memory already.
		if isOutOfCredit(reply.status, said) {
			return nil, o.problem(research.CauseQuota, "")
		}
	}
	var found struct {
		Output []struct {
			Results []struct{ URL, Title, Snippet string }
			Action  struct{ Sources []struct{ URL string } }
		}
	}
	if err := o.decode(reply, &found); err != nil {
		return nil, err
	}
	if found.Output == nil {
		return nil, o.garbled()
	}
	var hits []hit
	for _, call := range found.Output {
		for _, result := range call.Results {
			hits = append(hits, hit{url: result.URL, title: result.Title, snippet: result.Snippet})
		}
		for _, source := range call.Action.Sources {
			hits = append(hits, hit{url: source.URL})
		}
	}
	return lo.UniqBy(hits, func(h hit) string { return canonical(h.url) }), nil
}
