package quotes

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dossier/research"
)

// A wish is one instruction in somebody's feedback.
type wish struct {
	verb   verb
	object string
}

type verb int

// The verbs, in the order of their groups in the patterns below.
const (
	add verb = iota
	drop
	shorten
	lengthen
	replace
)

var (
	// An English verb counts only at the head of a clause, so "How do I add a user?" is no wish.
	englishWish = pattern(`(?i)(?:^|[,;.!:\n]|\b(?:and|but|then|ok|okay)\b)\s*(?:(?:please|also|just|then|and|but|now|let['’]s|(?:can|could|would) (?:you|we)|i['’]d like (?:you )?to|we should)\s+)*(?:` +
		`(add|include|cover|(?:there['’]s |there is )?nothing (?:on|about))|` +
		`(drop|remove|cut(?: out)?|delete|skip|omit|leave out|get rid of|no need for|(?:don['’]t|do not) (?:include|cover|need))|` +
		`(shorten|trim|condense|less (?:on|about))|(expand(?: on)?|lengthen|(?:say )?more (?:detail )?(?:on|about))|(replace|rename|swap)|(make))\s+`)
	madeLonger  = pattern(`(?i)^(.*?)\s+(?:(?:a bit|a little|much) )?(?:(shorter|briefer|more concise)|longer|more detailed)\b`)
	replacement = pattern(`(?i)\s+(?:with|by|to|for)\s+|を`)
	// A Japanese verb counts only as a request, so 「ユーザーを追加するには」 is no wish.
	japaneseWish = pattern(`([^、。,\n]+?)(?:について|を|は|も|の|が|に)+\s*(?:もっと|もう少し)?(?:` +
		`(追加|加え|足し|入れ|含め)|(削除|削っ|消し|外し|省い|除い|カット|不要|いらない|要らない)|(短く|簡潔に|短縮)|(詳しく|長く)|(変更|変え|置き換え))` +
		`(?:して|し|て|です|で|を)?(?:ください|下さい|ほしい|欲しい|お願い(?:します)?|(?:もらえ|くれ)ますか\??)?(?:[、。,.!\s]+|$)`)
	// runOn finds where one Japanese request runs into the next with no comma.
	runOn = pattern(`([^いっ]て|削って)([^\p{Hiragana}、。])`)

	padding = pattern(`(?i)^(?:(?:an?|the|some|new|another|one|something|anything|more)\s+)*(?:(?:sections?|parts?|chapters?|bits?)\s+(?:on|about|for|covering)\s+(?:the\s+)?|(?:on|about)\s+)?|^(?:それと|あと|また|そして)|` +
		`(?:\s+(?:section|part|chapter|please|too|yet|as well|thanks|thank you))+$|(?:について|に関する)?の?(?:セクション|部分)$|(?:について|に関する|の)(?:章|節|項目|話)$`)
	sectionNumber = pattern(`(?i)^(?:(?:parts?|sections?|chapters?|items?|no\.|#|第|パート|セクション)\s*)?([0-9]{1,2})(?:st|nd|rd|th|章|節|番目?|つ目)?$`)
	listBreak     = pattern(`(?i)\s*(?:,|、|&|\band\b|と)\s*`)
	whole         = pattern(`(?i)^(?:it|everything|(?:whole )?(?:report|thing|article)|全体|レポート)$`)
	length        = pattern(`(?i)\b([0-9][0-9,]*) ?(?:(words)\b|文?字)|\b(?:one|a single|1)[- ]page|1ページ`)
)

// wishesIn returns the instructions in a message, in English or Japanese.
func wishesIn(message string) (wishes []wish) {
	message = strings.TrimSpace(norm.NFKC.String(message))
	found := englishWish().FindAllStringSubmatchIndex(message, -1)
	for i, at := range found {
		end := len(message)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		w := wish{object: message[at[1]:end]}
		for at[2+2*w.verb] < 0 {
			w.verb++
		}
		if w.verb > replace { // "make part 2 shorter"
			m := madeLonger().FindStringSubmatch(w.object)
			if m == nil {
				continue
			}
			if w = (wish{lengthen, m[1]}); m[2] != "" {
				w.verb = shorten
			}
		}
		wishes = append(wishes, w)
	}
	for _, m := range japaneseWish().FindAllStringSubmatch(runOn().ReplaceAllString(message, "$1、$2"), -1) {
		wishes = append(wishes, wish{verb(slices.IndexFunc(m[2:], func(group string) bool { return group != "" })), m[1]})
	}
	for i, w := range wishes {
		object, _, _ := strings.Cut(w.object, "\n")
		object, _, _ = strings.Cut(object, ". ")
		wishes[i].object = unpadded(object)
	}
	return slices.DeleteFunc(wishes, func(w wish) bool { return w.object == "" })
}

func unpadded(object string) string {
	const marks = ` ,;.!?"'“”‘’「」『』`
	return strings.Trim(padding().ReplaceAllString(strings.Trim(object, marks), ""), marks)
}

// named returns the indexes of the sections that a wish's object names, by title or by number. What is ambiguous names none.
func named(object string, sections []research.Topic) (indexes []int) {
	if i := indexOf(object, sections); i >= 0 {
		return []int{i}
	}
	for _, one := range listBreak().Split(object, -1) {
		if i := indexOf(unpadded(one), sections); i >= 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func indexOf(name string, sections []research.Topic) int {
	numbered := len(slices.DeleteFunc(slices.Clone(sections), func(s research.Topic) bool {
		return s.ID == research.SummaryID || s.ID == research.ConclusionID
	}))
	number := map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": numbered, "最初": 1, "最後": numbered}[strings.ToLower(name)]
	if m := sectionNumber().FindStringSubmatch(name); m != nil {
		number, _ = strconv.Atoi(m[1])
	}
	if number > numbered {
		return -1
	} else if number > 0 {
		return number - 1
	}
	if i := slices.IndexFunc(sections, func(s research.Topic) bool { return same(s.Title, name) }); i >= 0 {
		return i
	}
	holds := func(s research.Topic) bool { return termsOf(name).share(termsIn(s.Title)) == 1 }
	if i := slices.IndexFunc(sections, holds); !slices.ContainsFunc(sections[i+1:], holds) {
		return i
	}
	return -1
}

// replaced takes "X with Y" apart. The index is -1 if X names no section.
func replaced(object string, sections []research.Topic) (index int, title string) {
	for _, at := range replacement().FindAllStringIndex(object, -1) {
		if i, title := indexOf(unpadded(object[:at[0]]), sections), titleOf(unpadded(object[at[1]:])); i >= 0 && title != "" {
			return i, title
		}
	}
	return -1, ""
}

// wordsAsked returns the length that a message asks for, or 0.
func wordsAsked(message string) int {
	const page = 450
	m := length().FindStringSubmatch(norm.NFKC.String(message))
	if m == nil {
		return 0
	}
	n, err := strconv.Atoi(strings.ReplaceAll(m[1], ",", ""))
	switch {
	case err != nil:
		return page
	case m[2] == "":
		return n / 2
	}
	return n
}
