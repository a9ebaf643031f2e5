package read

import (
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const errEncoding reason = "it is not text in UTF-8, or in the encoding that it declares; save it as UTF-8"

// decode returns data as text with Unix line ends. The encoding is the one that
// a byte-order mark, the Content-Type or a meta tag declares, or else UTF-8.
// It is never guessed, because a wrong guess would be quoted as evidence.
func decode(data []byte, contentType string, isHTML bool) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(declaredDecoder(data, contentType, isHTML)), data)
	text := string(decoded)
	// A stray bad byte or NUL is common. Many mean a false declaration, or no text at all.
	if err != nil || 10*strings.Count(text, "\x00")+100*strings.Count(text, "\uFFFD") > len(text) {
		return "", errEncoding
	}
	// A NUL, which pads some exports, would vanish in HTML and Markdown and let two numbers meet.
	return withUnixLineEnds(strings.ReplaceAll(text, "\x00", gap)), nil
}

func withUnixLineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func declaredDecoder(data []byte, contentType string, isHTML bool) transform.Transformer {
	if !isHTML {
		data = nil // Only HTML has meta tags.
	}
	declared, _, _ := charset.DetermineEncoding(data, contentType)
	// These two values, unlike the same encodings looked up by name, are the library's guesses.
	if declared == charmap.Windows1252 || declared == encoding.Nop {
		return encoding.UTF8Validator
	}
	return declared.NewDecoder()
}
