// Package source is the research.Library: it asks the configured providers
// together, reads what they find, and returns the passages that fit best.
package source

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
	"dossier/research/source/folder"
	"dossier/research/source/mcp"
)

// Config says where a Library searches.
type Config struct {
	// Sources names the providers. With none, it is the Folder alone if there
	// is one, and otherwise Wikipedia and each provider that has its key or URL. The Servers join either.
	Sources []string
	// URLs holds addresses by provider name. Only SearXNG has no default.
	URLs      map[string]string
	TavilyKey string
	// OpenAIKey and OpenAIModel are for OpenAI's web search. With OpenAIByDefault it joins a default that would be Wikipedia alone.
	OpenAIKey, OpenAIModel string
	OpenAIByDefault        bool
	// Prices holds the dollars for one search by provider name, in place of its list price.
	Prices map[string]float64
	// Contact is the operator's email address or URL. It and Version go into the User-Agent.
	Contact, Version string
	// Concurrency is the most requests at once to Tavily, and to SearXNG. 0 means 16 and 4.
	Concurrency               int
	AllowDomains, DenyDomains []string
	Reader                    *read.Reader
	Folder                    *folder.Index     // may be nil
	FolderAudience            research.Audience // nil means everyone
	Servers                   []mcp.Config
	Embedder                  Embedder             // may be nil
	SharedState               research.SharedState // may be nil
	Log                       *slog.Logger
	// Network carries the requests to providers. Nil is the real one.
	Network http.RoundTripper
}

// A finder is a public provider. It returns pages, best first.
// Finding nothing is not an error; being blocked is.
type finder interface {
	find(context.Context, request) ([]*page, error)
}

// A publisher is a finder that holds the text of its results, all on one site.
type publisher interface {
	site(language string) string
	reread(context.Context, evidence.Source) (evidence.Document, error)
}

// A kind is a public provider that Dossier can speak to.
type kind struct {
	name, title string // in settings, and in messages
	url         string // the default
	// rationed providers allow so few requests that a search may do without them.
	rationed bool
	price    float64 // dollars for one search
	open     func(service) (finder, error)
}

// kinds is in order of preference, for a page that several providers find.
var kinds = []kind{
	{name: "wikipedia", title: "Wikipedia", url: "https://{lang}.wikipedia.org/w/api.php", rationed: true, open: newWikipedia},
	{name: "arxiv", title: "arXiv", url: "https://export.arxiv.org/api/query", rationed: true, open: newArxiv},
	{name: "tavily", title: "Tavily", url: "https://api.tavily.com", price: tavilyCredit, open: newTavily},
	{name: "openai", title: "OpenAI web search", url: "https://api.openai.com/v1", price: openAISearch, open: newOpenAI},
	{name: "searxng", title: "SearXNG", open: newSearXNG},
	{name: "duckduckgo", title: "DuckDuckGo", url: "https://html.duckduckgo.com/html/", rationed: true, open: newDuckDuckGo},
}

// A privateSource is a research.Source that the operator has configured, with the rules on it.
type privateSource struct {
	name   string
	access research.Access
	research.Source
	// probe makes one real search.
	probe func(context.Context) error
}

type source struct {
	kind
	finder
}

// A Library is a research.Library. It is safe for concurrent use.
type Library struct {
	public   []source // in the order of kinds
	private  []privateSource
	servers  []*mcp.Server
	rules    domains
	recent   *pageCache
	runPages *runPages
	vectors  *vectors // nil with no Embedder
	log      *slog.Logger
}

// New checks the settings and returns a library. It makes no request.
func New(c Config) (*Library, error) {
	names, err := c.sources()
	if err != nil {
		return nil, err
	}
	if c.Contact != "" && !strings.Contains(c.Contact, "@") && !strings.Contains(c.Contact, ".") {
		return nil, badInput("DOSSIER_CONTACT must be an email address or a URL at which you can be reached.")
	}
	l := &Library{recent: newPageCache(c.Reader), runPages: newRunPages(), log: cmp.Or(c.Log, slog.New(slog.DiscardHandler))}
	if l.rules, err = parseDomains(c.AllowDomains, c.DenyDomains); err != nil {
		return nil, err
	}
	if c.Embedder != nil {
		l.vectors = newVectors(c.Embedder)
	}
	if slices.Contains(names, docs) {
		if c.Folder == nil {
			return nil, badInput("The source docs needs a folder. Give one with --docs or DOSSIER_DOCS.")
		}
		access := research.Access{Audience: c.FolderAudience}
		if access.Audience == nil {
			access.Audience = research.Audience{research.Everyone}
		}
		files := documents{l, c.Folder}
		l.private = append(l.private, privateSource{docs, access, files, files.probe})
	}
	for _, server := range c.Servers {
		if slices.Contains(names, server.Name) {
			l.addServer(server, c.Version)
		}
	}
	for _, k := range kinds {
		if !slices.Contains(names, k.name) {
			continue
		}
		k.url = cmp.Or(c.URLs[k.name], k.url)
		if webURL(strings.ReplaceAll(k.url, "{lang}", "en")) == nil {
			return nil, badInput("Set %s to the address of %s, starting with http:// or https://.", k.setting(), k.title)
		}
		if price, ok := c.Prices[k.name]; ok {
			k.price = price
		}
		f, err := k.open(service{name: k.name, title: k.title, url: k.url, price: k.price, config: c, recent: l.recent})
		if err != nil {
			return nil, err
		}
		l.public = append(l.public, source{k, f})
	}
	return l, nil
}

// Close ends the MCP servers that the library has started.
func (l *Library) Close() {
	each(len(l.servers), func(i int) { l.servers[i].Close() })
}

