// Package evidence holds what a report may cite: sources, the documents read
// from them, the passages cut from those, and the ranking of passages.
package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// A Source is something that was really retrieved, and so may be cited.
type Source struct {
	// URL is a web address, a path within the documents folder, or an attachment's name.
	URL   string `json:"url"`
	Title string `json:"title"`
	// Link is the web address of a private source that has one. Its URL is then what its provider calls it.
	Link string `json:"link,omitempty"`
	// Date is when it was published or last changed: YYYY-MM-DD, or empty if unknown.
	Date string `json:"date,omitempty"`
	// Undated marks a source with no Date in a search that asked for recent ones.
	Undated bool `json:"undated,omitempty"`
	// Provider names who found it, and so who can read it again.
	Provider string `json:"provider,omitempty"`
	// Private text must never reach a search provider or a fetched URL.
	Private bool `json:"private,omitempty"`
}

// ID is the same for a web page whoever found it. A folder's file and an
// attachment stay apart even if they share a name.
func (s Source) ID() string {
	if s.Private {
		return Hash(s.Provider, s.URL)
	}
	return Hash(s.URL)
}

// Hash returns a short, stable name for its arguments.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// A Kind says what sort of text a block or passage holds.
type Kind string

// The kinds of text.
const (
	Prose   Kind = ""
	Heading Kind = "heading"
	Item    Kind = "item"
	Row     Kind = "row" // a table row, with " | " between its cells
	Code    Kind = "code"
	// A Notice is a page header or a watermark, such as "Superseded", that holds for all the text after it.
	Notice Kind = "notice"
)

// The levels of a Row.
const (
	BodyRow   = 0
	HeaderRow = 1
	FirstRow  = 2 // starts a table that has no header
	GroupRow  = 3 // a label for the rows under it, such as "Europe"
)

// SheetPrefix starts the heading that names a workbook's sheet, so that a citation can name it too.
const SheetPrefix = "Sheet: "

// A Block is one paragraph, heading, list item, table row or listing, as plain text.
type Block struct {
	Kind Kind `json:"kind,omitempty"`
	// Level is a Heading's depth from 1, an Item's depth from 0, or the part that a Row plays in its table.
	Level int `json:"level,omitempty"`
	// Ends, if set, says that the block is no longer under the headings of this level or deeper.
	// The text after a definition uses it to leave the defined term.
	Ends int    `json:"ends,omitempty"`
	Page int    `json:"page,omitempty"` // from 1: the page, slide or sheet, where the format has them
	Text string `json:"text"`
}

// A Document is the main text of a source.
type Document struct {
	Source Source  `json:"source"`
	Blocks []Block `json:"blocks"`
	// Links are a web page's, less those of its navigation. No model sees them.
	Links []Link `json:"links,omitempty"`
}

// A Link leads from one page to another.
type Link struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

// Text returns the blocks, one to a line. Every passage and quote is a substring of it.
func (d Document) Text() string {
	lines := make([]string, len(d.Blocks))
	for i, b := range d.Blocks {
		lines[i] = b.Text
	}
	return strings.Join(lines, "\n")
}

// A Passage is a few sentences of a document: the unit that is ranked, shown to a model and cited.
type Passage struct {
	// ID depends on the source and the text alone, so it never comes to mean other words.
	ID       string   `json:"id"`
	Source   Source   `json:"source"`
	Headings []string `json:"headings,omitempty"` // the path to it, outermost first
	// Columns is what the text must be read under, one to a line: a table's caption, unit
	// and header rows, the sentences that introduce a list, or the lines that enclose a part of a listing.
	Columns  string `json:"columns,omitempty"`
	Kind     Kind   `json:"kind,omitempty"`
	Page     int    `json:"page,omitempty"`
	Position int    `json:"position,omitempty"` // its place among the document's passages
	Text     string `json:"text"`
}
