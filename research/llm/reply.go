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
	"github.com/samber/lo"
)

// A schema is the shape of a reply, in the subset that every server takes.
type schema struct {
	name   string
	json   json.RawMessage
	fields []string
}

var (
	schemas  sync.Map // reflect.Type to *schema
	nullable = regexp.MustCompile(`\["null",("\w+")\]`)
)

func schemaOf(name string, reply reflect.Type) *schema {
	if s, ok := schemas.Load(reply); ok {
		return s.(*schema)
	}
	root := must(jsonschema.ForType(reply, nil))
	addEnums(root, reply)
	// Slices and pointers may be null to Go, but some servers refuse a union of types.
	text := nullable.ReplaceAllString(string(must(json.Marshal(root))), "$1")
	s := &schema{name, json.RawMessage(text), root.Required}
	schemas.Store(reply, s)
	return s
}

// addEnums holds each field that is tagged enum:"a,b" to those values.
func addEnums(s *jsonschema.Schema, t reflect.Type) {
	switch t.Kind() {
	case reflect.Slice:
		addEnums(s.Items, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			property := s.Properties[field.Tag.Get("json")]
			if values, tagged := field.Tag.Lookup("enum"); tagged {
				property.Enum = lo.ToAnySlice(strings.Split(values, ","))
			}
			addEnums(property, field.Type)
		}
	}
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
	began := thinkingStart.MatchString(text)
	end := thinkingEnd.FindStringIndex(text)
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
func decode(text string, s *schema, value any) bool {
	for _, object := range slices.Backward(objects(text)) {
		if !json.Valid([]byte(object)) {
			object, _ = jsonrepair.Repair(object) // what cannot be repaired fails below
		}
		var fields map[string]json.RawMessage
		if json.Unmarshal([]byte(object), &fields) != nil {
			continue
		}
		if slices.ContainsFunc(s.fields, func(name string) bool { return fields[name] != nil }) {
			return json.Unmarshal([]byte(object), value) == nil
		}
	}
	return false
}

// objects returns the outermost balanced braces of text. One that is cut off is not among them.
func objects(text string) (found []string) {
	var depth, start int
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case depth > 0 && c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			depth++
			if depth == 1 {
				start = i
			}
		case c == '}' && depth > 0:
			depth--
			if depth == 0 {
				found = append(found, text[start:i+1])
			}
		}
	}
	return found
}
