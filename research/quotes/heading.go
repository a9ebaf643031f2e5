package quotes

import (
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

var (
	numbering = pattern(`^(?:(?i:chapter|part|section|appendix|step)[\s\p{Zs}]+(?:[0-9]+|[IVX]+|[A-Z])\b[0-9.]*:?|第[0-9０-９一二三四五六七八九十]+[章節部条]|付録 ?[A-Z]\.?|` +
		`(?:[0-9０-９]{1,2}|[A-Z])(?:[.．][0-9０-９]+)*[.．)]|[0-9]{1,2}(?:\.[0-9]+)+[\s\p{Zs}]|[(（][0-9０-９]+[)）])[\s\p{Zs}]*`)
	trimmings = pattern(`(?:[\s\p{Zs}]*(?:[¶§:：]| #|\[(?:edit|編集)\]|\.(?i:md|txt|html?|pdf|docx))| [-–—|] .*)+$`)

	// apparatus heads what is about a page and not about its subject.
	apparatus = pattern(`(?i)^(?:see also|references?|footnotes?|notes and references|bibliography|further reading|external links?|sources|citations|(?:table of )?contents|index|` +
		`navigation|menu|related(?: \w+)?|acknowledge?ments?|authors?|copyright|legal notice|share(?: this.*)?|comments|feedback|on this page|` +
		`関連(?:項目|記事|作品|リンク)|参考(?:文献|資料)?|外部リンク|脚注|注釈|出典|目次|索引|謝辞)$`)
	// generic headings could stand over anything, so they cannot name a section.
	generic = pattern(`(?i)^(?:introduction|overview|(?:informal |brief )?(?:overview|summary)|outline|abstract|description|synopsis|notes?|tips?|caution|warning|important|examples?|parameters|options|usage|general|` +
		`details|others?|miscellaneous|conclusions?|changes|biography|career|profile|personal profile|brief personal history|` +
		`概要|概説|概略|はじめに|おわりに|まとめ|序論|解説|説明|注意|注記|ヒント|警告|例|その他|経歴|略歴|生涯|人物|来歴)$`)
)

// tidy returns a heading without its number, its permalink and its site's name.
func tidy(heading string) string {
	heading = strings.TrimSpace(heading)
	if m := numbering().FindString(heading); !strings.HasSuffix(m, ".") || !followsInitial(heading[len(m):]) {
		heading = heading[len(m):]
	}
	return strings.Join(strings.Fields(trimmings().ReplaceAllString(heading, "")), " ")
}

// followsInitial tells the rest of "U.S. policy" or "3.5-inch disks" from what comes after a heading's number.
func followsInitial(rest string) bool {
	return len(rest) > 1 && (rest[1] == '.' || rest[0] >= '0' && rest[0] <= '9')
}

func isApparatus(heading string) bool { return apparatus().MatchString(tidy(heading)) }

// longestTitle is in words.
const longestTitle = 12

// canHead reports whether a tidy heading says enough to be a section's title.
func canHead(heading string) bool {
	return len(evidence.Tokens(heading)) > 0 && evidence.Words(heading) <= longestTitle &&
		!generic().MatchString(heading) && !apparatus().MatchString(heading) && check.Plain(heading) == heading
}

// pathOf returns a passage's title and headings, tidied, outermost first.
func pathOf(p evidence.Passage) []string {
	path := []string{tidy(p.Source.Title)}
	for _, heading := range p.Headings {
		path = append(path, tidy(heading))
	}
	return slices.Compact(path)
}

// same reports whether two headings have the same terms.
func same(a, b string) bool {
	x, y := termsOf(a), termsOf(b)
	return strings.EqualFold(a, b) || len(x) == len(y) && x.share(y) == 1
}

func among(headings []string, heading string) bool {
	return slices.ContainsFunc(headings, func(h string) bool { return same(h, heading) })
}

// headingFor returns the heading that would best introduce a passage to a reader of the topic, or "".
func headingFor(p evidence.Passage, topic string) string {
	path := pathOf(p)
	// Where a source has a part on just this topic, its own divisions of that part are the natural ones.
	if i := slices.IndexFunc(path, func(h string) bool { return same(h, topic) }); i >= 0 {
		if k := slices.IndexFunc(path[i+1:], canHead); k >= 0 && i == 0 {
			return path[i+1+k]
		}
		if i == 0 {
			return ""
		}
	}
	th, text := themeOf(topic), termsIn(p.Text)
	path = slices.DeleteFunc(path, func(h string) bool { return !canHead(h) || same(h, topic) })
	for _, heading := range slices.Backward(path) {
		if th.share(termsIn(heading)) >= 0.5 {
			return heading
		}
	}
	// A heading that its own text does not use, such as "Later years", means little away from its page.
	for _, heading := range slices.Backward(path) {
		if termsOf(heading).share(text) == 1 {
			return heading
		}
	}
	return append(path, "")[0]
}
