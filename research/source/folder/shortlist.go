package folder

import (
	"cmp"
	"database/sql"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A workLimit keeps the cost of a search from growing with the folder. FTS5 scores every passage that holds
// any term, at about a microsecond each, while only passing over one takes a twentieth of that.
type workLimit struct {
	// passedOver is how many occurrences of its terms a search looks at. The commonest terms are left out to keep within it.
	passedOver int
	// scored is how many passages it scores.
	scored int
}

// usualLimit is under a tenth of a second. Searches of a thousand documents stay below it, and are exact.
var usualLimit = workLimit{passedOver: 250_000, scored: 8_000}

// A term is a word of a query, with the number of passages that hold it.
type term struct {
	text     string
	passages int
}

// countTerms returns the distinct words that the index holds, the rarest first. It counts no further than most.
func countTerms(tx *sql.Tx, words []string, most int) (terms []term, err error) {
	seen := map[string]bool{}
	for _, word := range words {
		if seen[word] || len(seen) == maxTerms {
			continue
		}
		seen[word] = true
		t := term{text: word}
		err := tx.QueryRow(`SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH ? LIMIT ?)`, anyOf(t), most).Scan(&t.passages)
		if err != nil {
			return nil, err
		}
		if t.passages > 0 {
			terms = append(terms, t)
		}
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.passages, b.passages) })
	return terms, nil
}

// rarest returns as many of the terms as the limit allows, and always the first.
func (l workLimit) rarest(terms []term) []term {
	kept := len(terms)
	for kept > 1 && occurrences(terms[:kept]) > l.passedOver {
		kept--
	}
	return terms[:kept]
}

func occurrences(terms []term) (sum int) {
	for _, t := range terms {
		sum += t.passages
	}
	return sum
}

// shortlist returns the passages worth scoring: those that hold the most and the rarest of the terms.
// It returns nil if all that hold any can be scored.
func (l workLimit) shortlist(tx *sql.Tx, terms []term) (ids []int64, err error) {
	if occurrences(terms) <= l.scored {
		return nil, nil
	}
	weights, err := weigh(tx, terms)
	if err != nil {
		return nil, err
	}
	matched := slices.DeleteFunc(slices.Clone(weights), func(weight float32) bool { return weight == 0 })
	if len(matched) <= l.scored {
		return nil, nil
	}
	slices.Sort(matched)
	least := matched[len(matched)-l.scored]
	var tied []int64
	for id, weight := range weights {
		if weight > least {
			ids = append(ids, int64(id))
		} else if weight == least {
			tied = append(tied, int64(id))
		}
	}
	return append(ids, tied[:l.scored-len(ids)]...), nil
}

// weigh returns, by passage id, the sum of the inverse document frequencies of the terms that the passage holds.
func weigh(tx *sql.Tx, terms []term) ([]float32, error) {
	var lastID int
	if err := tx.QueryRow(`SELECT max(id) FROM passages`).Scan(&lastID); err != nil {
		return nil, err
	}
	weights := make([]float32, lastID+1)
	for _, t := range terms {
		var list string // one value, since a row for each id would cost more than scoring it
		if err := tx.QueryRow(`SELECT group_concat(rowid) FROM search WHERE search MATCH ?`, anyOf(t)).Scan(&list); err != nil {
			return nil, err
		}
		rarity := float32(math.Log1p(float64(lastID) / float64(t.passages)))
		for digits := range strings.SplitSeq(list, ",") {
			id, err := strconv.Atoi(digits)
			if err != nil {
				return nil, err
			}
			weights[id] += rarity
		}
	}
	return weights, nil
}
