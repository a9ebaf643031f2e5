package read

import (
	"mime"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	errEncoding reason = "it is not UTF-8 and does not say which encoding it uses; save it as UTF-8"
	errGarbled  reason = "its bytes are not text in the encoding that it declares; save it as UTF-8"
)

// terminalDebris is the colour codes of saved terminal output.
var terminalDebris = lazyRegexp(`\x1b\[[0-9;]*[mK]`)

// decode returns data as text with Unix line ends. The encoding is the one that
// a byte-order mark, the Content-Type or a meta tag declares, or else UTF-8.
// It is never guessed, because a wrong guess would be quoted as evidence.
func decode(data []byte, contentType string, isHTML bool) (string, error) {
	var declared encoding.Encoding
	if isHTML {
		declared, _, _ = charset.DetermineEncoding(data, contentType)
	} else if _, params, err := mime.ParseMediaType(contentType); err == nil {
		declared, _ = charset.Lookup(params["charset"])
	}
	decoder := encoding.UTF8Validator
	// These two values, unlike the same encodings looked up by name, are DetermineEncoding's guesses.
	if declared != nil && declared != charmap.Windows1252 && declared != encoding.Nop {
		decoder = declared.NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	if err != nil {
		return "", errEncoding
	}
	text := string(decoded)
	// A stray bad byte is common on the web. One in a hundred means a false declaration, or no text at all.
	if strings.Count(text, "\x00")*100 > len(text) {
		return "", errEncoding
	}
	if strings.Count(text, "\uFFFD")*100 > len(text) {
		return "", errGarbled
	}
	if strings.ContainsAny(text, "\x00\x1b") {
		text = terminalDebris().ReplaceAllString(withoutNULs(text), "")
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

// withoutNULs drops the padding of fixed-width exports, but keeps apart the numbers that it stood between.
func withoutNULs(text string) string {
	var out strings.Builder
	for part := range strings.SplitSeq(text, "\x00") {
		if joinsNumber(out.String(), part) {
			out.WriteByte(' ')
		}
		out.WriteString(part)
	}
	return out.String()
}
