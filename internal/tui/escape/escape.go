// Package escape makes untrusted text safe to print on a terminal. Packages render and ui pass all
// text through it, so that no name or value from a world can move the cursor or reorder a line.
package escape

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns text with every control character, bidirectional mark and invalid byte replaced by
// its Go escape sequence, such as \x1b.
func Line(text string) string { return replaceUnsafe(text, false) }

// Lines is like [Line], but keeps newlines.
func Lines(text string) string { return replaceUnsafe(text, true) }

func replaceUnsafe(text string, keepNewlines bool) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		invalid := r == utf8.RuneError && size == 1
		unsafe := invalid || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		kept := keepNewlines && r == '\n'
		if unsafe && !kept {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
