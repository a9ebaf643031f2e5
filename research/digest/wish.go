package digest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/unicode/norm"

	"dossier/research"
	"dossier/research/evidence"
)

// A verb is what an instruction asks for.
type verb int

// The verbs, in the order of their groups in the patterns below.
const (
	add verb = iota
	drop
	shorten
	lengthen
	replace
	resize // "make part 2 shorter", which becomes shorten or lengthen
)

var (
	// An English verb counts only at the head of a clause, so "How do I add a user?" is no instruction.
	englishWish = regexp.MustCompile(`(?i)(?:^|[,;.!:\n]|\b(?:and|but|then|ok|okay)\b)\s*` +
		`(?:(?:please|also|just|then|and|but|now|let['’]s|(?:can|could|would) (?:you|we)|i['’]d like (?:you )?to|we should)\s+)*(?:` +
		`(add|include|cover|(?:there['’]s |there is )?nothing (?:on|about))|` +
		`(drop|remove|cut(?: out)?|delete|skip|omit|leave out|get rid of|no need for|(?:don['’]t|do not) (?:include|cover|need))|` +
		`(shorten|trim|condense|less (?:on|about))|(expand(?: on)?|lengthen|(?:say )?more (?:detail )?(?:on|about))|` +
		`(replace|rename|swap)|(make))\s+`)
	// A Japanese verb counts only as a request, so 「ユーザーを追加するには」 is no instruction.
	japaneseWish = regexp.MustCompile(`([^、。,\n]+?)(?:について|を|は|も|の|が|に)+\s*(?:もっと|もう少し)?(?:` +
		`(追加|加え|足し|入れ|含め)|(削除|削っ|消し|外し|省い|除い|カット|不要|いらない|要らない)|` +
		`(短く|簡潔に|短縮)|(詳しく|長く)|(変更|変え|置き換え))` +
		`(?:して|し|て|です|で|を)?(?:ください|下さい|ほしい|欲しい|お願い(?:します)?|(?:もらえ|くれ)ますか\??)?(?:[、。,.!\s]+|$)`)
	// runOn finds where one Japanese request runs into the next with no comma.
	runOn = regexp.MustCompile(`([^いっ]て|削って)([^\p{Hiragana}、。])`)

	newSize     = regexp.MustCompile(`(?i)^(.*?)\s+(?:(?:a bit|a little|much) )?(?:(shorter|briefer|more concise)|longer|more detailed)\b`)
	replacement = regexp.MustCompile(`(?i)\s+(?:with|by|to|for)\s+|を`)
	padding     = regexp.MustCompile(`(?i)^(?:(?:an?|the|some|new|another|one|something|anything|more)\s+)*` +
		`(?:(?:sections?|parts?|chapters?|bits?)\s+(?:on|about|for|covering)\s+(?:the\s+)?|(?:on|about)\s+)?|^(?:それと|あと|また|そして)|` +
		`(?:\s+(?:section|part|chapter|please|too|yet|as well|thanks|thank you))+$|` +
		`(?:について|に関する)?の?(?:セクション|部分)$|(?:について|に関する|の)(?:章|節|項目|話)$`)
	sectionNumber = regexp.MustCompile(`(?i)^(?:(?:parts?|sections?|chapters?|items?|no\.|#|第|パート|セクション)\s*)?` +
		`([0-9]{1,2})(?:st|nd|rd|th|章|節|番目?|つ目)?$`)
	everything = regexp.MustCompile(`(?i)^(?:it|everything|(?:whole )?(?:report|thing|article)|全体|レポート)$`)
	length     = regexp.MustCompile(`(?i)\b([0-9][0-9,]{0,6}) ?(?:(words)\b|文?字)|\b(?:one|a single|1)[- ]page|1ページ`)
)

// A wish is one instruction as it was typed.
type wish struct {
	verb   verb
	object string
}

// A change is one thing to do to the sections. Its verb is add, drop, shorten or lengthen.
type change struct {
	verb verb
	// section is the ID of the one to change, or of the one that a new section goes after.
	section string
	subject string // of a new section
}

