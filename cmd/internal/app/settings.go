// Package app turns an operator's settings into a working engine. Every command is wired here.
package app

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/method"
)

// Settings are what an operator can set: by flag, by variable, or in a .env file.
type Settings struct {
	Sources      List   `env:"DOSSIER_SOURCES" placeholder:"NAMES" help:"Where to search: any of wikipedia, tavily, openai, searxng, duckduckgo, arxiv, docs and the names of MCP servers. Unset: docs alone if a folder is given, else Wikipedia and each provider that is configured."`
	Docs         string `env:"DOSSIER_DOCS" placeholder:"DIR" help:"A folder of documents. Its text goes to the model, and never to a search provider."`
	DocsAudience List   `env:"DOSSIER_DOCS_AUDIENCE" placeholder:"CHANNELS" help:"Use the folder only in these Slack channels: IDs or names. Unset: everywhere."`
	MCPFile      string `name:"mcp" env:"DOSSIER_MCP" placeholder:"FILE" help:"A JSON file of MCP servers to use as private sources, each with its audience and tools."`

	ModelSettings  `embed:"" group:"Model"`
	SearchSettings `embed:"" group:"Search"`
	LimitSettings  `embed:"" group:"Effort and caps"`
	SlackSettings  `embed:"" group:"Slack"`
	HostSettings   `embed:"" group:"Store and operation"`
}

// ModelSettings choose the models.
type ModelSettings struct {
	OpenAIKey        string        `name:"openai-api-key" env:"OPENAI_API_KEY" placeholder:"KEY" help:"The model server's key."`
	OpenAIURL        string        `name:"openai-base-url" env:"OPENAI_BASE_URL" placeholder:"URL" help:"Any OpenAI-compatible server. Unset: OpenAI."`
	Model            string        `env:"DOSSIER_MODEL" placeholder:"NAME" help:"The model that writes, or 'quotes' for a digest that needs none."`
	FastModel        string        `env:"DOSSIER_FAST_MODEL" placeholder:"NAME" help:"The model that reads and checks. Unset: the writer, if that is set."`
	EmbeddingModel   string        `env:"DOSSIER_EMBEDDING_MODEL" placeholder:"NAME" help:"Ranks passages beside BM25. On by default with OpenAI; 'none' turns it off."`
	ModelTimeout     time.Duration `env:"DOSSIER_MODEL_TIMEOUT" placeholder:"DURATION" help:"How long one call may take, such as 90s."`
	ContextTokens    int           `env:"DOSSIER_CONTEXT_TOKENS" placeholder:"N" help:"The model's window."`
	ModelConcurrency int           `env:"DOSSIER_MODEL_CONCURRENCY" placeholder:"N" help:"Model calls at once."`
	Price            Price         `env:"DOSSIER_PRICE" placeholder:"IN/OUT" help:"The writer's dollars per million tokens, such as 2/10. Two more may follow, for input read from the cache and written to it: 2/10/0.1/2.5."`
	FastPrice        Price         `env:"DOSSIER_FAST_PRICE" placeholder:"IN/OUT" help:"The same for the fast model."`
	Prompts          string        `env:"DOSSIER_PROMPTS" placeholder:"DIR" help:"A folder of templates that replace the built-in prompts."`
	Structure        string        `env:"DOSSIER_STRUCTURE" placeholder:"FILE" help:"A text file that describes the default structure of a report."`
}

// SearchSettings configure the public sources.
type SearchSettings struct {
	TavilyKey         string   `name:"tavily-api-key" env:"TAVILY_API_KEY" placeholder:"KEY" help:"Turns on Tavily."`
	TavilyPrice       *Dollars `env:"DOSSIER_TAVILY_PRICE" placeholder:"USD" help:"Dollars for one search. Unset: 0.008, the list price of a credit. 0 on the free plan."`
	SearxngURL        string   `name:"searxng-url" env:"DOSSIER_SEARXNG_URL" placeholder:"URL" help:"Turns on SearXNG."`
	WikipediaURL      string   `name:"wikipedia-url" env:"DOSSIER_WIKIPEDIA_URL" placeholder:"URL" help:"A wiki's api.php; {lang} may stand in it."`
	TavilyURL         string   `name:"tavily-url" env:"DOSSIER_TAVILY_URL" placeholder:"URL" help:"Another address for Tavily."`
	OpenAISearchURL   string   `name:"openai-url" env:"DOSSIER_OPENAI_URL" placeholder:"URL" help:"Another address for OpenAI's web search. Unset: the model server."`
	DuckDuckGoURL     string   `name:"duckduckgo-url" env:"DOSSIER_DUCKDUCKGO_URL" placeholder:"URL" help:"Another address for DuckDuckGo."`
	ArxivURL          string   `name:"arxiv-url" env:"DOSSIER_ARXIV_URL" placeholder:"URL" help:"Another address for arXiv."`
	Contact           string   `env:"DOSSIER_CONTACT" placeholder:"ADDRESS" help:"Your email address or URL, for the User-Agent. Wikipedia allows far fewer requests without one."`
	SearchConcurrency int      `env:"DOSSIER_SEARCH_CONCURRENCY" placeholder:"N" help:"Searches at once, per provider."`
	AllowDomains      List     `env:"DOSSIER_ALLOW_DOMAINS" placeholder:"DOMAINS" help:"Use only pages of these domains."`
	DenyDomains       List     `env:"DOSSIER_DENY_DOMAINS" placeholder:"DOMAINS" help:"Never use pages of these domains."`
	Proxy             string   `env:"DOSSIER_PROXY" placeholder:"URL" help:"A proxy through which pages are fetched."`
	AllowHosts        List     `env:"DOSSIER_ALLOW_HOSTS" placeholder:"HOSTS" help:"Private hosts or CIDR ranges that the page reader may reach."`
}

