package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/digest"
	"dossier/research/engine"
	"dossier/research/gather"
	"dossier/research/llm"
	"dossier/research/method"
	"dossier/research/read"
	"dossier/research/source"
	"dossier/research/source/folder"
	"dossier/research/source/mcp"
	"dossier/store"
)

// version is set by the linker in a release.
var version string

// Version returns the release, or else what the Go tool recorded of the checkout.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return cmp.Or(version, "devel")
}

// QuotesModel is the name of the method that needs no model.
const QuotesModel = "quotes"

// HasModel reports whether anything asks for a language model.
func (s Settings) HasModel() bool {
	return !strings.EqualFold(s.Model, QuotesModel) && cmp.Or(s.Model, s.FastModel, s.OpenAIKey, s.OpenAIURL) != ""
}

// usesOpenAI reports whether there is a key for OpenAI's own server, as opposed to a compatible one.
func (s Settings) usesOpenAI() bool {
	server, err := url.Parse(cmp.Or(s.OpenAIURL, llm.DefaultBaseURL))
	return err == nil && s.OpenAIKey != "" && strings.EqualFold(server.Hostname(), "api.openai.com")
}

// A SettingsError is a fault in the settings, as opposed to one in a service that they name.
type SettingsError struct{ error }

func (e SettingsError) Unwrap() error { return e.error }

// OpenModel returns the client of the configured models, or nil if there are none.
// shared may be nil. more are the prompts of tasks beyond the method's.
func (s Settings) OpenModel(shared research.SharedState, log *slog.Logger, more ...research.Prompts) (*llm.Client, error) {
	if !s.HasModel() {
		return nil, nil
	}
	if s.OpenAIKey == "" && s.OpenAIURL == "" {
		return nil, SettingsError{errors.New("a model is named but no server: set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own")}
	}
	model, err := llm.New(llm.Config{
		BaseURL: s.OpenAIURL, APIKey: s.OpenAIKey, Model: s.Model, FastModel: s.FastModel, EmbeddingModel: s.EmbeddingModel,
		Timeout: s.ModelTimeout, ContextTokens: s.ContextTokens, Concurrency: s.ModelConcurrency,
		Prompts: slices.Concat(method.Prompts, more), PromptDir: s.Prompts, Structure: s.Structure,
		Price: research.Price(s.Price), FastPrice: research.Price(s.FastPrice), SharedState: shared, Log: log,
	})
	if err != nil {
		return nil, SettingsError{err}
	}
	if s.dollarCapChosen {
		if err := checkPrices(model); err != nil {
			return nil, SettingsError{err}
		}
	}
	return model, nil
}

// checkPrices refuses a cap in dollars that would count nothing. A price of 0/0 says that a model is free.
func checkPrices(model *llm.Client) error {
	const advice = "--max-usd or DOSSIER_MAX_USD cannot be kept, because the price of %s is not known: " +
		"set %s to its dollars per million tokens, such as 2/10 or 0/0, or leave the cap out"
	writer, fast := model.Models()
	writerPrice, fastPrice := model.Prices()
	switch (research.Price{}) {
	case writerPrice:
		return fmt.Errorf(advice, writer, "DOSSIER_PRICE")
	case fastPrice:
		return fmt.Errorf(advice, fast, "DOSSIER_FAST_PRICE")
	}
	return nil
}

// Store opens Redis if there is a URL for it, and else the SQLite file.
func (s Settings) Store(ctx context.Context, log *slog.Logger) (store.Store, error) {
	dir, err := s.dataDir()
	if err != nil && s.RedisURL == "" {
		return nil, err
	}
	return store.Open(ctx, store.Config{RedisURL: s.RedisURL, RedisPrefix: s.RedisPrefix, DataDir: cmp.Or(s.RunsDir, dir), Log: log})
}

// Sources are the configured library and the readers behind it.
type Sources struct {
	Library *source.Library
	Reader  *read.Reader
	Folder  *folder.Index // nil without a folder of documents
	Servers []mcp.Config  // all that the operator's file names, in use or not
}

