package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/phrase"
)

// In these, {} is the problem's subject, {detail} its detail in brackets, and {setting} the setting to look at.
var advice = map[research.Cause]phrase.Text{
	research.CauseEmpty: {
		En: "There is no topic. Say what to research, such as “tidal power in Scotland”.",
		Ja: "トピックがありません。「日本の潮力発電」のように、調べたいことを入力してください。"},
	research.CauseTooLong: {
		En: "That is longer than the limit of {} characters. Shorten it, or give the long text as a document.",
		Ja: "上限の {} 文字を超えています。短くするか、長い文章は資料として渡してください。"},
	research.CauseLargeGrid: {
		En: fmt.Sprintf("A table of {} is more than I research at once: the limit is %d rows by %d columns. Ask for it in parts.",
			research.MaxGridRows, research.MaxGridColumns),
		Ja: fmt.Sprintf("{} の表は一度に調査できません。上限は %d 行 × %d 列です。分けて依頼してください。", research.MaxGridRows, research.MaxGridColumns)},
	research.CauseNoEvidence: {
		En: "I found nothing to cite in {}{detail}. Try other words or a broader topic, or add sources with DOSSIER_SOURCES.",
		Ja: "{} に引用できる情報が見つかりませんでした{detail}。言葉を変えるかトピックを広げる、または DOSSIER_SOURCES で情報源を追加してください。"},
	research.CauseAudience: {
		En: "None of my sources may be used here. Ask in a channel of their audience, or have the operator add this channel to it.",
		Ja: "ここで使える情報源がありません。情報源の公開先のチャンネルで依頼するか、このチャンネルを公開先に加えるよう管理者に依頼してください。"},
	research.CauseNoClaims: {
		En: "I found no statement in {} that other sources could confirm or refute. Name the claim that you want checked.",
		Ja: "{} には、他の出典で確認できる記述が見つかりませんでした。確認したい記述を指定してください。"},
	research.CauseNeedsModel: {
		En: "Checking a document needs a model. Set OPENAI_API_KEY, or OPENAI_BASE_URL and DOSSIER_MODEL.",
		Ja: "資料の検証にはモデルが必要です。OPENAI_API_KEY、または OPENAI_BASE_URL と DOSSIER_MODEL を設定してください。"},
	research.CauseUnverified: {
		En: "No claim passed the check against its sources, so there is nothing to show. " +
			"Try a narrower topic, or a more capable model in DOSSIER_MODEL.",
		Ja: "出典との照合を通った記述がなく、お見せできる内容がありません。トピックを絞るか、DOSSIER_MODEL により高性能なモデルを指定してください。"},
	research.CauseKey: {
		En: "The key was refused by {}{detail}. Check {setting}.",
		Ja: "{} にキーを拒否されました{detail}。{setting} を確認してください。"},
	research.CauseQuota: {
		En: "The account with {} is out of credit{detail}. Top it up, or put another account's key in {setting}.",
		Ja: "{} のアカウントの残高が不足しています{detail}。入金するか、{setting} に別のアカウントのキーを設定してください。"},
	research.CauseUnreachable: {
		En: "I could not reach {}{detail}. Check that it is up, and that {setting} is right.",
		Ja: "{} に接続できませんでした{detail}。サービスが稼働しているか、{setting} が正しいかを確認してください。"},
	research.CauseBlocked: {
		En: "Requests are being blocked or throttled by {}{detail}. Wait a few minutes, or check {setting}.",
		Ja: "{} にリクエストを制限されています{detail}。数分待つか、{setting} を見直してください。"},
	research.CauseNoModel: {
		En: "The model server has no model named {}. Set DOSSIER_MODEL and DOSSIER_FAST_MODEL to models that it serves.",
		Ja: "モデルサーバーに {} というモデルがありません。DOSSIER_MODEL と DOSSIER_FAST_MODEL に利用できるモデルを指定してください。"},
	research.CauseBadReply: {
		En: "The model {} gave no usable reply{detail}. If it happens again, choose another with DOSSIER_MODEL or DOSSIER_FAST_MODEL.",
		Ja: "モデル {} から使える応答が得られませんでした{detail}。繰り返す場合は、DOSSIER_MODEL または DOSSIER_FAST_MODEL で別のモデルを指定してください。"},
	research.CauseUnreadable: {
		En: "I could not read {}{detail}. Check that it opens and holds text, or give another source.",
		Ja: "{} を読み取れませんでした{detail}。開けること、テキストが含まれていることを確認するか、別の資料を指定してください。"},
	research.CauseBudget: {
		En: "The run reached its cap on {}. Ask for a quick report, or raise {setting}.",
		Ja: "{}の上限に達しました。簡易レポート（quick）にするか、{setting} を引き上げてください。"},
	research.CauseDailyCap: {
		En: "Today's allowance for {} is used up. Come back tomorrow, or have {setting} raised.",
		Ja: "{}の本日の利用上限に達しました。明日あらためて実行するか、{setting} の引き上げを管理者に依頼してください。"},
	research.CauseNoPrice: {
		En: "A budget in dollars needs the model's price, which is not known. Set DOSSIER_PRICE, or leave out --budget.",
		Ja: "ドル建ての予算にはモデルの単価が必要ですが、単価が不明です。DOSSIER_PRICE を設定するか、--budget を外してください。"},
	research.CauseCurrency: {
		En: "I cannot keep to “{}”, since I count spending in US dollars, so I did nothing. Ask again with a cap like “max $0.50”. " +
			"If that sum is part of the topic, put it in quotes.",
		Ja: "費用は米ドルで管理しているため「{}」は上限にできず、何も実行していません。「上限0.5ドル」のように指定して、もう一度依頼してください。金額がトピックの一部なら「」で囲んでください。"},
	research.CauseCapUnread: {
		En: "I could not read that as a cap on my spending, so I did nothing. Send the cap by itself, in US dollars, like “max $0.50”.",
		Ja: "費用の上限として読み取れなかったため、何も実行していません。「上限0.5ドル」のように、米ドルで上限だけを送ってください。"},
	research.CauseStopped: {
		En: "This was stopped, and the report is unchanged. Ask again if you still want it.",
		Ja: "停止されたため、レポートは変更されていません。必要であればもう一度依頼してください。"},
	research.CauseNoReport: {
		En: "There is no report to change here. Start new research on the topic first.",
		Ja: "変更できるレポートがありません。先にそのトピックの調査を開始してください。"},
	research.CauseUnchecked: {
		En: "I could not check: none of the report's sources could be read. The report is as it was. Try again later.",
		Ja: "確認できませんでした。レポートの情報源をひとつも読み取れません。レポートは変更していません。時間をおいて再度お試しください。"},
	research.CauseCrashed: {
		En: "This run kept crashing its worker, so it was given up. The log has the cause, under the run's ID.",
		Ja: "この調査はワーカーの異常終了を繰り返したため中止しました。実行 ID でログを確認してください。"},
	research.CauseStore: {
		En: "The store is not answering, so this could not be saved. Check REDIS_URL or DOSSIER_DATA_DIR, then send it again.",
		Ja: "ストアが応答しないため、保存できませんでした。REDIS_URL または DOSSIER_DATA_DIR を確認してから、もう一度送信してください。"},
	research.CauseFull: {
		En: "The store is full, so nothing more can be saved. Whoever runs Dossier can give it more disk or Redis memory, " +
			"or remove old runs with “dossier runs delete”.",
		Ja: "ストアの容量がいっぱいで、これ以上保存できません。運用担当者がディスクまたは Redis のメモリを増やすか、" +
			"「dossier runs delete」で古い調査を削除してください。"},
	research.CauseLost: {
		En: "This run was lost: the store no longer has it, as when Redis restarts empty. Please ask again. " +
			"Whoever runs Dossier can check the store with “dossier doctor”.",
		Ja: "この調査のデータがストアから失われました（Redis が空の状態で再起動した場合などに起こります）。もう一度依頼してください。" +
			"運用担当者は「dossier doctor」でストアの設定を確認できます。"},
	research.CauseInternal: {
		En: "Something failed on my side. Finished steps are saved, and the log has the error.",
		Ja: "内部エラーが発生しました。完了した作業は保存されています。詳細はログを確認してください。"},
}

