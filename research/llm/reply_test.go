package llm

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyTextSurvivesItsWrappingAndNoneACut(t *testing.T) {
	awkward := rapid.SliceOf(rapid.SampledFrom([]string{"{", "}", `"`, `\`, "\n", "```", "</think>", "<think>", "潮", "a "}))
	rapid.Check(t, func(t *rapid.T) {
		want := writeReply{strings.Join(awkward.Draw(t, "text"), "")}
		var b strings.Builder
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(want); err != nil {
			t.Fatal(err)
		}
		object := strings.TrimSpace(b.String())
		before := rapid.SampledFrom([]string{"", "```json\n", "Here: ", `<think>{"text":"no"} {</think>`}).Draw(t, "before")
		if got, ok := decode[writeReply](withoutThinking(before+object), schemaFor[writeReply]()); !ok || got != want {
			t.Fatalf("read %q, %t", got, ok)
		}
		cut := object[:rapid.IntRange(0, len(object)-1).Draw(t, "cut")]
		if got, ok := decode[writeReply](withoutThinking(before+cut), schemaFor[writeReply]()); ok {
			t.Fatalf("read %q from a reply that was cut off", got)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(`<think>{</think>{"supported":[1,2,],}`)
	f.Add("```json\n{'supported': [3]}\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if r, ok := decode[judgeReply](withoutThinking(text), schemaFor[judgeReply]()); ok && len(r.Supported) > 0 && !strings.Contains(text, "}") {
			t.Errorf("read %v from no object", r)
		}
	})
}

func TestSchemasAreStrictAndPortable(t *testing.T) {
	for _, s := range []*schema{
		schemaFor[relateReply](), schemaFor[planReply](), schemaFor[perspectivesReply](), schemaFor[refineReply](),
		schemaFor[askReply](), schemaFor[answerReply](), schemaFor[lastReply](), schemaFor[writeReply](), schemaFor[gradeReply](),
		schemaFor[mendReply](), schemaFor[judgeReply](), schemaFor[repairReply](), schemaFor[hopReply](), schemaFor[ruleReply](), schemaFor[routeReply](),
	} {
		var root node
		if err := json.Unmarshal(s.json, &root); err != nil || root.Type != "object" || !root.strict() {
			t.Errorf("%v: %s", err, s.json)
		}
	}
}

// A node is a schema with one type, and so no union or reference.
type node struct {
	Type                 string
	Properties           map[string]node
	Items                *node
	Required             []string
	AdditionalProperties *bool
}

func (n node) strict() bool {
	for _, p := range n.Properties {
		if !p.strict() {
			return false
		}
	}
	closed := n.AdditionalProperties != nil && !*n.AdditionalProperties && len(n.Required) == len(n.Properties)
	return n.Type != "" && (n.Type != "object" || closed) && (n.Type != "array" || n.Items.strict())
}
