package view

import (
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/render"
	"dossier/research/wording"
)

var (
	sharedBy   = words{En: "Asked by %s on %s. Shared by %s.", Ja: "依頼: %s さん（%s） · 共有: %s さん"}
	openThread = words{En: "Open the thread", Ja: "元のスレッドを開く"}
	cardFooter = words{
		En: "The full report is attached in the thread. Mention me there to ask about it.",
		Ja: "全文はスレッドの添付ファイルにあります。質問はスレッドでメンションしてください。"}
	shareTitle  = words{En: "Share the report", Ja: "レポートを共有"}
	shareTarget = words{En: "Channel", Ja: "チャンネル"}
	shareHint   = words{En: "One that you are in.", Ja: "参加しているチャンネルを選んでください。"}
	shareNote   = words{En: "Note", Ja: "コメント"}
	continueTo  = words{En: "Continue", Ja: "次へ"}
	confirmText = words{
		En: "%s comes from a private conversation or private sources. Share it, with its quotes, with everyone in %s?",
		Ja: "「%s」は非公開の会話または資料に基づいています。引用を含めて %s の全員に共有しますか？",
	}
)

// cards shows each share as the version that was shared, whatever became of the report since.
func (t *thread) cards() {
	for _, share := range t.run.Shares {
		var doc blocks.Doc
		doc.Title(share.Report.Title)
		if share.Note != "" {
			doc.Quote(blocks.Text(share.Note))
		}
		doc.Para(t.lead(share.Report)...)
		credit := t.line(sharedBy, blocks.User(t.run.Request.Requester), blocks.Text(day(t.run.Created)), blocks.User(share.By))
		if !t.run.Request.Place.Private && t.extras.Link != "" {
			credit = append(credit, blocks.Text(" "), blocks.Link(t.text(openThread), t.extras.Link))
		}
		doc.Para(credit...)
		if t.run.Digest {
			doc.Note(wording.DigestNotice(t.run.Language))
			doc.Note(t.text(cardFooter))
		} else {
			doc.Note(dotted(t.text(byAI), t.text(cardFooter)))
		}
		doc.Buttons(t.button(Evidence, evidenceLabel, Ref{Share: share.ID}))
		key := CardKey(share.ID)
		t.add(Post{Key: key, Channel: share.Channel, Text: share.Report.Title, Listen: true}, &doc)

		shared := t.run
		shared.Report = share.Report
		shared.Exchanges = nil
		shared.Shares = nil
		t.files(Post{Key: key + "/files", Channel: share.Channel, Under: key}, shared, render.Attached(shared))
	}
}

// ShareModal asks where a report should go. A private one is confirmed afterwards.
func ShareModal(run research.Run, private bool) slack.ModalViewRequest {
	v := voice(run.Language)
	channels := slack.NewOptionsSelectBlockElement(slack.OptTypeConversations, nil, ChannelField)
	channels.Filter = &slack.SelectBlockElementFilter{Include: []string{"public", "private"}, ExcludeExternalSharedChannels: true}
	var doc blocks.Doc
	doc.Heading(run.Report.Title)
	doc.Add(slack.NewInputBlock(ChannelField, blocks.Plain(v.text(shareTarget)), blocks.Plain(v.text(shareHint)), channels))
	doc.Add(v.textInput(shareNote, "", maxInput).WithOptional(true))
	if private {
		return v.form(Share, shareTitle, continueTo, Ref{Run: run.ID, Private: true}, &doc)
	}
	return v.form(Share, shareTitle, shareLabel, Ref{Run: run.ID}, &doc)
}

// ConfirmShareModal names the destination of a private report.
func ConfirmShareModal(run research.Run, channel, note string) slack.ModalViewRequest {
	v := voice(run.Language)
	var doc blocks.Doc
	doc.Para(v.line(confirmText, blocks.Bold(run.Report.Title), blocks.Channel(channel))...)
	doc.Add(v.textInput(shareNote, note, maxInput).WithOptional(true))
	return v.form(Share, shareTitle, shareLabel, Ref{Run: run.ID, Channel: channel, Version: run.Report.Version}, &doc)
}
