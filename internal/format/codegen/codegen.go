// Package codegen writes component definitions as code in other languages.
package codegen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ecsctl/ecsctl/schema"
)

// Mark is in the first lines of all that ecsctl exports, and lets it replace such a file.
const Mark = "Exported by ecsctl"

// Generator returns the code for some components and resources, whose defaults
// hold entities as Refs. Its warnings name what the language cannot say.
type Generator func(all []*schema.Component) (code string, warnings []string)

// Languages has the generators, by the word for them.
var Languages = map[string]Generator{"go": Go, "ts": TypeScript, "jsonschema": JSONSchema}

// namespace hands out distinct identifiers.
type namespace map[string]bool

// newIdentifier returns an unused identifier like name, with a capital at the start of each word.
func (taken namespace) newIdentifier(name string) string {
	var base string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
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

var initialisms = []string{"id", "hp", "mp", "xp", "ai", "ui", "url"}

func hasData(f schema.Field) bool { return f.Type != nil }
