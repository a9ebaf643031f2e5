package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
)

// An exclusion is the error of a file that could be read, and must not be.
type exclusion research.SkipKind

func (exclusion) Error() string {
	return "it is ignored by git, holds credentials or is Dossier's own output, so it is not a source"
}

// Read reads a document as it is now. It returns research.ErrGone if the
// folder is there and the file is not.
func (x *Index) Read(ctx context.Context, path string) (doc evidence.Document, err error) {
	root, err := x.openRoot()
	if err != nil {
		return doc, err
	}
	defer root.Close()
	if !fs.ValidPath(strings.ToValidUTF8(path, "_")) || slices.ContainsFunc(strings.Split(path, "/"), isHidden) {
		return doc, fileProblem(path, "it is hidden, or outside the documents folder")
	}
	rules := newRules(root)
	excluded := cmp.Or(rules.excludePath(path, false), rules.excludeTarget(path))
	if excluded != "" {
		return doc, fileProblem(path, whyNot(exclusion(excluded)))
	}
	err = x.load(ctx, root, path, func(d evidence.Document) { doc = d })
	_, isProblem := errors.AsType[*research.Problem](err)
	switch {
	case err == nil || isProblem:
		return doc, err
	case errors.Is(err, fs.ErrNotExist):
		return doc, fmt.Errorf("%s: %w", path, research.ErrGone)
	}
	return doc, fileProblem(path, whyNot(err))
}

// load hands a file's document to use. Its error is the reader's Problem, an exclusion, or the file system's.
func (x *Index) load(ctx context.Context, root *os.Root, path string, use func(evidence.Document)) error {
	info, err := root.Stat(path)
	if err != nil {
		return err
	}
	open := func() ([]byte, error) {
		data, err := contents(root, path)
		if err != nil {
			return nil, err
		}
		excluded := excludeContents(path, data)
		if excluded != "" {
			return nil, exclusion(excluded)
		}
		return data, nil
	}
	return x.reader.Load(ctx, path, info.Size(), open, func(doc evidence.Document) {
		doc.Source.Provider = Provider
		doc.Source.Private = true
		use(doc)
	})
}

func contents(root *os.Root, path string) ([]byte, error) {
	info, err := root.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, fs.ErrInvalid
	}
	f, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, min(info.Size(), read.MaxFileBytes+1))
	_, err = io.ReadFull(f, data)
	return data, err
}

func fileProblem(path, why string) error {
	return &research.Problem{Cause: research.CauseUnreadable, Subject: path, Detail: why}
}

// whyNot explains an exclusion, or a failure of the file system.
func whyNot(err error) string {
	_, isExcluded := errors.AsType[exclusion](err)
	switch {
	case isExcluded:
		return err.Error()
	case errors.Is(err, fs.ErrPermission):
		return "this user may not read it; change its permissions"
	}
	return "it could not be opened as a file within the documents folder"
}
