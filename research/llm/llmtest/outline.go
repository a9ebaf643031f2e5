package llmtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/samber/lo"
)

// An object is a reply. It is not llm's own type, so that the two can be found to disagree.
type object = map[string]any

var tasks = map[string]func(*prompt) object{
	"probe": probe, "plan": plan, "perspectives": perspectives, "read": takeNotes,
	"storyline": storyline, "figures": func(*prompt) object { return report(object{}) }, "write": write, "review": review,
	"rows": listRows, "cells": fillCells, "reshape": reshape, "claims": listClaims,
	"schedule": schedule, "weigh": weigh, "revise": revise,
	"judge": judge, "repair": repair, "rule": rule, "hop": hop, "route": route,
	"translate": translate, "propose": propose,
}

// themes are what the model knows of the topic: the headings and titles that it was shown, then stock ones.
func (p *prompt) themes() []string {
	var headings, titles []string
	for line := range strings.Lines(p.fenced("pages")) {
		title, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		titles, headings = append(titles, title), append(headings, strings.Split(rest, "; ")...)
	}
	for _, s := range p.sources {
		titles, headings = append(titles, s.title), append(headings, lo.LastOrEmpty(strings.Split(s.heading, " > ")))
	}
	return distinct(slices.Concat(headings, titles, p.stockThemes()))
}

func (p *prompt) stockThemes() []string {
	return strings.Fields(p.say(
		"Technology Costs Environment History Policy Risks Maintenance Jobs Research Outlook Finance Safety",
		"技術 費用 環境 歴史 政策 課題 保守 雇用 研究 展望 資金 安全"))
}

func probe(*prompt) object { return object{"words": []string{"ebb", "flood", "moon"}} }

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
		if !tablePlanned.MatchString(about) {
			sections = append(sections, section{title, about, !derived})
		}
	}
	shape, words, count := "article", 0, min(p.number("Sections")+1, 12)
	switch {
	case comparing.MatchString(p.topic):
		shape = "comparison"
	case briefly.MatchString(p.topic):
		shape, words, count = "brief", 300, 2
	}
	feedback := itemsOf(p.fenced("wishes"))
	tables := p.tables()
	if len(tables) > 0 { // the wishes were for the table, and only a comparison has prose beside it
		feedback = nil
		count = lo.Ternary(shape == "comparison", 2, 0)
	}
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
	return object{
		"language": p.say("en", "ja"), "shape": shape, "words": words, "title": capital(p.topic), "sections": sections,
		"tables": tables, "assumed": []string{}, "asks": lo.Ternary(strings.Contains(p.topic, "pricing"), []string{"Pricing of what?"}, []string{}),
	}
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
