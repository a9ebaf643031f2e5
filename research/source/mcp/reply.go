package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// An Item is a document of a server, or as much as a search says of one.
type Item struct {
	ID    string // what the read tool takes
	Title string
	Link  string // where a person can open it
	Date  string // in whatever form the server gave it
	Text  string
}

// A record holds the fields that servers use for a document or a list of them. MCP sets no form for either.
type record struct {
	Key, ID, URI, Path   loose
	Title, Summary, Name loose
	HTMLURL              loose `json:"html_url"`
	BrowseURL            loose `json:"browse_url"`
	URL                  loose

	Markdown, Text, Body, Description, Content, Snippet loose

	Updated, Date loose
	UpdatedAt     loose `json:"updated_at"`
	LastEdited    loose `json:"last_edited_time"`

	// Properties hold the title of a Notion page, under whatever name its database chose.
	Properties map[string]struct {
		Title []struct {
			PlainText string `json:"plain_text"`
		}
	}
	Metadata *record
	Comments []struct{ Body loose }

	Results, Items, Issues []record
}

// loose is a string, a number, or an object that has one as its "value". Anything else is empty.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	switch first := data[0]; {
	case first == '"':
		return json.Unmarshal(data, (*string)(l))
	case first == '{':
		var wrapped struct{ Value string }
		_ = json.Unmarshal(data, &wrapped) // An object of another form holds nothing that is wanted.
		*l = loose(wrapped.Value)
	case '0' <= first && first <= '9':
		*l = loose(data)
	}
	return nil
}

func (r record) item() Item {
	item := Item{
		ID:    string(cmp.Or(r.Key, r.ID, r.URI, r.Path, r.URL, r.HTMLURL)),
		Title: string(cmp.Or(r.Title, r.Summary, r.Name)),
		Link:  string(cmp.Or(r.HTMLURL, r.BrowseURL, r.URL)),
		Date:  string(cmp.Or(r.Updated, r.UpdatedAt, r.LastEdited, r.Date)),
		Text:  string(cmp.Or(r.Markdown, r.Text, r.Body, r.Description, r.Content, r.Snippet)),
	}
	for _, name := range slices.Sorted(maps.Keys(r.Properties)) {
		for _, part := range r.Properties[name].Title {
			item.Title += part.PlainText
		}
	}
	for _, comment := range r.Comments {
		item.Text += "\n\n" + string(comment.Body)
	}
	if r.Metadata != nil {
		item = item.or(r.Metadata.item())
	}
	return item
}

// or fills in what the item lacks from another account of the same document.
func (i Item) or(other Item) Item {
	return Item{
		ID: cmp.Or(i.ID, other.ID), Title: cmp.Or(i.Title, other.Title), Link: cmp.Or(i.Link, other.Link),
		Date: cmp.Or(i.Date, other.Date), Text: cmp.Or(i.Text, other.Text),
	}
}

// decode reads JSON into a record, and passes over fields of other types. A list becomes its Results.
func decode(text string) (r record, isJSON bool) {
	data := []byte(strings.TrimSpace(text))
	if !json.Valid(data) || data[0] != '{' && data[0] != '[' {
		return r, false
	}
	if data[0] == '[' {
		_ = json.Unmarshal(data, &r.Results)
	} else {
		_ = json.Unmarshal(data, &r)
	}
	return r, true
}

// itemsIn reads the parts of a search's reply: lists in JSON, single results in JSON, or lines that are paths or addresses.
// It reports false for JSON that is none of these, which is how some servers say that they failed.
func itemsIn(parts []string) (items []Item, understood bool) {
	for _, part := range parts {
		r, isJSON := decode(part)
		switch {
		case !isJSON:
			items = append(items, pathsIn(part)...)
		case r.Results != nil || r.Items != nil || r.Issues != nil:
			for _, result := range slices.Concat(r.Results, r.Items, r.Issues) {
				items = append(items, result.item())
			}
		case r.item().ID != "":
			items = append(items, r.item())
		default:
			return nil, false
		}
	}
	return slices.DeleteFunc(items, func(i Item) bool { return i.ID == "" }), true
}

func pathsIn(text string) (items []Item) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		slashed := strings.ReplaceAll(line, `\`, "/")
		firstWord, _, _ := strings.Cut(slashed, " ")
		if strings.Contains(firstWord, "/") { // Any other line is prose, such as "No matches found".
			items = append(items, Item{ID: line, Title: path.Base(slashed)})
		}
	}
	return items
}

// documentIn reads a read tool's reply, which is a record in JSON or the text itself. It reports false as itemsIn does.
func documentIn(parts []string) (document Item, understood bool) {
	text := strings.Join(parts, "\n\n")
	r, isJSON := decode(text)
	if !isJSON {
		return Item{Text: text}, true
	}
	return r.item(), r.item().ID != "" || r.item().Text != ""
}
