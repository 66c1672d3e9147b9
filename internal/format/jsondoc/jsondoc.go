// Package jsondoc parses JSON into a tree that records where each value lies in the text, and edits
// the text without touching any other byte. The formats of other programs' saves use it to write
// changes back.
//
// The parser also accepts comments, trailing commas, NaN, Infinity, and several top-level values.
package jsondoc

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// Doc is a JSON text and its tree.
type Doc struct {
	// Top is a synthetic array of the top-level values. It has no brackets or commas in the text.
	Top Node
	// NonFinite is set if the text has NaN or Infinity in it.
	NonFinite bool

	text     []byte
	spans    []span // every value, in the order of the text
	comments []int  // the offset of each comment, in order
}

// ErrorAt returns an error with the line and column of an offset in text.
func ErrorAt(text []byte, offset int, message string) *textfile.PositionError {
	before := text[:min(offset, len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &textfile.PositionError{
		Line:    bytes.Count(before, []byte{'\n'}) + 1,
		Column:  utf8.RuneCount(line) + 1,
		Message: message,
	}
}

// Errorf returns an error with the position of n, or of its key if it has one.
func (n Node) Errorf(message string, args ...any) error {
	return ErrorAt(n.doc.text, int(n.span().keyStart), fmt.Sprintf(message, args...))
}

// Position returns the position of n as "line:column".
func (d *Doc) Position(n Node) string {
	at := ErrorAt(d.text, int(n.span().keyStart), "")
	return fmt.Sprintf("%d:%d", at.Line, at.Column)
}

// Quote returns text, which must be valid UTF-8, as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

// Member is a key and the JSON of its value.
type Member struct{ Key, Text string }

// EncodeObject returns the compact JSON of an object.
func EncodeObject(members []Member) string {
	texts := make([]string, len(members))
	for i, m := range members {
		texts[i] = Quote(m.Key) + ":" + m.Text
	}
	return "{" + strings.Join(texts, ",") + "}"
}

// EncodeArray returns the compact JSON of an array, given that of its items.
func EncodeArray(items []string) string { return "[" + strings.Join(items, ",") + "]" }
