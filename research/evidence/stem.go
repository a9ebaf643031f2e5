package evidence

import (
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// stems remembers recent words, one to a slot: it needs no lock and cannot grow.
// Stemming costs some thirty times as much as looking here.
var stems [1 << 15]atomic.Pointer[stemmed]

type stemmed struct{ word, stem string }

// longestWord is past any real word. What is longer is data, and is neither stemmed nor remembered.
const longestWord = 64

// stem returns a word's search term, or "" for a stop word.
func stem(word string) string {
	if len(word) > longestWord {
		return strings.ToLower(word)
	}
	slot := &stems[hashToken(word)>>17]
	if known := slot.Load(); known != nil && known.word == word {
		return known.stem
	}
	word = strings.Clone(word) // or the cache would keep the whole page alive
	known := &stemmed{word: word}
	if term := fold(word); !stopWords()[term] || word == "IT" || word == "WHO" {
		env := snowballstem.NewEnv(term)
		english.Stem(env)
		known.stem = env.Current()
	}
	slot.Store(known)
	return known.stem
}

// fold drops case, accents and the commas of a number, so that Ōnin is onin and 1,200 is 1200.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == ',' || r >= 0x300 && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word))
}

// hashToken is FNV-1a. It is the same in every process, so rankings are too.
func hashToken(token string) uint32 {
	h := uint32(2166136261)
	for i := range len(token) {
		h = (h ^ uint32(token[i])) * 16777619
	}
	return h * 0x9e3779b1 // spreads short tokens over the high bits
}

var stopWords = wordSet(`a about also am an and any are as at be been being both but by can could did do does
	for from had has have he her him his how i if in into is it its me my no nor not of on or our s she should so some such
	t than that the their them then there these they this those to versus via vs was we were what when where which while
	who whom whose why will with would you your`)

// grammar holds the pairs of hiragana that particles and endings are made of.
var grammar = wordSet(`ある あり あっ いた いて いる いう いま いの うか えて おい おけ から かっ かの があ がい がで くだ ける こと この これ
	ださ さい され した して しま しょ しい すか する その それ ただ たか たこ たと たの たは ため たも だっ った って つい てい てお てく ての ては ても
	であ でい でき でし です での では でも とい とが とし とす とな との とは とも とを どう どこ どち どの どれ どん ない なか なっ など なの なり なる
	にあ にお につ にな には にも によ のか のが ので のは のよ のを はい はど への ます まし ませ まで もの よう より よる よっ ょう らの られ
	りま るか るこ るた ると るの るも れた れて れる れま をし をす んで`)

// wordSet builds a set on first use, to keep start-up quick.
func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}
