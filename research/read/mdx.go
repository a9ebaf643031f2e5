package read

import (
	"cmp"
	"strings"

	"github.com/samber/lo"
)

var (
	mdxScript  = lazyRegexp(`^(import\s.*(from\s+['"]|[{,]\s*$)|import\s+['"]|export\s+(const|default|function|let|var|\{))`)
	mdxComment = lazyRegexp(`(?s)\{/\*.*?\*/\}`)
	// A component's attributes may hold expressions in braces, which HTML has no rule for.
	mdxComponent  = lazyRegexp(`</?[A-Z][\w.]*(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}|[^<>"'{])*>`)
	mdxLabel      = lazyRegexp(`\s(?:label|title|summary|name|path)=("[^"]*"|'[^']*')`)
	mdxValue      = lazyRegexp(`\svalue=("[^"]*"|'[^']*')`)
	mdxItems      = lazyRegexp(`\sitems=\{\[([^\]{]*)`)
	mdxStyle      = lazyRegexp(`style=\{\{[^{}]*\}\}`)
	quotedText    = lazyRegexp(`"[^"]*"|'[^']*'`)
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

// withPlainTags rewrites components as HTML. One that starts a line is set apart, so that the Markdown within it is still read.
func withPlainTags(text string) string {
	text = mdxStyle().ReplaceAllStringFunc(text, func(style string) string {
		return `style="` + strings.NewReplacer(`"`, "", "'", "", "verticalAlign", "vertical-align").Replace(style[len("style={{"):]) + `"`
	})
	var out strings.Builder
	var listed []string // the labels that a set of tabs gave for those within it
	inCode := false
	done := 0
	for _, at := range mdxComponent().FindAllStringIndex(text, -1) {
		before := text[done:at[0]]
		tag := text[at[0]:at[1]]
		out.WriteString(before)
		done = at[1]
		inCode = inCode != (strings.Count(before, "`")%2 == 1)
		startsLine := at[0] == 0 || text[at[0]-1] == '\n'
		endsLine := strings.HasPrefix(text[done:], "\n")
		label := lo.LastOrEmpty(mdxLabel().FindStringSubmatch(tag))
		items := lo.LastOrEmpty(mdxItems().FindStringSubmatch(tag))
		if items != "" {
			listed = quotedText().FindAllString(items, -1)
		} else if strings.HasPrefix(tag, "<Tab") && label == "" {
			label = cmp.Or(lo.FirstOrEmpty(listed), lo.LastOrEmpty(mdxValue().FindStringSubmatch(tag)))
			listed = lo.Drop(listed, 1)
		}
		plainTag := lo.Ternary(tag[1] == '/', "</tab>", "<tab label="+cmp.Or(label, `""`)+">")
		switch {
		case inCode:
			out.WriteString(tag)
		case strings.HasSuffix(tag, "/>") && startsLine && endsLine:
		case strings.HasSuffix(tag, "/>"): // What it would show is unknown, unless it is a tick or a cross.
			out.WriteString(cmp.Or(markNamed(tag), "["+tag[1:strings.IndexAny(tag, " \n\t/")]+"]"))
		case startsLine || endsLine:
			out.WriteString("\n\n" + plainTag + "\n\n")
		default:
			out.WriteString(lo.Ternary(tag[1] == '/', plainTag, "<tab>"))
		}
	}
	return out.String() + text[done:]
}
