package research

import (
	"slices"

	"dossier/research/check"
	"dossier/research/evidence"
)

// first returns up to n items, in a slice that is safe to append to.
func first[T any](items []T, n int) []T {
	n = max(min(len(items), n), 0)
	return items[:n:n]
}

func interleave[T any](lists ...[]T) (all []T) {
	for i, more := 0, true; more; i++ {
		more = false
		for _, list := range lists {
			if i < len(list) {
				all, more = append(all, list[i]), true
			}
		}
	}
	return all
}

func distinctBy[T any](items []T, key func(T) string) (kept []T) {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], kept = true, append(kept, item)
		}
	}
	return kept
}

func distinct(passages []evidence.Passage) []evidence.Passage {
	return distinctBy(passages, func(p evidence.Passage) string { return p.ID })
}

func except(passages, unwanted []evidence.Passage) []evidence.Passage {
	return slices.DeleteFunc(slices.Clone(passages), func(p evidence.Passage) bool {
		return slices.ContainsFunc(unwanted, func(u evidence.Passage) bool { return u.ID == p.ID })
	})
}

func anyPrivate(passages []evidence.Passage) bool {
	return slices.ContainsFunc(passages, func(p evidence.Passage) bool { return p.Source.Private })
}

func passagesOf(hits []evidence.Hit) []evidence.Passage {
	passages := make([]evidence.Passage, len(hits))
	for i, hit := range hits {
		passages[i] = hit.Passage
	}
	return passages
}

func idsOf(passages []evidence.Passage) []string {
	ids := make([]string, len(passages))
	for i, p := range passages {
		ids[i] = p.ID
	}
	return ids
}

// current leaves out the passages that a correction has superseded.
func (j *job) current(passages []evidence.Passage) []evidence.Passage {
	retired := j.record().Retired
	return slices.DeleteFunc(slices.Clone(passages), func(p evidence.Passage) bool { return slices.Contains(retired, p.ID) })
}

// citedBy returns the passages behind claims, in the order of their first citation.
func (j *job) citedBy(claims []check.Claim) (cited []evidence.Passage) {
	for _, c := range claims {
		for _, q := range c.Quotes {
			if p, ok := j.pool.Get(q.Passage); ok {
				cited = append(cited, p)
			}
		}
	}
	return distinct(cited)
}

// number gives the sources that these claims cite the next free numbers.
func (j *job) number(refs References, claims ...check.Claim) References {
	for _, p := range j.citedBy(claims) {
		if n, _ := refs.Find(p.Source.ID()); n == 0 {
			refs = append(slices.Clip(refs), p.Source)
		}
	}
	return refs
}

// nearest returns the indexes of the texts that match a query, best first.
func nearest(texts []string, query string, limit int) (indexes []int) {
	passages := make([]evidence.Passage, len(texts))
	for i, text := range texts {
		passages[i] = evidence.Passage{ID: check.Label(i), Position: i, Text: text}
	}
	for _, hit := range evidence.NewPool(passages...).Search(query, limit) {
		indexes = append(indexes, hit.Position)
	}
	return indexes
}

func textsOf(claims []check.Claim) []string {
	texts := make([]string, len(claims))
	for i, c := range claims {
		texts[i] = c.Text
	}
	return texts
}

func pick[T any](items []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		if i >= 0 && i < len(items) {
			picked = append(picked, items[i])
		}
	}
	return picked
}
