package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"dossier/research"
	"dossier/research/render"
)

// steersTerminal reports whether a character can move the cursor, start an escape sequence or reorder a line.
func steersTerminal(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// A textWriter drops such characters, so that no page or model can steer the terminal.
type textWriter struct{ w io.Writer }

func (t textWriter) Write(p []byte) (int, error) {
	_, err := t.w.Write(bytes.Map(func(r rune) rune {
		if steersTerminal(r) {
			return -1
		}
		return r
	}, p))
	return len(p), err
}

// printJSON escapes those characters instead, so that quotes stay verbatim.
func (s *session) printJSON(v any) error {
	var encoded, escaped strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if steersTerminal(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	_, err := io.WriteString(s.out, escaped.String())
	return err
}

// outputFlags say where a result goes.
type outputFlags struct {
	JSON   bool   `name:"json" help:"Print one JSON object."`
	Output string `short:"o" placeholder:"FILE" help:"Save the result as a .md, .html, .docx, .xlsx, .csv or .json file."`
}

func (o outputFlags) path() string { return kong.ExpandPath(o.Output) }

// format returns the one that the file's extension calls for.
func (o outputFlags) format() (render.Format, bool) { return render.FormatOf(filepath.Ext(o.Output)) }

// check finds out, before anything is spent, whether the file can be written. It leaves no trace.
func (o outputFlags) check() error {
	if o.Output == "" {
		return nil
	}
	if _, known := o.format(); !known {
		return usagef("cannot tell the format of %s: end its name in .md, .html, .docx, .xlsx, .csv or .json", o.Output)
	}
	_, missing := os.Lstat(o.path())
	file, err := os.OpenFile(o.path(), os.O_WRONLY|os.O_CREATE, 0o666)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return usagef("cannot write %s (%w): choose a file in a folder that exists and is yours", o.Output, failure.Err)
	}
	if err = file.Close(); missing != nil {
		return os.Remove(o.path())
	}
	return err
}

// deliver saves the result if a file was named, and prints it if none was or JSON was asked for.
func (o outputFlags) deliver(s *session, run research.Run) error {
	if o.Output != "" {
		format, _ := o.format() // check has refused any other name
		data, err := format.Render(run)
		if err == nil {
			err = os.WriteFile(o.path(), data, 0o666)
		}
		if err != nil {
			return fmt.Errorf("cannot save the result (%w), but it is kept: try 'dossier runs show %s'", err, run.ID)
		}
		s.notef("%s", savedPhrase.In(run.Language, o.Output))
	}
	switch {
	case o.JSON:
		data, err := render.JSON(run)
		if err != nil {
			return err
		}
		return s.printJSON(json.RawMessage(data))
	case o.Output == "":
		format := render.Markdown
		if term.IsTerminal(int(os.Stdout.Fd())) {
			format = render.Text // without the long links
		}
		_, err := fmt.Fprintln(s.out, strings.TrimRight(format(run), "\n"))
		return err
	}
	return nil
}
