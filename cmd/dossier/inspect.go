package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dossier/cmd/internal/app"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/evidence"
	"dossier/research/read"
	"dossier/research/wording"
)

type searchCmd struct {
	Query []string `arg:"" optional:"" help:"What to search for."`
	Limit int      `default:"10" help:"How many passages to show."`
	JSON  bool     `name:"json" help:"Print one JSON object."`

	scopeFlags `embed:""`
}

type foundPassage struct {
	Title    string   `json:"title"`
	URL      string   `json:"url"`
	Date     string   `json:"date,omitempty"`
	Headings []string `json:"headings,omitempty"`
	Page     int      `json:"page,omitempty"`
	Text     string   `json:"text"`
}

func (c searchCmd) Run(s *session) error {
	r, err := c.complete(research.Request{}, c.Query)
	if err != nil {
		return err
	}
	return s.withApp(nil, func(a *app.App) error {
		if err := s.indexHere(a.Sources, "en"); err != nil {
			return err
		}
		results, err := a.Library.Search(s.ctx, research.Query{
			Text: r.Topic, Language: languageOf(r), Sites: r.Sites, Since: r.Tidy().Since,
			Public: true, Private: true, Limit: c.Limit,
		})
		if err != nil {
			return err
		}
		for _, gap := range results.Gaps {
			if len(results.Passages) > 0 || gap.Kind != research.GapUnreadable { // or else all such files are named below
				s.notef("%s", wording.GapText(gap, "en"))
			}
		}
		if err := c.print(s, results.Passages); err != nil || len(results.Passages) > 0 {
			return err
		}
		for _, line := range unreadLines(a.Sources) {
			s.notef("%s", line)
		}
		public, private := a.Library.Providers()
		return fmt.Errorf("nothing was found in %s: try other words, or other --sources", strings.Join(append(public, private...), ", "))
	})
}

func (c searchCmd) print(s *session, passages []evidence.Passage) error {
	found := []foundPassage{}
	var text strings.Builder
	for i, p := range passages {
		address := cmp.Or(p.Source.Link, p.Source.URL)
		found = append(found, foundPassage{p.Source.Title, address, p.Source.Date, p.Headings, p.Page, p.Text})
		fmt.Fprintf(&text, "[%d] %s\n%s", i+1, strings.Join(append([]string{p.Source.Title}, p.Headings...), " › "), address)
		if p.Page > 0 {
			cited := cite.Citation{Source: p.Source, Quote: check.Quote{Page: p.Page, Under: strings.Join(p.Headings, "\n")}}
			text.WriteString(", " + cited.Place("en"))
		}
		fmt.Fprintf(&text, "\n%s\n\n", strings.TrimSpace(p.Columns+"\n"+p.Text))
	}
	if c.JSON {
		return s.printJSON(map[string][]foundPassage{"passages": found})
	}
	_, err := io.WriteString(s.out, text.String())
	return err
}

type readCmd struct {
	Source string `arg:"" name:"url-or-file" help:"A web address, or a file: HTML, PDF, DOCX, XLSX, PPTX, Markdown, text, CSV or code."`
	JSON   bool   `name:"json" help:"Print one JSON object."`
}

func (c readCmd) Run(s *session) error {
	sources, err := s.OpenSources(nil, nil, s.log())
	if err != nil {
		return err
	}
	defer sources.Close()
	var doc evidence.Document
	if strings.Contains(c.Source, "://") {
		doc, err = sources.Library.Read(s.ctx, strings.TrimSpace(c.Source))
	} else {
		doc, err = c.readFile(s, sources.Reader)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return s.printJSON(foundPassage{Title: doc.Source.Title, URL: doc.Source.URL, Date: doc.Source.Date, Text: doc.Text()})
	}
	s.notef("%s", strings.TrimSpace(doc.Source.Title+"  "+doc.Source.Date))
	_, err = fmt.Fprintln(s.out, doc.Text())
	return err
}

// readFile also takes a path within the folder of documents, which is how a report cites one.
func (c readCmd) readFile(s *session, reader *read.Reader) (evidence.Document, error) {
	path := c.Source
	_, err := os.Stat(path)
	if err != nil && s.Docs != "" {
		var folder *os.Root
		if folder, err = os.OpenRoot(s.Docs); err == nil {
			defer folder.Close()
			_, err = folder.Stat(path) // which refuses a path that leads out of the folder
			path = filepath.Join(s.Docs, path)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return evidence.Document{}, usagef("cannot read %s (%w): give a file's path, or an address that starts with https://",
			c.Source, failure.Err)
	}
	return readPath(s.ctx, reader, path)
}
