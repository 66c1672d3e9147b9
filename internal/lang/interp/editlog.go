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
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxLoggedEdits is how many edits a client's list holds, and maxRecipeBytes how much data one may use.
	maxLoggedEdits = 10_000
	maxLoggedBytes = 1 << 20
)

// recordedEdit is what it takes to make an edit again in another run of the game.
type recordedEdit struct {
	text string
	vars map[string]any // those that the text may read
	// ids has the entities that the text gives by id, and known the names of those and of the ones in vars.
	ids   map[string]schema.Entity
	known map[schema.Entity]schema.Ref

	spawned []schema.Entity
	named   []string
	undone  bool
	// loop is the command that this was a part of. It stands for all its parts while none is undone.
	loop  *recordedEdit
	parts int
}

// describeEdit describes a command before it runs.
func (r *runner) describeEdit(st *statement) *recordedEdit {
	rec := &recordedEdit{text: st.Text(), vars: map[string]any{}, ids: map[string]schema.Entity{}, known: map[schema.Entity]schema.Ref{}, loop: r.loop}
	know := func(e schema.Entity, _ func() string) { rec.known[e] = r.env.Tx.Ref(e) }
	for _, t := range syntax.Tokens(rec.text) {
		if v, ok := r.env.Scope.Lookup(t.Text()); ok && t.Kind == syntax.Word {
			rec.vars[t.Text()] = r.env.Read(v)
			if column.SizeOf(v.Value) <= maxLoggedBytes {
				value.Entities(rec.vars[t.Text()], know)
			} else {
				rec.vars[t.Text()] = schema.Opaque{}
			}
		} else if e, ok := r.env.Tx.IDs().Parse(t.Text()); ok && t.Kind == syntax.Entity {
			rec.ids[t.Text()] = e
			know(e, nil)
		}
	}
	return rec
}

// complete completes rec with what its edit did.
func (rec *recordedEdit) complete(e *journal.Entry) {
	for p := range e.Patches() {
		for slot := range p.Rows.Slots() {
			if p.Old.Layout != backend.Alive {
				break
			} else if !p.Old.Has(slot) {
				rec.spawned = append(rec.spawned, column.EntityAt(p.Old.N, slot))
			}
		}
	}
	rec.spawned = slices.Clone(rec.spawned[max(len(rec.spawned)-maxLoggedEdits, 0):])
	for _, r := range e.Records {
		if n, ok := r.(journal.NameChange); ok && n.New != "" {
			rec.named = append(rec.named, n.New)
		}
	}
	if rec.loop != nil {
		rec.loop.parts++
	}
}

// editLog is a client's edits, in order.
type editLog struct {
	edits   []*recordedEdit
	dropped int
	// revision counts the changes to it.
	revision uint64
}

// toggleUndone notes an undo or a redo.
func (b *editLog) toggleUndone(rec *recordedEdit) {
	if rec != nil {
		rec.undone = !rec.undone
		b.revision++
	}
}

func (b *editLog) add(recipes ...*recordedEdit) {
	b.revision += uint64(len(recipes))
	room := min(len(recipes), maxLoggedEdits-len(b.edits))
	b.edits, b.dropped = append(b.edits, recipes[:room]...), b.dropped+len(recipes)-room
}

// inEffect returns the edits that are not undone, with each whole loop in place of its parts.
func (b *editLog) inEffect() []*recordedEdit {
	all := slices.DeleteFunc(slices.Clone(b.edits), func(rec *recordedEdit) bool { return rec.undone })
	whole := map[*recordedEdit]int{}
	for _, rec := range all {
		if rec.spawned == nil && rec.named == nil {
			whole[rec.loop]++
		}
	}
	for i, rec := range all {
		if rec.loop != nil && whole[rec.loop] == rec.loop.parts {
			all[i] = rec.loop
		}
	}
	return slices.Compact(all)
}

// scriptWriter turns recipes into a script.
type scriptWriter struct {
	strings.Builder
	needed map[schema.Entity]bool
	// variables has the script's name for each unnamed entity that it spawns and uses later.
	variables map[schema.Entity]string
	lets      map[string]string
	// missing has the names given by edits that were left out.
	missing  []string
	warnings []string
	// pending is a command that is yet to be written, and times how often it has come in a row.
	pending string
	times   int
}

