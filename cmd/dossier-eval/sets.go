package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dossier/research/evidence"
)

// maxLine is far above a whole article on one line.
const maxLine = 64 << 20

// A record is one line of a data file.
type record interface {
	id() string
	// missing names a field that the line needs and lacks, if any.
	missing() string
}

// load reads a JSON Lines file, and refuses it at the first line that cannot be scored.
func load[T record](path string) (records []T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, usageError{err}
	}
	defer f.Close()
	lines := bufio.NewScanner(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	seen := map[string]bool{}
	for n := 1; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var r T
		switch err := json.Unmarshal(lines.Bytes(), &r); {
		case err != nil:
			return nil, usagef("%s, line %d: each line must be one JSON object: %w", path, n, err)
		case r.id() == "" || seen[r.id()]:
			return nil, usagef("%s, line %d: give it an id of its own", path, n)
		case r.missing() != "":
			return nil, usagef("%s, line %d: it needs the field %q", path, n, r.missing())
		}
		seen[r.id()] = true
		records = append(records, r)
	}
	if err := lines.Err(); err != nil {
		return nil, usagef("%s: %w", path, err)
	}
	if len(records) == 0 {
		return nil, usagef("%s has no items", path)
	}
	return records, nil
}

// A set is one file's items, and how to score one. A failed item's result holds what was known by then.
type set[T record, R any] struct {
	name  string
	items []T
	score func(T) (R, error)
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// draw is a random number that depends on the seed and the id alone.
func (s *session) draw(id string) string { return evidence.Hash(fmt.Sprint(s.Seed), id) }

// sample keeps s.Sample items, taking from each set in turn.
func sample[T record, R any](s *session, sets []set[T, R]) {
	if s.Sample == 0 {
		return
	}
	counts := make([]int, len(sets))
	left := s.Sample
	for grew := true; grew; {
		grew = false
		for i := range sets {
			if left > 0 && counts[i] < len(sets[i].items) {
				counts[i]++
				left--
				grew = true
			}
		}
	}
	for i, one := range sets {
		slices.SortFunc(one.items, func(a, b T) int { return cmp.Compare(s.draw(a.id()), s.draw(b.id())) })
		sets[i].items = one.items[:counts[i]]
	}
}

// An outcome is a line of the output file.
type outcome[R any] struct {
	Set    string `json:"set"`
	ID     string `json:"id"`
	Error  string `json:"error,omitempty"`
	Result R      `json:"result"`
}

// evaluate scores the items of all sets together, and prints a table of the measures.
func evaluate[T record, R any](s *session, sets []set[T, R], measures []measure[R]) (err error) {
	sample(s, sets)
	file, err := os.Create(cmp.Or(s.Output, os.DevNull))
	if err != nil {
		return usageError{err}
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)

	var (
		mu       sync.Mutex
		failed   int
		g        errgroup.Group
		outcomes = make([][]outcome[R], len(sets))
	)
	g.SetLimit(int(s.Parallel))
	for i, one := range sets {
		outcomes[i] = make([]outcome[R], len(one.items))
		for j, item := range one.items {
			g.Go(func() (err error) {
				o := outcome[R]{Set: one.name, ID: item.id()}
				if s.ctx.Err() == nil {
					o.Result, err = one.score(item)
				}
				if s.ctx.Err() != nil {
					return errors.New("interrupted before every item was scored")
				}
				mu.Lock()
				defer mu.Unlock()
				if err != nil {
					failed++
					o.Error = err.Error()
					fmt.Fprintf(s.notes, "%s %q failed: %s\n", o.Set, o.ID, o.Error)
				}
				outcomes[i][j] = o
				return lines.Encode(o)
			})
		}
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if err := tabulate(s.out, outcomes, measures); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("items that failed, and count as wrong: %d", failed)
}