// changesIn returns what a message asks to be done to some sections, which it names by number or by title.
func changesIn(message string, sections []research.PlannedSection) (changes []change) {
	for _, w := range wishesIn(message) {
		targets := named(w.object, sections)
		if everything.MatchString(w.object) && w.verb != drop {
			targets = sections
		}
		switch {
		case w.verb == add, w.verb == lengthen && len(targets) == 0:
			changes = append(changes, change{verb: add, subject: w.object})
		case w.verb == replace:
			changes = append(changes, replacing(w.object, sections)...)
		default:
			for _, s := range targets {
				changes = append(changes, change{verb: w.verb, section: s.ID})
			}
		}
	}
	const maxChanges = 12 // each may cost a search
	return lo.Take(lo.Uniq(changes), maxChanges)
}

// wishesIn returns the instructions in a message, in English or Japanese.
func wishesIn(message string) (wishes []wish) {
	message = strings.TrimSpace(norm.NFKC.String(message))
	found := englishWish.FindAllStringSubmatchIndex(message, -1)
	for i, at := range found {
		end := len(message)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		w := wish{object: message[at[1]:end]}
		for at[2+2*w.verb] < 0 {
			w.verb++
		}
		if w.verb == resize {
			m := newSize.FindStringSubmatch(w.object)
			if m == nil {
				continue
			}
			w = wish{lo.Ternary(m[2] != "", shorten, lengthen), m[1]}
		}
		wishes = append(wishes, w)
	}
	for _, m := range japaneseWish.FindAllStringSubmatch(runOn.ReplaceAllString(message, "$1、$2"), -1) {
		wishes = append(wishes, wish{verb(slices.IndexFunc(m[2:], lo.IsNotEmpty)), m[1]})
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
	return strings.Trim(padding.ReplaceAllString(strings.Trim(object, marks), ""), marks)
}

// named returns the sections that an instruction's object names, be it one name or a list.
func named(object string, sections []research.PlannedSection) []research.PlannedSection {
	whole := sectionNamed(object, sections)
	if len(whole) > 0 {
		return whole
	}
	return lo.FlatMap(listed(object), func(name string, _ int) []research.PlannedSection { return sectionNamed(unpadded(name), sections) })
}

// sectionNamed returns the one section that has a number or a title. What is ambiguous names none.
func sectionNamed(name string, sections []research.PlannedSection) []research.PlannedSection {
	last := len(sections)
	ordinals := map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": last, "最初": 1, "最後": last}
	number := ordinals[strings.ToLower(name)]
	digits := sectionNumber.FindStringSubmatch(name)
	if digits != nil {
		number, _ = strconv.Atoi(digits[1])
	}
	if number > 0 {
		return lo.Slice(sections, number-1, number)
	}
	matches := lo.Filter(sections, func(s research.PlannedSection, _ int) bool { return evidence.Coverage(name, s.Title) == 1 })
	if len(matches) > 1 {
		matches = lo.Filter(matches, func(s research.PlannedSection, _ int) bool { return evidence.Coverage(s.Title, name) == 1 })
	}
	return lo.Ternary(len(matches) == 1, matches, nil)
}

// replacing takes "X with Y" apart, into adding Y after X and dropping X.
func replacing(object string, sections []research.PlannedSection) []change {
	for _, at := range replacement.FindAllStringIndex(object, -1) {
		old := sectionNamed(unpadded(object[:at[0]]), sections)
		subject := unpadded(object[at[1]:])
		if len(old) > 0 && subject != "" {
			return []change{{verb: add, section: old[0].ID, subject: subject}, {verb: drop, section: old[0].ID}}
		}
	}
	return nil
}

// wordsAsked returns the length that a message asks for, or 0.
func wordsAsked(message string) int {
	const page = 450
	m := length.FindStringSubmatch(norm.NFKC.String(message))
	if m == nil {
		return 0
	}
	n, err := strconv.Atoi(strings.ReplaceAll(m[1], ",", ""))
	switch {
	case err != nil:
		return page
	case m[2] == "":
		return n / 2 // two characters count as a word
	}
	return n
}