// LimitSettings bound the work and its cost.
type LimitSettings struct {
	Perspectives            *int          `env:"DOSSIER_PERSPECTIVES" placeholder:"N" help:"Interviews per report. Unset: the depth's number, as for the next three."`
	Turns                   *int          `env:"DOSSIER_TURNS" placeholder:"N" help:"Questions per interview."`
	Queries                 *int          `env:"DOSSIER_QUERIES" placeholder:"N" help:"Public searches per question, up to 3."`
	GapRounds               *int          `env:"DOSSIER_GAP_ROUNDS" placeholder:"N" help:"Reviews that may ask for follow-up searches."`
	MaxTokens               int           `env:"DOSSIER_MAX_TOKENS" default:"${max_tokens}" help:"Tokens per run."`
	MaxSearches             int           `env:"DOSSIER_MAX_SEARCHES" default:"${max_searches}" help:"Searches per run."`
	MaxTime                 time.Duration `env:"DOSSIER_MAX_TIME" default:"${max_time}" help:"Working time per run."`
	MaxUSD                  Dollars       `name:"max-usd" env:"DOSSIER_MAX_USD" default:"${max_usd}" help:"Dollars per run. Setting it needs the models' prices."`
	MaxTokensBeforeApproval int           `env:"DOSSIER_MAX_TOKENS_BEFORE_APPROVAL" default:"${before_approval}" help:"Tokens that may go into research while an outline waits for approval."`
	DailyTokensPerson       int           `env:"DOSSIER_DAILY_TOKENS_PERSON" default:"${person_daily}" help:"Tokens per person and day."`
	DailyTokensWorkspace    int           `env:"DOSSIER_DAILY_TOKENS_WORKSPACE" default:"${workspace_daily}" help:"Tokens per day, for everybody together."`
	MaxRuns                 int           `env:"DOSSIER_MAX_RUNS" default:"${max_runs}" help:"Runs at once in each process; the rest queue."`

	// dollarCapChosen says that MaxUSD is the operator's own, and so must be kept.
	dollarCapChosen bool
}

// SlackSettings describe the Slack app.
type SlackSettings struct {
	BotToken     string `name:"slack-bot-token" env:"SLACK_BOT_TOKEN" placeholder:"xoxb-…" help:"The bot token."`
	AppToken     string `name:"slack-app-token" env:"SLACK_APP_TOKEN" placeholder:"xapp-…" help:"The app-level token."`
	SlackURL     string `name:"slack-api-url" env:"SLACK_API_URL" placeholder:"URL" help:"Another address for the Web API, as for GovSlack."`
	Command      string `env:"DOSSIER_COMMAND" default:"/research" help:"The slash command's name."`
	Channels     List   `env:"DOSSIER_CHANNELS" placeholder:"CHANNELS" help:"Work only in these channels: IDs or names, and 'dm' for direct messages."`
	ReadChannels bool   `env:"DOSSIER_READ_CHANNELS" default:"true" negatable:"" help:"Read the history of a channel that a request names."`
}

// HostSettings say where data goes.
type HostSettings struct {
	RedisURL    string `name:"redis-url" env:"REDIS_URL" placeholder:"URL" help:"Keep runs in Redis, which replicas can share. Unset: one SQLite file."`
	RedisPrefix string `env:"DOSSIER_REDIS_PREFIX" placeholder:"PREFIX" help:"Starts every Redis key."`
	DataDir     string `env:"DOSSIER_DATA_DIR" placeholder:"DIR" help:"Holds the SQLite file and the index of documents. Unset: dossier in your configuration folder."`
	HTTPAddr    string `name:"http-addr" env:"DOSSIER_HTTP_ADDR" placeholder:"HOST:PORT" help:"Where 'serve' answers /healthz, /readyz and /metrics. Unset: nowhere."`
	LogLevel    string `env:"DOSSIER_LOG_LEVEL" placeholder:"LEVEL" help:"debug, info, warn or error. Unset: info for 'serve', else error."`
	LogJSON     bool   `name:"log-json" env:"DOSSIER_LOG_JSON" help:"Log JSON lines rather than text."`

	// RunsDir holds the SQLite file in place of DataDir, so that the sandbox can keep its runs apart.
	RunsDir string `kong:"-"`
}

