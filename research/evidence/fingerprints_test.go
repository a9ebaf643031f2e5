package evidence

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestOnlyOtherWordsAreUnseen(t *testing.T) {
	for name, c := range map[string]struct {
		then, now string
		unseen    bool
	}{
		"markup":               {"Set _`berth_fee`_ to **40**.", "Set berth_fee to 40.", false},
		"wrapped lines":        {"A berth costs 40\ncrowns a month. The office\nopens at dawn.", "A berth costs 40 crowns a month.", false},
		"a term and its entry": {"--tide\n\nShows the tide.", "--tide: Shows the tide.", false},
		"a row":                {"Orlen| 40| yes", "Orlen | 40 | yes", false},
		"cut in two":           {"Fees A berth costs 40 crowns.", "Fees\nA berth costs 40 crowns.", false},
		"wrapped Japanese":     {"係留料は月\n4万円である。", "係留料は月4万円である。", false},
		"a figure":             {"A berth costs 1.2 crowns.", "A berth costs 12 crowns.", true},
		"a sign":               {"The level is -1 metre.", "The level is 1 metre.", true},
		"a currency":           {"A berth costs $40.", "A berth costs €40.", true},
		"a tick":               {"Orlen | ✓", "Orlen | ✗", true},
		"a word lost":          {"Dogs are not allowed.", "Dogs are allowed.", true},
		"a clause lost":        {"Dogs are allowed on a lead.", "Dogs are allowed.", true},
		"a clause gained":      {"Dogs are allowed.", "Dogs are allowed on a lead.", true},
		"cells swapped":        {"Orlen | 40\nVarde | 55", "Orlen | 55\nVarde | 40", true},
		"Japanese negated":     {"係留できる。", "係留できない。", true},
	} {
		unseen := Fingerprints{}.With(Passage{Text: c.then}).Unseen(Passage{Text: c.now})
		if len(unseen) > 0 != c.unseen {
			t.Errorf("%s: unseen are %q", name, unseen)
		}
	}
}

func TestAnEditIsFoundHoweverTheLinesWereWrapped(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields("berth tide crane quay pilot 40 1.5 港 潮 buoy")
	for range 200 {
		var words []string
		var wrapped string
		for range 1 + random.IntN(2*longestPiece) {
			word := vocabulary[random.IntN(len(vocabulary))]
			words = append(words, word)
			wrapped += word + []string{" ", " ", " ", "\n"}[random.IntN(4)]
		}
		seen := Fingerprints{}.With(Passage{Text: wrapped})
		edited := slices.Insert(slices.Clone(words), random.IntN(len(words)), "never")
		if len(seen.Unseen(Passage{Text: strings.Join(words, " ")})) != 0 || len(seen.Unseen(Passage{Text: strings.Join(edited, " ")})) != 1 {
			t.Fatalf("%q was not told from %q", wrapped, edited)
		}
	}
}

func TestTheFirstReleasesFingerprintsStillCount(t *testing.T) {
	stored := Fingerprints{"1a9b1c6d"}
	if unseen := stored.Unseen(Passage{Text: "A berth costs 40 crowns. It has no power."}); !slices.Equal(unseen, []string{"It has no power."}) {
		t.Errorf("unseen are %q", unseen)
	}
}
