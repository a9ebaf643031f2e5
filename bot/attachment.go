package bot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/phrase"
	"dossier/research/read"
)

func attachmentsOf(files []api.File) (attachments []research.Attachment) {
	for _, file := range files {
		attachments = append(attachments, research.Attachment{Name: cmp.Or(file.Name, file.ID), Ref: file.ID})
	}
	return attachments
}

var conversationName = phrase.Text{En: "The Slack thread", Ja: "Slack のスレッド"}

// conversationBefore stands for the messages above m in its thread. They are read only once the request is admitted.
func conversationBefore(m api.Message) research.Attachment {
	ref := m.Channel + " " + m.Thread + " " + m.TS
	return research.Attachment{Name: conversationName.In(languageOf(m.Text)), Ref: ref, Conversation: true}
}

func (b *Bot) conversation(ctx context.Context, a research.Attachment) ([]api.Message, error) {
	var channel, thread, end string
	if _, err := fmt.Sscan(a.Ref, &channel, &thread, &end); err != nil {
		return nil, err
	}
	all, err := b.slack.Messages(ctx, channel, thread, "")
	return slices.DeleteFunc(all, func(m api.Message) bool { return m.TS >= end }), err
}

// addThreadFiles gives a request the readable files above it, which "this PDF" may well mean.
func (b *Bot) addThreadFiles(ctx context.Context, request *research.Request) error {
	i := slices.IndexFunc(request.Attachments, func(a research.Attachment) bool { return a.Conversation })
	if i < 0 {
		return nil
	}
	before, err := b.conversation(ctx, request.Attachments[i])
	if api.UnlessRefused(err) != nil {
		return err
	}
	for _, m := range slices.Backward(before) {
		for _, file := range attachmentsOf(m.Files) {
			wanted := b.fromPerson(m) && read.Supported(file.Name) && !slices.Contains(request.Attachments, file)
			if wanted && len(request.Attachments) < research.MaxAttachments {
				request.Attachments = append(request.Attachments, file)
			}
		}
	}
	return nil
}

// Open implements research.Frontend.
func (b *Bot) Open(ctx context.Context, a research.Attachment) (evidence.Document, error) {
	unreadable := func(why string) error {
		return &research.Problem{Cause: research.CauseUnreadable, Subject: a.Name, Detail: why}
	}
	if a.Conversation {
		before, err := b.conversation(ctx, a)
		if err != nil {
			return evidence.Document{}, unreadable("Slack did not hand it over")
		}
		doc := evidence.Document{Source: evidence.Source{URL: a.Name, Title: a.Name}}
		for _, m := range before {
			text := strings.Join(strings.Fields(plain(m.Text, b.self.UserID)), " ")
			if text != "" {
				doc.Blocks = append(doc.Blocks, evidence.Block{Text: text})
			}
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
