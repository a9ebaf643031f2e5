package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"dossier/research"
	"dossier/research/evidence"
)

const defaultLimit = 12

// A request is a query made ready for the providers. Its Language is a known code.
type request struct {
	research.Query
	hits  int     // how many results to ask for
	rules domains // the operator's
	sites domains // the run's
	// impatient requests fail with provider.ErrRationed rather than wait for an allowance.
	impatient bool
	// probe asks only whether the provider works.
	probe bool
}

func (l *Library) newRequest(q research.Query) (request, error) {
	q.Text = strings.Join(strings.Fields(q.Text), " ")
	q.Language = languageOf(q)
	q.Limit = cmp.Or(max(q.Limit, 0), defaultLimit)
	sites, err := parseDomains(q.Sites, nil)
	// Nearly a page for each passage leaves room to choose. No provider sends more than 20.
	return request{Query: q, hits: min(max(q.Limit*5/6, 8), 20), rules: l.rules, sites: sites}, err
}

// languageOf returns a code from the registry of languages, never the
// caller's own letters: a model may have chosen those, and they enter a host name.
func languageOf(q research.Query) string {
	base, sure := language.Make(q.Language).Base()
	if sure == language.Exact && len(base.String()) == 2 {
		return base.String()
	}
	guess, _ := evidence.GuessLanguage(q.Text)
	return guess
}

// key names the request as a provider sees it.
func (r request) key(provider string) string {
	sites := strings.Join(r.sites.allow, " ")
	return evidence.Hash(provider, r.Text, r.Language, r.Since, strconv.Itoa(r.hits), sites, strconv.FormatBool(r.probe))
}

// wanted is the text that passages are ranked by.
func (r request) wanted() string { return strings.TrimSpace(r.Text + "\n" + r.Focus) }

// candidates is how many passages are kept for the final choice.
func (r request) candidates() int { return 5 * r.Limit }

func (r request) permit(host string) bool { return r.rules.permit(host) && r.sites.permit(host) }

func (r request) permitURL(link string) bool {
	u := webURL(link)
	return u != nil && r.permit(u.Hostname())
}

// permitted returns the pages that have text and are recent enough, on sites that may be used.
func (r request) permitted(pages []*page) []*page {
	return slices.DeleteFunc(slices.Clone(pages), func(p *page) bool {
		return p == nil || !r.permitURL(p.source.URL) || !r.isRecent(p.source)
	})
}

// within returns the domains to confine a web search to, if any.
func (r request) within() []string {
	if len(r.sites.allow) > 0 {
		return r.sites.allow
	}
	return r.rules.allow
}

// words returns the query's words with nothing that a search engine would
// obey: no !bang, field:, -exclusion, wildcard or upper-case operator.
func (r request) words() (words []string) {
	inWord := func(c rune) bool { return unicode.In(c, unicode.L, unicode.N, unicode.M) }
	for word := range strings.FieldsFuncSeq(r.Text, func(c rune) bool { return !inWord(c) && !strings.ContainsRune("._-+#'’", c) }) {
		word = strings.TrimRight(strings.TrimLeftFunc(word, func(c rune) bool { return !inWord(c) }), ".-'’")
		if word == "AND" || word == "OR" || word == "NOT" {
			word = strings.ToLower(word)
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// keywords returns the words that carry meaning, or all of them if none does ("The Who").
func (r request) keywords() []string {
	keywords := slices.DeleteFunc(r.words(), func(word string) bool { return len(evidence.Tokens(word)) == 0 })
	if len(keywords) == 0 {
		return r.words()
	}
	return keywords
}

// siteQuery is the query for engines that take site: in its text.
func (r request) siteQuery(most int) string {
	var sites string
	// A longer list crowds out the query. It is still enforced on the results.
	if within := r.within(); len(within) > 0 && len(within) <= 5 {
		sites = " site:" + strings.Join(within, " OR site:")
	}
	return join(r.words(), " ", max(most-len(sites), most/4)) + sites
}

// join joins as many words as fit into most characters. A first word that is longer is cut.
func join(words []string, separator string, most int) string {
	text := []rune(strings.Join(words, separator))
	if len(text) <= most {
		return string(text)
	}
	cut := string(text[:most])
	if end := strings.LastIndex(cut, separator); end > 0 {
		return cut[:end]
	}
	return cut
}

// afresh is the request for a source that is read again.
var afresh = request{Query: research.Query{Fresh: true}}
