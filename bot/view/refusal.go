package view

import (
	"cmp"
	"slices"

	"dossier/bot/api"
	"dossier/bot/blocks"
)

// What came of a write that Slack refused. Each takes the channel, and [Refused] adds the cause and the next step.
var (
	NotStarted = words{
		En: "Slack does not let me post in %s, so I did not start, and nothing was spent.",
		Ja: "%s に投稿できないため、開始していません。費用は発生していません。"}
	StoppedUnseen = words{
		En: "Slack does not let me write in %s, so I stopped the work on your request.",
		Ja: "%s に書き込めないため、依頼された作業を停止しました。"}
	NotPosted = words{
		En: "Slack does not let me post in %s, so some of what you asked for is missing there.",
		Ja: "%s に投稿できないため、依頼された内容の一部を表示できていません。"}
	NotEdited = words{
		En: "Slack does not let me update a message in %s, so it is out of date. The newest messages and files are right.",
		Ja: "%s のメッセージを更新できないため、古い内容が残っています。最新のメッセージとファイルを参照してください。"}
	NotDeleted = words{
		En: "Slack does not let me delete a message or file of mine in %s. An administrator can delete it.",
		Ja: "%s にあるボットのメッセージまたはファイルを削除できません。管理者なら削除できます。"}
)

// Other notices about Slack.
var (
	// NotDone is for a refusal that concerns no channel, such as a modal's.
	NotDone      = words{En: "Slack refused what I needed for that.", Ja: "必要な操作が Slack に拒否されました。"}
	SlackFailing = words{
		En: "Slack keeps failing on my calls for your request in %s. The request is saved, and I will keep trying.",
		Ja: "%s での依頼について、Slack でエラーが続いています。依頼は保存されており、自動で再試行します。"}
	// StillStored takes the command that shows a run.
	StillStored = words{En: " Whoever runs Dossier can get what is finished with %s.", Ja: "完成済みの内容は、運用担当者が %s で取り出せます。"}
)

var (
	fileRefused = words{
		En: "Slack does not let me attach %s (%s). An administrator can allow such uploads.",
		Ja: "%s を添付できません（%s）。管理者がアップロードを許可できます。"}
	slackSaid = words{En: " Slack said %s. ", Ja: "Slack の応答は %s です。"}

	tellOperator = words{En: "If it happens again, tell whoever runs Dossier.", Ja: "繰り返し起きる場合は、運用担当者に知らせてください。"}
	nextSteps    = map[api.Obstacle]words{
		api.NotInChannel: {
			En: "Invite me to the channel, or ask in another one.",
			Ja: "ボットをチャンネルに招待するか、別のチャンネルで依頼してください。"},
		api.ClosedChannel: {
			En: "Ask in another channel, or have an administrator let me post and reply there.",
			Ja: "別のチャンネルで依頼するか、ボットの投稿と返信を管理者に許可してもらってください。"},
		api.NoThread: {
			En: "The thread is gone or takes no replies, so ask again outside it.",
			Ja: "スレッドが削除されたか返信できない状態のため、スレッドの外で依頼し直してください。"},
		api.AppBarred: {
			En: "Whoever runs Dossier can look into it with \"dossier doctor --live\".",
			Ja: "運用担当者が「dossier doctor --live」で原因を調べられます。"},
	}
)

// Refused returns a notice of a refusal: its outcome, Slack's code, and the next step.
func Refused(language, code string, outcome words, spans ...blocks.Span) blocks.Line {
	v := voice(language)
	next := cmp.Or(nextSteps[api.ObstacleOf(code)], tellOperator)
	return slices.Concat(v.line(outcome, spans...), v.line(slackSaid, blocks.Code(code)), v.line(next))
}

// FileRefused returns the words that stand in for a file that Slack would not take.
func FileRefused(language, name, code string) blocks.Line {
	return Say(language, fileRefused, blocks.Code(name), blocks.Code(code))
}
