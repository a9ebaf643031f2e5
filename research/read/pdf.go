package read

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"dossier/research/evidence"
)

const (
	maxPDFPages = 3000
	// pdfTimeout is about twice what that many dense pages take.
	pdfTimeout = 90 * time.Second
	// pdfMemoryPages is 512 MB, in WebAssembly's pages.
	pdfMemoryPages = 8192
	// pdfWorkers lets a short PDF pass a long one, and bounds the memory of all.
	pdfWorkers = 2
)

const (
	errScanned   reason = "it is a scanned PDF with no text; run OCR on it first"
	errPDFFonts  reason = "its fonts do not say which characters they draw; run OCR on it first"
	errPDFPages  reason = "it has more than 3,000 pages; split it into smaller files"
	errPDFEngine reason = "the PDF engine could not start"
)

// A pdfEngine is PDFium in a WebAssembly sandbox. It takes seconds and much
// memory to compile, so that waits for the first PDF.
type pdfEngine struct {
	dataDir string
	once    sync.Once
	ready   chan struct{} // closed once pool or err is set
	pool    pdfium.Pool
	err     error
	working sync.RWMutex       // read-locked by each read, so that close can wait for them
	life    context.Context    // ends the workers
	end     context.CancelFunc // ends life
}

func newPDFEngine(dataDir string) *pdfEngine {
	e := &pdfEngine{dataDir: dataDir, ready: make(chan struct{})}
	e.life, e.end = context.WithCancel(context.Background())
	return e
}

func (e *pdfEngine) start() {
	defer close(e.ready)
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCloseOnContextDone(true).WithMemoryLimitPages(pdfMemoryPages)
	if e.dataDir != "" {
		// Without the cache it is only slower.
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(e.dataDir, "pdf-engine")); err == nil {
			runtime = runtime.WithCompilationCache(cache)
		}
	}
	e.pool, e.err = webassembly.Init(webassembly.Config{
		Context: e.life, MaxIdle: pdfWorkers, MaxTotal: pdfWorkers, RuntimeConfig: runtime,
		FSConfig: wazero.NewFSConfig(), // the default would mount the host's root directory
		Stdout:   io.Discard, Stderr: io.Discard,
	})
}

// awaitStart starts the engine if it has not been started, and waits until that has succeeded or failed.
func (e *pdfEngine) awaitStart(ctx context.Context) error {
	e.once.Do(func() { go e.start() })
	select {
	case <-e.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *pdfEngine) hasStarted() bool {
	select {
	case <-e.ready:
		return true
	default:
		return false
	}
}

func (e *pdfEngine) close() error {
	e.end()
	e.once.Do(func() {
		e.err = context.Canceled
		close(e.ready)
	})
	<-e.ready
	e.working.Lock()
	defer e.working.Unlock()
	if e.err != nil {
		return nil //nolint:nilerr // it never started, or is closed already
	}
	e.err = context.Canceled
	return e.pool.Close()
}

func (e *pdfEngine) read(ctx context.Context, data []byte) (evidence.Document, error) {
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return evidence.Document{}, errDamaged
	}
	if err := e.awaitStart(ctx); err != nil {
		return evidence.Document{}, err
	}
	e.working.RLock()
	defer e.working.RUnlock()
	if e.err != nil {
		return evidence.Document{}, errPDFEngine
	}
	worker, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return evidence.Document{}, cmp.Or(ctx.Err(), error(errPDFEngine))
	}
	ctx, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	// Killing the worker interrupts even a page that would never end.
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(killed)
		_ = worker.Kill()
	})
	defer func() {
		if spare() {
			_ = worker.Close()
		} else {
			<-killed
		}
	}()
	doc, err := extract(ctx, worker, data)
	if err != nil {
		return doc, cmp.Or(ctx.Err(), e.life.Err(), err)
	}
	return doc, nil
}

func extract(ctx context.Context, worker pdfium.Pdfium, data []byte) (doc evidence.Document, err error) {
	// The title and the outline are read in place. Memory in the sandbox never shrinks, so the file is copied there only once.
	file, err := worker.OpenDocument(&requests.OpenDocument{FileReader: bytes.NewReader(data), FileReaderSize: int64(len(data))})
	if errors.Is(err, pdferrors.ErrPassword) {
		return doc, errLocked
	} else if err != nil {
		return doc, errDamaged
	}
	count, err := worker.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.Document})
	if err != nil {
		return doc, errDamaged
	}
	if count.PageCount > maxPDFPages {
		return doc, errPDFPages
	}
	meta := func(tag string) string {
		if text, err := worker.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: file.Document, Tag: tag}); err == nil {
			return squeeze(text.Value)
		}
		return ""
	}
	headings := map[string]int{}
	if outline, err := worker.GetBookmarks(&requests.GetBookmarks{Document: file.Document}); err == nil {
		noteHeadings(headings, outline.Bookmarks, 1)
	}
	doc.Source = evidence.Source{Title: meta("Title"), Date: pdfDate(meta("CreationDate"))}
	if _, err := worker.FPDF_CloseDocument(&requests.FPDF_CloseDocument{Document: file.Document}); err != nil {
		return doc, errDamaged
	}
	pages, err := readPages(newSandbox(worker), data, count.PageCount)
	if err != nil {
		return doc, err
	}
	doc.Blocks, err = pageBlocks(ctx, pages, headings)
	return doc, err
}

// readPages opens the file within the sandbox. Nothing is freed, since a worker's memory goes with it after one file.
func readPages(s *sandbox, data []byte, count int) ([]pdfPage, error) {
	address := s.allocate(len(data))
	copy(s.bytes(address, len(data)), data)
	document := s.handle("FPDF_LoadMemDocument", address, uint64(len(data)), 0)
	var form uint64
	if s.integer("FPDF_GetFormType", document) != 0 {
		// The form's environment is its version and a list of callbacks, which reading does not need.
		environment := s.allocate(bufferSize)
		clear(s.bytes(environment, bufferSize))
		s.bytes(environment, 1)[0] = 1
		form = s.handle("FPDFDOC_InitFormFillEnvironment", document, environment)
	}
	pages := make([]pdfPage, count)
	size := 0
	for i := range pages {
		drawn, err := readPage(s, document, form, i)
		if err != nil {
			return nil, err
		}
		pages[i] = pageOf(drawn)
		for _, f := range slices.Concat(pages[i].fragments, pages[i].asides) {
			size += len(f.text) + 8
		}
		if size > maxTextBytes {
			return nil, errTooMuchText
		}
	}
	return pages, nil
}

func noteHeadings(levels map[string]int, bookmarks []responses.GetBookmarksBookmark, level int) {
	for _, b := range bookmarks {
		if key := headingKey(squeeze(b.Title)); key != "" {
			levels[key] = min(level, 6)
		}
		noteHeadings(levels, b.Children, level+1)
	}
}
