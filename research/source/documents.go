package source

import (
	"context"
	"slices"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/source/folder"
)

// docs is the name of the folder as a source.
const docs = folder.Provider

// documents is the folder as a research.Source.
type documents struct {
	library *Library
	folder  *folder.Index
}

func (d documents) Search(ctx context.Context, q research.Query) (results research.Results, err error) {
	r := request{Query: q}
	hits, err := d.folder.Search(ctx, r.wanted(), r.candidates(), r.Fresh)
	if err != nil {
		return results, err
	}
	results.Passages = d.library.choose(ctx, r, distinctFiles(r, hits))
	if r.Whole {
		whole, err := d.folder.Whole(ctx, r.Limit)
		if err != nil {
			return research.Results{}, err
		}
		whole = slices.DeleteFunc(whole, func(p evidence.Passage) bool { return !r.isRecent(p.Source) })
		results.Passages = evidence.Distinct(results.Passages, whole)
	}
	results.Layouts = layouts(results.Passages, func(s evidence.Source) []string {
		headings, _ := d.folder.Layout(ctx, s.URL) // a file that has just gone has none
		return headings
	})
	unread := d.folder.Unread()
	results.Gaps = unread.Matching(r.wanted())
	results.Skipped = unread.Skipped
	return results, nil
}

func (d documents) Reread(ctx context.Context, s evidence.Source) (evidence.Document, error) {
	return d.folder.Read(ctx, s.URL)
}

func (d documents) probe(ctx context.Context) error {
	_, err := d.folder.Search(ctx, "science", 1, true)
	return err
}

// distinctFiles keeps the folder's scores, which know how rare a word is in all its
// files, and collapses near-duplicates and copies as among pages.
func distinctFiles(r request, hits []evidence.Hit) []evidence.Hit {
	distinct := map[string]bool{}
	for _, h := range evidence.Rank(r.wanted(), len(hits), evidence.NewIndex(evidence.PassagesOf(hits))) {
		distinct[h.ID] = true
	}
	return slices.DeleteFunc(hits, func(h evidence.Hit) bool { return !distinct[h.ID] })
}
