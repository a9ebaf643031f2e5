package folder

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
)

const (
	// restFactor keeps listing the folder to a fiftieth of the time: a small folder
	// is looked at for nearly every search, and 10,000 files every few seconds.
	restFactor = 50
	maxRest    = time.Minute
	// batchPassages is about a quarter of a second's writing, for which other processes wait.
	batchPassages = 3000
	maxWorkers    = 8
)

// An entry is a file as it goes into the index.
type entry struct {
	file
	source   evidence.Source
	headings []string
	passages []evidence.Passage
	terms    []string // of each passage, with spaces between
}

// update brings the index into line with the folder, and returns until when it may be taken to be so.
func (x *Index) update(ctx context.Context, progress Progress) (time.Time, error) {
	root, err := x.openRoot()
	if err != nil {
		return time.Time{}, err
	}
	defer root.Close()
	if err := x.store.open(ctx); err != nil {
		return time.Time{}, err
	}
	began := time.Now()
	gone, err := x.store.stamps(ctx)
	if err != nil {
		return time.Time{}, err
	}
	var changed, passedOver []file
	documents := 0
	walk(root, func(f file) bool {
		if !f.isDocument() {
			passedOver = append(passedOver, f)
			return true
		}
		documents++
		if gone[f.path] != f.stamp {
			changed = append(changed, f)
		}
		delete(gone, f.path)
		return ctx.Err() == nil
	})
	if err := ctx.Err(); err != nil { // the walk was cut short, so gone is wrong
		return time.Time{}, err
	}
	rest := min(restFactor*time.Since(began), maxRest)

	if err := x.store.remove(ctx, slices.Collect(maps.Keys(gone))); err != nil {
		return time.Time{}, err
	}
	if err := x.index(ctx, root, changed, progress); err != nil {
		return time.Time{}, err
	}
	rejected, err := x.store.unread(ctx)
	if err != nil {
		return time.Time{}, err
	}
	unread := unreadOf(append(passedOver, rejected...))
	x.unread.Store(&unread)
	if documents == len(rejected) {
		return time.Time{}, emptyProblem(x.dir, unread)
	}
	return time.Now().Add(rest), nil
}

// index reads files on every core, and stores them in batches, so that an interrupted scan keeps its work.
func (x *Index) index(ctx context.Context, root *os.Root, files []file, progress Progress) error {
	b := &batch{store: x.store, total: len(files), progress: progress}
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	for _, f := range files {
		if working.Err() != nil {
			break
		}
		group.Go(func() error { return x.indexFile(working, root, f, b) })
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	return x.store.put(ctx, b.entries)
}

// indexFile adds a file to the batch, or else why it was not read. Only the index's own failure is an error.
func (x *Index) indexFile(ctx context.Context, root *os.Root, f file, b *batch) error {
	var stored error
	// The document is stored inside the reader's memory bound, or large ones would pile up before the one writer.
	err := x.load(ctx, root, f.path, func(doc evidence.Document) { stored = b.add(ctx, entryOf(f, doc)) })
	if err == nil || ctx.Err() != nil { // an interruption is not the file's fault
		return cmp.Or(stored, ctx.Err())
	}
	excluded, isExcluded := errors.AsType[exclusion](err)
	problem, isProblem := errors.AsType[*research.Problem](err)
	switch {
	case isExcluded:
		f.skipped = research.SkipKind(excluded)
	case isProblem:
		f.problem = problem.Detail
	default:
		f.problem = whyNot(err)
	}
	if !isExcluded && !isProblem || errors.Is(err, read.ErrNotTried) {
		f.stamp = "" // it may be read next time although it has not changed
	}
	return b.add(ctx, entry{file: f})
}

func entryOf(f file, doc evidence.Document) entry {
	e := entry{file: f, source: doc.Source, headings: doc.Headings(), passages: doc.Passages()}
	for _, p := range e.passages {
		about := p.Headings
		if !slices.Contains(about, e.source.Title) {
			about = append([]string{e.source.Title}, about...)
		}
		e.terms = append(e.terms, strings.Join(evidence.IndexTokens(strings.Join(about, "\n")+"\n"+p.Columns+"\n"+p.Text), " "))
	}
	return e
}

// A batch gathers entries from several workers, and stores them when there are enough.
type batch struct {
	store    *store
	total    int
	progress Progress // may be nil

	mu       sync.Mutex
	entries  []entry
	passages int
	done     int
}

func (b *batch) add(ctx context.Context, e entry) error {
	return b.store.put(ctx, b.takeIfFull(e))
}

func (b *batch) takeIfFull(e entry) []entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done++
	if b.progress != nil {
		b.progress(b.done, b.total)
	}
	b.entries = append(b.entries, e)
	b.passages += 1 + len(e.passages)
	if b.passages < batchPassages {
		return nil
	}
	full := b.entries
	b.entries = nil
	b.passages = 0
	return full
}
