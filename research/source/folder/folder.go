// Package folder searches a folder of documents through a persistent index,
// which follows the folder as files are added, changed and deleted.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
)

// Provider is the name that the folder's sources carry.
const Provider = "docs"

// An Index is a folder and what is known of it. It is safe for concurrent
// use, and any number of processes may keep one for the same folder.
type Index struct {
	dir    string
	reader *read.Reader
	store  *store

	// A scan may outlast the search that began it, but not the Index.
	life  context.Context
	end   context.CancelFunc
	scans sync.WaitGroup

	mu         sync.Mutex
	latest     *scan // running or finished
	unreadable []research.Gap
}

// A scan is one pass that brings the index into line with the folder.
type scan struct {
	began time.Time
	done  chan struct{}
	// These are set before done is closed.
	err       error
	goodUntil time.Time
}

// Open returns the index of dir, kept under dataDir. It only checks that the
// folder has a document: the reading waits for the first search.
func Open(dir, dataDir string, r *read.Reader) (*Index, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, folderProblem(dir, err)
	}
	x := &Index{dir: absolute, reader: r}
	root, err := x.openRoot()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	found := false
	walk(root, func(f file) bool {
		found = f.problem == ""
		return !found
	})
	if !found {
		return nil, emptyProblem(x.dir)
	}
	x.store = newStore(dataDir, x.dir)
	x.life, x.end = context.WithCancel(context.Background())
	return x, nil
}

// Close stops any scan, whose work so far is kept, and closes the index.
func (x *Index) Close() error {
	x.mu.Lock()
	x.end()
	x.mu.Unlock()
	x.scans.Wait()
	return x.store.close()
}

// Search returns the passages that match query, best first. With fresh, it
// sees every change made before the call; without, it may be a moment behind.
func (x *Index) Search(ctx context.Context, query string, limit int, fresh bool) (hits []evidence.Hit, err error) {
	err = x.current(ctx, fresh, func() error {
		hits, err = x.store.search(ctx, query, limit)
		return err
	})
	return hits, err
}

// Whole returns every passage, by path and then in document order. It returns none if there are more than limit.
func (x *Index) Whole(ctx context.Context, limit int) (passages []evidence.Passage, err error) {
	err = x.current(ctx, false, func() error {
		passages, err = x.store.whole(ctx, limit)
		return err
	})
	return passages, err
}

// Layout returns the headings of a document, or research.ErrGone.
func (x *Index) Layout(ctx context.Context, path string) (headings []string, err error) {
	err = x.current(ctx, false, func() error {
		headings, err = x.store.headings(ctx, path)
		return err
	})
	return headings, err
}

// Unreadable names the files that the last scan could not read, in order of path.
func (x *Index) Unreadable() []research.Gap {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Clone(x.unreadable)
}

// Read reads a document as it is now. It returns research.ErrGone if the
// folder is there and the file is not.
func (x *Index) Read(ctx context.Context, path string) (evidence.Document, error) {
	root, err := x.openRoot()
	if err != nil {
		return evidence.Document{}, err
	}
	defer root.Close()
	if !fs.ValidPath(strings.ToValidUTF8(path, "_")) || slices.ContainsFunc(strings.Split(path, "/"), isHidden) {
		return evidence.Document{}, fileProblem(path, "it is hidden, or outside the documents folder")
	}
	data, err := contents(root, path)
	if errors.Is(err, fs.ErrNotExist) {
		return evidence.Document{}, fmt.Errorf("%s: %w", path, research.ErrGone)
	} else if err != nil {
		return evidence.Document{}, fileProblem(path, whyNot(err))
	}
	return x.parse(ctx, path, data)
}

func (x *Index) parse(ctx context.Context, path string, data []byte) (evidence.Document, error) {
	doc, err := x.reader.File(ctx, path, data)
	doc.Source.Provider, doc.Source.Private = Provider, true
	return doc, err
}

var errTooLarge = fmt.Errorf("it is larger than %d MB; split it into smaller files", read.MaxFileBytes>>20)

func contents(root *os.Root, path string) ([]byte, error) {
	info, err := root.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, fs.ErrInvalid
	case info.Size() > read.MaxFileBytes:
		return nil, errTooLarge
	}
	f, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, read.MaxFileBytes+1))
}

// current runs query on an index that is up to date. One that turns out damaged is built again.
func (x *Index) current(ctx context.Context, fresh bool, query func() error) error {
	err := x.refresh(ctx, fresh)
	if err == nil {
		err = query()
	}
	if !isDamage(err) {
		return err
	}
	x.store.suspect()
	if err := x.refresh(ctx, true); err != nil {
		return err
	}
	return query()
}

// refresh waits for a scan that is recent enough, and starts one if there is none.
func (x *Index) refresh(ctx context.Context, fresh bool) error {
	asked := time.Now()
	for {
		s := x.scanFor(asked, fresh)
		select {
		case <-s.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if s.err != nil || !fresh || !s.began.Before(asked) {
			return s.err
		}
	}
}

func (x *Index) scanFor(asked time.Time, fresh bool) *scan {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.latest; s != nil {
		select {
		case <-s.done:
			if !s.began.Before(asked) || !fresh && asked.Before(s.goodUntil) {
				return s
			}
		default:
			return s
		}
	}
	s := &scan{began: time.Now(), done: make(chan struct{})}
	x.latest = s
	if s.err = x.life.Err(); s.err != nil {
		close(s.done)
		return s
	}
	x.scans.Go(func() {
		defer close(s.done)
		s.goodUntil, s.err = x.update(x.life)
	})
	return s
}

// openRoot opens the folder so that no path or link can lead out of it.
func (x *Index) openRoot() (*os.Root, error) {
	root, err := os.OpenRoot(x.dir)
	if err != nil {
		return nil, folderProblem(x.dir, err)
	}
	return root, nil
}

func folderProblem(dir string, err error) error {
	state := "is not a folder"
	if errors.Is(err, fs.ErrNotExist) {
		state = "does not exist"
	} else if errors.Is(err, fs.ErrPermission) {
		state = "may not be read by this user"
	}
	return inputProblem("The documents folder %s %s. Check --docs or DOSSIER_DOCS.", dir, state)
}

func emptyProblem(dir string) error {
	return inputProblem("The documents folder %s has no HTML, PDF, DOCX, Markdown, text or CSV files. Add some, or choose another folder.", dir)
}

func inputProblem(format string, args ...any) error {
	return &research.Problem{Cause: research.CauseInput, Detail: fmt.Sprintf(format, args...)}
}

func fileProblem(path, why string) error {
	return &research.Problem{Cause: research.CauseUnreadable, Subject: path, Detail: why}
}

// whyNot explains a failure of the file system.
func whyNot(err error) string {
	switch {
	case errors.Is(err, errTooLarge):
		return errTooLarge.Error()
	case errors.Is(err, fs.ErrPermission):
		return "this user may not read it; change its permissions"
	}
	return "it could not be opened as a file within the documents folder"
}
