package bot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/phrase"
	"dossier/research/read"
)

type sharedFile struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func messageOf(channel string, m slack.Message) message {
	files := make([]sharedFile, len(m.Files))
	for i, file := range m.Files {
		files[i] = sharedFile{file.ID, file.Name}
	}
	return message{Subtype: m.SubType, Channel: channel, User: m.User, BotID: m.BotID, Text: m.Text, TS: m.Timestamp, Thread: m.ThreadTimestamp, Files: files}
}

func attachmentsOf(files []sharedFile) (attachments []research.Attachment) {
	for _, file := range files {
		attachments = append(attachments, research.Attachment{Name: cmp.Or(file.Name, file.ID), Ref: file.ID})
	}
	return attachments
}

var conversationName = phrase.Text{En: "The Slack thread", Ja: "Slack のスレッド"}

// conversationBefore stands for the messages above m in its thread. They are read only once the request is admitted.
func conversationBefore(m message) research.Attachment {
	return research.Attachment{Name: conversationName.In(languageOf(m.Text)), Ref: m.Channel + " " + m.Thread + " " + m.TS, Conversation: true}
}

func (b *Bot) conversation(ctx context.Context, a research.Attachment) (before []message, err error) {
	var channel, thread, end string
	if _, err := fmt.Sscan(a.Ref, &channel, &thread, &end); err != nil {
		return nil, err
	}
	all, err := b.api.messages(ctx, b.api.patiently(ctx), channel, thread, "")
	for _, m := range all {
		if m.Timestamp < end {
			before = append(before, messageOf(channel, m))
		}
	}
	return before, err
}

// addThreadFiles gives a request the readable files above it, which "this PDF" may well mean.
func (b *Bot) addThreadFiles(ctx context.Context, request *research.Request) error {
	i := slices.IndexFunc(request.Attachments, func(a research.Attachment) bool { return a.Conversation })
	if i < 0 {
		return nil
	}
	before, err := b.conversation(ctx, request.Attachments[i])
	if err != nil && refusal(err) == "" {
		return err
	}
	for _, m := range slices.Backward(before) {
		for _, file := range attachmentsOf(m.Files) {
			if b.fromPerson(m) && read.Supported(file.Name) && !slices.Contains(request.Attachments, file) && len(request.Attachments) < research.MaxAttachments {
				request.Attachments = append(request.Attachments, file)
			}
		}
	}
	return nil
}

// Open implements research.Face.
func (b *Bot) Open(ctx context.Context, a research.Attachment) (evidence.Document, error) {
	unreadable := func(why string) (evidence.Document, error) {
		return evidence.Document{}, &research.Problem{Cause: research.CauseUnreadable, Subject: a.Name, Detail: why}
	}
	if a.Conversation {
		before, err := b.conversation(ctx, a)
		if err != nil {
			return unreadable("Slack did not hand it over")
		}
		doc := evidence.Document{Source: evidence.Source{URL: a.Name, Title: a.Name}}
		for _, m := range before {
			if text := strings.Join(strings.Fields(plain(m.Text, b.self.UserID)), " "); text != "" {
				doc.Blocks = append(doc.Blocks, evidence.Block{Text: text})
			}
		}
		return doc, nil
	}

	if !read.Supported(a.Name) {
		return b.config.Reader.File(ctx, a.Name, nil) // for the reader's own words on what it can read
	}
	file, err := b.fileInfo(ctx, b.api.patiently(ctx), a.Ref)
	switch {
	case err != nil:
		return unreadable("Slack did not hand it over")
	case file.IsExternal:
		return unreadable("it is kept outside Slack; attach a copy")
	}
	download := func() ([]byte, error) {
		data := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
		address := cmp.Or(file.URLPrivateDownload, file.URLPrivate)
		if b.api.call(ctx, "download", func() error { return b.api.GetFileContext(ctx, address, data) }) != nil {
			_, err := unreadable("Slack did not hand it over")
			return nil, err
		}
		return data.Bytes(), nil
	}
	var doc evidence.Document
	err = b.config.Reader.Load(ctx, a.Name, int64(file.Size), download, func(d evidence.Document) { doc = d })
	return doc, err
}

func (b *Bot) fileInfo(ctx context.Context, do caller, id string) (file *slack.File, err error) {
	err = do("files.info", func() (err error) {
		file, _, _, err = b.api.GetFileInfoContext(ctx, id, 0, 0)
		return err
	})
	return file, err
}
