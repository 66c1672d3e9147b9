package ui

import (
	"strings"
	"unicode"
)

// A textarea turns a tab into spaces, and drops other control characters and U+FFFD. The editor
// therefore stores each of them as a stand-in, which is a character that real text does not use.
const (
	controlStandIns    = 0x10FF00 // plus the code of the control character
	replacementStandIn = 0xFFFE   // a noncharacter; see [terminalInput]
)

// protect replaces the characters that a textarea would change, other than line breaks.
func protect(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == unicode.ReplacementChar:
			return replacementStandIn
		case unicode.IsControl(r) && r != '\n' && r != '\r':
			return controlStandIns + r
		}
		return r
	}, text)
}

// unprotect is the inverse of [protect].
func unprotect(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == replacementStandIn:
			return unicode.ReplacementChar
		case r >= controlStandIns && unicode.IsControl(r-controlStandIns):
			return r - controlStandIns
		}
		return r
	}, text)
}
