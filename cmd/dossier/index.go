package main

import (
	"context"
	"slices"
	"time"

	"dossier/cmd/internal/app"
	"dossier/research/source/folder"
	"dossier/research/wording"
)

const (
	// manyFiles are worth a word at once. Fewer are mentioned only if they turn out to be slow.
	manyFiles = 200
	// progressEvery is how often a file or a log gains a line of progress. A terminal's line is redrawn more often.
	progressEvery = 5 * time.Second
	redrawEvery   = 200 * time.Millisecond
	// maxNamedFiles keeps a folder of broken files from filling the screen. The rest are counted.
	maxNamedFiles = 20
)

// buildIndex brings the folder's index up to date, if the folder is a source, so that no run spends its time on that.
func buildIndex(ctx context.Context, sources *app.Sources, every time.Duration, show folder.Progress) error {
	_, private := sources.Library.Providers()
	if !slices.Contains(private, folder.Provider) {
		return nil
	}
	next := time.Now().Add(time.Second)
	shown := false
	return sources.Folder.Build(ctx, func(done, total int) {
		if done == 1 && total >= manyFiles || done == total && shown || time.Now().After(next) {
			show(done, total)
			shown = true
			next = time.Now().Add(every)
		}
	})
}

// indexHere builds the index with a line of progress in the terminal.
// Only an interruption is an error: a search reports any other fault, and may have other sources.
func (s *session) indexHere(sources *app.Sources, lang string) error {
	screen := newTerminal(s.notes, false)
	defer screen.endStatus()
	every := progressEvery
	if screen.columns > 0 {
		every = redrawEvery
	}
	_ = buildIndex(s.ctx, sources, every, func(done, total int) {
		screen.mu.Lock()
		defer screen.mu.Unlock()
		screen.showStatus(indexingPhrase.In(lang, done, total), "")
	})
	return s.ctx.Err()
}

// indexForBot builds the index before the bot takes requests, and tells the operator what was not read.
// A fault is only logged, since the folder may be mended while the bot runs.
func indexForBot(ctx context.Context, a *app.App) {
	err := buildIndex(ctx, a.Sources, progressEvery, func(done, total int) {
		a.Log.Info("indexing the documents folder", "done", done, "total", total)
	})
	if err != nil && ctx.Err() == nil {
		a.Log.Warn(sentence(err))
	}
	for _, line := range unreadLines(a.Sources) {
		a.Log.Warn(line)
	}
}

// unreadLines tell the operator what the folder's last scan did not read.
func unreadLines(sources *app.Sources) (lines []string) {
	if sources.Folder == nil {
		return nil
	}
	unread := sources.Folder.Unread()
	if len(unread.Skipped) > 0 {
		lines = append(lines, wording.SkippedText(unread.Skipped, "en"))
	}
	for _, gap := range unread.Failed[:min(len(unread.Failed), maxNamedFiles)] {
		lines = append(lines, wording.GapText(gap, "en"))
	}
	return lines
}