func (k kind) setting() string { return "DOSSIER_" + strings.ToUpper(k.name) + "_URL" }

// sources returns the names of the providers to use.
func (c Config) sources() (names []string, err error) {
	var known []string
	for _, k := range kinds {
		known = append(known, k.name)
	}
	var servers []string
	for _, server := range c.Servers {
		if slices.Contains(known, server.Name) || server.Name == docs || server.Name == "attachment" {
			return nil, badInput("Another source is already named %q. Rename that server in DOSSIER_MCP.", server.Name)
		}
		known = append(known, server.Name)
		servers = append(servers, server.Name)
	}
	for _, name := range items(c.Sources) {
		if name != docs && !slices.Contains(known, name) {
			return nil, badInput("There is no source named %q. Choose from %s and %s.", name, strings.Join(known, ", "), docs)
		}
		names = append(names, name)
	}
	switch {
	case len(names) > 0:
		return names, nil
	case c.Folder != nil:
		return append(servers, docs), nil
	}
	names = []string{"wikipedia"}
	if c.TavilyKey != "" {
		names = append(names, "tavily")
	}
	if c.URLs["searxng"] != "" {
		names = append(names, "searxng")
	}
	names = append(names, servers...)
	if len(names) == 1 && c.OpenAIByDefault {
		names = append(names, "openai")
	}
	return names, nil
}

// Providers names the public providers, and the private ones.
func (l *Library) Providers() (public, private []string) {
	for _, s := range l.public {
		public = append(public, s.name)
	}
	for _, s := range l.private {
		private = append(private, s.name)
	}
	return public, private
}

func (l *Library) privateSource(name string) (privateSource, bool) {
	return lo.Find(l.private, func(s privateSource) bool { return s.name == name })
}

// Access returns the rules on a private provider. One that is not configured has no audience.
func (l *Library) Access(provider string) research.Access {
	s, _ := l.privateSource(provider)
	return s.access
}

// Audiences returns the audience of each private provider, by name.
func (l *Library) Audiences() map[string]research.Audience {
	return lo.SliceToMap(l.private, func(s privateSource) (string, research.Audience) { return s.name, s.access.Audience })
}

// SearchPrice returns the dollars that one public query costs, unless its results are cached.
func (l *Library) SearchPrice() (usd float64) {
	for _, s := range l.public {
		usd += s.price
	}
	return usd
}

// Read fetches a link that a person gave.
func (l *Library) Read(ctx context.Context, link string) (evidence.Document, error) {
	if err := l.permit(link); err != nil {
		return evidence.Document{}, err
	}
	return l.recent.reader.Page(ctx, link, false)
}

// Reread fetches a source as it is today. An article or a paper comes from its
// provider, so that its text is cut the same way as before.
func (l *Library) Reread(ctx context.Context, s evidence.Source) (evidence.Document, error) {
	if s.Private {
		holder, configured := l.privateSource(s.Provider)
		if !configured {
			return evidence.Document{}, unreadable(s.URL, "it is not among the configured sources")
		}
		return holder.Reread(ctx, s)
	}
	if err := l.permit(s.URL); err != nil {
		return evidence.Document{}, err
	}
	for _, candidate := range l.public {
		if p, ok := candidate.finder.(publisher); ok && candidate.name == s.Provider {
			return p.reread(ctx, s)
		}
	}
	return l.recent.reread(ctx, s)
}

// Recall implements research.Library. A page is at hand for as long as it is cached.
func (l *Library) Recall(ctx context.Context, s evidence.Source) []evidence.Passage {
	if s.Private && s.Provider == docs {
		doc, _ := l.Reread(ctx, s) // a file that cannot be read has no passages
		return doc.Passages()
	}
	p, found := l.recent.bySource.get(s.ID())
	if !found {
		return nil
	}
	return p.index.Passages()
}

// ChangedSince implements research.Library.
func (l *Library) ChangedSince(ctx context.Context, since time.Time) ([]evidence.Source, error) {
	holder, _ := l.privateSource(docs)
	d, hasFolder := holder.Source.(documents)
	if !hasFolder {
		return nil, nil
	}
	return d.folder.ChangedSince(ctx, since)
}

func (l *Library) permit(link string) error {
	if u, err := url.Parse(link); err == nil && u.Host != "" && !l.rules.permit(u.Hostname()) {
		return unreadable(link, "the operator does not allow this site")
	}
	return nil
}

// Probe makes one real search with the named provider, and reads no page.
func (l *Library) Probe(ctx context.Context, name string) error {
	private, isPrivate := l.privateSource(name)
	if isPrivate {
		return private.probe(ctx)
	}
	for _, s := range l.public {
		if s.name == name {
			_, err := s.find(ctx, request{Query: research.Query{Text: "science", Language: "en", Fresh: true}, hits: 1, probe: true})
			return err
		}
	}
	return badInput("The source %q is not configured. Add it to DOSSIER_SOURCES.", name)
}

// UserAgent returns the header that names this installation, in the form that Wikimedia asks for.
func UserAgent(version, contact string) string {
	agent := "Dossier/" + cmp.Or(strings.Trim(version, "()"), "devel")
	contact = oneLine(contact)
	if contact != "" {
		agent += " (" + contact + ")"
	}
	return agent
}

func badInput(format string, args ...any) error {
	return &research.Problem{Cause: research.CauseInput, Detail: fmt.Sprintf(format, args...)}
}

func unreadable(link, why string) error {
	return &research.Problem{Cause: research.CauseUnreadable, Subject: link, Detail: why}
}