// put adds lines to the script. A run of one command becomes a repeat.
func (w *scriptWriter) put(lines ...string) {
	text := strings.Join(lines, "\n")
	if text == w.pending && !strings.Contains(text, "\n") && !strings.Contains(text, "//") {
		w.times++
		return
	}
	if w.times > 1 {
		w.pending = fmt.Sprintf("repeat %d { %s }", w.times, w.pending)
	}
	if w.times > 0 {
		w.WriteString(w.pending + "\n")
	}
	w.pending, w.times = text, 1
}

// script returns the standing edits as a script.
func (b *editLog) script() (text string, warnings []string) {
	w := &scriptWriter{needed: map[schema.Entity]bool{}, variables: map[schema.Entity]string{}, lets: map[string]string{}}
	w.WriteString("// " + codegen.Mark + ".\n")
	recipes := b.inEffect()
	for _, rec := range recipes {
		for e, ref := range rec.known {
			w.needed[e] = w.needed[e] || ref.Name == ""
		}
	}
	for _, rec := range recipes {
		w.write(rec)
	}
	w.put()
	if b.dropped > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("the list holds %d edits, so the last %d are missing", maxLoggedEdits, b.dropped))
		w.WriteString("// " + w.warnings[len(w.warnings)-1] + "\n")
	}
	return w.String(), w.warnings
}

func (w *scriptWriter) write(rec *recordedEdit) {
	var obstacle string
	spell := func(e schema.Entity) string {
		ref := rec.known[e]
		ref.Dead = false
		switch {
		case ref.Name == "" && w.variables[e] != "":
			return w.variables[e]
		case ref.Name == "":
			obstacle = cmp.Or(obstacle, ref.ID+" has no name, so it cannot be found in another run")
		case slices.Contains(w.missing, ref.Name):
			obstacle = cmp.Or(obstacle, "the edit that named "+ref.String()+" is left out")
		}
		return ref.String()
	}
	lets, arguments := map[string]string{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(rec.vars)) {
		literal := schema.Format(value.Map(rec.vars[name], func(leaf any) any {
			if e, ok := leaf.(schema.Entity); ok {
				return verbatim(spell(e))
			} else if _, ok := leaf.(schema.Opaque); ok {
				obstacle = cmp.Or(obstacle, "the value of "+name+" cannot be written out")
			}
			return leaf
		}))
		if strings.HasPrefix(name, "$") { // an argument of a command given by key
			arguments[name] = literal
		} else if w.lets[name] != literal {
			lets[name] = literal
		}
	}
	text := syntax.Rewrite(rec.text, func(t syntax.Token) string {
		if e, ok := rec.ids[t.Text()]; ok {
			return spell(e)
		}
		if slices.ContainsFunc(w.missing, func(name string) bool { return t.Text() == "@"+names.Quote(name) }) {
			obstacle = cmp.Or(obstacle, "the edit that named "+t.Text()+" is left out")
		}
		return cmp.Or(arguments[t.Text()], t.Text())
	})
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(lets)) {
		lines = append(lines, "let "+name+" = "+lets[name])
	}
	if obstacle != "" {
		w.missing = append(w.missing, rec.named...)
		w.warnings = append(w.warnings, summarize(text)+" is commented out: "+obstacle)
		w.put("// "+obstacle+":", "// "+strings.ReplaceAll(strings.Join(append(lines, text), "\n"), "\n", "\n// "))
		return
	}
	maps.Copy(w.lets, lets)
	w.put(append(lines, w.keeping(rec, text)...)...)
}

// keeping returns the lines that run text and keep, in variables, the entities that it spawns and later edits need.
func (w *scriptWriter) keeping(rec *recordedEdit, text string) (lines []string) {
	var sets []string
	for i, e := range rec.spawned {
		if !w.needed[e] {
			continue
		}
		w.variables[e] = fmt.Sprint("spawned", len(w.variables)+1)
		if i == len(rec.spawned)-1 && sets == nil {
			return []string{text, "let " + w.variables[e] + " = spawned"}
		}
		lines = append(lines, "let "+w.variables[e]+" = nil")
		sets = append(sets, fmt.Sprintf("  set %s = entities(true)[%d]", w.variables[e], i-len(rec.spawned)))
	}
	if sets == nil {
		return []string{text}
	}
	return slices.Concat(lines, []string{"atomic {", "  " + text}, sets, []string{"}"})
}

// verbatim is a part of a value that [schema.Format] prints as it is.
type verbatim string

func (rec *recordedEdit) markIncomplete() { rec.parts++ }
