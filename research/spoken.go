package research

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// This file reads the settings that people give in words rather than flags: a cap on spending, and a lack of time.
// Its patterns are for text as it was typed, since the rest of that must stay as it is.

const (
	// largestCap is the most dollars that code takes for a cap. A larger sum is more likely the price of what is being researched.
	largestCap = 5
	// largestLikely is the most dollars that anybody is likely to have meant as a cap.
	largestLikely = 20
	// yenToDollar only tells a cap from a price. No cap is ever converted.
	yenToDollar = 200
)

const (
	clauseStart = `(^|[,.;:!?(、。，！？（\n—]|\s-\s)[\s\pZ]*`
	clauseEnd   = `[\s\pZ]*(?:[,.;!)、。，！）\n]+(?:[\s\pZ]+|$)|[、。，！）]|$)`

	digits = `(?:[0-9０-９]+[,，])*[0-9０-９]*[.．]?[0-9０-９]+`
	sum    = `(?:(?:(?:US|CA?|AU?)?[$＄]|[€£¥￥]|(?:usd|eur|gbp|jpy) ?) ?` + digits + `|(?:` + digits + `|\b(?:half )?a|\bone) ?` +
		`(?:(?:dollars?|bucks?|usd|cents?|euros?|eur|pounds?|gbp|quid|yen|jpy)\b|[$€£¢円]|ドル|セント|ユーロ|ポンド))`
	atMost = `(?:at most|up to|no more than|less than|under|below|within|max)`
	// capWords name a sum as a limit. What follows them decides whether it is one on the work.
	capWords = `\b(?:please )?(?:max(?:imum)?(?: spend| cost| budget)?(?: of| is)?|(?:spending |cost )?(?:budget|limit)(?: of| is)?|` +
		`(?:cost )?(?:cap|limit)(?: it| this| spending| the cost)?(?: at| of| to)?|spend ` + atMost + `|` +
		`(?:don['’]?t|do not) (?:spend|go) (?:more than|over|above)|` +
		`(?:keep (?:it|this|spending|(?:the )?costs?)|stay) ` + atMost + `):? ?` + sum + `|` + sum + ` (?:max|cap|budget|limit|at most|tops)\b|` +
		`(?:上限|予算|最大|費用)[はを:：]? ?` + sum + `(?:まで|以内|以下)?|` + sum + `(?:まで|以内|を上限)`
	capTail = `(?: max| please| from now on| for this)*(?:で|に|です)?(?:お願い(?:します)?|(?:して|調べて|調査して|抑えて)(?:ください)?)?`
)

var (
	capClause  = regexp.MustCompile(`(?i)(?:` + clauseStart + `|[\s\pZ])(` + capWords + `)` + capTail + clauseEnd)
	anySum     = regexp.MustCompile(`(?i)` + sum)
	spelledSum = regexp.MustCompile(`(?i)\b(?:two|three|four|five|six|ten|twenty|thirty|forty|fifty|hundred|few|couple(?: of)?) ` +
		`(?:dollars|bucks|cents|euros|pounds|pence|quid|yen)\b|\b\d\d?p\b|[一二三四五六七八九十百千](?:円|ドル|セント|ユーロ)`)
	sumInCap = regexp.MustCompile(`[\d.,]*\d`)
	inCents  = regexp.MustCompile(`cent|¢|セント`)
	inYen    = regexp.MustCompile(`yen|jpy|[¥円]`)
	notInUSD = regexp.MustCompile(`yen|jpy|eur|pound|gbp|quid|\b(?:ca?|au?)\$|[¥円€£]|ユーロ|ポンド`)
	hurry    = regexp.MustCompile(`(?i)` + clauseStart + `(?:(?:i have |i've got |my |our )?(?:a )?` +
		`(?:call|meeting|stand-?up|demo) (?:is |starts )?` +
		`in (?:\d{1,2}|five|ten|a few) ?min(?:ute)?s?|(?:i )?(?:need (?:it|this) )?asap|urgent|i['’]?m in a (?:hurry|rush)|` +
		`(?:あと)?[0-9０-９]{1,2}分(?:後に|後|で)(?:会議|電話|商談|ミーティング|打ち?合わ?せ)(?:です|なので|がある|があります)?|大?至急|急ぎ(?:で|です)?)(?:[:：]|` + clauseEnd + `)`)
)

// A SpokenCap is what a message says of how much the work may cost.
type SpokenCap struct {
	// USD is the cap, or 0 if there is none. Rest is the message without it.
	USD  float64
	Rest string
}

// CapIn reads a cap on spending in its usual words. Its error is a *Problem, for a cap in another currency than US dollars.
func CapIn(text string) (SpokenCap, error) {
	for _, match := range capClause.FindAllStringSubmatchIndex(text, -1) {
		words := text[match[4]:match[5]]
		dollars, foreign := worth(words)
		// In the middle of a clause, as in "VPS plans max $5", only a sum too small to be a price is surely a cap.
		startsClause := match[2] >= 0
		switch {
		case dollars == 0 || dollars > largestCap || dollars >= 1 && !startsClause:
		case foreign:
			return SpokenCap{Rest: text}, &Problem{Cause: CauseCurrency, Subject: words}
		default:
			return SpokenCap{USD: dollars, Rest: without(text, match)}, nil
		}
	}
	return SpokenCap{Rest: text}, nil
}

// NamesSmallSum reports whether a text has a sum of money that could be a cap on spending, in whatever words.
func NamesSmallSum(text string) bool {
	return spelledSum.MatchString(text) || slices.ContainsFunc(anySum.FindAllString(text, -1), func(words string) bool {
		dollars, _ := worth(words)
		return dollars <= largestLikely
	})
}

// worth returns the sum that some words name. If it is foreign, that is only about so many dollars.
func worth(words string) (dollars float64, foreign bool) {
	words = strings.ToLower(norm.NFKC.String(words))
	number := sumInCap.FindString(words)
	whole, decimals, _ := strings.Cut(number, ",")
	switch {
	case strings.Contains(words, "half a"):
		number = "0.5"
	case number == "": // "a dollar"
		number = "1"
	case len(decimals) == 2: // "0,50", as much of Europe writes it
		number = whole + "." + decimals
	}
	dollars, _ = strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64) // What does not parse is 0, and so no cap.
	if inCents.MatchString(words) {
		dollars /= 100
	}
	if inYen.MatchString(words) {
		dollars /= yenToDollar
	}
	return dollars, notInUSD.MatchString(words)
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
