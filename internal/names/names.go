// Package names matches what users type against the names that exist.
package names

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Resolve returns the index of the name that typed stands for. An exact match
// wins; failing that, one in another letter case; failing that, one without
// its package or module path. what names the kind of thing in the error.
func Resolve(what, typed string, names []string) (int, error) {
	found := Matches(typed, names)
	switch len(found) {
	case 0:
		return -1, Unknown(what, typed, names)
	case 1:
		return found[0], nil
	}
	rivals := make([]string, len(found))
	for i, at := range found {
		rivals[i] = Quote(names[at])
	}
	return -1, fmt.Errorf("%s %s is ambiguous: it could be %s", what, Quote(typed), strings.Join(rivals, " or "))
}

// Matches returns the indexes of the names that fit typed best.
func Matches(typed string, names []string) []int {
	for i, name := range names {
		if name == typed {
			return []int{i}
		}
	}
	for _, fits := range []func(name string) bool{
		func(name string) bool { return strings.EqualFold(name, typed) },
		func(name string) bool { return Short(name) == typed },
		func(name string) bool { return strings.EqualFold(Short(name), typed) },
	} {
		var found []int
		for i, name := range names {
			if fits(name) {
				found = append(found, i)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Short drops a package or module path, leaving type arguments alone.
func Short(name string) string {
	head := name
	if i := strings.IndexAny(name, "[<"); i >= 0 {
		head = name[:i]
	}
	return name[strings.LastIndexAny(head, ".:")+1:]
}

// Unknown returns the error for a name that does not exist, with the nearest that does.
func Unknown(what, typed string, names []string) error {
	if advice := SyntaxHint(typed); advice != "" && slices.Contains([]string{"command", "function", "type"}, what) {
		return fmt.Errorf("unknown %s %s; %s", what, typed, advice)
	}
	if near, ok := Nearest(typed, names); ok {
		return fmt.Errorf("unknown %s %s; did you mean %s?", what, Quote(typed), Quote(near))
	}
	return fmt.Errorf("unknown %s %s", what, Quote(typed))
}

// Nearest returns the name that typed is most likely a slip for.
func Nearest(typed string, names []string) (string, bool) {
	const longest = 64
	lower := strings.ToLower(typed)
	want := []rune(lower)
	if len(want) > longest {
		return "", false
	}
	most := max(len(want)/3, 1)
	best, bestCost := "", most+1
	for _, name := range names {
		if len(name) > 4*longest {
			continue
		}
		have := strings.ToLower(Short(name))
		cost := distance(want, []rune(have))
		if len(want) > 2 && strings.HasPrefix(have, lower) {
			cost = min(cost, most, 2)
		}
		if cost < bestCost && cost < max(len(want), utf8.RuneCountInString(have)) {
			best, bestCost = name, cost
		}
	}
	return best, best != ""
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range old {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(old[j], row[j-1], old[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = old[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}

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

// Quote spells name as a command would: bare where it can be.
func Quote(name string) string {
	if Bare(name) {
		return name
	}
	return strconv.Quote(name)
}

// Member spells the step from a value to its member: .name or ["odd name"].
func Member(name string) string {
	if Bare(name) {
		return "." + name
	}
	return "[" + strconv.Quote(name) + "]"
}

// Count spells a number of things: "1 entity", "2 entities".
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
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
		if !unicode.IsUpper(r) || (i > 0 && i+2 < len(runes) && unicode.IsLower(runes[i+1])) {
			break
		}
		runes[i] = unicode.ToLower(r)
	}
	return string(runes)
}
