package wording

import (
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/phrase"
)

var sectionChanges = map[research.Change]phrase.Text{
	research.Added:   {En: "Added “{}”.", Ja: "「{}」を追加しました。"},
	research.Changed: {En: "Rewrote “{}”.", Ja: "「{}」を書き直しました。"},
	research.Removed: {En: "Removed “{}”.", Ja: "「{}」を削除しました。"},
}

var claimChanges = map[research.Change]phrase.Text{
	research.Added:   {En: "New", Ja: "追加"},
	research.Changed: {En: "Changed", Ja: "変更"},
	research.Removed: {En: "No longer supported", Ja: "裏付けがなくなりました"},
	research.Upheld:  {En: "Still supported", Ja: "引き続き裏付けがあります"},
}

var doubts = map[check.Doubt]phrase.Text{
	check.Unchecked: {En: "Could not be rechecked", Ja: "再確認できませんでした"},
	check.Withdrawn: {En: "No longer in its source", Ja: "出典から記載がなくなりました"},
	check.Disputed:  {En: "Disputed by newer evidence", Ja: "新しい根拠と食い違っています"},
}

var (
	// Was introduces a changed claim's earlier wording, and Against the new quotes for which one was removed or marked.
	Was     = phrase.Text{En: "Was: %s", Ja: "変更前: %s"}
	Against = phrase.Text{En: "The sources now say:", Ja: "現在の出典の記述:"}

	betweenTitles = phrase.Text{En: "”, “", Ja: "」「"}
	follows       = phrase.Text{En: "It follows", Ja: "その結果"}
	answerNow     = phrase.Text{En: "The answer now", Ja: "新しい結論"}
	answerChanged = phrase.Text{En: "The answer has changed.", Ja: "結論が変わりました。"}
	answerStands  = phrase.Text{En: "The answer stands.", Ja: "結論は変わりません。"}
	noChange      = phrase.Text{En: "Nothing changed.", Ja: "変更はありません。"}
	noChangeSeen  = phrase.Text{En: "Nothing changed in what I could check.", Ja: "確認できた範囲では、変更はありません。"}
	sourcesMoved  = phrase.Text{En: "Citations now follow %s that moved.", Ja: "移動した%sに合わせて、引用先を更新しました。"}
	nowVersion    = phrase.Text{En: "The report is now version %d.", Ja: "レポートは第%d版になりました。"}
)

// ChangeLabel goes in front of a claim that a patch touched.
func ChangeLabel(c research.ClaimChange, lang string) string {
	switch {
	case c.Change == research.Unconfirmed:
		return doubts[c.Before.Doubt].In(lang)
	case c.IsAnswer:
		return answerNow.In(lang)
	case c.Follows:
		return follows.In(lang)
	}
	return claimChanges[c.Change].In(lang)
}

// Marked returns a claim whose text ends in its doubt, if the last refresh could not confirm it. A listing's text is left as it is.
func Marked(c check.Claim, lang string) check.Claim {
	if c.Kind != check.Listing {
		c.Text += phrase.Aside(doubts[c.Doubt].In(lang), lang)
	}
	return c
}

// PatchSummary says in one line what a patch did.
func PatchSummary(p research.Patch, lang string) string {
	var said []check.Claim
	say := func(sentence string) { said = append(said, check.Claim{Text: sentence}) }
	if p.AnswerChanged {
		say(answerChanged.In(lang))
	} else if p.AnswerStands {
		say(answerStands.In(lang))
	}
	if p.Restored > 0 {
		say(phrase.Text{En: "Brought back the text of version %d.", Ja: "第%d版の内容に戻しました。"}.In(lang, p.Restored))
	}
	for _, alike := range lo.PartitionBy(p.Sections, func(s research.SectionChange) research.Change { return s.Change }) {
		titles := lo.Map(alike, func(s research.SectionChange, _ int) string {
			return SectionTitle(research.Section{ID: s.ID, Title: s.Title}, lang)
		})
		say(about(sectionChanges[alike[0].Change], strings.Join(titles, betweenTitles.In(lang)), lang))
	}
	// Where sections changed, the new answer is listed to be read, and not as the only claim that changed.
	listed := lo.Reject(p.Claims, func(c research.ClaimChange, _ int) bool { return c.IsAnswer && len(p.Sections) > 0 })
	count := lo.CountValuesBy(listed, func(c research.ClaimChange) research.Change { return c.Change })
	for _, kind := range []struct {
		change research.Change
		text   phrase.Text
	}{
		{research.Changed, phrase.Text{En: "Changed {}.", Ja: "{}を変更しました。"}},
		{research.Added, phrase.Text{En: "Added {}.", Ja: "{}を追加しました。"}},
		{research.Removed, phrase.Text{En: "Removed {}.", Ja: "{}を削除しました。"}},
		{research.Unconfirmed, phrase.Text{En: "Marked {} as unconfirmed.", Ja: "{}を未確認としました。"}},
	} {
		if count[kind.change] > 0 {
			say(about(kind.text, counted(count[kind.change], lang, "claim", "%d 件の記述"), lang))
		}
	}
	switch {
	case p.Version > 0:
		say(nowVersion.In(lang, p.Version))
	case len(said) > 0:
	case p.Reread > 0 && len(p.Gaps) > 0:
		say(noChangeSeen.In(lang))
	default:
		say(noChange.In(lang))
	}
	if p.Moved > 0 {
		say(sourcesMoved.In(lang, counted(p.Moved, lang, "source", "出典 %d 件")))
	}
	return check.Join(said).Text
}
