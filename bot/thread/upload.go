package thread

import (
	"cmp"
	"time"

	"dossier/bot/api"
)

// shareLag is longer than Slack takes to show a file whose upload is complete.
const shareLag = 30 * time.Second

// upload attaches files in Slack's three steps. Their IDs are stored before
// the last, which Slack carries out once for any file, so repeating it is safe.
func (p *pass) upload(post post, s *slot) error {
	if s.Unanswered {
		return p.resumeUpload(s)
	}
	err := p.sendBytes(post, s)
	if err == nil {
		s.Unanswered = true
		s.Written = time.Now()
		err = p.completeUpload(s)
	}
	code := api.Refusal(err)
	if code == "" {
		s.Unanswered = s.Unanswered && !api.IsLater(err)
		return err
	}
	s.Files = nil
	s.Unanswered = false
	obstacle := api.ObstacleOf(code)
	if obstacle == api.NotInChannel || obstacle == api.NoThread {
		return p.giveUp(post.Key, code)
	}
	p.Log.Warn("Slack refused an upload", "run", p.run.ID, "post", post.Key, "code", code)
	if post.fileName != "" {
		s.Forbidden = true
		s.Code = code
		return api.Later(0)
	}
	// Slack does not say which file it objects to, so each is tried alone.
	files, err := post.Files()
	for _, file := range files {
		s.Separate = append(s.Separate, file.Name)
	}
	return cmp.Or[error](err, api.Later(0))
}

// resumeUpload deals with an upload whose last step went unanswered.
func (p *pass) resumeUpload(s *slot) error {
	ts, err := p.sharedAt(s)
	if err != nil {
		return err
	}
	if ts != "" {
		return p.recordShared(s)
	}
	if err := p.completeUpload(s); api.Refusal(err) == "" {
		return err
	}
	if time.Since(s.Written) < shareLag { // It was probably completed, and is not showing yet.
		return api.Later(500 * time.Millisecond)
	}
	// It was never completed and has expired, so it starts again.
	s.Files = nil
	s.Unanswered = false
	return api.Later(0)
}

// sendBytes hands Slack the files that it does not have yet.
func (p *pass) sendBytes(post post, s *slot) error {
	if err := p.slack.Paused("files.getUploadURLExternal"); err != nil {
		return err
	}
	files, err := post.Files()
	if err != nil {
		return err
	}
	for _, file := range files[min(len(s.Files), len(files)):] {
		id, err := p.slack.SendFile(p.ctx, file.Name, file.Data)
		if err != nil {
			return err
		}
		s.Files = append(s.Files, api.File{ID: id, Name: file.Name})
	}
	return nil
}

func (p *pass) completeUpload(s *slot) error {
	if err := p.save(); err != nil {
		return err
	}
	if err := p.slack.ShareFiles(p.ctx, s.Channel, s.Thread, s.Files); err != nil {
		return err
	}
	return p.recordShared(s)
}

func (p *pass) recordShared(s *slot) error {
	s.Shared = true
	s.Unanswered = false
	return p.save()
}

// sharedAt returns the timestamp of the message that carries a slot's files, or "" if Slack shows none.
func (p *pass) sharedAt(s *slot) (string, error) {
	ts, err := p.slack.SharedAt(p.ctx, s.Channel, s.Thread, s.Files[0].ID)
	return ts, api.UnlessRefused(err)
}

// removeFiles deletes a slot's files, and leaves it holding the message that carried them.
func (p *pass) removeFiles(key string, s *slot) (err error) {
	if s.TS == "" {
		s.TS, err = p.sharedAt(s)
		if err != nil {
			return err
		}
	}
	for ; len(s.Files) > 0; s.Files = s.Files[1:] {
		if err := p.deleted(key, p.slack.DeleteFileContext(p.ctx, s.Files[0].ID)); err != nil {
			return err
		}
	}
	s.Unanswered = false
	return nil
}
