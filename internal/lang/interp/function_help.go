package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file shows functionReference in help, in completion and in the manual.

// lookupFunctionDoc returns the documentation of a built-in function, or nil.
func lookupFunctionDoc(name string) *functionDoc {
	for _, g := range functionReference {
		for i, doc := range g.functions {
			if strings.HasPrefix(doc.signature, name+"(") {
				return &g.functions[i]
			}
		}
	}
	return nil
}

// functionHelp returns the help for a built-in function, or "" if there is none of that name.
func functionHelp(name string) string {
	doc := lookupFunctionDoc(name)
	if doc == nil {
		return ""
	}
	return doc.signature + "\n\n" + wrapHelp("Returns "+doc.summary+".") + "\n\n  print " + doc.example
}

// signatureHints maps each candidate that starts a call to the signature of the function or
// procedure, with an example if it is built in.
func (c completer) signatureHints(candidates []string) map[string]string {
	hints := map[string]string{}
	for _, candidate := range candidates {
		name, isCall := strings.CutSuffix(candidate, "(")
		if !isCall {
			continue
		}
		if doc := lookupFunctionDoc(name); doc != nil {
			hints[candidate] = doc.signature + ", as in " + doc.example
		}
		for _, kind := range []journal.DefinitionKind{journal.Procedure, journal.Function} {
			if def := c.tx.Meta.Definitions.Get(kind, name); def != nil {
				hints[candidate] = summarize(syntax.Respace(def.Source, false))
			}
		}
	}
	if len(hints) == 0 {
		return nil
	}
	return hints
}

// UndocumentedFunctions returns those of the names that the function reference lacks.
func UndocumentedFunctions(all []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return lookupFunctionDoc(name) != nil })
}

// FunctionManual returns docs/functions.md. It calls evaluate for the value of each example.
func FunctionManual(evaluate func(expression string) string) string {
	var b strings.Builder
	b.WriteString("# Functions\n\n" +
		"<!-- Generated from the function reference by: go test ./repl -run TestFunctionManual -update -->\n\n" +
		"`help NAME` shows these entries at the prompt, and [`fn`](commands.md#fn) defines more. Most functions return nil if an\n" +
		"argument is nil. The examples run on the world at the top of [Commands](commands.md).\n")
	for _, g := range functionReference {
		fmt.Fprintf(&b, "\n## %s\n\n| Function | Returns | Example | Value |\n|---|---|---|---|\n", g.title)
		for _, doc := range g.functions {
			fmt.Fprintf(&b, "| `%s` | %s | `%s` | `%s` |\n", doc.signature, doc.summary, doc.example, evaluate(doc.example))
		}
	}
	return b.String()
}
