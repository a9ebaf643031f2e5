package read

import (
	"cmp"
	"strings"
)

var (
	indentedTab = lazyRegexp(`^===[!+]? +("[^"]+")\s*$|^(?:!!!|\?\?\?\+?) +(\w+)(?: +("[^"]+"))?\s*$`)
	tabStart    = lazyRegexp(`^\s*\{(?:%|\{[<%]) *tab +(?:\w+=)?("[^"]+").*\}\s*$`)
	tabEnd      = lazyRegexp(`^\s*\{(?:%|\{[<%]) *(?:end|/)tab\b.*\}\s*$`)
)

// withTabsAsTags rewrites the tabs and boxed notes of MkDocs, Hugo and GitBook, so that their text comes under their labels.
func withTabsAsTags(text string) string {
	if !strings.Contains(text, `"`) && !strings.Contains(text, "!!! ") {
		return text
	}
	const indent = "    "
	var out strings.Builder
	depth := 0 // of the indented ones that are open
	inListing := false
	for line := range strings.Lines(text) {
		for depth > 0 && strings.TrimSpace(line) != "" && !strings.HasPrefix(line, strings.Repeat(indent, depth)) {
			out.WriteString("\n</tab>\n\n")
			depth--
		}
		line = strings.TrimPrefix(line, strings.Repeat(indent, depth))
		inListing = inListing != isFence(strings.TrimSpace(line))
		if !inListing && strings.ContainsRune("=!?{", firstRune(line)) {
			opening := indentedTab().FindStringSubmatch(line)
			if opening != nil {
				line = "\n<tab label=" + cmp.Or(opening[1], opening[3], opening[2]) + ">\n\n"
				depth++
			}
			line = tabStart().ReplaceAllString(line, "\n<tab label=$1>\n\n")
			line = tabEnd().ReplaceAllString(line, "\n</tab>\n\n")
		}
		out.WriteString(line)
	}
	return out.String()
}
