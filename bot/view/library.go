package view

import (
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
)

// A Listed is a run as a list shows it.
type Listed struct {
	Title   string          `json:"title"`
	Link    string          `json:"link"`
	Date    time.Time       `json:"date"`
	Answer  string          `json:"-"`
	Channel string          `json:"-"` // empty for a direct message
	Status  research.Status `json:"-"`
}

// A Library is the runs that one person may see.
type Library struct {
	Language, Command, Query string
	Own, Others              []Listed
	// Page counts from 0, and More is true if there is another.
	Page  int
	More  bool
	Notes []research.Entry
	// Watches are the person's own. Only the Home tab shows them.
	Watches []Watched
	// Tokens and USD are what the person has spent this month.
	Tokens int
	USD    float64
}

var (
	ownRuns        = words{En: "Yours", Ja: "あなたの調査"}
	otherRuns      = words{En: "In your channels", Ja: "参加チャンネルの調査"}
	noRuns         = words{En: "No reports yet. Type %s in a channel to start one.", Ja: "レポートはまだありません。チャンネルで %s と入力すると始まります。"}
	noMatches      = words{En: "No report that you may see matches %s.", Ja: "%s に一致するレポートはありません。"}
	spentThisMonth = words{En: "Your spending this month: %s", Ja: "今月の利用量: %s"}
	searchHint     = words{En: "To search: %s --find words", Ja: "検索するには: %s --find 検索語"}
	nextPage       = words{En: "There are more: %s --page %d", Ja: "続きを見るには: %s --page %d"}
	notesTitle     = words{En: "Notes for reports", Ja: "レポート用のメモ"}
	searchLabel    = words{En: "Search reports", Ja: "レポートを検索"}
	someTopic      = words{En: "topic", Ja: "トピック"}
	helpTitle      = words{En: "How to use Dossier", Ja: "Dossier の使い方"}
	helpPrivacy    = words{
		En: "Topics, feedback and questions for me may be sent to search providers. " +
			"Words from files, notes and other people's messages are sent only if you approve them, though the model reads them. " +
			"I do not work in channels shared with other organisations.",
		Ja: "トピック、構成案への要望、ボットへの質問は検索サービスに送られることがあります。添付ファイル、メモ、他の人のメッセージは、モデルは読みますが、承認なしには検索に送りません。社外と共有しているチャンネルでは動作しません。",
	}
)

// List returns the answer to the list command.
func List(library Library) []slack.Block {
	var doc blocks.Doc
	library.write(&doc)
	if library.More {
		again := joined(" ", library.Command, lo.Ternary(library.Query == "", "list", "--find"), library.Query)
		doc.Note(voice(library.Language).text(nextPage, again, library.Page+2))
	}
	doc.Note(voice(library.Language).text(searchHint, library.Command))
	return doc.Messages()[0]
}

// Home returns a person's Home tab.
func Home(library Library) slack.HomeTabViewRequest {
	v := voice(library.Language)
	var doc blocks.Doc
	input := slack.NewPlainTextInputBlockElement(nil, Search).WithInitialValue(library.Query).WithMaxLength(200).
		WithDispatchActionConfig(&slack.DispatchActionConfig{TriggerActionsOn: []string{"on_enter_pressed"}})
	doc.Add(slack.NewInputBlock(Search, blocks.Plain(v.text(searchLabel)), nil, input).WithDispatchAction(true))
	v.watches(&doc, library.Watches)
	library.write(&doc)
	v.notes(&doc, library.Notes)
	doc.Add(slack.NewDividerBlock())
	v.help(&doc, library.Command)
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: doc.Blocks()}}
}

func (l Library) write(doc *blocks.Doc) {
	v := voice(l.Language)
	v.listed(doc, ownRuns, l.Own)
	v.listed(doc, otherRuns, l.Others)
	switch {
	case len(l.Own)+len(l.Others) > 0:
	case l.Query != "":
		doc.Para(v.line(noMatches, blocks.Bold(blocks.Clip(l.Query, 200)))...)
	default:
		doc.Para(v.line(noRuns, blocks.Code(l.Command+" "+v.text(someTopic)))...)
	}
	doc.Note(v.text(spentThisMonth, v.total(research.Total{Tokens: l.Tokens, USD: l.USD})))
}

