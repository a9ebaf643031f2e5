package llmtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

func (p *prompt) roles() []string {
	return strings.Fields(p.say("Reporter Engineer Economist Ecologist Regulator", "記者 技術者 経済学者 生態学者 規制当局"))
}

// perspectives starts each interviewer on another theme.
func perspectives(p *prompt) object {
	roles := p.roles()
	themes := p.stockThemes()
	count := p.number("Count")
	var all []object
	for i := range count {
		perspective := p.ask(themes[i%len(themes)])
		perspective["query"] = p.leak(p.topic + " " + themes[i%len(themes)])
		delete(perspective, "queries")
		perspective["name"] = roles[i%len(roles)]
		if i > 0 && i == count-1 {
			perspective["name"] = p.say("Sceptic", "懐疑派")
		}
		all = append(all, perspective)
	}
	return object{"perspectives": all}
}

// ask returns a question on a theme, and its queries.
func (p *prompt) ask(theme string) object {
	question := fmt.Sprintf(p.say("What of %[2]s in %[1]s?", "%sの%sはどうか？"), p.topic, theme)
	return object{"question": p.leak(question), "queries": []string{p.leak(p.topic + " " + theme), p.leak(theme)}}
}

// takeNotes keeps the passages that have any word of the question, those with most of them first. Then it moves to a new theme.
func takeNotes(p *prompt) object {
	question := p.field("Question")
	scores := lo.SliceToMap(p.sources, func(s source) (string, float64) { return s.label, share(question, s.whole()) })
	kept := lo.Filter(p.sources, func(s source, _ int) bool { return scores[s.label] > 0 })
	slices.SortStableFunc(kept, func(a, b source) int { return cmp.Compare(scores[b.label], scores[a.label]) })
	p.sources = lo.Take(kept, p.number("Keep at most"))

	reply := object{"question": "", "queries": []string{}}
	if theme := p.nextTheme(p.fenced("earlier") + question); theme != "" {
		reply = p.ask(theme)
	}
	reply["keep"] = lo.Map(p.sources, func(s source, _ int) int {
		n, _ := strconv.Atoi(figure.FindString(s.label))
		return n
	})
	reply["answer"] = prose(lo.Take(byLikeness(p.sentences(), question), 1), 0)
	return reply
}

// nextTheme returns one that has not been asked about. Steps of five reach all twelve, and keep neighbours' interviews apart.
func (p *prompt) nextTheme(asked string) string {
	themes := p.stockThemes()
	start := slices.Index(p.roles(), p.field("Role"))
	if start < 0 {
		start = int(crc32.ChecksumIEEE([]byte(p.field("Role"))) % uint32(len(themes)))
	}
	for i := range themes {
		if theme := themes[(start+5*(i+1))%len(themes)]; !strings.Contains(asked, theme) {
			return theme
		}
	}
	return ""
}