// A List is words separated by commas, semicolons or spaces. A repeated flag adds to it.
type List []string

// UnmarshalText adds the words of text.
func (l *List) UnmarshalText(text []byte) error {
	*l = append(*l, strings.FieldsFunc(string(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;、，", r) })...)
	return nil
}

// Dollars is an amount of money, with or without its sign.
type Dollars float64

// UnmarshalText reads an amount.
func (d *Dollars) UnmarshalText(text []byte) error {
	amount, err := strconv.ParseFloat(strings.Trim(string(text), "$ "), 64)
	if err != nil || !(amount >= 0) || math.IsInf(amount, 0) {
		return fmt.Errorf("%q is not an amount in dollars, such as 0.50", text)
	}
	*d = Dollars(amount)
	return nil
}

// A Price is dollars per million tokens, written "in/out", "in/out/cached" or "in/out/cached/cache-write".
type Price research.Price

// UnmarshalText reads a price.
func (p *Price) UnmarshalText(text []byte) error {
	wrong := fmt.Errorf("%q is not dollars per million tokens in and out, such as 2/10, or 2/10/0.1 with cached input", text)
	parts := strings.Split(string(text), "/")
	var amounts [4]Dollars
	if len(parts) < 2 || len(parts) > len(amounts) {
		return wrong
	}
	for i, part := range parts {
		if amounts[i].UnmarshalText([]byte(part)) != nil {
			return wrong
		}
	}
	*p = Price{In: float64(amounts[0]), Out: float64(amounts[1]), Cached: float64(amounts[2]), CacheWrite: float64(amounts[3])}
	p.Free = *p == Price{}
	return nil
}

// Overrides returns the overrides of the depth's values.
func (s Settings) Overrides() method.Overrides {
	return method.Overrides{Perspectives: s.Perspectives, Turns: s.Turns, Queries: s.Queries, GapRounds: s.GapRounds}
}

// Caps returns the limits on spending.
func (s Settings) Caps() budget.Caps {
	return budget.Caps{
		Tokens: s.MaxTokens, Searches: s.MaxSearches, Time: s.MaxTime, USD: float64(s.MaxUSD),
		BeforeApproval: s.MaxTokensBeforeApproval, PersonDaily: s.DailyTokensPerson, WorkspaceDaily: s.DailyTokensWorkspace, Runs: s.MaxRuns,
	}
}

// settle brings the settings into the form that the rest of the program expects, or says which one cannot work.
func (s *Settings) settle(typed func(flag string) bool) error {
	s.dollarCapChosen = typed("max-usd") || os.Getenv("DOSSIER_MAX_USD") != ""
	isDocs := func(source string) bool { return strings.EqualFold(source, "docs") }
	if others := strings.Join(s.Sources, ","); typed("docs") && others != "" && !slices.ContainsFunc(s.Sources, isDocs) {
		if typed("sources") {
			return fmt.Errorf("--docs names a folder that --sources leaves out: "+
				"use --sources docs for the folder alone, or --sources docs,%s", others)
		}
		s.Sources = append(s.Sources, "docs")
	}
	if s.SlackURL != "" {
		if u, err := url.Parse(s.SlackURL); err != nil || u.Host == "" || !strings.HasPrefix(u.Scheme, "http") {
			return errors.New("SLACK_API_URL is not a web address: give one such as https://slack-gov.com/api/")
		}
		s.SlackURL = strings.TrimSuffix(s.SlackURL, "/") + "/"
	}
	s.Command = "/" + strings.ToLower(strings.TrimPrefix(s.Command, "/"))
	if !regexp.MustCompile(`^/[\pL\pN_-]{1,31}$`).MatchString(s.Command) {
		return errors.New("DOSSIER_COMMAND must be one word of at most 31 letters, digits or dashes, such as /research")
	}
	if _, err := s.logLevel(); err != nil {
		return fmt.Errorf("DOSSIER_LOG_LEVEL must be debug, info, warn or error, not %q", s.LogLevel)
	}
	for _, dir := range []*string{&s.Docs, &s.MCPFile, &s.Prompts, &s.Structure, &s.DataDir} {
		if *dir != "" {
			*dir = kong.ExpandPath(*dir)
		}
	}
	return nil
}

// dataDir returns the folder for the SQLite file and the indexes.
func (s Settings) dataDir() (string, error) {
	if s.DataDir != "" {
		return s.DataDir, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", errors.New("there is no home folder to keep data in: set DOSSIER_DATA_DIR")
	}
	return filepath.Join(config, "dossier"), nil
}
