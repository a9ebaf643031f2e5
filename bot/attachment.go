package bot

import (
	"bytes"
	"cmp"
	"context"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
)

func attachmentsOf(files []api.File) (attachments []research.Attachment) {
	for _, file := range files {
		attachments = append(attachments, research.Attachment{Name: cmp.Or(file.Name, file.ID), Ref: file.ID})
	}
	return attachments
}

// Open implements research.Frontend.
func (b *Bot) Open(ctx context.Context, a research.Attachment) (evidence.Document, error) {
	unreadable := func(why string) error {
		return &research.Problem{Cause: research.CauseUnreadable, Subject: a.Name, Detail: why}
	}
	if a.Conversation {
		doc, err := b.surroundings.read(ctx, a)
		if err != nil {
			return evidence.Document{}, unreadable("Slack did not hand it over")
		}
		return doc, nil
	}

	if !read.Supported(a.Name) {
		return b.config.Reader.File(ctx, a.Name, nil) // The reader's error lists the formats that it can read.
	}
	file, _, _, err := b.slack.GetFileInfoContext(ctx, a.Ref, 0, 0)
	switch {
	case err != nil:
		return evidence.Document{}, unreadable("Slack did not hand it over")
	case file.IsExternal:
		return evidence.Document{}, unreadable("it is kept outside Slack; attach a copy")
	}
	download := func() ([]byte, error) {
		data := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
		address := cmp.Or(file.URLPrivateDownload, file.URLPrivate)
		if b.slack.GetFileContext(ctx, address, data) != nil {
			return nil, unreadable("Slack did not hand it over")
		}
		return data.Bytes(), nil
	}
	var doc evidence.Document
	err = b.config.Reader.Load(ctx, a.Name, int64(file.Size), download, func(d evidence.Document) { doc = d })
	return doc, err
}
