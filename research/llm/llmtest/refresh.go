package llmtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

var (
	numberedLine = regexp.MustCompile(`(?m)^(\d+)\. (.*?)(?: \(doubt:.*)?$`)
	// development matches the words by which a sentence says that it is news.
	development  = regexp.MustCompile(`(?i)\b(new phase|newest|cancelled)\b|中止`)
	cancellation = regexp.MustCompile(`(?i)\bcancelled\b|中止`)
)

// A numberedClaim is one of a report's, without its marks.
type numberedClaim struct {
	n    int
	text string
}

func numberedIn(text string) (claims []numberedClaim) {
	for _, m := range numberedLine.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(m[1])
		claims = append(claims, numberedClaim{n, subject.ReplaceAllString(labels.ReplaceAllString(m[2], ""), "")})
	}
	return claims
}

// outdates reports whether a sentence has a claim's words and other figures, or says that its subject was cancelled.
func outdates(s sentence, claim string) bool {
	if cancellation.MatchString(s.text) {
		about, _, _ := strings.Cut(cancellation.ReplaceAllString(s.text, "\n"), "\n")
		return share(about, claim) == 1 && !cancellation.MatchString(claim)
	}
	sameWords := share(figure.ReplaceAllString(claim, " "), figure.ReplaceAllString(s.text, " ")) >= 0.8
	return sameWords && figure.MatchString(claim) && figure.MatchString(s.text) && !states(s.text, claim)
}

func weigh(p *prompt) object {
	claims := numberedIn(p.fenced("claims"))
	findings := []object{}
	for _, s := range p.sentences() {
		outdated := []int{}
		for _, c := range claims {
			if outdates(s, c.text) {
				outdated = append(outdated, c.n)
			}
		}
		if len(outdated) > 0 || development.MatchString(s.text) {
			findings = append(findings, object{"source": strings.Trim(s.labels, "[]"), "why": "", "outdates": outdated})
		}
	}
	return object{"findings": findings}
}

// revise puts each new sentence in the place of the claims that it outdates, and adds the other developments at the end.
// The answer has changed if the first claim has, and a wish is met if a new sentence has one of its words.
func revise(p *prompt) object {
	claims := numberedIn(p.fenced("claims"))
	last := lo.LastOrEmpty(numberedIn(p.fenced("text"))).n
	newLabels := strings.Split(p.field("New"), "; ")
	edits := []object{}
	answerChanged := false
	meetsWish := false
	for _, s := range p.sentences() {
		if !slices.Contains(newLabels, strings.Trim(s.labels, "[]")) {
			continue
		}
		before := len(edits)
		for _, c := range claims {
			if outdates(s, c.text) && !slices.ContainsFunc(edits, func(e object) bool { return e["sentence"] == c.n }) {
				edits = append(edits, object{"sentence": c.n, "action": "replace", "text": s.String(), "against": []string{}})
				answerChanged = answerChanged || c.n == 1
			}
		}
		if len(edits) == before && development.MatchString(s.text) && last > 0 {
			edits = append(edits, object{"sentence": last, "action": "add", "text": s.String(), "against": []string{}})
		}
		meetsWish = meetsWish || len(edits) > before && share(p.field("Wish"), s.text) > 0
	}
	return object{"edits": edits, "headings": []object{}, "answer_changed": answerChanged, "meets_wish": meetsWish}
}
