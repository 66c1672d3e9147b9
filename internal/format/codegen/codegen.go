// Package codegen turns a world's component definitions into Go, TypeScript or JSON Schema. The
// interpreter's export command uses it.
package codegen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ecsctl/ecsctl/schema"
)

// Mark appears in the first lines of every exported file. It shows that a later export may replace
// the file.
const Mark = "Exported by ecsctl"

// Generator returns the code for some components and resources. Any entity in their defaults must be
// a [schema.Ref]. The warnings list what the language cannot express.
type Generator func(all []*schema.Component) (code string, warnings []string)

// Languages holds the generators, by the language's name in the export command.
var Languages = map[string]Generator{"go": Go, "ts": TypeScript, "jsonschema": JSONSchema}

// For returns the generator of a language, for a world whose game is written in gameLanguage.
func For(language, gameLanguage string) Generator {
	if language == "ts" && gameLanguage == "ts" {
		return GameTypeScript
	}
	return Languages[language]
}

// namespace is the set of identifiers that are taken in one scope.
type namespace map[string]bool

// newIdentifier converts name to an unused identifier in PascalCase, and reserves it.
func (taken namespace) newIdentifier(name string) string {
	var base string
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(name, isSeparator) {
		runes := []rune(word)
		runes[0] = unicode.ToUpper(runes[0])
		if slices.Contains(initialisms, word) {
			runes = []rune(strings.ToUpper(word))
		}
		base += string(runes)
	}
	if base == "" || !unicode.IsUpper([]rune(base)[0]) {
		base = "X" + base
	}
	id := base
	for n := 2; taken[id]; n++ {
		id = base + strconv.Itoa(n)
	}
	taken[id] = true
	return id
}

// initialisms are the words that an identifier has in capitals.
var initialisms = []string{"id", "hp", "mp", "xp", "ai", "ui", "url"}

// hasData reports whether a variant of an enum carries a value.
func hasData(f schema.Field) bool { return f.Type != nil }
