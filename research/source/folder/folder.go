// Package folder searches a folder of documents through a persistent index,
// which follows the folder as files are added, changed and deleted.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
	"dossier/research/wording"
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

	unread atomic.Pointer[Unread]

	mu     sync.Mutex
	latest *scan // running or finished
}

// Progress is told of each file that has been read, one call at a time. total counts the new and changed files.
type Progress func(done, total int)

// A scan is one pass that brings the index into line with the folder.
type scan struct {
	began time.Time
	done  chan struct{}
	// These are set before done is closed.
	err       error
	goodUntil time.Time
}

// serves is true of a scan that is still running, or recent enough for a search that was asked at this time.
func (s *scan) serves(asked time.Time, fresh bool) bool {
	select {
	case <-s.done:
		return !s.began.Before(asked) || !fresh && asked.Before(s.goodUntil)
	default:
		return true
	}
}

// Open returns the index of dir, kept under dataDir. It only checks that the
// folder has a document: the reading waits for Build, or the first search.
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
	var passedOver []file
	walk(root, func(f file) bool {
		found = f.isDocument()
		passedOver = append(passedOver, f)
		return !found
	})
	if !found {
		return nil, emptyProblem(x.dir, unreadOf(passedOver))
	}
	x.unread.Store(new(Unread))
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

// Build brings the index up to date. A search would do that too, but in silence and in its run's time.
func (x *Index) Build(ctx context.Context, progress Progress) error {
	return x.current(ctx, true, progress, func() error { return nil })
}

// Search returns the passages that match query, best first. With fresh, it
// sees every change made before the call; without, it may be a moment behind.
func (x *Index) Search(ctx context.Context, query string, limit int, fresh bool) (hits []evidence.Hit, err error) {
	err = x.current(ctx, fresh, nil, func() error {
		hits, err = x.store.search(ctx, query, limit)
		return err
	})
	return hits, err
}

// Whole returns every passage, by path and then in document order. It returns none if there are more than limit.
func (x *Index) Whole(ctx context.Context, limit int) (passages []evidence.Passage, err error) {
	err = x.current(ctx, false, nil, func() error {
		passages, err = x.store.whole(ctx, limit)
		return err
	})
	return passages, err
}

// ChangedSince returns the documents that were written after a time, newest first, with only their paths.
func (x *Index) ChangedSince(ctx context.Context, since time.Time) ([]evidence.Source, error) {
	root, err := x.openRoot()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var files []file
	walk(root, func(f file) bool {
		if f.isDocument() && f.changed.After(since) {
			files = append(files, f)
		}
		return ctx.Err() == nil
	})
	slices.SortStableFunc(files, func(a, b file) int { return b.changed.Compare(a.changed) })
	var sources []evidence.Source
	for _, f := range files {
		sources = append(sources, evidence.Source{URL: f.path, Provider: Provider, Private: true})
	}
	return sources, ctx.Err()
}

// Layout returns the headings of a document, or research.ErrGone.
func (x *Index) Layout(ctx context.Context, path string) (headings []string, err error) {
	err = x.current(ctx, false, nil, func() error {
		headings, err = x.store.headings(ctx, path)
		return err
	})
	return headings, err
}

// Unread says what the last scan did not read.
func (x *Index) Unread() Unread { return *x.unread.Load() }

// current runs query on an index that is up to date. One that turns out damaged is built again.
func (x *Index) current(ctx context.Context, fresh bool, progress Progress, query func() error) error {
	err := x.refresh(ctx, fresh, progress)
	if err == nil {
		err = query()
	}
	if !isDamage(err) {
		return err
	}
	x.store.suspect()
	if err := x.refresh(ctx, true, progress); err != nil {
		return err
	}
	return query()
}

// refresh waits for a scan that is recent enough, and starts one if there is none.
func (x *Index) refresh(ctx context.Context, fresh bool, progress Progress) error {
	asked := time.Now()
	for {
		s := x.scanFor(asked, fresh, progress)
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

func (x *Index) scanFor(asked time.Time, fresh bool, progress Progress) *scan {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.latest != nil && x.latest.serves(asked, fresh) {
		return x.latest
	}
	s := &scan{began: time.Now(), done: make(chan struct{})}
	x.latest = s
	s.err = x.life.Err()
	if s.err != nil {
		close(s.done)
		return s
	}
	x.scans.Go(func() {
		defer close(s.done)
		s.goodUntil, s.err = x.update(x.life, progress)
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

// emptyProblem is that of a folder with no file that can be read.
func emptyProblem(dir string, unread Unread) error {
	why := wording.SkippedText(unread.Skipped, "en")
	if len(unread.Failed) > 0 {
		why += fmt.Sprintf(" For example, %s: %s.", unread.Failed[0].Subject, unread.Failed[0].Detail)
	}
	return inputProblem("The documents folder %s has no file that can be read. %s Add documents, or choose another folder.", dir, why)
}

func inputProblem(format string, args ...any) error {
	return &research.Problem{Cause: research.CauseInput, Detail: fmt.Sprintf(format, args...)}
}
