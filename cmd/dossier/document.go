package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/phrase"
	"dossier/research/read"
)

var checkFilePhrase = phrase.Text{En: "Check the claims of this document", Ja: "この資料の記述を検証してください"}

// file returns the path that check was given in place of a claim, if it was. A lone word with
// a document's extension is one even if there is no such file, so that a mistyped name is not searched for.
func (c checkCmd) file() (string, bool) {
	typed := strings.Join(c.Claim, " ")
	path := kong.ExpandPath(typed)
	info, err := os.Stat(path)
	looksLikeOne := !strings.Contains(typed, " ") && !strings.Contains(typed, "://") && filepath.Ext(typed) != "" && read.Supported(typed)
	return path, typed != "" && (err == nil && !info.IsDir() || looksLikeOne)
}

// checkFile reads the file at once, so that one that cannot be read costs nothing, and the result is in its language.
func (c checkCmd) checkFile(s *session, path string) error {
	reader, err := read.New(read.Config{})
	if err != nil {
		return err
	}
	doc, err := readPath(s.ctx, reader, path)
	reader.Close()
	if err != nil {
		return err
	}
	guess, _ := evidence.GuessLanguage(doc.Text())
	c.Lang = cmp.Or(c.Lang, guess)
	attached := []research.Attachment{{Name: filepath.Base(path), Ref: path}}
	return c.start(s, []string{checkFilePhrase.In(c.Lang)}, research.Request{Kind: research.KindCheck, Attachments: attached})
}

// Open reads the file that check was given. Its Ref is its path.
func (t *terminal) Open(ctx context.Context, a research.Attachment) (evidence.Document, error) {
	return readPath(ctx, t.reader, a.Ref)
}

func readPath(ctx context.Context, reader *read.Reader, path string) (evidence.Document, error) {
	file, err := os.Open(path)
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, read.MaxFileBytes+1)) // one byte more, so that the reader refuses it
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return evidence.Document{}, &research.Problem{Cause: research.CauseUnreadable, Subject: path, Detail: failure.Err.Error()}
	}
	return reader.File(ctx, filepath.Base(path), data)
}
