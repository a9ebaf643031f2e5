package research

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"
	"golang.org/x/text/unicode/norm"

	"dossier/research/evidence"
)

// MaxLinks is how many links of one run are read.
const MaxLinks = 20

var (
	languageCode = regexp.MustCompile(`^[a-z]{2,3}$`)
	domainName   = regexp.MustCompile(`^[\pL\d-]+(\.[\pL\d-]+)*$`)
	sitePrefix   = regexp.MustCompile(`^(https?://)?(www\.|\*\.)?`)
	// languageNames holds what people write in place of a code.
	languageNames = map[string]string{"jp": "ja", "japanese": "ja", "日本語": "ja", "english": "en", "英語": "en"}
	// A link ends at white space or at CJK punctuation, since Japanese puts no space after it.
	linkPattern = regexp.MustCompile(`(?i)https?://[^\s<>"|\x{3000}-\x{303f}\x{ff00}-\x{ffef}]+`)
	// "page.htmlを要約" has ended its link; "wiki/茶の湯" has not.
	gluedParticle = regexp.MustCompile(`([!-.0-~])\p{Hiragana}.*$`)
	onlyTheLinks  = regexp.MustCompile(`(?i)\b(?:only|just|solely) (?:(?:use|from|on|read) )?` +
		`(?:(?:th(?:is|ese|ose|e) )(?:\w+ )?(?:link|page|url|source|article)s?\b|th(?:is|ese|ose):? https?:|https?:)` +
		`|\bth(?:is|ese|ose|e) (?:\w+ )?(?:links?|pages?|urls?|sources?) (?:only|alone)\b` +
		`|(?:リンク|URL|資料|記事|サイト|のページ|これら?|の\d?つ)(?:だけ|のみ)(?:を|で|から|に基)`)

	notOnly = regexp.MustCompile(`(?i)\bnot (?:only|just|solely)\b|(?:だけ|のみ)(?:では?な|じゃな|ならず)`)
)

// LinksIn returns the distinct links in what people typed.
func LinksIn(text string) (links []string) {
	for _, link := range linkPattern.FindAllString(text, -1) {
		link = strings.TrimRight(gluedParticle.ReplaceAllString(link, "$1"), ".,;:!?'’”")
		if !strings.Contains(link, "(") {
			link = strings.TrimRight(link, ").")
		}
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}

// WithoutLinks makes people's words fit for a search.
func WithoutLinks(text string) string {
	links := LinksIn(text)
	slices.SortFunc(links, func(a, b string) int { return len(b) - len(a) }) // one may begin another
	for _, link := range links {
		text = strings.ReplaceAll(text, link, " ")
	}
	return strings.Join(strings.Fields(text), " ")
}

// WantsLinksOnly reports whether text gives links and rules out other sources.
// Code decides, because the first search goes out before any model is asked.
func WantsLinksOnly(text string) bool {
	return linkPattern.MatchString(text) && onlyTheLinks.MatchString(notOnly.ReplaceAllString(norm.NFKC.String(text), " "))
}

var (
	// asking matches the words with which people ask for research, which say nothing of its subject.
	asking = regexp.MustCompile(`(?i)\b(?:please|tell|give|help|want|need|know|look|dig|find|figure|out|up|research|investigate|write|` +
		`report|overview|summary|analysis|info(?:rmation)?|stuff|things?|something|us|bit|quick(?:ly)?|hey|thanks)\b|` +
		`調べ|教え|知り|調査|願い|関(?:して|する)|詳しく|件|下さい|欲しい|概要|弊社|自社|レポート|リサーチ`)
	// A term is a word in katakana, two kanji, or a word of any other script but hiragana, which is mostly grammar.
	term = regexp.MustCompile(`[\p{Katakana}ー]+|\p{Han}{1,2}|[^\p{Hiragana}\p{Katakana}\p{Han}\pZ\pP\s]+`)
)

// SubjectWords counts the words of a topic that say what it is about: one for "can you look into pricing for us".
func SubjectWords(topic string) int {
	terms := term.FindAllString(asking.ReplaceAllString(norm.NFKC.String(topic), " "), -1)
	return lo.CountBy(terms, func(word string) bool { return len(evidence.Tokens(word)) > 0 })
}

// Tidy gives a request as people type it (JA, ja-JP, https://Example.com/) its one spelling, and its defaults.
func (r Request) Tidy() Request {
	fold := func(s string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(s))) }
	r.Topic = strings.TrimSpace(r.Topic)
	r.Kind = cmp.Or(r.Kind, KindResearch)
	if r.Kind != KindNote && r.Kind != KindCheck {
		r = r.withSpokenSettings()
	}
	r.Depth = cmp.Or(Depth(fold(string(r.Depth))), Standard)
	r.Language, _, _ = strings.Cut(strings.ReplaceAll(fold(r.Language), "_", "-"), "-")
	r.Language = cmp.Or(languageNames[r.Language], r.Language)
	r.Since = cmp.Or(parseSince(r.Since, time.Now()), r.Since)
	if r.Since == "" && r.Kind != KindCheck { // A claim's period is part of what it asserts.
		r.Since = SinceIn(r.Topic, time.Now())
	}
	r.Sites = slices.Clone(r.Sites)
	for i, site := range r.Sites {
		r.Sites[i] = strings.TrimSuffix(sitePrefix.ReplaceAllString(fold(site), ""), "/")
	}
	return r
}

