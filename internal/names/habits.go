package names

import "strings"

// habits has what to write in place of a word or symbol from another language or debugger.
var habits = map[string]string{
	"and": "write &&", "or": "write ||", "not": "write !", "<>": "write !=", "===": "write ==",
	"++": "write += 1", "--": "write -= 1", "#": "a comment after a command starts with //",
	"null": "write nil", "none": "write nil", "undefined": "write nil", "is": "write == or !=",
	"pow": "write a ** b", "hypot": "write sqrt(x ** 2 + y ** 2)", "str": "write string(…)",
	"distance": "write sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)",
	"integer":  "write int", "number": "write int or float", "double": "write float", "boolean": "write bool", "text": "write string",
	"continue": "write resume", "next": "write step", "breakpoint": "write break", "unbreak": "write drop break N",
	"delete": "write despawn for an entity, remove for its component, or drop break N",
	"exit":   "alone on a line, it leaves the prompt", "quit": "alone on a line, it leaves the prompt",
}

// SyntaxHint returns advice on a word or symbol that is not ours but is often tried, or "".
func SyntaxHint(typed string) string { return habits[strings.ToLower(typed)] }
