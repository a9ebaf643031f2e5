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
	praise     = `great|perfect|nice|cool|awesome|excellent|good|:[\w+-]+:|\p{So}`
)

var (
	approvalWords = wholly(`approved?|lgtm|ok(?:ay)?|yes|go(?: ahead)?|(?:looks|sounds) (?:good|great|fine)(?: to me)?|ship it|`+
		`👍|\+1|:(?:\+1|thumbsup):|承認(?:します|です)?|了解(?:です)?|はい|(?:これで)?ok(?:です)?|(?:これで)?お願いします|進めて`,
		gratitude+`|great|perfect`)
	thanksWords = wholly(gratitude, praise+`|ok(?:ay)?|got it|了解(?:です)?`)
	stopWords   = wholly(`(?:stop|cancel|abort|halt)(?: (?:it|this|that|everything|working|researching|writing|spending|`+
		`(?:the|this) (?:run|report|research|work)))?|that'?s enough|`+
		`(?:(?:調査|作業|執筆|これ)[をは]?)?(?:(?:停止|中止|中断|キャンセル|ストップ)(?:して|で|します)?|止めて|とめて|やめて)`,
		`no|ok(?:ay)?|wait|just|actually|and|(?:right )?(?:now|here|there)|immediately|never ?mind|(?:can|could) you|`+gratitude+`|`+
			`(?:give|send|show) me what(?:ever)? you(?: have|'ve got| got)(?: so far)?|`+
			`もう|今すぐ|すぐに?|一旦|いったん|ちょっと|やっぱり?|ここで|お願いします|(?:今ある|できた|出来た)(?:分|もの|ところまで)(?:だけ|を|で)*(?:出して|見せて|いい|ください)`)
	undoWords = wholly(`(?:undo|revert)(?: (?:that|this|it|(?:the|my|that) (?:last )?(?:change|edit|refresh)))?|`+
		`(?:今の|さっきの)?(?:変更|修正)?[をは]?(?:(?:元|もと)に戻して|取り消して)`, `no|oops|actually|(?:can|could) you|やっぱり?`)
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

// largestCap is the most dollars that words can set as a cap. A larger sum is far more likely the price of what is being researched.
const largestCap = 5

const (
	// These patterns are for text as it was typed, since the rest of it must stay as it is.
	clauseStart = `(^|[,.;:!?(、。，！？（\n—]|\s-\s)[\s\pZ]*`
	clauseEnd   = `[\s\pZ]*(?:[,.;!)、。，！）\n]+(?:[\s\pZ]+|$)|[、。，！）]|$)`
	digits      = `[0-9０-９]*[.．]?[0-9０-９]+`
	sum         = `(?:(?:US)?[$＄] ?` + digits + `|` + digits + ` ?(?:dollars?|usd|cents?|ドル|セント))`
	capWords    = `(?:(?:please )?(?:max(?:imum)?(?: spend| cost| budget)?|budget(?: of| is)?|cap(?: it| this| spending)?(?: at| of)?|` +
		`spend (?:at most|up to|no more than|under|max)|(?:don['’]?t|do not) spend (?:more than|over)|keep (?:it|the cost) under)` +
		`:? ?` + sum + `(?: max| please)?|` + sum + ` (?:max|cap|budget|at most)|` +
		`(?:上限|予算|最大|費用)[はを:：]? ?` + sum + `(?:まで|以内|以下)?(?:で|に)?(?:お願いします|して)?|` + sum + `(?:まで|以内)で(?:お願いします)?)`
)

var (
	capClause = regexp.MustCompile(`(?i)(?:` + clauseStart + `|([\s\pZ]))` + capWords + `(?:` + clauseEnd + `)`)
	sumInCap  = regexp.MustCompile(`[\d.]*\d`)
	inCents   = regexp.MustCompile(`(?i)cent|セント`)
	hurry     = regexp.MustCompile(`(?i)` + clauseStart + `(?:(?:i have |i've got |my |our )?(?:a )?(?:call|meeting) (?:is |starts )?` +
		`in (?:\d{1,2}|five|ten|a few) ?min(?:ute)?s?|asap|urgent|i['’]?m in a hurry|` +
		`(?:あと)?[0-9０-９]{1,2}分(?:後に|後|で)(?:会議|電話|打ち?合わ?せ)(?:です|なので|がある)?|大?至急|急ぎ(?:で|です)?)(?:[:：]|` + clauseEnd + `)`)
)

// CapIn returns the dollars that a message allows the work to cost, and the message without those words. It returns 0 if there is no cap.
func CapIn(text string) (usd float64, rest string) {
	for _, match := range capClause.FindAllStringSubmatchIndex(text, -1) {
		clause := norm.NFKC.String(text[max(match[3], match[5]):match[1]])
		amount, _ := strconv.ParseFloat(sumInCap.FindString(clause), 64) // What does not parse is 0, and so no cap.
		if inCents.MatchString(clause) {
			amount /= 100
		}
		// In the middle of a clause, as in "VPS plans max $5", only a sum too small to be a price is a cap.
		standsApart := match[3] >= 0
		if amount > 0 && (amount < 1 || standsApart && amount <= largestCap) {
			return amount, without(text, match)
		}
	}
	return 0, text
}

// hurryIn reports whether a request has a clause that says there is no time, and returns the request without it.
func hurryIn(text string) (hurried bool, rest string) {
	match := hurry.FindStringSubmatchIndex(text)
	if match == nil {
		return false, text
	}
	return true, without(text, match)
}

// without cuts a clause out of text, and keeps the mark that ended the one before.
func without(text string, match []int) string {
	before := strings.TrimRight(text[:max(match[0], match[3])], "(（")
	return strings.Trim(strings.TrimSpace(before)+" "+strings.TrimSpace(text[match[1]:]), " ,;:、，—-")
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
