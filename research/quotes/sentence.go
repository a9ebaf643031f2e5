package quotes

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research/check"
	"dossier/research/evidence"
)

// A quote is a sentence that stands alone, with those after it that need it.
type quote struct {
	sentences []string
	passage   int  // its index in the task
	place     int  // of its first sentence in the passage
	opens     bool // it starts a paragraph
	aside     bool // it is in a list, a tip or the rest of a broken paragraph, which mean less away from what they follow
	terms     terms
	score     float64
}

func (q quote) text() string { return strings.Join(q.sentences, " ") }

func (q quote) cited() string {
	var cited []string
	for _, s := range q.sentences {
		cited = append(cited, cite(s, q.passage))
	}
	return strings.Join(cited, " ")
}

var (
	tipLabel = pattern(`(?i)^(?:tip|hint|note|caution|warning|important|ヒント|注記|注意|警告|重要|メモ|補足)[:：]?$`)
	leadIn   = pattern(`[:：]$|(?:\bfollow(?:ing|s)\b[^.]*\.|(?:次[のはをに]|以下)[^。]*。)$`)
)

// asides says of each line of a passage whether it is in a list or a tip. Before is the passage that it follows, if that is known.
func asides(p, before evidence.Passage) (aside []bool) {
	const divided = 250 // a line of so many bytes at the end of a passage may go on in the next
	earlier := strings.Split(before.Text, "\n")
	last, listed := "", before.Kind == evidence.Item
	for i, line := range slices.Concat(earlier, strings.Split(p.Text, "\n")) {
		listed = leadIn().MatchString(last) || listed && len(evidence.Sentences(line)) == 1
		aside = append(aside, listed || tipLabel().MatchString(last) || i == len(earlier) && aside[i-1] && len(last) > divided)
		last = line
	}
	return aside[len(earlier):]
}

// quotesIn returns what can be quoted from the i-th passage, in order.
func quotesIn(p evidence.Passage, i int, before evidence.Passage) (quotes []quote) {
	if p.Kind == evidence.Row || slices.ContainsFunc(p.Headings, isApparatus) {
		return nil
	}
	entry := p.Kind != evidence.Prose || len(p.Headings) > 1 && fieldName().MatchString(p.Headings[len(p.Headings)-1])
	place, lines := 0, strings.Split(p.Text, "\n")
	for n, aside := range asides(p, before) {
		open := false // whether the sentence before was taken
		for k, s := range evidence.Sentences(lines[n]) {
			switch s = withoutFootnotes(s); {
			case !isWhole(s) || pointsAway(s):
				open = false
			case !leansBack(s, k == 0):
				aside = aside || entry || k > 0 && !open
				quotes, open = append(quotes, quote{sentences: []string{s}, passage: i, place: place, opens: k == 0, aside: aside}), true
			case open:
				last := &quotes[len(quotes)-1]
				last.sentences = append(last.sentences, s)
			}
			place++
		}
	}
	for k := range quotes {
		quotes[k].terms = termsIn(quotes[k].sentences...)
	}
	return quotes
}

var footnote = pattern(`([^\w\]])(?:\[(?:注釈? ?|note )?[0-9]{1,3}\]|\[citation needed\]|\[要出典\])+`)

// withoutFootnotes drops a source's own citation marks, which readers would take for ours.
func withoutFootnotes(s string) string {
	if !strings.Contains(s, "[") {
		return s
	}
	return strings.TrimSpace(footnote().ReplaceAllString(s, "$1"))
}

// Bounds on a sentence, in words. Shorter ones are captions and asides; longer ones are lists run together.
const shortestSentence, longestSentence = 7, 75

// isWhole reports whether s is a complete statement in prose.
func isWhole(s string) bool {
	if words := evidence.Words(s); words < shortestSentence || words > longestSentence {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"”’`))
	if !strings.ContainsRune(".。．।", last) || strings.Contains(s, "...") || strings.Contains(s, "…") {
		return false
	}
	for _, pair := range [][2]string{{"(", ")"}, {"（", "）"}, {"「", "」"}, {"“", "”"}, {"[", "]"}} {
		if strings.Count(s, pair[0]) != strings.Count(s, pair[1]) {
			return false
		}
	}
	return strings.Count(s, `"`)%2 == 0 && startsWell(s) && !listing().MatchString(s) &&
		!subjectless().MatchString(s) && (!verbless().MatchString(s) || finiteVerb().MatchString(s))
}

// startsWell allows a small first letter only in a name, such as pg_dump or iOS, or in Japanese.
func startsWell(s string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(s, "\"“'「『`"))
	if !unicode.IsLower(first) {
		return unicode.IsLetter(first) || unicode.IsDigit(first)
	}
	word, _, _ := strings.Cut(s, " ")
	return strings.HasSuffix(s, "。") || strings.ContainsFunc(word, func(r rune) bool { return r == '_' || r == '`' || unicode.IsUpper(r) })
}

