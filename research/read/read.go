// Package read turns web pages and files into documents: their main text as
// blocks, with a title and a date. docs/reading.md has the formats and limits.
//
// A Reader gets the bytes (page.go, fetch.go, with the rules of guard.go and sites.go), waits for
// memory (memory.go) and hands them to their format (format.go):
//
//   - HTML (html.go) has what it shows by styles and controls spelled out (shown.go), loses its
//     clutter (prune.go, article.go), and is flattened (blocks.go). Markdown and notebooks go by way of it.
//   - A PDF (pdf.go) gives glyphs and lines (pdfpage.go), which become fragments (pdfglyphs.go),
//     and those paragraphs and tables (layout.go, lattice.go, aligned.go).
//   - Office files (office.go) are streamed by docx.go, xlsx.go and pptx.go.
//
// All of them write tables through grid.go, and raised, struck-out and dropped text through notation.go.
package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"dossier/research"
	"dossier/research/evidence"
)

const (
	// MaxFileBytes is the size of the largest file or download that is read.
	MaxFileBytes = 50 << 20
	// maxTextBytes is lower, because formats that are all text take many times their size to parse.
	maxTextBytes = 16 << 20
	// defaultCacheTTL covers a report and a day's follow-ups to it.
	defaultCacheTTL = 6 * time.Hour
)

// Config sets up a Reader. The zero value reads public pages, with no cache.
type Config struct {
	UserAgent string
	// AllowHosts are names, addresses or CIDR ranges that may be reached, on any port, although they are private.
	AllowHosts []string
	// Proxy is the address of a proxy through which pages are fetched. The address guard still holds.
	Proxy string
	// Permit holds the operator's domain rules, and is asked again on each redirect. Nil permits all.
	Permit func(host string) bool
	// SharedState keeps pages for CacheTTL, by default six hours. It may be nil.
	SharedState research.SharedState
	CacheTTL    time.Duration
	// DataDir, if set, keeps the compiled PDF engine, which saves seconds at its next start.
	DataDir string
}

// A Reader reads pages and files. It is safe for concurrent use.
type Reader struct {
	config  Config
	guard   *guard
	wire    wire
	sites   *sites
	pdf     *pdfEngine
	memory  memoryBound
	fetches singleflight.Group

	// A shared fetch may outlast the caller that began it, but not the Reader.
	life    context.Context
	end     context.CancelFunc
	working sync.RWMutex // read-locked by each fetch, so that Close can wait for them
}

// A wire makes the reader's connections, directly or through a proxy.
type wire interface {
	http.RoundTripper
	CloseIdleConnections()
}

// New returns a Reader. It starts nothing.
func New(config Config) (*Reader, error) {
	guard, err := newGuard(config.AllowHosts)
	if err != nil {
		return nil, err
	}
	config.UserAgent = cmp.Or(config.UserAgent, "Dossier")
	config.CacheTTL = cmp.Or(config.CacheTTL, defaultCacheTTL)
	if config.Permit == nil {
		config.Permit = func(string) bool { return true }
	}
	r := &Reader{config: config, guard: guard, wire: guard.transport(), pdf: newPDFEngine(config.DataDir), memory: newMemoryBound()}
	if config.Proxy != "" {
		if r.wire, err = newProxied(guard, config.Proxy); err != nil {
			return nil, err
		}
	}
	r.sites = newSites(r.wire, config)
	r.life, r.end = context.WithCancel(context.Background())
	return r, nil
}

// Close ends the fetches in flight, and frees connections and the PDF engine.
func (r *Reader) Close() error {
	r.end()
	r.working.Lock()
	defer r.working.Unlock()
	r.wire.CloseIdleConnections()
	return r.pdf.close()
}

// File reads a file in the format that its name's extension gives. The
// document's URL is name. Errors hold a *research.Problem.
func (r *Reader) File(ctx context.Context, name string, data []byte) (doc evidence.Document, err error) {
	open := func() ([]byte, error) { return data, nil }
	err = r.Load(ctx, name, int64(len(data)), open, func(d evidence.Document) { doc = d })
	return doc, err
}

