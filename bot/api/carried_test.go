package api

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestWhatAMessageCarriesIsReadWhateverItsShape(t *testing.T) {
	for message, want := range map[string][]string{
		// A forwarded message. The person's own rich text is left to Text.
		`{"blocks": [{"type": "rich_text", "elements": [{"text": "true?"}]}], "attachments": [{"text": "It opened in 1968"}]}`: {
			"It opened in 1968"},
		// An alert card.
		`{"bot_id": "B1", "attachments": [{"title": "Disk", "fields": [{"title": "Used", "value": "97%"}]}],
		  "blocks": [{"type": "section", "text": {"text": "Alert"}}, {"type": "actions", "elements": [{"type": "button", "text": {"text": "Ack"}}]}]}`: {
			"Alert", "Disk", "Used 97%"},
		// A pasted table.
		`{"attachments": [{"blocks": [{"type": "table", "rows": [[{"text": "Ann"}, {"elements": [{"user_id": "U1"}]}, {"value": 3}]]}]}]}`: {
			"Ann | <@U1> | 3"},
		`{"blocks": [{"type": "new", "elements": 7}, {"text": "still read"}], "attachments": {}}`: {"still read"},
	} {
		var m Message
		if err := json.Unmarshal([]byte(message), &m); err != nil {
			t.Fatal(err)
		}
		if got := m.Carried(); !slices.Equal(got, want) {
			t.Errorf("%s carries %q, want %q", message, got, want)
		}
	}
}