var (
	listing = pattern(`[{}|\t]|:=|==|//|/\*| = |\$ |^[0-9.]+ [A-Z]|^[0-9]+[.)]|^[^ 、]+(?: [0-9]+| \(\w+\))?: |※|、等。$`)
	// Reference manuals and lists leave out the subject or the verb: "Sets the limit.", "Giving access to users."
	subjectless = pattern(`^(?:Specifies|Sets|Controls|Returns|Determines|Enables|Disables|Shows|Causes|Creates|Serves|Allows|Provides|Used|Same|True|(?:Number|Name) of|(?:Create|Drop|Read|Specify|Print|Show|Display) (?:the|an?|some)|[A-Z][a-z]{3,}s (?:the|an?|whether|how)) `)
	verbless    = pattern(`^(?:[A-Z][a-z]{2,}ing |To [^,]*(?:, which .*)?$|(?:The )?(?i:name|number) of )`)
	finiteVerb  = pattern(`\b(?:is|are|was|were|has|have|had|can|could|will|would|may|might|must|should|does|means|requires|allows|makes|[a-z]+(?:s|ed) (?:the|an?))\b`)

	// elsewhere finds words about the page itself, or about a part of it that is not quoted.
	elsewhere = pattern(`(?i)\b(?:the following|as follows|(?:this|these|that|next|previous|preceding|above|our|first|second|last) (?:\w+ )?` +
		`(?:examples?|paragraphs?|(?:sub)?sections?|material|definition|chapters?|documents?|pages?|articles?|guide|manual|tutorial|post|tables?|figures?|programs?|code|listing|snippet|list|appendix)|` +
		`the examples?|the above|above[- ]mentioned|that work|(?:tables?|figures?|lists?) (?:above|below)|(?:above|below|here|earlier)(?:[.,;:)]| (?:is|are|for|we)\b)|(?:shown|described|discussed|listed|mentioned|noted|explained|given|defined) (?:above|below|already|earlier|later|previously|in (?:more )?detail)|` +
		`(?:section|chapter|table|figure|fig\.|example|appendix) [A-Z]?[0-9.]*[0-9]|see|refer to|let['’]s|let us|suppose|consider|` +
		`click|cookies? (?:policy|settings)|we use cookies|subscribe to our|newsletter|sign (?:in|up) (?:to|for)|all rights reserved|read more|learn more|for (?:more |further )?details|for (?:more|further) information)(?:\b|$| )|©|` +
		`次[のはを]|次に[示記]|(?:学び|示し|記し|説明し|紹介し|レビューし)ます。|リストです。|以下[のにはでを、]|上記|下記|左記|右記|[前後上]述|参照|に記載されて|と仮定します|ご覧|この(?:例|章|節|項|記事|ページ|文書)|本(?:章|節|項|稿|書|記事|文書)|[表図] ?[0-9０-９]|[0-9]章|クリック|ここ[でにはを]|の通り|のとおり`)
	// variable finds the x of a listing or formula that is not quoted.
	variable = pattern(`(?:^| )(?:[b-z]|[a-z][0-9'])[ ,.]| a(?:[,.]| (?:is|and|to|in) )|\b[a-z]+ (?:[BD-HJ-Z](?:[ ,]|\.$)|[B-Z]'s)| \*[a-z]`)

	backward = pattern(`^(?:It|Its|They|Their|That|Those|He|She|His|Her|Such|Both|Neither|Nor|Either|Each of|Another|Others?|Otherwise|Then|Here|Now|Next|Finally|First|Second|Third|Again|Later|Afterwards?|Thereafter|Subsequently|` +
		`However|Moreover|Furthermore|Further|Additionally|Also|Similarly|Likewise|Conversely|Nevertheless|Nonetheless|Meanwhile|Still|Instead,|Rather|Therefore|Thus|Hence|So|And|But|Or|Yet|Consequently|Accordingly|Alternatively|Specifically|Indeed|Yes|No,|Doing so|` +
		`In (?:addition,|contrast,|particular|other words|fact|turn|either case|both cases|any case)|By contrast|On the other hand|As a result,|At the same time|For (?:example|instance|both|each)|Some, such|The (?:former|latter|same|other|rest|result|reason|difference|default))\b|` +
		`\b(?:[Tt]his|[Tt]hese|such an?|the (?:former|latter))\b|^(?:\w+ ){1,3}(?:it|they|them|those|that (?:case|time|way|point)|so|also|however|therefore)[ ,]|^[^,]{1,60}, (?:it|its|they|their|he|she|his|her|however)\b|` +
		`^(?:これ|それ|そこ|そう|こう|彼|同[^期]|[が他]、|[一二三]番目|翌|前者|後者|両者|いずれ|しかし|ただし|但し|だが|けれど|ところが|でも|したがって|従って|よって|さらに|更に|たとえば|例えば|つまり|すなわち|即ち|また|なお|尚|一方|他方|加えて|逆に|そして|次に|最後に|後に|のち|以[後降来上]|もう|他に|ほかに|もっとも|あるいは|ちなみに|結果)|` +
		`この|これら|これ[はがをにでもと]|^.{0,12}(?:その|それ)`)
	// dummySubject only looks as if it referred back.
	dummySubject = pattern(`^It is (?:\w+ ){1,2}(?:to|that)\b`)
	// topicMarked finds the は that says what a Japanese sentence is about. Without one, it is about whatever came before.
	topicMarked = pattern(`(?:[^\p{Hiragana}]|[にでとのらてりきみ])は[^なあ]`)
)

