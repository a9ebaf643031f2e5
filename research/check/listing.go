package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/figures"
)

// longestListing is in lines. A longer one is a program, which nobody should take from a report unrun.
const longestListing = 40

var (
	// technicalName matches what a listing cannot have made up: a setting (work_mem), a flag (--all) or a called function (now).
	technicalName = regexp.MustCompile(`(\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+\b)|(?:^|\s)(--[A-Za-z][\w-]+)|\b([A-Za-z]\w+)\(`)
	// definedName matches a name that the listing itself introduces.
	definedName = regexp.MustCompile(`(?i)\b(?:def|func|function|class|table|index|as|var|let|const)\s+(\w+)`)
)

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

// fenced reads the fenced block that lines begin with, if there are any, and the mark after it. It returns the lines that are left.
func (p *parser) fenced(lines []string) (rest []string) {
	if len(lines) == 0 {
		return nil
	}
	end := 1 + slices.IndexFunc(lines[1:], isFence)
	if end == 0 {
		end = len(lines)
	}
	inside := lines[1:end]
	rest = lines[min(end+1, len(lines)):]
	if slices.ContainsFunc(inside, labels.MatchString) { // a fence around cited prose
		p.prose(inside)
		return rest
	}
	// The mark may follow the closing fence on its line, or stand alone below it.
	mark := anyMark.FindString(strings.Join(lo.Take(lines[end:], 1), ""))
	rest = lo.DropWhile(rest, func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(rest) > 0 && strings.Trim(anyMark.ReplaceAllString(rest[0], ""), " .。") == "" {
		mark += rest[0]
		rest = rest[1:]
	}
	indent := strings.TrimSuffix(lines[0], strings.TrimLeft(lines[0], " \t"))
	code := lo.Map(inside, func(line string, _ int) string {
		return strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(line, indent), "\t", "    "), " ")
	})
	text := strings.Trim(withoutAddresses(strings.Map(printable, strings.Join(code, "\n"))), "\n")
	if strings.TrimSpace(text) != "" {
		marked := p.claim(mark)
		listing := Claim{Kind: Listing, Text: text, Quotes: marked.Quotes, Assumed: marked.Assumed}
		p.blocks = append(p.blocks, Block{Kind: Code, Claims: []Claim{listing}})
	}
	return rest
}

// groundListing finds a passage for each setting, flag and function of a listing, and a source for each of its larger numbers.
func (g *Grounds) groundListing(c Claim) (Claim, Flaw) {
	cited := g.at(g.cited(c)...)
	own := strings.ToLower(g.said + " " + strings.Join(definedName.FindAllString(c.Text, -1), " "))
	var unknown []string
	for _, m := range technicalName.FindAllStringSubmatch(c.Text, -1) {
		name := g.familyOf(strings.ToLower(m[1] + m[2] + m[3]))
		hasName := mentions(name)
		if strings.Contains(own, name) || slices.ContainsFunc(cited, hasName) {
			continue
		}
		if p, found := lo.Find(slices.Concat(g.Nearest(name, 1), g.shown), hasName); found {
			cited = append(cited, p)
		} else {
			unknown = append(unknown, name)
		}
	}
	c.Quotes = wholeQuotes(cited)
	switch {
	case len(unknown) > 0:
		return c, Flaw{Name, strings.Join(lo.Uniq(unknown), ", ")}
	case strings.Count(c.Text, "\n") >= longestListing:
		return c, Flaw{Length, strconv.Itoa(longestListing)}
	case len(cited) == 0:
		return c, Flaw{Fault: Uncited}
	}
	const largestFree = 10 // as in LIMIT 1
	given := slices.Concat([]string{g.said}, c.Assumed, Texts(g.premises))
	missing := figures.Claimed(c.Text).Above(largestFree).Without(figures.In(cited)).Without(figures.Of(strings.Join(given, "\n")))
	if len(missing) > 0 {
		return c, figureFlaw(missing)
	}
	return c, Flaw{}
}

// familyOf returns the part of a setting's name that the passages must have. That is all of it, unless they show a family whose first word
// varies, as default_queue_size_limit and transport_queue_size_limit do. Such settings are made by putting a name of one's own in front.
func (g *Grounds) familyOf(name string) string {
	const leastWords, leastMembers = 3, 2
	_, tail, _ := strings.Cut(name, "_")
	if strings.Count(tail, "_")+1 < leastWords {
		return name
	}
	member := regexp.MustCompile(`\b[a-z0-9]+_` + regexp.QuoteMeta(tail) + `\b`)
	members := lo.FlatMap(g.shown, func(p evidence.Passage, _ int) []string {
		return member.FindAllString(lowerCased(p), -1)
	})
	if slices.Contains(members, name) || len(lo.Uniq(members)) < leastMembers {
		return name
	}
	return "_" + tail
}