// caps names each subject of CauseBudget and CauseDailyCap, with the setting that raises it.
var caps = map[string]struct {
	name    phrase.Text
	setting string
}{
	"tokens":    {phrase.Text{En: "tokens", Ja: "トークン数"}, "DOSSIER_MAX_TOKENS"},
	"searches":  {phrase.Text{En: "searches", Ja: "検索回数"}, "DOSSIER_MAX_SEARCHES"},
	"time":      {phrase.Text{En: "time", Ja: "実行時間"}, "DOSSIER_MAX_TIME"},
	"dollars":   {phrase.Text{En: "dollars", Ja: "費用"}, "--budget / DOSSIER_MAX_USD"},
	"person":    {phrase.Text{En: "one person", Ja: "1人あたり"}, "DOSSIER_DAILY_TOKENS_PERSON"},
	"workspace": {phrase.Text{En: "the workspace", Ja: "ワークスペース"}, "DOSSIER_DAILY_TOKENS_WORKSPACE"},
}

// modelUsedUp is for a model server's rate limit. Any that lifts within the hour is waited for, and so needs no advice.
var modelUsedUp = phrase.Text{
	En: "The rate limit of {} does not lift{detail}, so a daily quota may be used up. Try again once it is renewed, or have it raised.",
	Ja: "{} の利用制限が解除されません{detail}。1 日の上限に達した可能性があります。回復後に再試行するか、上限を引き上げてください。"}

