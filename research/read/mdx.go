package read

import "strings"

var (
	mdxScript  = lazyRegexp(`^(import\s.*(from\s+['"]|[{,]\s*$)|import\s+['"]|export\s+(const|default|function|let|var|\{))`)
	mdxComment = lazyRegexp(`(?s)\{/\*.*?\*/\}`)
	// A component's attributes may hold expressions in braces, which HTML has no rule for.
	mdxComponent  = lazyRegexp(`</?[A-Z][\w.]*(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}|[^<>"'{])*>`)
	mdxAttribute  = lazyRegexp(`\s(?:label|title|value)=(?:"[^"]*"|'[^']*')`)
	mdxAdmonition = lazyRegexp(`(?m)^:::+ *(\w*)`)
)

// withoutScripts turns MDX into Markdown. Imports and comments go, and a component leaves its content and its label.
func withoutScripts(text string) string {
	head := frontMatter().FindString(text)
	var out, prose strings.Builder
	out.WriteString(head)
	flush := func() {
		markdown := mdxComment().ReplaceAllString(prose.String(), "<!---->"+gap)
		markdown = mdxAdmonition().ReplaceAllString(markdown, "\n$1")
		out.WriteString(withPlainTags(markdown))
		prose.Reset()
	}
	inScript := false
	for rest := text[len(head):]; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		trimmed := strings.TrimSpace(line)
		inScript = trimmed != "" && (inScript || mdxScript().MatchString(line))
		switch {
		case inScript:
		case isFence(trimmed):
			flush()
			var code string
			code, rest = cutFence(rest, trimmed[:3])
			out.WriteString(trimmed[:3] + "\n" + code + trimmed[:3] + "\n")
		case isListLine(trimmed):
			prose.WriteString(line + "\n")
		default:
			prose.WriteString(trimmed + "\n") // In MDX, indentation does not make a listing.
		}
	}
	flush()
	return out.String()
}

// withPlainTags rewrites components as HTML tags. One that starts a line is set apart, so that the Markdown within it is still read.
func withPlainTags(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range mdxComponent().FindAllStringIndex(text, -1) {
		before := text[done:at[0]]
		tag := text[at[0]:at[1]]
		out.WriteString(before)
		done = at[1]
		name := tag[:1+strings.IndexAny(tag[1:], " \n\t>")]
		switch {
		case strings.HasSuffix(before, "`"):
			out.WriteString(tag)
		case strings.HasSuffix(tag, "/>"):
			out.WriteString(gap)
		case at[0] == 0 || text[at[0]-1] == '\n' || strings.HasPrefix(text[done:], "\n"):
			out.WriteString("\n\n" + name + strings.Join(mdxAttribute().FindAllString(tag, -1), "") + ">\n\n")
		default:
			out.WriteString(name + ">")
		}
	}
	return out.String() + text[done:]
}