// withSpokenSettings moves a cap on spending, and a lack of time, from the topic's words to the settings. A flag outranks them.
func (r Request) withSpokenSettings() Request {
	spoken, _ := CapIn(r.Topic) // Validate reports a cap that cannot be kept.
	if spoken.Rest != "" {
		r.Topic = spoken.Rest
		r.BudgetUSD = cmp.Or(r.BudgetUSD, spoken.USD)
	}
	r.MayNameCap = r.BudgetUSD == 0 && NamesSmallSum(r.Topic)
	hurried, rest := hurryIn(r.Topic)
	if hurried && rest != "" && r.Kind == KindResearch {
		r.Topic = rest
		r.Depth = cmp.Or(r.Depth, Quick)
		r.AutoApprove = true
	}
	return r
}

// Validate returns a *Problem if the request cannot be worked on.
func (r Request) Validate() error {
	wrong := func(format string, args ...any) error {
		return &Problem{Cause: CauseInput, Detail: fmt.Sprintf(format, args...)}
	}
	if err := withinLimits(r.Topic, MaxTopicChars, r.Attachments); err != nil {
		return err
	}
	r = r.Tidy()
	if _, err := CapIn(r.Topic); err != nil && r.Kind != KindNote && r.Kind != KindCheck && r.BudgetUSD == 0 {
		return err
	}
	for _, site := range r.Sites {
		if !domainName.MatchString(site) {
			return wrong("%q is not a domain; write it like --site example.com.", site)
		}
	}
	switch {
	case !strings.ContainsFunc(r.Topic, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }):
		return &Problem{Cause: CauseEmpty}
	case len(LinksIn(r.Topic)) > MaxLinks:
		return wrong("That is more than %d links; keep the ones that matter most.", MaxLinks)
	case !slices.Contains([]Depth{Quick, Standard, Deep}, r.Depth):
		return wrong("%q is not a depth; use quick, standard or deep.", r.Depth)
	case r.Language != "" && !IsLanguageCode(r.Language):
		return wrong("%q is not a language code; use one like en or ja.", r.Language)
	case r.Since != parseSince(r.Since, time.Now()) || r.Since > time.Now().Format(time.DateOnly):
		return wrong("%q is not a past date or an age; write it like --since 2025-01-31 or --since 90d.", r.Since)
	case r.BudgetUSD < 0 || math.IsNaN(r.BudgetUSD) || math.IsInf(r.BudgetUSD, 0):
		return wrong("A budget is an amount in dollars, like --budget 0.50.")
	}
	return nil
}

// IsLanguageCode reports whether text has the form of an ISO 639 code.
func IsLanguageCode(text string) bool { return languageCode.MatchString(text) }

// Validate returns a *Problem if the event is past the limits on what people send.
func (e Event) Validate() error { return withinLimits(e.Text, MaxFeedbackChars, e.Attachments) }

func withinLimits(text string, chars int, attachments []Attachment) error {
	if utf8.RuneCountInString(text) > chars {
		return &Problem{Cause: CauseTooLong, Subject: strconv.Itoa(chars)}
	}
	if len(attachments) > MaxAttachments {
		return &Problem{Cause: CauseInput, Detail: fmt.Sprintf("That is more than %d files; send the ones that matter most.", MaxAttachments)}
	}
	return nil
}
