// Package jsondoc parses JSON into a tree that records where each value lies in the text, and edits
// the text without touching any other byte. Packages plain and ark use it to write changes back
// into other programs' saves.
//
// The parser also accepts comments, trailing commas, NaN, Infinity, and several top-level values.
package jsondoc

import (
	"bytes"
	"fmt"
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
func (d *Doc) Errorf(n Node, message string, args ...any) error {
	return ErrorAt(d.text, int(n.span().keyStart), fmt.Sprintf(message, args...))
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
