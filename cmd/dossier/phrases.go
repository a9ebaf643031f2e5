package main

import "dossier/research/phrase"

// What the terminal says during a run, in the run's language.
var (
	indexingPhrase     = phrase.Text{En: "Indexing the documents folder… %d/%d", Ja: "資料フォルダの索引を作成しています… %d/%d"}
	planningPhrase     = phrase.Text{En: "Planning the outline…", Ja: "構成案を作成しています…"}
	searchingPhrase    = phrase.Text{En: "Searching…", Ja: "検索しています…"}
	interviewingPhrase = phrase.Text{En: "Interviewing the sources…", Ja: "情報源を調べています…"}
	writingPhrase      = phrase.Text{En: "Writing and checking…", Ja: "執筆と照合をしています…"}
	finishingPhrase    = phrase.Text{En: "Reviewing the whole…", Ja: "全体を見直しています…"}
	refreshingPhrase   = phrase.Text{En: "Reading the sources again…", Ja: "情報源を読み直しています…"}
	sourcesReadPhrase  = phrase.Text{En: "sources read: %d", Ja: "読んだ情報源: %d件"}

	questionPhrase = phrase.Text{
		En: "Type yes to write it, no to cancel, or what to change: ",
		Ja: "執筆するなら「はい」、やめるなら「いいえ」、または変更点を入力: "}

	savedPhrase       = phrase.Text{En: "Saved %s", Ja: "%s に保存しました"}
	cancelledPhrase   = phrase.Text{En: "Cancelled: no report was written.", Ja: "中止しました。レポートは作成していません。"}
	interruptedPhrase = phrase.Text{
		En: "\nNothing is lost. To go on: dossier runs resume %s",
		Ja: "\n途中経過は保存済みです。再開するには: dossier runs resume %s"}
	noInputPhrase = phrase.Text{
		En: "The outline is kept until it is approved. To approve it: dossier runs resume %s --yes",
		Ja: "構成案は保存済みです。承認するには: dossier runs resume %s --yes"}
	unfinishedPhrase = phrase.Text{
		En: "The work is not finished. To wait for it, call fetch with the id %s.",
		Ja: "まだ作業中です。id %s で fetch を呼び出すと、完了を待てます。"}
	retryPhrase = phrase.Text{En: "To try again from here: dossier runs resume %s", Ja: "続きから再試行するには: dossier runs resume %s"}
)
