// Package names resolves the names that users type, suggests corrections for typos, and formats
// names and counts for messages. It depends on no other package of this module.
package names

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Resolve returns the index of the name that typed refers to. It prefers an exact match, then a
// match in another Unicode normal form, then one in another letter case, then one without the package
// or module path. what is the kind of thing being named, for the error message.
func Resolve(what, typed string, names []string) (int, error) {
	found := Matches(typed, names)
	switch len(found) {
	case 0:
		return -1, Unknown(what, typed, names)
	case 1:
		return found[0], nil
	}
	candidates := make([]string, len(found))
	for i, at := range found {
		candidates[i] = Quote(names[at])
	}
	return -1, fmt.Errorf("%s %s is ambiguous: it could be %s", what, Quote(typed), strings.Join(candidates, " or "))
}

// Matches returns the indexes of the names that match typed best, by the rules of [Resolve].
func Matches(typed string, names []string) []int {
	for i, name := range names {
		if name == typed {
			return []int{i}
		}
	}
	typed = norm.NFC.String(typed)
	for _, fits := range []func(name string) bool{
		func(name string) bool { return name == typed },
		func(name string) bool { return strings.EqualFold(name, typed) },
		func(name string) bool { return Short(name) == typed },
		func(name string) bool { return strings.EqualFold(Short(name), typed) },
	} {
		var found []int
		for i, name := range names {
			if fits(norm.NFC.String(name)) {
				found = append(found, i)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Equivalent reports whether two names differ at most in their Unicode normal form, and so look the
// same. An accented letter can be one code point, or a letter and a combining mark.
func Equivalent(a, b string) bool { return norm.NFC.String(a) == norm.NFC.String(b) }

// Short removes the package or module path from a name. Paths inside type arguments are kept.
func Short(name string) string {
	head := name
	if i := strings.IndexAny(name, "[<"); i >= 0 {
		head = name[:i]
	}
	return name[strings.LastIndexAny(head, ".:")+1:]
}

// Unknown returns the error for a name that does not exist. The error includes the nearest
// existing name, if there is one.
func Unknown(what, typed string, names []string) error {
	for _, name := range names {
		if name != typed && Equivalent(name, typed) {
			return fmt.Errorf("unknown %s %+q; did you mean %+q, its other Unicode normal form?", what, typed, name)
		}
	}
	if near, ok := Nearest(typed, names); ok {
		return fmt.Errorf("unknown %s %s; did you mean %s?", what, Quote(typed), Quote(near))
	}
	return fmt.Errorf("unknown %s %s", what, Quote(typed))
}

// Nearest returns the name that typed is most likely a typo or an abbreviation of.
func Nearest(typed string, names []string) (string, bool) {
	const maxRunes = 64
	lower := strings.ToLower(typed)
	want := []rune(lower)
	if len(want) > maxRunes {
		return "", false
	}
	maxCost := max(len(want)/3, 1)
	best := ""
	bestCost := maxCost + 1
	for _, name := range names {
		if len(name) > 4*maxRunes {
			continue
		}
		have := strings.ToLower(Short(name))
		cost := editDistance(want, []rune(have))
		if len(want) > 2 && strings.HasPrefix(have, lower) {
			cost = min(cost, maxCost, 2)
		}
		if cost < bestCost && cost < max(len(want), utf8.RuneCountInString(have)) {
			best = name
			bestCost = cost
		}
	}
	return best, best != ""
}

// editDistance returns the number of insertions, deletions, substitutions and swaps of adjacent
// runes that turn a into b.
func editDistance(a, b []rune) int {
	// Only the last three rows of the table of distances are kept.
	older := make([]int, len(b)+1)
	old := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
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
