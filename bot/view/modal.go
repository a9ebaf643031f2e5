package view

import (
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
)

// The inputs of a modal. Each is both its block's ID and its element's.
const (
	TextField    = "text"
	ChannelField = "channel"
)

// maxInput is the most that Slack lets an input hold.
const maxInput = 3000

var (
	appName     = words{En: "Dossier", Ja: "Dossier"}
	closeLabel  = words{En: "Close", Ja: "閉じる"}
	reviseTitle = words{En: "Revise the outline", Ja: "構成案を修正"}
	reviseAsk   = words{En: "What should change?", Ja: "どこを変更しますか？"}
	reviseHint  = words{En: "Your words may be sent to search providers.", Ja: "入力した内容は検索サービスに送られることがあります。"}
	faultTitle  = words{En: "Improve the report", Ja: "レポートを改善"}
	faultAsk    = words{En: "What is wrong or missing? I will look into it in the thread.", Ja: "誤りや不足を教えてください。スレッドで対応します。"}
	sendLabel   = words{En: "Send", Ja: "送信"}
	checkTitle  = words{En: "Check this", Ja: "内容を確認"}
	checkAsk    = words{En: "The claim to check", Ja: "確認する主張"}
	checkLabel  = words{En: "Check", Ja: "確認する"}
	checkHint   = words{
		En: "This text will be sent to search providers, so take out anything private. The result is posted in the message's thread.",
		Ja: "この文は検索サービスに送られます。非公開の内容は取り除いてください。結果はメッセージのスレッドに投稿されます。",
	}
)

func (v voice) modal(id string, title words, ref Ref, doc *blocks.Doc) slack.ModalViewRequest {
	return slack.ModalViewRequest{
		Type: slack.VTModal, CallbackID: id, PrivateMetadata: ref.String(),
		Title: blocks.Plain(v.text(title)), Close: blocks.Plain(v.text(closeLabel)),
		Blocks: slack.Blocks{BlockSet: doc.Blocks()},
	}
}

func (v voice) form(id string, title, submit words, ref Ref, doc *blocks.Doc) slack.ModalViewRequest {
	modal := v.modal(id, title, ref, doc)
	modal.Submit = blocks.Plain(v.text(submit))
	modal.Close = blocks.Plain(v.text(cancelLabel))
	return modal
}

func (v voice) textInput(label words, initial string, limit int) *slack.InputBlock {
	input := slack.NewPlainTextInputBlockElement(nil, TextField).WithMultiline(true).WithMaxLength(limit)
	return slack.NewInputBlock(TextField, blocks.Plain(v.text(label)), nil, input.WithInitialValue(blocks.Clip(initial, limit)))
}

// NoticeModal says one thing.
func NoticeModal(language string, line blocks.Line) slack.ModalViewRequest {
	var doc blocks.Doc
	doc.Para(line...)
	return voice(language).modal("", appName, Ref{}, &doc)
}

// ReviseModal asks for feedback on the outline.
func ReviseModal(run research.Run) slack.ModalViewRequest {
	return wishModal(run, Revise, reviseTitle, reviseAsk, reviseLabel)
}

// DislikeModal asks for words after a thumbs down.
func DislikeModal(run research.Run) slack.ModalViewRequest {
	return wishModal(run, Dislike, faultTitle, faultAsk, sendLabel)
}

func wishModal(run research.Run, id string, title, question, submit words) slack.ModalViewRequest {
	v := voice(run.Language)
	input := v.textInput(question, "", maxInput)
	input.Hint = blocks.Plain(v.text(reviseHint))
	var doc blocks.Doc
	doc.Add(input)
	return v.form(id, title, submit, Ref{Run: run.ID}, &doc)
}

// CheckModal offers a message's text for editing. Other people's words are
// private, so they are searched only once somebody has submitted them as their own.
func CheckModal(language, claim string, ref Ref) slack.ModalViewRequest {
	v := voice(language)
	input := v.textInput(checkAsk, claim, research.MaxTopicChars)
	input.Hint = blocks.Plain(v.text(checkHint))
	var doc blocks.Doc
	doc.Add(input)
	return v.form(Check, checkTitle, checkLabel, ref, &doc)
}
