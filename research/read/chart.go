package read

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// chartBlocks returns a chart's title, and the values that it was drawn from as a table.
func (o *officeFile) chartBlocks(name string) []evidence.Block {
	chart := child(o.tree(name), "chart")
	var blocks []evidence.Block
	for _, title := range findAll(chart, "title") {
		var words strings.Builder
		for _, t := range findAll(title, "t") {
			words.WriteString(rawText(t))
		}
		blocks = add(blocks, evidence.Block{Text: squeeze(words.String())})
	}
	var formats numberFormats
	defer formats.close()
	points := func(n *html.Node) map[string]string {
		values := map[string]string{}
		code := ""
		for _, format := range findAll(n, "formatCode") {
			code = rawText(format)
		}
		for _, point := range findAll(n, "pt") {
			index := attr(point, "idx")
			values[index] = squeeze(values[index] + " " + formats.show(textAt(point, "v"), numberFormat{code: code}))
		}
		return values
	}
	for _, series := range findAll(chart, "ser") {
		labels := points(cmp.Or(child(series, "cat"), child(series, "xVal")))
		numbers := cmp.Or(child(series, "val"), child(series, "yVal"))
		values := points(numbers)
		rows := [][]cell{{{}, {text: points(child(series, "tx"))["0"]}}}
		for _, point := range findAll(numbers, "pt") {
			index := attr(point, "idx")
			rows = append(rows, cellsOf([]string{labels[index], values[index]}))
		}
		blocks = append(blocks, tableBlocks(rows, 1)...)
	}
	return blocks
}
