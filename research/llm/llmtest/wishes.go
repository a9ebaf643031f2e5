package llmtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A wish is one clause of what a person asked for.
type wish struct {
	action, subject string
	section         int // the one that it names, from 1; or 0
	scale           float64
}

var (
	clauseBreak = regexp.MustCompile(`(?i)[,;、。]|\.(?: |$)| (?:and|but|then) `)
	partNumber  = regexp.MustCompile(`(?i)(?:part|section|第|セクション) ?(\d+)`)
	padding     = regexp.MustCompile(`(?i)\b(?:an?|the|new|sections?|parts?|on|about|please|yet|too|more)\b|についての|について|の(?:節|章|セクション)|[!?]`)
	wishForms   = []struct {
		wish
		form *regexp.Regexp
	}{
		{wish{action: "remove"}, regexp.MustCompile(`(?i)\b(?:drop|cut|remove|delete|skip) (.+)|(.+?)[をは](?:削除|外)`)},
		{wish{action: "add"}, regexp.MustCompile(`(?i)\b(?:add|include|cover|nothing on) (.+)|(.+?)[をも](?:追加|加え)`)},
		{wish{action: "rewrite", scale: 0.5}, regexp.MustCompile(`(?i)\bshorten (.+)|(?:\bmake )?(.+?)(?: shorter|を短く)`)},
		{wish{action: "rewrite", scale: 1.5}, regexp.MustCompile(`(?i)\bexpand (.+)|(?:\bmake )?(.+?)(?: longer|を長く|を詳しく)`)},
	}
)

func wishesIn(text string, titles []string) (wishes []wish) {
	for _, clause := range clauseBreak.Split(text, -1) {
		for _, f := range wishForms {
			m := f.form.FindStringSubmatch(clause)
			if m == nil {
				continue
			}
			w := f.wish
			w.subject = capital(strings.Join(strings.Fields(padding.ReplaceAllString(m[1]+m[2], "")), " "))
			w.section = 1 + slices.IndexFunc(titles, func(title string) bool { return share(w.subject, title) == 1 })
			if n := partNumber.FindStringSubmatch(clause); n != nil {
				if number, _ := strconv.Atoi(n[1]); number <= len(titles) {
					w.section = number
				}
			}
			wishes = append(wishes, w)
			break
		}
	}
	return wishes
}
