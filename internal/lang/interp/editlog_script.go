package interp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file writes the script of "export edits". Ids differ from one run of a game to the next, so
// the script refers to an entity by its name or, if the script spawns it, by a variable. An edit
// that can do neither is commented out.

// script returns the edits that are in effect as a script.
func (l *editLog) script() (text string, warnings []string) {
	w := &scriptWriter{
		needed:    map[schema.Entity]bool{},
		variables: map[schema.Entity]string{},
		lets:      map[string]string{},
	}
	edits := l.inEffect()
	for _, rec := range edits {
		for e, ref := range rec.refs {
			if ref.Name == "" {
				w.needed[e] = true
			}
		}
	}

	w.out.WriteString("// " + codegen.Mark + ".\n")
	for _, rec := range edits {
		w.writeEdit(rec)
	}
	w.flush()
	if l.dropped > 0 {
		warning := fmt.Sprintf("the list holds %d edits, so the last %d are missing", len(l.edits), l.dropped)
		w.warnings = append(w.warnings, warning)
		w.out.WriteString("// " + warning + "\n")
	}
	return w.out.String(), w.warnings
}

// scriptWriter turns recorded edits into a script.
type scriptWriter struct {
	out      strings.Builder
	warnings []string

	// needed holds the unnamed entities that some edit refers to.
	needed map[schema.Entity]bool
	// variables holds the script's variable for each needed entity that it has spawned so far.
	variables map[schema.Entity]string
	// lets holds the value that the script last gave to each of the user's variables.
	lets map[string]string
	// missing lists the names given by edits that were commented out.
	missing []string

	// pending is text that has yet to be written, and repeats is how many times in a row it came.
	pending string
	repeats int
}

// writeEdit writes one edit, after a let for each of its variables whose value has changed.
func (w *scriptWriter) writeEdit(rec *recordedEdit) {
	rewriter := &editRewriter{script: w, edit: rec}
	lets, arguments := rewriter.variables()
	text := rewriter.text(arguments)

	var lines []string
	for _, name := range slices.Sorted(maps.Keys(lets)) {
		lines = append(lines, "let "+name+" = "+lets[name])
	}
	if problem := rewriter.problem; problem != "" {
		w.missing = append(w.missing, rec.named...)
		w.warnings = append(w.warnings, summarize(text)+" is commented out: "+problem)
		code := strings.Join(append(lines, text), "\n")
		w.writeLines("// "+problem+":", "// "+strings.ReplaceAll(code, "\n", "\n// "))
		return
	}
	maps.Copy(w.lets, lets)
	w.writeLines(append(lines, w.captureSpawned(rec, text)...)...)
}

// captureSpawned returns lines that run text, and then put into variables the entities that it
// spawned and that later edits need.
func (w *scriptWriter) captureSpawned(rec *recordedEdit, text string) []string {
	var lets, sets []string
	for i, e := range rec.spawned {
		if !w.needed[e] {
			continue
		}
		variable := fmt.Sprint("spawned", len(w.variables)+1)
		w.variables[e] = variable
		if i == len(rec.spawned)-1 && sets == nil {
			// Only the last entity is needed, and the language has a name for that one.
			return []string{text, "let " + variable + " = spawned"}
		}
		// The new entities are the last of all, so a negative index finds each.
		lets = append(lets, "let "+variable+" = nil")
		sets = append(sets, fmt.Sprintf("  set %s = entities(true)[%d]", variable, i-len(rec.spawned)))
	}
	if sets == nil {
		return []string{text}
	}
	return slices.Concat(lets, []string{"atomic {", "  " + text}, sets, []string{"}"})
}

// writeLines adds lines to the script. Consecutive copies of a one-line command become a repeat.
func (w *scriptWriter) writeLines(lines ...string) {
	text := strings.Join(lines, "\n")
	repeatable := !strings.Contains(text, "\n") && !strings.Contains(text, "//")
	if text != w.pending || !repeatable {
		w.flush()
		w.pending = text
	}
	w.repeats++
}

// flush writes the pending text.
func (w *scriptWriter) flush() {
	switch {
	case w.repeats > 1:
		fmt.Fprintf(&w.out, "repeat %d { %s }\n", w.repeats, w.pending)
	case w.repeats == 1:
		w.out.WriteString(w.pending + "\n")
	}
	w.repeats = 0
}

// editRewriter rewrites one edit so that it does not depend on the run in which it was made.
type editRewriter struct {
	script *scriptWriter
	edit   *recordedEdit
	// problem is the first reason found why the edit cannot be repeated, or "".
	problem string
}

func (rw *editRewriter) fail(problem string) { rw.problem = cmp.Or(rw.problem, problem) }

// variables returns the edit's variables as source text. The lets are those that the script must
// assign first. The arguments, whose names start with $, are substituted into the edit's text.
func (rw *editRewriter) variables() (lets, arguments map[string]string) {
	lets = map[string]string{}
	arguments = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(rw.edit.vars)) {
		source := rw.variable(name)
		if strings.HasPrefix(name, "$") {
			arguments[name] = source
		} else if rw.script.lets[name] != source {
			lets[name] = source
		}
	}
	return lets, arguments
}

// verbatim is a part of a value that [schema.Format] prints as it is.
type verbatim string

// variable returns the value of one of the edit's variables as source text.
func (rw *editRewriter) variable(name string) string {
	return schema.Format(value.Map(rw.edit.vars[name], func(leaf any) any {
		switch leaf := leaf.(type) {
		case schema.Entity:
			return verbatim(rw.entity(leaf))
		case schema.Opaque:
			rw.fail("the value of " + name + " cannot be written out")
		}
		return leaf
	}))
}

// text returns the edit's text, with its ids and arguments replaced.
func (rw *editRewriter) text(arguments map[string]string) string {
	return syntax.Rewrite(rw.edit.text, func(t syntax.Token) string {
		if e, ok := rw.edit.ids[t.Text()]; ok {
			return rw.entity(e)
		}
		for _, name := range rw.script.missing {
			if t.Text() == "@"+names.Quote(name) {
				rw.fail("the edit that named " + t.Text() + " is left out")
			}
		}
		return cmp.Or(arguments[t.Text()], t.Text())
	})
}

// entity returns the script's way to refer to e.
func (rw *editRewriter) entity(e schema.Entity) string {
	ref := rw.edit.refs[e]
	ref.Dead = false
	variable := rw.script.variables[e]
	switch {
	case ref.Name == "" && variable != "":
		return variable
	case ref.Name == "":
		rw.fail(ref.ID + " has no name, so it cannot be found in another run")
	case slices.Contains(rw.script.missing, ref.Name):
		rw.fail("the edit that named " + ref.String() + " is left out")
	}
	return ref.String()
}
