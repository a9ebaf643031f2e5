package llmtest

import (
	"regexp"
	"strings"

	"github.com/samber/lo"
)

var (
	// tableAsked is how a test asks for a grid: "a table of A, B and C by price and size", or "of every host by price".
	tableAsked   = regexp.MustCompile(`(?i)table of (?:every (\S+)|(.+?)) by (.+?)(?:\.|$)`)
	tablePlanned = regexp.MustCompile(`\(the table\) .* rows: (.*) \| find: (.*) \| columns: (.*)`)
	tableWish    = regexp.MustCompile(`(?i)add a (row|column) for (.+)`)
	listBreak    = regexp.MustCompile(`, |; | and `)
)

func split(list string) []string { return lo.Compact(listBreak.Split(list, -1)) }

// tables returns the grid that the request asks for, or the one of the outline so far as the last wish would have it.
func (p *prompt) tables() []object {
	var rows, columns []string
	var find string
	if m := tableAsked.FindStringSubmatch(p.field("Topic")); m != nil {
		find = m[1]
		rows = split(m[2])
		columns = split(m[3])
	}
	if m := tablePlanned.FindStringSubmatch(p.unfenced); m != nil {
		rows = split(m[1])
		find = m[2]
		columns = split(m[3])
	}
	if columns == nil {
		return []object{}
	}
	moreRows, moreColumns := additionsIn(lo.LastOrEmpty(itemsOf(p.fenced("wishes"))))
	return []object{{
		"title": "Side by side", "kind": "Name", "subject": strings.TrimSpace(p.leak("")), "find": find,
		"rows": append(rows, moreRows...), "columns": append(columns, moreColumns...),
	}}
}

func additionsIn(message string) (rows, columns []string) {
	m := tableWish.FindStringSubmatch(message)
	switch {
	case m == nil:
		return nil, nil
	case strings.EqualFold(m[1], "row"):
		return split(m[2]), nil
	}
	return nil, split(m[2])
}

// listRows takes each of the first documents to be about one thing.
func listRows(p *prompt) object {
	const most = 3
	return object{"rows": lo.Take(distinct(lo.Map(p.sources, func(s source, _ int) string { return s.title })), most)}
}

// fillCells reads a value from a sentence such as "The price of Acme is $5.".
func fillCells(p *prompt) object {
	row := between(p.unfenced, "): ", "\n")
	cells := []object{}
	query := ""
	for i, column := range p.list("Columns:") {
		lead := "The " + column + " of " + row + " is "
		found, stated := lo.Find(p.sentences(), func(s sentence) bool { return strings.HasPrefix(s.text, lead) })
		if stated {
			cells = append(cells, object{"column": i + 1, "text": strings.TrimSuffix(found.text[len(lead):], ".") + " " + found.labels})
		} else {
			query = p.leak(column + " " + row)
		}
	}
	return object{"name": "", "cells": cells, "query": query}
}

func reshape(p *prompt) object {
	rows, columns := additionsIn(p.field("Message"))
	return object{"rows": append(p.list("Rows:"), rows...), "columns": append(p.list("Columns:"), columns...)}
}

// listClaims takes each of the first sentences that have a figure for a claim.
func listClaims(p *prompt) object {
	const most = 10
	claims := []object{}
	for _, s := range p.sentences() {
		if figure.MatchString(s.text) && len(claims) < most {
			claims = append(claims, object{"text": s.String(), "query": figure.ReplaceAllString(s.text, "")})
		}
	}
	return object{"claims": claims}
}
