package llmtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// An object is a reply. It is not llm's own type, so that the two can be found to disagree.
type object = map[string]any

var tasks = map[string]func(*prompt) object{
	"relate": relate, "plan": plan, "perspectives": perspectives, "refine": refine,
	"ask": ask, "answer": answer, "write": write, "grade": grade, "distil": distil,
	"judge": judge, "repair": repair, "rule": rule, "hop": hop, "route": route,
}

// themes are what the model knows of the topic: the headings and titles that it was shown, then stock ones.
func (p *prompt) themes() []string {
	var headings, titles []string
	for line := range strings.Lines(p.fenced("pages")) {
		title, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		titles, headings = append(titles, title), append(headings, strings.Split(rest, "; ")...)
	}
	for _, s := range p.sources {
		titles, headings = append(titles, s.title), append(headings, s.heading)
	}
	return distinct(slices.Concat(headings, titles, p.stockThemes()))
}

func (p *prompt) stockThemes() []string {
	return strings.Fields(p.say(
		"Technology Costs Environment History Policy Risks Maintenance Jobs Research Outlook Finance Safety",
		"技術 費用 環境 歴史 政策 課題 保守 雇用 研究 展望 資金 安全"))
}

func relate(p *prompt) object {
	var queries []string
	for _, theme := range p.stockThemes()[:3] {
		queries = append(queries, p.leak(p.topic+" "+theme))
	}
	return object{"queries": queries}
}

type section struct {
	Title    string `json:"title"`
	About    string `json:"about"`
	Research bool   `json:"research"`
}

func (p *prompt) section(title string) section {
	return section{title, p.leak(title + p.say(" of ", "：") + p.topic), true}
}

var (
	comparing = regexp.MustCompile(`(?i)\b(vs|versus|compare)\b|比較`)
	briefly   = regexp.MustCompile(`(?i)\b(bullets|one page|brief)\b|簡潔`)
)

func plan(p *prompt) object {
	var sections []section
	for _, item := range p.list("Existing sections:") {
		item, derived := strings.CutSuffix(item, " (research=false)")
		title, about, _ := strings.Cut(item, ": ")
		sections = append(sections, section{title, about, !derived})
	}
	shape, words, count := "article", 0, min(p.number("\nGive ")+1, 12)
	switch {
	case comparing.MatchString(p.topic):
		shape = "comparison"
	case briefly.MatchString(p.topic):
		shape, words, count = "brief", 300, 2
	}
	feedback := p.list("Feedback, oldest first:")
	if sections == nil {
		for _, theme := range p.themes()[:count] {
			sections = append(sections, p.section(theme))
		}
	}
	for i, text := range feedback {
		var titles []string
		for _, s := range sections {
			titles = append(titles, s.Title)
		}
		for _, w := range wishesIn(text, titles) {
			// "Part 2" of earlier feedback is no longer the part that it was.
			if w.action == "add" && w.section == 0 {
				sections = append(sections, p.section(w.subject))
			} else if w.action == "remove" && w.section > 0 && (i == len(feedback)-1 || !partNumber.MatchString(text)) {
				sections = slices.DeleteFunc(sections, func(s section) bool { return s.Title == titles[w.section-1] })
			}
		}
	}
	return object{"language": p.say("en", "ja"), "shape": shape, "words": words, "title": capital(p.topic), "sections": sections}
}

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

func capital(text string) string {
	runes := []rune(text)
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}

func perspectives(p *prompt) object {
	roles := strings.Fields(p.say("Reporter Engineer Economist Ecologist Regulator", "記者 技術者 経済学者 生態学者 規制当局"))
	themes, count := p.stockThemes(), p.number("\nGive ")
	var all []object
	for i := range count {
		name := roles[i%len(roles)]
		if i > 0 && i == count-1 {
			name = p.say("Sceptic", "懐疑派")
		}
		all = append(all, object{"name": name, "focus": p.leak(themes[i%len(themes)])})
	}
	return object{"perspectives": all}
}

// refine names each part after a finding, so that the interviews shape the section.
func refine(p *prompt) object {
	title, _, _ := strings.Cut(p.field("Section"), ". ")
	findings := strings.Split(p.fenced("findings"), "\n")
	var all []object
	for i := range p.number("Give at most ") {
		query := cmp.Or(findings[min(i, len(findings)-1)], p.topic)
		heading := strings.Fields(p.say("basics practice limits prospects", "基礎 実際 限界 見通し"))[i%4]
		all = append(all, object{"title": title + p.say(" ", "の") + heading, "query": p.leak(title + " " + clip(query, 40))})
	}
	return object{"subsections": all}
}

// clip cuts text to at most n characters, between words if it has spaces.
func clip(text string, n int) string {
	runes := []rune(text)
	if len(runes) <= n {
		return text
	}
	text = string(runes[:n])
	if i := strings.LastIndex(text, " "); i > 0 {
		return text[:i]
	}
	return text
}

// ask picks a theme that has not been asked about. Each perspective starts from another.
func ask(p *prompt) object {
	name, focus, _ := strings.Cut(p.field("Perspective"), "; ")
	themes, asked := p.stockThemes(), p.field("Asked already")+p.field("Question")
	start := slices.Index(themes, focus)
	if start < 0 {
		start = int(crc32.ChecksumIEEE([]byte(name)) % uint32(len(themes)))
	}
	var fresh []string
	for i := range themes {
		// Steps of five reach all twelve, and keep neighbours' interviews apart.
		if theme := themes[(start+5*i)%len(themes)]; !strings.Contains(asked, theme) {
			fresh = append(fresh, theme)
		}
	}
	if len(fresh) == 0 {
		return object{"question": "", "queries": []string{}}
	}
	var queries []string
	for i := range p.number(". Give ") {
		queries = append(queries, p.leak(p.topic+" "+fresh[i%len(fresh)]))
	}
	return object{"question": p.leak(fmt.Sprintf(p.say("What of %[2]s in %[1]s?", "%sの%sはどうか？"), p.topic, fresh[0])), "queries": queries}
}
