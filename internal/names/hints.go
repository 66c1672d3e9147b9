package names

import "strings"

// syntaxHints maps words and symbols from other languages and debuggers to advice on what to write
// instead.
var syntaxHints = map[string]string{
	// Operators
	"and": "write &&",
	"or":  "write ||",
	"not": "write !",
	"<>":  "write !=",
	"===": "write ==",
	"is":  "write == or !=",
	"++":  "write += 1",
	"--":  "write -= 1",
	"#":   "a comment after a command starts with //",

	// Values
	"null":      "write nil",
	"none":      "write nil",
	"undefined": "write nil",

	// Functions
	"pow":   "write a ** b",
	"hypot": "write length([x, y])",
	"str":   "write string(…)",

	// Types
	"integer": "write int",
	"number":  "write int or float",
	"double":  "write float",
	"boolean": "write bool",
	"text":    "write string",

	// Commands
	"continue":   "write resume",
	"next":       "write step",
	"breakpoint": "write break",
	"unbreak":    "write drop break N",
	"delete":     "write despawn for an entity, remove for its component, or drop break N",
	"exit":       "alone on a line, it leaves the prompt",
	"quit":       "alone on a line, it leaves the prompt",
}

// SyntaxHint returns advice for a word or symbol that users often try but that the command language
// lacks. It returns "" if there is none.
func SyntaxHint(typed string) string { return syntaxHints[strings.ToLower(typed)] }
