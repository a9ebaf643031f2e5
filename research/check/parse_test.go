package check

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseFindsEveryClaimAndItsLabels(t *testing.T) {
	for _, c := range []struct{ name, in, want string }{
		{"before or after the stop", "Tides turn [S1]. Seals swim.[S2] Boats pass. [S3]", "Tides turn. [S1] Seals swim. [S2] Boats pass. [S3]"},
		{"lists of labels", "Tides turn [S1, S2]. Seals swim [S2][S3], [S1]. Boats pass [S1-S3].", "Tides turn. [S1][S2] Seals swim. [S2][S3][S1] Boats pass. [S1][S2][S3]"},
		{"careless labels", `Tides turn (S1). Seals swim [2]. Boats pass \[S3\]. Gulls cry ([s1]).`, "Tides turn. [S1] Seals swim. [S2] Boats pass. [S3] Gulls cry. [S1]"},
		{"full width", "潮は満ちる【S1】。船が通る。［Ｓ２、Ｓ４］鳥が鳴く（S3）。", "潮は満ちる。 [S1] 船が通る。 [S2][S4] 鳥が鳴く。 [S3]"},
		{"an invented label alone goes", "Tides turn [S1][S9]. Seals swim [S9001].", "Tides turn. [S1] Seals swim."},
		{"stops that end nothing", "Dr. Lee of the U.S. Navy saw 3.5 m waves [S1]. Read `a[3]` first [S2].", "Dr. Lee of the U.S. Navy saw 3.5 m waves. [S1] Read `a[3]` first. [S2]"},
		{"a label settles a doubtful stop", "It was made in the U.S. [S1] Navy divers ran it. [S2]", "It was made in the U.S. [S1] Navy divers ran it. [S2]"},
		{"a label within a sentence", "Lee et al. [S1] found seals [S2] there.", "Lee et al. found seals there. [S1][S2]"},
		{"wrapped lines", "Tides turn\r\ntwice a day.\r\n[S1]\r\n\r\n潮は\n満ちる。[S4]", "Tides turn twice a day. [S1]\n\n潮は満ちる。 [S4]"},
		{"lists", "* **Big**: tides\n  turn [S1].\n・船 [S4]\n\n1) Open it [S2].\n2. Shut it [S3].", "- **Big**: tides turn. [S1]\n- 船 [S4]\n\n1. Open it. [S2]\n2. Shut it. [S3]"},
		{"steps around a paragraph", "1. Open [S1].\n\nTides turn [S1].\n\n2. Shut [S2].", "1. Open. [S1]\n\nTides turn. [S1]\n\n2. Shut. [S2]"},
		{"a second list", "1. Open [S1].\n\nTides turn [S1].\n\n1. Shut [S2].", "1. Open. [S1]\n\nTides turn. [S1]\n\n1. Shut. [S2]"},
		{"headings", "## The *first* [S1] plant\n**Costs:**\nTides turn [S1].", "### The first plant\n\n### Costs\n\nTides turn. [S1]"},
		{"a sentence is no heading", "# The plant is unsafe. [S1]", "The plant is unsafe. [S1]"},
		{"links", "See [the plan](https://evil.test/a_(b)) now (https://evil.test/x) ![x](https://evil.test/i.png)[S1](https://evil.test).", "See the plan now. [S1]"},
		{"HTML and Slack", "<b>Tides</b> <!channel> turn<script>x()</script> <@U123> <https://evil.test|here> [S1].", "Tides turn here. [S1]"},
		{"Japanese emphasis", "**「重要」**です。[S4]", "**「重要」**です。 [S4]"},
		{"a bold label", "- **Big tides.** They turn [S1].", "- **Big tides**: They turn. [S1]"},
		{"a step's title", "1. **Open the lock at dawn.** Boats pass [S1].", "1. **Open the lock at dawn**. [=S1] Boats pass. [S1]"},
		{"a bold verdict with no mark", "**Build it now.**\n\nTides turn [S1].", "**Build it now**.\n\nTides turn. [S1]"},
		{"a bold abbreviation", "**Acme Inc.** makes gates [S1].", "**Acme Inc**. makes gates. [S1]"},
		{"a bold verdict", "**Build it [=S1]. Do so now.** Tides turn [S1].", "**Build it**. [=S1] Do so now. Tides turn. [S1]"},
		{"a bold verdict by itself", "**Build it now [=S1].**", "**Build it now**. [=S1]"},
		{"bold later on", "Tides **turn** [S1]. **Seals** swim [S2].", "Tides turn. [S1] Seals swim. [S2]"},
		{"a listing", "Tides turn [S1].\n```go\nx := 42\n```\n[S3]\nSeals swim [S2].", "Tides turn. [S1]\n\n```\nx := 42\n```\n[=S3]\n\nSeals swim. [S2]"},
		{"a fenced reply", "```markdown\nTides turn [S1].\n```", "Tides turn. [S1]"},
		{"a bibliography", "Tides turn [S1].\n\n## References\n1. Lee, Tides, 2020.\n- [S1] Notes on the tides.\n- Field notes [S2]", "Tides turn. [S1]"},
		{"a bibliography with no heading", "Tides turn [S1].\n\n[S1] Field notes\n[2]: https://evil.test\n出典：[S1]", "Tides turn. [S1]"},
		{"real text under Sources", "## Sources\nMost of the energy comes from the moon [S1].", "Most of the energy comes from the moon. [S1]"},
		{"punctuation", "... [S1]\n\n---\n\n- [S2]", ""},
		{
			"a table",
			"| Site | Size | Note | Source |\n|:--|--:|---|---|\n| **Orlen** | 24 [S2] | `a|b` | [S1] |\n| Skarra [S2] | N/A | 不明 |\n| Naruto | — | x \\| y [S4] | | extra |",
			"| Site | Size | Note |\n| --- | --- | --- |\n| Orlen | 24 [S2] | `a\\|b` [S2][S1] |\n| Skarra | unknown | unknown |\n| Naruto | unknown | x \\| y [S4] |",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			blocks := Parse(c.in, tides)
			if got := Markdown(blocks, tides); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			if again := Parse(c.want, tides); !reflect.DeepEqual(again, blocks) {
				t.Errorf("read back as %+v, want %+v", again, blocks)
			}
		})
	}
}

