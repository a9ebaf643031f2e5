package evidence

import (
	"hash/crc64"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// longestPiece is the most words of a known sentence that is looked for where a text is cut another way.
const longestPiece = 120

// Fingerprints is a sorted set of sentences. A set of passages would not do, since one edit to a page can move all their boundaries.
//
// A page comes as a search provider's text one day and from our own reader the next. The two differ in markup, and in where
// lines, cells and sentences end. So only a sentence's words count, and known sentences are recognised however they are joined or cut.
type Fingerprints []string

// With returns the set with the sentences of these passages added.
func (f Fingerprints) With(passages ...Passage) Fingerprints {
	f = slices.Clone(f)
	for _, p := range passages {
		for _, sentence := range Sentences(p.Text) {
			var sum checksum
			for _, word := range bareWords(sentence) {
				sum = sum.with(word)
			}
			f = append(f, sum.String())
		}
	}
	slices.Sort(f)
	return slices.Compact(f)
}

// Unseen returns the sentences of a passage that have a word which no sentence of the set accounts for.
func (f Fingerprints) Unseen(p Passage) (unseen []string) {
	sentences := Sentences(p.Text)
	var words []string
	starts := []int{0} // of each sentence, and then the end of the last
	for _, sentence := range sentences {
		words = append(words, bareWords(sentence)...)
		starts = append(starts, len(words))
	}
	known := f.known(words, starts)
	for i, sentence := range sentences {
		if slices.Contains(known[starts[i]:starts[i+1]], false) && !f.has(format1Fingerprint(sentence)) {
			unseen = append(unseen, sentence)
		}
	}
	return unseen
}

// known tells of each word whether it is in a sentence of the set that begins at one of the starts, or where another such ends.
func (f Fingerprints) known(words []string, starts []int) []bool {
	known := make([]bool, len(words))
	reach := make([]int, len(words)+1) // the most words of a sentence that may begin at each
	for i, start := range starts[:len(starts)-1] {
		reach[start] = max(longestPiece, starts[i+1]-start)
	}
	knownUpTo := 0
	for first := range words {
		var sum checksum
		for last := first; last < min(first+reach[first], len(words)); last++ {
			sum = sum.with(words[last])
			if f.has(sum.String()) {
				reach[last+1] = max(reach[last+1], longestPiece)
				knownUpTo = max(knownUpTo, last+1)
			}
		}
		known[first] = first < knownUpTo
	}
	return known
}

func (f Fingerprints) has(fingerprint string) bool {
	_, found := slices.BinarySearch(f, fingerprint)
	return found
}

// A checksum is the fingerprint of the words so far.
type checksum uint64

var checksumTable = crc64.MakeTable(crc64.ECMA)

func (c checksum) with(word string) checksum {
	return checksum(crc64.Update(uint64(c), checksumTable, []byte(word+" ")))
}

// String keeps the 41 bits that fit in eight characters, since a run stores thousands.
func (c checksum) String() string { return strconv.FormatUint(uint64(c)>>23, 36) }

// format1Fingerprint is how the runs that the first release stored have a sentence.
func format1Fingerprint(sentence string) string { return Hash(strings.Fields(sentence)...)[:8] }

// bareWords returns a text without its markup and punctuation. A sign that means something, such as $, ✓ or the minus
// of -1, is a word of its own. So is each character of a script that has no spaces, since a line may break after any.
func bareWords(text string) (words []string) {
	start := 0 // of the word that is being read
	for i, r := range text + " " {
		alone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !alone && (unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)) {
			continue
		}
		inWord := start < i
		if inWord {
			words = append(words, text[start:i])
		}
		start = i + len(string(r))
		isMinus := r == '-' && !inWord && start < len(text) && unicode.IsDigit(rune(text[start]))
		if alone || isMinus || strings.ContainsRune("%<>≤≥−+", r) || unicode.In(r, unicode.Sc, unicode.So) {
			words = append(words, string(r))
		}
	}
	return words
}