// Load is File for a file that is not in memory yet. It calls open when there is room for size
// bytes, and returns its error as it is. Other large files wait until use has returned.
func (r *Reader) Load(ctx context.Context, name string, size int64, open func() ([]byte, error), use func(evidence.Document)) error {
	f := formatOfName(name)
	if size > int64(f.maxBytes()) {
		return unreadable(name, tooLarge(f.maxBytes()))
	}
	if err := r.prepare(ctx, f); err != nil {
		return unreadable(name, err)
	}
	leaveRoom, err := r.memory.room(ctx, size)
	if err != nil {
		return unreadable(name, err)
	}
	defer leaveRoom()
	data, err := open()
	if err != nil {
		return err
	}
	endTurn, err := r.memory.turn(ctx, f, data)
	if err != nil {
		return unreadable(name, err)
	}
	defer endTurn()
	doc, err := r.parse(ctx, f, data, "")
	if err != nil {
		return unreadable(name, err)
	}
	doc.Source.URL = name
	doc.Source.Title = cmp.Or(doc.Source.Title, squeeze(strings.TrimSuffix(path.Base(name), path.Ext(name))))
	use(doc)
	return nil
}

// prepare starts the PDF engine if the format needs it. Compiling it takes as much memory as a huge file, so it has a turn of its own.
func (r *Reader) prepare(ctx context.Context, f format) error {
	if f != formatPDF || r.pdf.hasStarted() {
		return nil
	}
	endTurn, err := r.memory.hugeTurn(ctx)
	if err != nil {
		return err
	}
	defer endTurn()
	return r.pdf.awaitStart(ctx)
}

// parse reads data, whose Content-Type is empty unless a server sent one.
func (r *Reader) parse(ctx context.Context, f format, data []byte, contentType string) (doc evidence.Document, err error) {
	defer func() {
		if recover() != nil { // the parsers are fed by strangers, and one page must not end the process
			doc = evidence.Document{}
			err = errDamaged
		}
	}()
	switch {
	case f == formatUnknown:
		return doc, errFormat
	case len(data) > f.maxBytes():
		return doc, tooLarge(f.maxBytes())
	case len(data) == 0:
		return doc, errNoText
	case f == formatPDF:
		doc, err = r.pdf.read(ctx, data)
	case f == formatDOCX:
		doc, err = readDOCX(data)
	case f == formatXLSX:
		doc, err = readXLSX(data)
	case f == formatPPTX:
		doc, err = readPPTX(data)
	default:
		doc, err = parseText(f, data, contentType)
	}
	if err == nil && len(doc.Blocks) == 0 {
		err = errNoText
	}
	if err != nil {
		return evidence.Document{}, err
	}
	if f != formatXLSX { // A sheet is cited by its heading, which must be the only one.
		headArticles(doc.Blocks)
		headWithStatus(doc.Blocks)
	}
	dropFootnoteMarks(doc.Blocks)
	doc.Source.Title = titleOf(doc, f)
	doc.Source.Date = cmp.Or(dateline(doc.Blocks), doc.Source.Date)
	return doc, nil
}

// ErrNotTried comes with a Problem that is no fault of the page or file. Do not remember it as unreadable.
var ErrNotTried = errors.New("not tried")

// A reason says why something could not be read, in words that are safe to show.
type reason string

func (r reason) Error() string { return string(r) }

const (
	errFormat      reason = "its format is not supported; use HTML, PDF, DOCX, XLSX, PPTX, Markdown, text or CSV"
	errNoText      reason = "it has no text"
	errDamaged     reason = "it is damaged, or is not in the format that its name says; save it again"
	errSlow        reason = "it took too long to read"
	errTooMuchText reason = "it holds too much text; split it into smaller files"
	errNested      reason = "its markup is nested too deeply"
)

func tooLarge(limit int) reason {
	return reason(fmt.Sprintf("it is larger than %d MB; split it into smaller files", limit>>20))
}

// unreadable makes the Problem for err. Only a reason's words are shown:
// other errors may quote a redirect's address, or the document.
func unreadable(subject string, err error) error {
	problem := &research.Problem{Cause: research.CauseUnreadable, Subject: subject, Detail: string(reasonFor(err))}
	if errors.Is(err, errWithdrawn) {
		return fmt.Errorf("%w (%w)", problem, research.ErrGone)
	}
	if errors.Is(err, errNotFound) {
		return fmt.Errorf("%w (%w)", problem, research.ErrNoSuchPage)
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w (%w, %w)", problem, ErrNotTried, context.Canceled)
	}
	if errors.Is(err, errPDFEngine) {
		return fmt.Errorf("%w (%w)", problem, ErrNotTried)
	}
	return problem
}
