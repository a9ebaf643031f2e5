package research

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The patterns here match text that has been through clauses. Each must account for a whole message, or a
// whole clause, so that "why did the project stop?" is no stop. What they miss is left to a model.

// wholly returns a pattern for messages that consist of alternatives of core and of padding, with at least one of core.
func wholly(core, padding string) *regexp.Regexp {
	padded := `(?:(?:` + padding + `|` + politeness + `)[ ,]*)*`
	return regexp.MustCompile(`^` + padded + `(?:(?:` + core + `)[ ,]*` + padded + `)+$`)
}

const (
	politeness = `please|pls|plz|hey|oh|sorry|then|ね|よ|ください|下さい|すみません|ごめん(?:なさい)?`
	gratitude  = `(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot)?|thx|ty|cheers|(?:どうも)?ありがとう?(?:ございま(?:す|した))?|助か(?:ります|りました|った)`
	theWork    = `(?:it|this(?: one)?|that|everything|working|researching|writing|spending|` +
		`(?:the|this) (?:run|report|research|work|whole thing))`
	praise = `great|perfect|nice|cool|awesome|excellent|good|:[\w+-]+:|\p{So}`
)

var (
	approvalWords = wholly(`approved?|lgtm|ok(?:ay)?|yes|go(?: ahead)?|(?:looks|sounds) (?:good|great|fine)(?: to me)?|ship it|`+
		`👍|\+1|:(?:\+1|thumbsup):|承認(?:します|です)?|了解(?:です)?|はい|(?:これで)?ok(?:です)?|(?:これで)?お願いします|進めて`,
		gratitude+`|great|perfect`)
	thanksWords = wholly(gratitude, praise+`|ok(?:ay)?|got it|了解(?:です)?`)
	stopWords   = wholly(`(?:sto+p+|stpo|cancel|abort|halt)(?: `+theWork+`)?|`+
		`(?:kill|scrap|quit|end|pause|forget(?: about)?|abandon|ditch) `+theWork+`|`+
		`pause|never ?mind|nvm|(?:that'?s )?enough(?: already)?|call (?:it|this) off|pull the plug(?: on `+theWork+`)?|`+
		`don'?t (?:bother|continue)|`+
		`no need to (?:continue|go on|finish)|(?:(?:i|we) )?(?:don'?t need `+theWork+` any ?more|no longer need `+theWork+`)|no longer needed|`+
		`:(?:octagonal_sign|stop_sign|black_square_for_stop):|🛑|`+
		`(?:(?:この)?(?:調査|作業|執筆|レポート|これ)[をは]?(?:もう)?)?(?:(?:停止|中止|中断|キャンセル|ストップ|終了|取りやめ|打ち切り)(?:して|で|に?します|です)?|`+
		`(?:止め|とめ|やめ)(?:て(?:おいて|いい(?:です)?)?|ます|よう|ましょう)|打ち切って)|もう(?:いい|結構|不要|いらない)(?:です)?|やっぱり?(?:なし|いらない|不要)(?:で|です)?`,
		`no|ok(?:ay)?|wait|hold on|just|actually|and|(?:right |for )?(?:now|here|there)|immediately|(?:can|could) you|you can|let'?s|`+
			`oops|ugh|my (?:bad|mistake)|wrong (?:topic|channel|question|thing)|`+gratitude+`|`+
			`(?:give|send|show) me what(?:ever)? you(?: have|'ve got| got)(?: so far)?|`+
			`あ|もう|今すぐ|すぐに?|一旦|いったん|ちょっと(?:待って)?|やっぱり?|ここまでで|ここで|お願いします|(?:トピックを?)?間違え(?:た|ました)(?:ので)?|`+
			`(?:今ある|できた|出来た)(?:分|もの|ところまで)(?:だけ|を|で)*(?:出して|見せて|いい|ください)`)
	undoWords = wholly(`(?:undo|revert|roll back)(?: (?:that|this|it|(?:the|my|that) (?:last )?(?:change|edit|refresh)))?|`+
		`(?:put|change|take|roll) (?:it|that) back|go back to the (?:previous|last) (?:version|outline)|`+
		`(?:今の|さっきの)?(?:変更|修正)?[をは]?(?:(?:元|もと|前の版)に戻して|取り消して|なかったことにして)`, `no|oops|actually|(?:can|could) you|やっぱり?`)
	spendingWords = wholly(`(?:what|how much) (?:has|have|did) (?:this channel|this report|this|we|i) (?:spent|spend|cost)|`+
		`(?:このチャンネル[はでの]?)?(?:今月[はの]?)?(?:いくら(?:使った|使いました|かかった)か?|利用(?:額|料金?|量)は)`, `so far|this month|\?`)
	noteWords = regexp.MustCompile(`(?is)^(?:please )?remember(?:\s*:|,? that (?:we|our|i|my)\b|,? (?:we|our)\b)|` +
		`^(?:覚えて(?:おいて)?|メモして)(?:ください)?\s*[:、。]|(?:と|ことを|。)覚えて(?:おいて)?(?:ください|ね)?[。!]?$`)
)

// clauses returns text in lower case and plain forms, with a comma in place of whatever ends a clause. Question marks stay.
func clauses(text string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(".。、!;…—\n", r):
			return ','
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
	return strings.Trim(strings.Join(strings.Fields(plain), " "), ", ")
}

// IsApproval reports whether a reply is nothing but approval. "ok but cut part 2" is not, and nor is "ok?".
func IsApproval(text string) bool { return approvalWords.MatchString(clauses(text)) }

// Recognise returns the intent of a message that leaves no doubt, and otherwise "". It needs no model, so a stop costs nothing.
func Recognise(text string) Intent {
	words := clauses(text)
	request := words
	if strings.HasPrefix(words, "can you") || strings.HasPrefix(words, "could you") {
		request = strings.TrimSuffix(words, "?")
	}
	switch {
	case stopWords.MatchString(request):
		return IntentStop
	case undoWords.MatchString(request):
		return IntentUndo
	case spendingWords.MatchString(words):
		return IntentSpending
	case thanksWords.MatchString(words):
		return IntentNothing
	case noteWords.MatchString(strings.TrimSpace(norm.NFKC.String(text))) && !strings.Contains(words, "?"):
		return IntentNote
	}
	return ""
}

var sectionNumber = regexp.MustCompile(`(?i)(?:\b(?:part|section|item) ?#?|#)(\d+)\b|第?([0-9０-９]+)(?:章|節|番目?)|(?:パート|セクション)([0-9０-９]+)`)

// NameSections puts titles in place of the numbers by which a message refers to sections, so that it outlasts a renumbering.
func NameSections(text string, sections []PlannedSection) string {
	return sectionNumber.ReplaceAllStringFunc(text, func(reference string) string {
		n, _ := strconv.Atoi(sumInCap.FindString(norm.NFKC.String(reference)))
		if n < 1 || n > len(sections) {
			return reference
		}
		return "“" + sections[n-1].Title + "”"
	})
}
