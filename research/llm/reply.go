package llm

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/kaptinlin/jsonrepair"

	"dossier/research"
)

// A schema is the shape of a reply, in the subset that every server takes.
type schema struct {
	json   json.RawMessage
	fields []string
}

var (
	schemas  sync.Map // reflect.Type to *schema
	nullable = regexp.MustCompile(`\["null",("\w+")\]`)
)

func schemaFor[R any]() *schema {
	if s, ok := schemas.Load(reflect.TypeFor[R]()); ok {
		return s.(*schema)
	}
	oneOf := func(values ...any) *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Enum: values} }
	root := must(jsonschema.For[R](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[research.Shape]():  oneOf(research.Article, research.Comparison, research.Briefing),
		reflect.TypeFor[research.Ruling](): oneOf(research.Supported, research.Contradicted, research.Unsupported),
		reflect.TypeFor[messageKind]():     oneOf(asksQuestion, doubtsClaim, wantsChange),
		reflect.TypeFor[action]():          oneOf(add, rewrite, remove),
	}}))
	// Slices and pointers may be null to Go, but some servers refuse a union of types.
	text := nullable.ReplaceAllString(string(must(json.Marshal(root))), "$1")
	s := &schema{json.RawMessage(text), root.Required}
	schemas.Store(reflect.TypeFor[R](), s)
	return s
}

// must is for what can fail only through a mistake in this package.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	thinkingStart = regexp.MustCompile(`^<(?:think|thinking|thought)>`)
	thinkingEnd   = regexp.MustCompile(`</(?:think|thinking|thought)>`)
)

// withoutThinking drops the reasoning ahead of a reply. Its opening tag may have been part of the prompt.
func withoutThinking(text string) string {
	text = strings.TrimSpace(text)
	began, end := thinkingStart.MatchString(text), thinkingEnd.FindStringIndex(text)
	switch {
	case end == nil && began:
		return "" // it never stopped thinking
	case end == nil, !began && slices.ContainsFunc(objects(text), thinkingEnd.MatchString): // the reply only speaks of the tag
		return text
	}
	return text[end[1]:]
}

// decode reads the last object in text that has any of the schema's fields.
// Models that are not held to a schema tend to leave out the empty ones.
func decode[R any](text string, s *schema) (R, bool) {
	for _, object := range slices.Backward(objects(text)) {
		if !json.Valid([]byte(object)) {
			object, _ = jsonrepair.Repair(object) // what cannot be repaired fails below
		}
		var fields map[string]json.RawMessage
		if json.Unmarshal([]byte(object), &fields) != nil {
			continue
		}
		if slices.ContainsFunc(s.fields, func(name string) bool { return fields[name] != nil }) {
			var value R
			err := json.Unmarshal([]byte(object), &value)
			return value, err == nil
		}
	}
	var none R
	return none, false
}

// objects returns the outermost balanced braces of text. One that is cut off is not among them.
func objects(text string) (found []string) {
	depth, start, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case depth > 0 && c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			if depth++; depth == 1 {
				start = i
			}
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				found = append(found, text[start:i+1])
			}
		}
	}
	return found
}
