package digest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
)

const (
	// maxParagraphs is more than a section ever quotes. It keeps a book with no headings from being stored whole.
	maxParagraphs = 40
	// longestParagraph is in words. What is longer is a page whose line breaks were lost.
	longestParagraph = 500
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?。！？．।؟][)）"”’'」』]*(?:\s*\[[^\]]*\])*$`)
	// numbering is that of "2.", "25.3", "A.1." and "第3章", which means nothing away from its document.
	numbering = regexp.MustCompile(`^(?:(?:\pL+[\s\p{Zs}])?\d{1,2}\.|(?:\d{1,2}|[A-Z])(?:\.\d+)+\.?|第\d+[章節])[\s\p{Zs}]+`)
)

// A part is what a document has directly under one heading.
type part struct {
	ID      string
	Source  evidence.Source
	Path    []string // the document's title and the headings, outermost first
	Title   string   // of the section that quotes it
	Ordinal int      // its place in the document
	// Paragraphs are whole, unlike the passages that a search returns.
	Paragraphs []evidence.Passage
	Seen       evidence.Fingerprints
}

func (p part) heading() string { return lo.LastOrEmpty(p.Path) }

// whole returns what is remembered of a part that has been seen: its paragraphs, and a token that says that all of them were.
func (p part) whole() []evidence.Passage {
	return append(slices.Clip(lo.Take(p.Paragraphs, maxParagraphs)), p.token())
}

// token depends on the headings alone, so that it outlasts a change of the file's name.
func (p part) token() evidence.Passage { return evidence.Passage{Text: evidence.Hash(p.Path[1:]...)} }

func (p part) planned() research.PlannedSection {
	return research.PlannedSection{ID: p.ID, Title: p.Title, Description: p.Source.Title, Research: true}
}

// partsOf cuts a document at its headings, and keeps the parts that have something to quote.
func partsOf(doc evidence.Document) []part {
	var parts []part
	var open []evidence.Block // the headings over the block at hand
	places := map[string]int{}
	for i, b := range doc.Blocks {
		if b.Ends > 0 {
			open = slices.DeleteFunc(open, func(h evidence.Block) bool { return h.Level >= b.Ends })
		}
		if b.Kind == evidence.Heading {
			open = append(slices.DeleteFunc(open, func(h evidence.Block) bool { return h.Level >= b.Level }), b)
		}
		if !quotable(doc.Blocks, i) {
			continue
		}
		headings := lo.Map(open, func(h evidence.Block, _ int) string { return strings.TrimSpace(h.Text) })
		id := partID(doc.Source, headings)
		if !lo.HasKey(places, id) {
			places[id] = len(parts)
			path := lo.Map(append([]string{cmp.Or(doc.Source.Title, doc.Source.URL)}, headings...), withoutNumber)
			parts = append(parts, part{ID: id, Source: doc.Source, Path: slices.Compact(path), Ordinal: len(parts)})
		}
		text := strings.TrimSpace(b.Text)
		p := &parts[places[id]]
		p.Paragraphs = append(p.Paragraphs, evidence.Passage{
			ID: evidence.Hash(doc.Source.ID(), text), Source: doc.Source, Headings: headings,
			Kind: b.Kind, Page: b.Page, Position: i, Text: text,
		})
	}
	return parts
}

func partID(source evidence.Source, headings []string) string {
	return evidence.Hash(append([]string{source.ID()}, headings...)...)[:8]
}

func withoutNumber(heading string, _ int) string {
	return strings.TrimRight(numbering.ReplaceAllString(heading, ""), " ¶")
}

// quotable reports whether block i can be read without the listings and tables around it, which are not quoted.
// Only the shape of the text decides, so that it holds for any subject.
func quotable(blocks []evidence.Block, i int) bool {
	at := func(i int) evidence.Block {
		if i < 0 || i >= len(blocks) {
			return evidence.Block{Kind: evidence.Heading}
		}
		return blocks[i]
	}
	b := blocks[i]
	switch {
	case evidence.Words(b.Text) > longestParagraph:
		return false
	case b.Kind == evidence.Item:
		start, hasListing := listAround(blocks, i)
		if introduces(at(start - 1)) { // A list goes with the paragraph that introduces it.
			return quotable(blocks, start-1)
		}
		return isFinished(b) && !hasListing
	case b.Kind != evidence.Prose:
		return false
	case at(i-1).Kind == evidence.Code && at(i-2).Kind == evidence.Prose && !isFinished(at(i-2)):
		return false // it goes on about an example
	}
	if introduces(b) && at(i+1).Kind == evidence.Item {
		_, hasListing := listAround(blocks, i+1)
		return !hasListing
	}
	return isFinished(b)
}

// listAround returns where the list that holds block i starts, and whether a listing stands between its items.
// Such a list is not quoted, since it would be a procedure with steps missing.
func listAround(blocks []evidence.Block, i int) (start int, hasListing bool) {
	start = i
	for _, step := range []int{-1, 1} {
		passedListing := false
		// Items further off than maxParagraphs are never quoted with this one.
		for j := i; j >= 0 && j < len(blocks) && (j-i)*step < maxParagraphs; j += step {
			if blocks[j].Kind == evidence.Code {
				passedListing = true
				continue
			}
			if blocks[j].Kind != evidence.Item {
				break
			}
			start = min(start, j)
			hasListing = hasListing || passedListing
		}
	}
	return start, hasListing
}

func isFinished(b evidence.Block) bool { return sentenceEnd.MatchString(strings.TrimSpace(b.Text)) }

func introduces(b evidence.Block) bool {
	text := strings.TrimSpace(b.Text)
	return b.Kind == evidence.Prose && (strings.HasSuffix(text, ":") || strings.HasSuffix(text, "："))
}

// opening returns the first paragraphs that fit into a number of words. It takes at least one, and never cuts a list.
func opening(paragraphs []evidence.Passage, words int) []evidence.Passage {
	for i, p := range paragraphs {
		words -= evidence.Words(p.Text)
		if words < 0 && i > 0 && p.Kind != evidence.Item {
			return paragraphs[:i]
		}
	}
	return paragraphs
}

func wordsOf(paragraphs []evidence.Passage) int {
	return lo.SumBy(paragraphs, func(p evidence.Passage) int { return evidence.Words(p.Text) })
}
