package digest

import (
	"testing"

	"dossier/research/evidence"
)

func TestAProcedureIsNotQuotedWithStepsMissing(t *testing.T) {
	parts := partsOf(evidence.Document{Blocks: []evidence.Block{
		{Text: "Gates need care."}, {Text: "To open one:"},
		{Kind: evidence.Item, Text: "1. Stop the pump."}, {Kind: evidence.Item, Text: "2. Run this:"}, {Kind: evidence.Code, Text: "gate open"},
		{Kind: evidence.Item, Text: "3. Start the pump."},
	}})
	if len(parts) != 1 || len(parts[0].Paragraphs) != 1 {
		t.Errorf("parts = %+v, want only the first paragraph", parts)
	}
}