// OpenSources builds the library, with the model's embeddings if it has any. shared and model may be nil.
func (s Settings) OpenSources(shared research.SharedState, model *llm.Client, log *slog.Logger) (_ *Sources, err error) {
	src := new(Sources)
	defer func() {
		if err != nil {
			err = SettingsError{errors.Join(err, src.Close())}
		}
	}()
	dir, err := s.dataDir()
	if err != nil {
		return nil, err
	}
	src.Reader, err = read.New(read.Config{
		UserAgent: source.UserAgent(Version(), s.Contact), AllowHosts: s.AllowHosts, Proxy: s.Proxy,
		Permit: source.Permit(s.AllowDomains, s.DenyDomains), SharedState: shared, DataDir: dir,
	})
	if err != nil {
		return nil, err
	}
	if s.Docs != "" {
		if src.Folder, err = folder.Open(s.Docs, dir, src.Reader); err != nil {
			return nil, err
		}
	}
	config := source.Config{
		Sources: s.Sources, TavilyKey: s.TavilyKey, Contact: s.Contact, Version: Version(), Concurrency: s.SearchConcurrency,
		URLs: map[string]string{
			"wikipedia": s.WikipediaURL, "tavily": s.TavilyURL, "searxng": s.SearxngURL, "duckduckgo": s.DuckDuckGoURL, "arxiv": s.ArxivURL,
			"openai": cmp.Or(s.OpenAISearchURL, s.OpenAIURL),
		},
		AllowDomains: s.AllowDomains, DenyDomains: s.DenyDomains, Reader: src.Reader, Folder: src.Folder, SharedState: shared, Log: log,
	}
	config.OpenAIKey = s.OpenAIKey
	config.OpenAIModel = cmp.Or(s.FastModel, s.Model, llm.DefaultFastModel)
	if s.usesOpenAI() {
		config.OpenAIModel = llm.DefaultFastModel // The price of a search assumes it.
		config.OpenAIByDefault = s.HasModel()
	}
	if len(s.DocsAudience) > 0 {
		if config.FolderAudience, err = research.ParseAudience(s.DocsAudience); err != nil {
			return nil, fmt.Errorf("DOSSIER_DOCS_AUDIENCE cannot be used: %w", err)
		}
	}
	if s.MCPFile != "" {
		if config.Servers, err = mcp.Load(s.MCPFile); err != nil {
			return nil, fmt.Errorf("the file in DOSSIER_MCP cannot be used: %w", err)
		}
		src.Servers = config.Servers
	}
	if s.TavilyPrice != nil {
		config.Prices = map[string]float64{"tavily": float64(*s.TavilyPrice)}
	}
	if model != nil && model.EmbeddingModel() != "" {
		config.Embedder = model
	}
	if src.Library, err = source.New(config); err != nil {
		return nil, err
	}
	return src, nil
}

// Close releases the folder's index, the readers and the MCP servers.
func (s *Sources) Close() (err error) {
	if s.Library != nil {
		s.Library.Close()
	}
	if s.Folder != nil {
		err = s.Folder.Close()
	}
	if s.Reader != nil {
		err = errors.Join(err, s.Reader.Close())
	}
	return err
}

// An App is an engine with all that it runs on.
type App struct {
	*Sources
	Engine *engine.Engine
	Store  store.Store
	Model  *llm.Client // nil if reports are digests
	Log    *slog.Logger

	settings Settings
}

// Open wires everything. It reaches the store, and no other service.
func Open(ctx context.Context, s Settings, log *slog.Logger) (a *App, err error) {
	a = &App{Log: log, settings: s}
	if a.Store, err = s.Store(ctx, log); err != nil {
		return nil, err
	}
	if a.Model, err = s.OpenModel(a.Store, log); err == nil {
		a.Sources, err = s.OpenSources(a.Store, a.Model, log)
	}
	if err != nil {
		return nil, errors.Join(err, a.Store.Close())
	}
	a.Engine = a.EngineWith(a.Library)
	return a, nil
}

// EngineWith returns an engine like a.Engine that searches another library.
func (a *App) EngineWith(library research.Library) *engine.Engine {
	gatherer := gather.New(library)
	config := engine.Config{Store: a.Store, Method: digest.Method{Gatherer: gatherer}, Caps: a.settings.Caps(), Log: a.Log}
	if a.Model != nil {
		prices := method.Prices{Search: a.Library.SearchPrice()}
		prices.Writer, prices.Fast = a.Model.Prices()
		config.Method = method.Method{
			Model: a.Model, Gatherer: gatherer, Overrides: a.settings.Overrides(), Prices: prices, Allowances: a.Model.Allowances,
		}
	}
	return engine.New(config)
}

// Close releases the sources and the store.
func (a *App) Close() error { return errors.Join(a.Sources.Close(), a.Store.Close()) }
