package read

import (
	"encoding/json"
	"strings"

	"dossier/research/evidence"
)

// notebookText is text that a notebook stores whole, or as a list of lines.
type notebookText string

func (t *notebookText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*t = notebookText(strings.Join(lines, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

type notebookOutput struct {
	Text notebookText
	Data struct {
		HTML     notebookText `json:"text/html"`
		Markdown notebookText `json:"text/markdown"`
		Plain    notebookText `json:"text/plain"`
	}
}

// readNotebook reads a Jupyter notebook's text, its code, and the outputs that were saved with it.
func readNotebook(text string) (doc evidence.Document, err error) {
	var notebook struct {
		Cells []struct {
			Type    string `json:"cell_type"`
			Source  notebookText
			Outputs []notebookOutput
		}
	}
	if json.Unmarshal([]byte(text), &notebook) != nil {
		return doc, errDamaged
	}
	for _, c := range notebook.Cells {
		if c.Type == "markdown" {
			c.Outputs = make([]notebookOutput, 1)
			c.Outputs[0].Data.Markdown = c.Source
		} else {
			doc.Blocks = addListing(doc.Blocks, string(c.Source))
		}
		for _, output := range c.Outputs {
			blocks, err := output.blocks()
			if err != nil {
				return doc, err
			}
			doc.Blocks = append(doc.Blocks, blocks...)
		}
	}
	return doc, nil
}

func (o notebookOutput) blocks() ([]evidence.Block, error) {
	switch {
	case strings.Contains(string(o.Data.HTML), "<table"):
		return fragmentBlocks(string(o.Data.HTML))
	case o.Data.Markdown != "":
		doc, err := readMarkdown(string(o.Data.Markdown))
		return doc.Blocks, err
	case strings.HasPrefix(string(o.Data.Plain), "<"): // the name of an object, such as a figure
		return nil, nil
	}
	return addListing(nil, withoutColours(withUnixLineEnds(string(o.Text+o.Data.Plain)))), nil
}
