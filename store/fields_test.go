package store_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/bot/thread"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/journal"
)

const fieldsFile = "testdata/fields.txt"

var addFields = flag.Bool("add-fields", false, "add new stored fields to "+fieldsFile)

// pathsOf returns a line for each value in a type's JSON: its path, and what kind of value it is.
func pathsOf(path string, t reflect.Type) (lines []string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return pathsOf(path, t.Elem())
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + " " + t.String()}
	case kind == reflect.Slice:
		return pathsOf(path+"[]", t.Elem())
	case kind == reflect.Map:
		return pathsOf(path+".*", t.Elem())
	case kind != reflect.Struct:
		return []string{path + " " + kind.String()}
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			lines = append(lines, pathsOf(path, field.Type)...)
		case field.IsExported() && name != "-":
			lines = append(lines, pathsOf(path+"."+cmp.Or(name, field.Name), field.Type)...)
		}
	}
	return lines
}

// A stored field that is renamed reads as empty from what users have stored, and nothing else would notice.
func TestNoStoredFieldIsRenamed(t *testing.T) {
	now := slices.Concat(
		pathsOf("record", reflect.TypeFor[journal.Record]()),
		pathsOf("spending", reflect.TypeFor[journal.Spending]()),
		pathsOf("listing", reflect.TypeFor[journal.Listing]()),
		pathsOf("event", reflect.TypeFor[research.Event]()),
		pathsOf("passage", reflect.TypeFor[evidence.Passage]()),
		pathsOf("ledger", reflect.TypeFor[thread.Ledger]()),
	)
	text, err := os.ReadFile(fieldsFile)
	if err != nil {
		t.Fatal(err)
	}
	known := lo.Compact(strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n"))
	gone, added := lo.Difference(known, now)
	if len(gone) > 0 {
		t.Errorf("These stored fields are gone. Put them back, or migrate them in research/journal and take them out of %s:\n%s",
			fieldsFile, strings.Join(gone, "\n"))
	}
	if *addFields {
		all := slices.Sorted(slices.Values(append(known, added...)))
		if err := os.WriteFile(fieldsFile, []byte(strings.Join(all, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("These stored fields are new. Record them with go test ./store -run StoredField -add-fields:\n%s", strings.Join(added, "\n"))
	}
}
