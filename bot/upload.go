package bot

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/view"
)

// shareLag is longer than Slack takes to show a file whose upload is complete.
const shareLag = 30 * time.Second

// upload attaches files in Slack's three steps. Their IDs are stored before
// the last, which Slack carries out once for any file, so repeating it is safe.
func (r *reconciler) upload(post view.Post, s *slot) error {
	unanswered := s.Unanswered
	var err error
	if unanswered {
		var ts string
		if ts, err = r.sharedAt(s); ts != "" {
			s.Shared, s.Unanswered = true, false
			return r.save()
		}
	} else {
		err = r.sendBytes(post, s)
	}
	if err == nil {
		err = r.complete(s)
	}
	switch code := refusal(err); {
	case code == "" && err == nil:
		s.Shared, s.Unanswered = true, false
		return r.save()
	case code == "":
		s.Unanswered = s.Unanswered && (unanswered || !errors.As(err, new(later)))
		return err
	case unanswered && time.Since(s.Written) < shareLag: // it was probably completed, and is not showing yet
		return later(500 * time.Millisecond)
	}
	s.Files, s.Unanswered = nil, false
	switch code := refusal(err); {
	case unanswered: // it never was, and has expired
		return later(0)
	case code == "thread_not_found":
		return r.threadIsGone(s)
	case slices.Contains([]string{"channel_not_found", "not_in_channel", "is_archived"}, code):
		r.declined(post.Key, s, err)
	default:
		r.log.Warn("Slack declined an upload", "run", r.run.ID, "error", err)
		s.Forbidden = true
	}
	return nil
}

// sendBytes hands Slack the files that it does not have yet.
func (r *reconciler) sendBytes(post view.Post, s *slot) error {
	const allowance = "files.getUploadURLExternal"
	if err := r.api.pause(allowance); err != nil {
		return err
	}
	files, err := post.Files()
	if err != nil {
		return err
	}
	for _, file := range files[min(len(s.Files), len(files)):] {
		var target *slack.GetUploadURLExternalResponse
		err := r.do(allowance, func() (err error) {
			target, err = r.api.GetUploadURLExternalContext(r.ctx, slack.GetUploadURLExternalParameters{FileName: file.Name, FileSize: len(file.Data)})
			return err
		})
		if err != nil {
			return err
		}
		err = r.do("upload", func() error {
			return r.api.UploadToURL(r.ctx, slack.UploadToURLParameters{UploadURL: target.UploadURL, Filename: file.Name, Reader: bytes.NewReader(file.Data)})
		})
		if err != nil {
			return err
		}
		s.Files = append(s.Files, sharedFile{target.FileID, file.Name})
	}
	return nil
}

func (r *reconciler) complete(s *slot) error {
	if !s.Unanswered {
		s.Unanswered, s.Written = true, time.Now()
	}
	if err := r.save(); err != nil {
		return err
	}
	files := make([]slack.FileSummary, len(s.Files))
	for i, file := range s.Files {
		files[i] = slack.FileSummary{ID: file.ID, Title: file.Name}
	}
	return r.do("files.completeUploadExternal", func() error {
		_, err := r.api.CompleteUploadExternalContext(r.ctx, slack.CompleteUploadExternalParameters{Files: files, Channel: s.Channel, ThreadTimestamp: s.Thread})
		return err
	})
}

// sharedAt returns the timestamp of the message that carries a slot's files, or "" if Slack shows none.
func (r *reconciler) sharedAt(s *slot) (string, error) {
	file, err := r.fileInfo(r.ctx, r.do, s.Files[0].ID)
	if refusal(err) != "" {
		return "", nil
	} else if err != nil {
		return "", err
	}
	for _, share := range slices.Concat(file.Shares.Public[s.Channel], file.Shares.Private[s.Channel]) {
		if share.ThreadTs == s.Thread {
			return share.Ts, nil
		}
	}
	return "", nil
}

// removeFiles deletes a slot's files, and leaves it holding the message that carried them.
func (r *reconciler) removeFiles(s *slot) (err error) {
	if s.TS == "" {
		if s.TS, err = r.sharedAt(s); err != nil {
			return err
		}
	}
	for ; len(s.Files) > 0; s.Files = s.Files[1:] {
		err := r.do("files.delete", func() error { return r.api.DeleteFileContext(r.ctx, s.Files[0].ID) })
		if err != nil && refusal(err) == "" {
			return err
		}
	}
	s.Unanswered = false
	return nil
}