// Advice names a problem's cause and the next step, as plain text that suits Slack and the terminal alike.
func Advice(p *research.Problem, lang string) string {
	if p == nil {
		return ""
	}
	if p.Cause == research.CauseInput {
		return phrase.OneLine(p.Detail)
	}
	subject := phrase.OneLine(p.Subject)
	detail := p.Detail
	setting := settingFor(p)
	switch p.Cause {
	case research.CauseBudget, research.CauseDailyCap:
		limit := caps[p.Subject]
		subject = limit.name.In(lang)
		setting = limit.setting
	case research.CauseNoEvidence:
		names := lo.Map(strings.Split(subject, ", "), func(provider string, _ int) string { return ProviderName(provider, lang) })
		subject = cmp.Or(strings.Replace(strings.Join(names, ", "), "Your", "your", 1), phrase.Text{En: "the sources", Ja: "情報源"}.In(lang))
		if detail != "" {
			detail = phrase.Text{En: "I tried: %s", Ja: "試した検索: %s"}.In(lang, detail)
		}
	}
	text := cmp.Or(advice[p.Cause], advice[research.CauseInternal]).In(lang)
	if p.Cause == research.CauseBlocked && setting == "" {
		text = modelUsedUp.In(lang)
	}
	text = strings.NewReplacer("{}", subject, "{detail}", phrase.Aside(detail, lang), "{setting}", setting).Replace(text)
	return phrase.OneLine(text + " " + SkippedText(p.Skipped, lang))
}

// settingFor names the setting behind a service's trouble. Any service that is not a search provider is the model server.
func settingFor(p *research.Problem) string {
	service := strings.ToUpper(p.Subject)
	searches := service == "TAVILY" || service == "WIKIPEDIA" || service == "SEARXNG" || service == "DUCKDUCKGO" || service == "ARXIV"
	account := p.Cause == research.CauseKey || p.Cause == research.CauseQuota
	switch {
	case service == "SLACK":
		return "SLACK_API_URL"
	case account && service == "TAVILY":
		return "TAVILY_API_KEY"
	case account && !searches:
		return "OPENAI_API_KEY"
	case p.Cause == research.CauseBlocked && service == "WIKIPEDIA":
		return "DOSSIER_CONTACT"
	case p.Cause == research.CauseBlocked && searches:
		return "DOSSIER_SOURCES"
	case p.Cause == research.CauseBlocked:
		return ""
	case searches:
		return "DOSSIER_" + service + "_URL"
	}
	return "OPENAI_BASE_URL"
}