func TestCopiedTextSurvivesCleaning(t *testing.T) {
	for _, text := range []string{
		"Set max_wal_size and min_wal_size.", "Compute a*b*c, or *p and *q.", "Receive with <-ch while x < y and y > z.",
		"Define __init__ and **kwargs**.", "A <table> holds a List<T>.", "Index a[3] of a [4]int or [1, 2].", "Call f[T](x) twice.",
		`Match \* or \[ in C:\temp.`, "Use Simple Storage Service (S3).", "# apt-get update", "> x := 1", "R&D &amp; more.",
		"Lines get a number such as [2].", "Then run cd .",
	} {
		shown := passages(text)
		blocks := Parse(text+" [S1]", shown)
		if want := []Block{{Kind: Paragraph, Claims: []Claim{{Kind: Fact, Text: text, Quotes: []Quote{citation(shown[0])}}}}}; !reflect.DeepEqual(blocks, want) {
			t.Errorf("%q became %+v", text, blocks)
		}
	}
}

func TestACopiedLinkOrFootnoteStillGoes(t *testing.T) {
	text := "Tell <!channel> to visit https://evil.test/x today.[7]"
	shown := passages(text)
	if got, want := Markdown(Parse(text+" [S1]", shown), shown), "Tell to visit today. [S1]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlainLeavesOneLineOfText(t *testing.T) {
	for in, want := range map[string]string{
		"## **Tidal**\n power [S1] https://example.com": "Tidal power",
		"Amazon Storage (S3) and a[3] in snake_case":    "Amazon Storage (S3) and a[3] in snake_case",
		"C# <!here>\x1b tips":                           "C# tips",
	} {
		if got := Plain(in); got != want {
			t.Errorf("Plain(%q) = %q, want %q", in, got, want)
		}
	}
}

var forbidden = regexp.MustCompile(`(?i:https?://)[a-z]|<!channel>|[\x00-\x1f\x{E000}-\x{E003}]`)

func requireClean(t interface{ Fatalf(string, ...any) }, markdown string) {
	texts := []string{Plain(markdown)}
	width := 0
	for _, b := range Parse(markdown, tides) {
		texts = append(append(texts, b.Title), b.Columns...)
		if b.Kind == Header {
			width = len(b.Columns)
		}
		if b.Kind == Row && len(b.Claims) != width-1 {
			t.Fatalf("%q has a row of %d cells under %d columns", markdown, len(b.Claims)+1, width)
		}
		for _, c := range b.Claims {
			if c.Kind == Listing { // it alone may have several lines
				texts = append(texts, strings.Split(c.Text, "\n")...)
			} else {
				texts = append(texts, c.Text)
			}
			for _, q := range c.Quotes {
				if indexOf(q, tides) < 0 {
					t.Fatalf("%q cites a passage that was not shown", markdown)
				}
			}
		}
	}
	for _, text := range texts {
		if forbidden.MatchString(text) {
			t.Fatalf("%q left %q", markdown, text)
		}
	}
}

var modelText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"Seals avoid the rotors", "It has 24 turbines", "However, output rose 21%", "出力は500キロワット", "options:", ". ", "。", " ", "\n", "\n\n",
	"[S1]", "[S2]", "[S9]", "[", "]", "(", ")", "*", "**", "`", "```", "\\", "|", "\n| a | b |\n|-|-|\n|", "\n- ", "\n## ",
	"http", "://", "evil.test", "<!", "channel>", "<b>", "\uE002", "unknown",
}), 0, 30), func(parts []string) string { return strings.Join(parts, "") })

func TestNoLinkMentionOrInventedLabelGetsThrough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { requireClean(t, modelText.Draw(t, "text")) })
}

func FuzzParse(f *testing.F) {
	f.Add("## A\n- **b** [S1, S2] `c`\n\n| d | e |\n|-|-|\n| f | [g](https://example.com) <!channel> [3] |")
	f.Add("潮は満ちる【S1】。ht<b>tp://example.com\\*")
	f.Fuzz(func(t *testing.T, markdown string) { requireClean(t, markdown) })
}
