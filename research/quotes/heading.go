package quotes

import (
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

var (
	numbering = pattern(`^(?:(?i:chapter|part|section|appendix|step)[\s\p{Zs}]+(?:[0-9]+|[IVX]+|[A-Z])\b[0-9.]*:?|第[0-9０-９一二三四五六七八九十]+[章節部条]|付録 ?[A-Z]\.?|` +
		`(?:[0-9]{1,2}|[A-Z])(?:\.[0-9]+)+[\s\p{Zs}]|(?:[0-9０-９]{1,2}|[A-Z])(?:[.．][0-9０-９]+)*[.．)]|[(（][0-9０-９]+[)）])[\s\p{Zs}]*`)
	trimmings = pattern(`(?:[\s\p{Zs}]*(?:[¶§:：]| #|\[(?:edit|編集)\]|\.(?i:md|txt|html?|pdf|docx))| [-–—|] .*)+$`)

	// apparatus heads what is about a page and not about its subject.
	apparatus = pattern(`(?i)^(?:see also|references?|footnotes?|notes and references|bibliography|further reading|external links?|sources|citations|(?:table of )?contents|index|` +
		`navigation|menu|related(?: \w+)?|acknowledge?ments?|authors?|copyright|legal notice|share(?: this.*)?|comments|feedback|on this page|` +
		`関連(?:項目|記事|作品|リンク)|参考(?:文献|資料)?|外部リンク|脚注|注釈|出典|目次|索引|謝辞)$`)
	// fieldName finds a term of a definition list, which stands in a path as a heading does.
	fieldName = pattern(`^(?:[a-z]+|[a-z_]+ \(.*\)|--?\w.*)$`)
	// generic headings could stand over anything, so they cannot name a section.
	generic = pattern(`(?i)^(?:introduction|overview|(?:informal |brief )?(?:overview|summary)|outline|abstract|description|synopsis|notes?|tips?|caveats|caution|warning|important|examples?|parameters|options|usage|general|` +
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
const longestTitle = 14

// canHead reports whether a tidy heading says enough to be a section's title.
func canHead(heading string) bool {
	return len(evidence.Tokens(heading)) > 0 && evidence.Words(heading) <= longestTitle && !strings.ContainsAny(heading, "{[") &&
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

// namesTopic reports whether a passage stands under a title or heading that is just the topic.
func namesTopic(p evidence.Passage, topic string) bool {
	whole := termsOf(subjectsOf(topic)...)
	return slices.ContainsFunc(pathOf(p), func(h string) bool { return termsOf(h).share(whole) == 1 })
}

// titleJoin stands between a source's title and a heading that needs it.
const titleJoin = ": "

// isUnder reports whether a path leads through a section's title.
func isUnder(path []string, title string) bool {
	source, heading, joined := strings.Cut(title, titleJoin)
	return among(path, title) || joined && among(path, source) && among(path, heading)
}

// headingFor returns the title that would best introduce a passage to a reader of the topic, or "" for the overview.
func headingFor(p evidence.Passage, topic string) string {
	// shortPage is in passages. Further in, a source is too long for its title to say what a passage is about.
	const shortPage = 40
	path := pathOf(p)
	source, at := path[0], slices.IndexFunc(path, func(h string) bool { return strings.EqualFold(h, topic) })
	path, topic = path[max(at, 0):], strings.Join(subjectsOf(topic), ", ")
	th, whole := themeOf(topic), termsOf(topic)
	path = slices.DeleteFunc(path, func(h string) bool {
		// A heading that only repeats the topic, or shortens its page's title, marks out no part of either.
		return !canHead(h) || h != source && fieldName().MatchString(h) || same(h, topic) || termsOf(h).share(whole) == 1 && (len(th) == 1 || h != source && termsOf(h).share(termsOf(source)) == 1)
	})
	if len(path) == 0 {
		return ""
	} else if at >= 0 || len(th) == 1 && termsOf(source).share(whole) == 1 && whole.share(termsOf(source)) > 0.5 { // a page or chapter on just this topic has the natural divisions
		return path[0]
	}
	for _, heading := range slices.Backward(path) {
		// "In the war" under a person's name is that person's part in it, and its sentences may never name them.
		if joined := source + titleJoin + heading; (whole.share(termsIn(heading)) == 1 || among(subjectsOf(topic), heading)) && whole.share(termsIn(source)) == 0 && canHead(source) && canHead(joined) &&
			termsOf(source).share(termsOf(heading)) < 1 {
			return joined
		}
		if th.share(termsIn(heading)) >= 0.5 {
			return heading
		}
	}
	// A heading that its own text does not use, such as "Later years", means little away from its page.
	if last := path[len(path)-1]; p.Position > shortPage || termsOf(last).share(termsIn(p.Text)) == 1 {
		return last
	}
	return path[0]
}
