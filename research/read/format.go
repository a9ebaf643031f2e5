package read

import (
	"path"
	"slices"
	"strings"

	"dossier/research/evidence"
)

// A format is a way of reading bytes.
type format int

const (
	formatUnknown format = iota
	formatHTML
	formatMarkdown
	formatMDX
	formatAsciiDoc
	formatNotebook
	formatText
	formatCode
	formatCSV
	formatPDF
	formatDOCX
	formatXLSX
	formatPPTX
)

// codeExtensions are those of settings, data and source code, which are quoted as they are written.
var codeExtensions = strings.Fields(`.yaml .yml .json .jsonc .toml .ini .cfg .conf .properties .xml .tf .hcl .proto .graphql .sql
	.go .py .js .jsx .mjs .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .rs
	.rb .php .swift .sh .bash .ps1 .lua .pl .r .ex .exs .dart .vue`)

// generatedFile matches the files that tools write, which would crowd out what people wrote.
var generatedFile = lazyRegexp(`[.-]lock\.(json|yaml)$|\.min\.js$|\.pb\.go$`)

func formatOfName(name string) format {
	name = strings.ToLower(path.Base(name))
	switch extension := path.Ext(name); extension {
	case ".html", ".htm", ".xhtml":
		return formatHTML
	case ".md", ".markdown":
		return formatMarkdown
	case ".mdx":
		return formatMDX
	case ".adoc", ".asciidoc":
		return formatAsciiDoc
	case ".ipynb":
		return formatNotebook
	case ".txt", ".text", ".rst":
		return formatText
	case ".csv", ".tsv":
		return formatCSV
	case ".pdf":
		return formatPDF
	case ".docx", ".docm":
		return formatDOCX
	case ".xlsx", ".xlsm":
		return formatXLSX
	case ".pptx":
		return formatPPTX
	default:
		if slices.Contains(codeExtensions, extension) && !generatedFile().MatchString(name) {
			return formatCode
		}
	}
	switch name {
	case "readme", "license", "licence", "notice", "changelog", "changes", "news", "install", "contributing", "faq", "todo":
		return formatText
	case "makefile", "dockerfile":
		return formatCode
	}
	return formatUnknown
}

// isBinary is true of the formats that are mostly pictures and fonts, and that no server makes up for an error.
func (f format) isBinary() bool {
	return f == formatPDF || f == formatDOCX || f == formatXLSX || f == formatPPTX
}

func (f format) maxBytes() int {
	if f.isBinary() || f == formatUnknown {
		return MaxFileBytes
	}
	return maxTextBytes
}

// Supported reports whether File reads files of this name.
func Supported(name string) bool { return formatOfName(name) != formatUnknown }

func parseText(f format, data []byte, contentType string) (evidence.Document, error) {
	text, err := decode(data, contentType, f == formatHTML)
	if err != nil {
		return evidence.Document{}, err
	}
	text = withoutColours(text)
	// Each line may become a block. Markup has limits of its own, and a listing is one block.
	hasLineLimit := f == formatText || f == formatAsciiDoc
	if hasLineLimit && strings.Count(text, "\n") > maxRows {
		return evidence.Document{}, errRows
	}
	switch f {
	case formatHTML:
		return readHTML(text)
	case formatMarkdown:
		return readMarkdown(text)
	case formatMDX:
		return readMarkdown(withoutScripts(text))
	case formatAsciiDoc:
		return readAsciiDoc(text), nil
	case formatNotebook:
		return readNotebook(text)
	case formatCode:
		return readCode(text), nil
	case formatCSV:
		return readCSV(text)
	default:
		return readPlainText(text)
	}
}
