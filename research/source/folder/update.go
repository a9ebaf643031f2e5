package folder

import (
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
func (x *Index) update(ctx context.Context) (time.Time, error) {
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
	var changed, failed []file
	documents := 0
	walk(root, func(f file) bool {
		if f.problem != "" {
			failed = append(failed, f)
			return true
		}
		if documents++; gone[f.path] != f.stamp {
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
	if err := x.index(ctx, root, changed); err != nil {
		return time.Time{}, err
	}
	unread, err := x.store.problems(ctx)
	if err != nil {
		return time.Time{}, err
	}
	x.setUnreadable(append(failed, unread...))
	switch documents {
	case 0:
		return time.Time{}, emptyProblem(x.dir)
	case len(unread):
		return time.Time{}, inputProblem("No file in the documents folder %s could be read. For example, %s: %s.", x.dir, unread[0].path, unread[0].problem)
	}
	return time.Now().Add(rest), nil
}

func (x *Index) setUnreadable(files []file) {
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	var gaps []research.Gap
	for _, f := range files {
		gaps = append(gaps, research.Gap{Kind: research.GapUnreadable, Subject: f.path, Detail: f.problem})
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.unreadable = gaps
}

// index reads files on every core, and stores them in batches, so that an interrupted scan keeps its work.
func (x *Index) index(ctx context.Context, root *os.Root, files []file) error {
	var mu sync.Mutex
	var batch []entry
	size := 0
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for _, f := range files {
		if working.Err() != nil {
			break
		}
		group.Go(func() error {
			e := x.entryFor(working, root, f)
			if err := working.Err(); err != nil { // an interruption is not the file's fault
				return err
			}
			var full []entry
			mu.Lock()
			batch = append(batch, e)
			if size += 1 + len(e.passages); size >= batchPassages {
				full, batch, size = batch, nil, 0
			}
			mu.Unlock()
			return x.store.put(working, full)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return x.store.put(ctx, batch)
}

func (x *Index) entryFor(ctx context.Context, root *os.Root, f file) entry {
	e := entry{file: f}
	data, err := contents(root, f.path)
	if err != nil {
		// The file system may answer next time although the file has not changed.
		e.stamp, e.problem = "", whyNot(err)
		return e
	}
	doc, err := x.parse(ctx, f.path, data)
	if err != nil {
		e.problem = research.ProblemOf(err).Detail
		if errors.Is(err, read.ErrNotTried) {
			e.stamp = ""
		}
		return e
	}
	e.source, e.headings, e.passages = doc.Source, doc.Headings(), doc.Passages()
	for _, p := range e.passages {
		about := p.Headings
		if !slices.Contains(about, doc.Source.Title) {
			about = append([]string{doc.Source.Title}, about...)
		}
		e.terms = append(e.terms, strings.Join(evidence.IndexTokens(strings.Join(about, "\n")+"\n"+p.Columns+"\n"+p.Text), " "))
	}
	return e
}