func pointsAway(s string) bool { return elsewhere().MatchString(s) || variable().MatchString(s) }

// leansBack reports whether s needs the sentence before it. To open a paragraph, a Japanese subject marked by が is enough.
func leansBack(s string, opens bool) bool {
	unmarked := strings.HasSuffix(s, "。") && strings.ContainsFunc(s, isHiragana) && !topicMarked().MatchString(s)
	return unmarked && (!opens || !strings.Contains(s, "が")) || backward().MatchString(s[len(dummySubject().FindString(s)):])
}

func isHiragana(r rune) bool { return unicode.Is(unicode.Hiragana, r) }

// survives reports whether the engine, which distrusts every author's markup, would keep the quote's words as they are.
func (q quote) survives(p evidence.Passage) bool {
	return !slices.ContainsFunc(q.sentences, func(s string) bool {
		blocks := check.Parse(cite(s, 0), []evidence.Passage{p})
		return len(blocks) != 1 || blocks[0].Kind != check.Paragraph || len(blocks[0].Claims) != 1 || bare(blocks[0].Claims[0].Text) != bare(s)
	})
}

// repeats reports whether two quotes say much the same.
func (q quote) repeats(other quote) bool {
	const muchTheSame = 0.75
	return q.terms.share(other.terms) > muchTheSame || other.terms.share(q.terms) > muchTheSame && len(other.terms) > shortestSentence
}

var definition = pattern(`^((?:[^ ,]+ ){1,6}?)(?:\([^)]*\),? )?(?:(?:is|are|was|were) (?:an?|the|one of)|refers to|means|provides|specifies|consists of)\b|` +
	`^([^、。（(]{1,24}?)(?:[（(][^）)]*[）)])? ?(?:とは|は、?.*(?:である|です|をいう|を指す|指します|の一つ|\p{Han})。$)`)

// oblique finds an opening that sets the scene, and so is not the sentence's subject.
var oblique = pattern(`^(?:If|When|While|In|For|On|At|With|Without|Since|Because|Although|After|Before|During|To|As|By|Once|Unless) |^[^、は]{1,24}[でに]は|^[^、はがを]{1,12}で[^あす]`)

// defined returns what a sentence defines, or "".
func defined(s string) string {
	if m := definition().FindStringSubmatch(s); m != nil && !oblique().MatchString(s) {
		return m[1] + m[2]
	}
	return ""
}

// preferring keeps the items that are good, unless none is.
func preferring[T any](items []T, good func(T) bool) []T {
	if kept := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !good(item) }); len(kept) > 0 {
		return kept
	}
	return items
}

func inLanguage(language string, quotes []quote) []quote {
	return preferring(quotes, func(q quote) bool {
		// InLanguage gives a short sentence the benefit of the doubt.
		return check.InLanguage(q.sentences[0], language) && (language != "ja" || strings.ContainsFunc(q.text(), isHiragana))
	})
}

func isProse(q quote) bool { return !q.aside }

// quotesOf returns what can be quoted from a task's passages.
func quotesOf(language string, passages []evidence.Passage) (quotes []quote) {
	for i, p := range passages {
		var before evidence.Passage
		if k := slices.IndexFunc(passages, func(o evidence.Passage) bool { return follows(p, o) }); k >= 0 {
			before = passages[k]
		}
		quotes = append(quotes, quotesIn(p, i, before)...)
	}
	return inLanguage(language, quotes)
}

// follows reports whether p comes straight after another passage, under the same heading.
func follows(p, other evidence.Passage) bool {
	return p.Position == other.Position+1 && p.Source == other.Source && slices.Equal(p.Headings, other.Headings)
}

// best returns the highest-scoring quotes that say different things, until they come to about so many words.
func best(quotes []quote, passages []evidence.Passage, words int) (chosen []quote) {
	slices.SortStableFunc(quotes, func(a, b quote) int { return cmp.Compare(b.score, a.score) })
	for _, q := range quotes {
		length := evidence.Words(q.text())
		if q.score <= 0 || len(chosen) > 0 && length/2 > words || slices.ContainsFunc(chosen, q.repeats) || !q.survives(passages[q.passage]) {
			continue
		}
		chosen, words = append(chosen, q), words-length
	}
	return chosen
}
