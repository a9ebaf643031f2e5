package llm

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type writeReply struct {
	Text string `json:"text"`
}

type judgeReply struct {
	Supported []int `json:"supported"`
}

func decoded[Reply any](text string) (reply Reply, ok bool) {
	ok = decode(withoutThinking(text), schemaOf("test", reflect.TypeFor[Reply]()), &reply)
	return reply, ok
}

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
		if got, ok := decoded[writeReply](before + object); !ok || got != want {
			t.Fatalf("read %q, %t", got, ok)
		}
		cut := object[:rapid.IntRange(0, len(object)-1).Draw(t, "cut")]
		if got, ok := decoded[writeReply](before + cut); ok {
			t.Fatalf("read %q from a reply that was cut off", got)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(`<think>{</think>{"supported":[1,2,],}`)
	f.Add("```json\n{'supported': [3]}\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if r, ok := decoded[judgeReply](text); ok && len(r.Supported) > 0 && !strings.Contains(text, "}") {
			t.Errorf("read %v from no object", r)
		}
	})
}
