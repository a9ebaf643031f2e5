package main

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestNoTextCanSteerTheTerminalAndJSONStaysVerbatim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.SampledFrom([]rune("\x1b\a\r\b\x7f\u009b\u202e\\\"")))).Draw(t, "text")
		var plain, encoded strings.Builder
		_, _ = textWriter{&plain}.Write([]byte(text + "\x9b"))
		if err := (&session{out: textWriter{&encoded}}).printJSON(text); err != nil {
			t.Fatal(err)
		}
		if all := plain.String() + encoded.String(); strings.ContainsAny(all, "\x1b\a\r\b\x7f\u009b\u202e") || !utf8.ValidString(all) {
			t.Fatalf("%q reached the terminal", all)
		}
		var decoded string
		if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil || decoded != text {
			t.Fatalf("JSON gave %q back (%v)", decoded, err)
		}
	})
}

func TestAPageCannotSteerTheTerminal(t *testing.T) {
	d := newDesk(t).with("DOSSIER_SOURCES=")
	d.write("docs/\x1b[2Jtides.md", "# Tides\x1b]0;title\a\n\nTides rise \x1b[31mtwice a day along most coasts.")
	p := d.start("search", "--docs", "docs", "tides").exits(exitDone)
	if contains(t, p.out.String(), "a day"); strings.ContainsAny(p.out.String()+p.err.String(), "\x1b\a") {
		t.Errorf("an escape got through: %q", &p.out)
	}
}
