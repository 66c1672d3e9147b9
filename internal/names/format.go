package names

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// IsWordRune reports whether r can be part of a bare name.
func IsWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// Bare reports whether name can be written without quotes.
func Bare(name string) bool {
	switch name {
	case "", "in", "not", "and", "or", "matches", "contains", "startsWith", "endsWith",
		"let", "if", "else", "nil", "true", "false":
		return false
	}
	for i, r := range name {
		if !IsWordRune(r) || (i == 0 && unicode.IsDigit(r)) {
			return false
		}
	}
	return true
}

// Quote formats name as it is written in a command, with quotes only if it needs them.
func Quote(name string) string {
	if Bare(name) {
		return name
	}
	return strconv.Quote(name)
}

// Member formats the path step to a member: .name or ["odd name"].
func Member(name string) string {
	if Bare(name) {
		return "." + name
	}
	return "[" + strconv.Quote(name) + "]"
}

// Count formats a number with a noun in the right form: "1 entity", "2 entities".
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
		// The noun stays singular.
	case strings.HasSuffix(noun, "ty"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// LowerCamel turns PerTurn into perTurn, HP into hp and AIState into aiState.
func LowerCamel(name string) string {
	runes := []rune(name)
	for i, r := range runes {
		startsNextWord := i > 0 && i+2 < len(runes) && unicode.IsLower(runes[i+1])
		if !unicode.IsUpper(r) || startsNextWord {
			break
		}
		runes[i] = unicode.ToLower(r)
	}
	return string(runes)
}