// notes takes two blocks for each, and so shows only as many as fit beside the rest in a view's 100.
func (v voice) notes(doc *blocks.Doc, notes []research.Entry) {
	const most = 20
	if len(notes) > 0 {
		doc.Title(v.text(notesTitle))
	}
	for _, note := range lo.Take(notes, most) {
		line := blocks.Line{blocks.Text(blocks.Clip(note.Topic, 300) + "\n" + day(note.Created) + " · "), blocks.User(note.Requester)}
		if !strings.HasPrefix(note.Place.Channel, "D") {
			line = append(line, blocks.Text(" · "), blocks.Channel(note.Place.Channel))
		}
		doc.Para(line...)
		doc.Buttons(blocks.Button(Forget, v.text(forgetLabel), Ref{Run: note.ID}.String()))
	}
}

func (v voice) listed(doc *blocks.Doc, heading words, runs []Listed) {
	if len(runs) == 0 {
		return
	}
	items := make([]blocks.Line, len(runs))
	for i, run := range runs {
		title := blocks.Link(blocks.Clip(run.Title, 100), run.Link)
		title.Bold = true
		items[i] = blocks.Line{title, blocks.Text("\n" + dotted(v.status(run.Status), day(run.Date)))}
		if run.Channel != "" {
			items[i] = append(items[i], blocks.Text(" · "), blocks.Channel(run.Channel))
		}
		if run.Answer != "" {
			items[i] = append(items[i], blocks.Text("\n"+blocks.Clip(run.Answer, 160)))
		}
	}
	doc.Title(v.text(heading))
	doc.Bullets(items...)
}

func (v voice) status(status research.Status) string {
	switch status {
	case research.Planning, research.Working:
		return v.text(words{En: "⏳ Running", Ja: "⏳ 実行中"})
	case research.Reviewing:
		return v.text(words{En: "👉 Waiting for approval", Ja: "👉 承認待ち"})
	case research.Failed:
		return v.text(words{En: "⚠️ Failed", Ja: "⚠️ 失敗"})
	case research.Stopped:
		return v.text(stopped)
	}
	return ""
}

// Help explains the bot.
func Help(language, command string) []slack.Block {
	var doc blocks.Doc
	voice(language).help(&doc, command)
	return doc.Blocks()
}

func (v voice) help(doc *blocks.Doc, command string) {
	item := func(code string, meaning words) blocks.Line {
		return blocks.Line{blocks.Code(code), blocks.Text(" " + v.text(meaning))}
	}
	doc.Title(v.text(helpTitle))
	doc.Bullets(
		item(command+" "+v.text(someTopic), words{
			En: "posts an outline. Approve it, or reply to change it, and you get a cited report.",
			Ja: "構成案を投稿します。承認すると出典付きのレポートを作成します。返信で修正できます。"}),
		item(command+" --ask "+v.text(words{En: "question", Ja: "質問"}), words{
			En: "gives a short cited answer. So does a mention or a direct message, where you can attach files.",
			Ja: "出典付きで短く答えます。メンションやDMでも質問でき、ファイルも添付できます。"}),
		item(command+" list", words{En: "shows your reports and those of your channels.", Ja: "自分と参加チャンネルのレポートを表示します。"}),
		item("--quick --deep", words{En: "make a shorter or a longer report.", Ja: "レポートを短く、または詳しくします。"}),
		item("--yes", words{En: "skips the approval.", Ja: "承認を省略します。"}),
		item("--lang ja --site example.com --budget 0.50", words{
			En: "set the language, the sites to search, and a cap in dollars.",
			Ja: "言語、検索するサイト、上限額（米ドル）を指定します。"}),
	)
	doc.Para(v.line(words{
		En: "Under a finished report, mention me to ask, challenge a figure, request or undo a change, get a translation, or have it watched. " +
			"“Remember that we…” keeps a note for later reports. “Check this” in any message's menu looks for evidence.",
		Ja: "完成したレポートのスレッドでメンションすると、質問、数値の再確認、修正とその取り消し、翻訳、定期的な再確認を依頼できます。「覚えておいて: …」で今後のレポート用のメモを保存します。" +
			"メッセージのメニューの「Check this」で根拠を調べられます。",
	})...)
	doc.Note(v.text(helpPrivacy))
}
