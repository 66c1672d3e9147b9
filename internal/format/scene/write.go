package scene

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer holds the state of one call of [File.Write].
type writer struct {
	*File
	tx     *journal.Tx
	editor *ron.Editor
	// current holds the type of each table, with what the user has declared of it.
	current  map[*journal.Table]*rustType
	inScene  map[schema.Entity]bool // the entities that the scene had when it was opened
	subject  string                 // the name of the component that is being written, for warnings
	warnings []string
	hashes   map[any]string // the hash of each name in an old scene; built on first use
}

// Write implements [gamesave.Save].
func (f *File) Write(tx *journal.Tx) (gamesave.Output, error) {
	w := &writer{
		File:    f,
		tx:      tx,
		editor:  f.doc.Edit(),
		current: map[*journal.Table]*rustType{},
		inScene: map[schema.Entity]bool{},
	}
	for _, entity := range f.entities.Children {
		w.inScene[f.ids.entity(entity.Key)] = true
	}
	for _, step := range []func() error{w.matchTypes, w.checkRules, w.writeResources, w.writeEntities} {
		if err := step(); err != nil {
			return gamesave.Output{}, err
		}
	}
	text, err := w.editor.Result()
	return gamesave.Output{Text: text, Warnings: w.warnings}, err
}

// warn records that the game may not load some edit as the user meant it.
func (w *writer) warn(text string) {
	if !slices.Contains(w.warnings, text) {
		w.warnings = append(w.warnings, text)
	}
}

// matchTypes finds the Rust type of each table that has values.
func (w *writer) matchTypes() error {
	for _, table := range w.tx.Tables() {
		t := w.types[table.Name]
		switch {
		case w.tx.Len(table) == 0:
		case table.Resource && w.resources == nil:
			return fmt.Errorf("a scene from before Bevy 0.11 has no place for the resource %s", names.Quote(table.Name))
		case t == nil && strings.Contains(table.Name, "::"):
			w.current[table] = declaredType(table)
			w.warn(fmt.Sprintf("the scene had no %s; Bevy loads it only if the game registers that type, as you defined it", table.Name))
		case t == nil || t.resource != table.Resource:
			const format = `the scene has no type %s; if the game has one, define it by its path, such as "game::%[1]s"`
			return fmt.Errorf(format, names.Quote(table.Name))
		case table.Inferred:
			w.current[table] = t
		default:
			w.current[table] = &rustType{path: t.path, shape: t.shape.withDeclared(table.Type)}
		}
	}
	return nil
}

// declaredType returns the type of a table that the user has defined under its type path.
func declaredType(table *journal.Table) *rustType {
	isBare := table.Type.Kind == schema.KindEnum || table.Name == namePath
	if isBare {
		return &rustType{path: table.Name, shape: declaredShape(table.Type)}
	}
	return &rustType{path: table.Name, shape: declaredItems(table.Type)}
}

func (w *writer) writeResources() error {
	if w.resources == nil {
		return nil
	}
	return w.updateValues(0, w.resources)
}

func (w *writer) writeEntities() error {
	for _, entity := range w.entities.Children {
		e := w.ids.entity(entity.Key)
		if !w.tx.Alive(e) {
			w.editor.Delete(entity)
		} else if err := w.updateValues(e, entity.Field("components")); err != nil {
			return err
		}
	}
	multiline := w.doc.IsMultiline(w.doc.Root)
	for e := range livingEntities(w.tx) {
		if w.inScene[e] {
			continue
		}
		components, err := w.encodeValues(e, w.tablesOf(e))
		if err != nil {
			return err
		}
		body := ron.Enclose("()", []string{"components: " + ron.Enclose("{}", components, multiline)}, multiline)
		w.editor.Append(w.entities, fmt.Sprintf("%d: %s", w.ids.bits(e), body))
	}
	return nil
}

// tablesOf returns the components that e has, or the resources if e is 0.
func (w *writer) tablesOf(e schema.Entity) (tables []*journal.Table) {
	for _, table := range w.tx.Tables() {
		if table.Resource == (e == 0) && w.tx.Has(table, e) {
			tables = append(tables, table)
		}
	}
	return tables
}

// updateValues edits the map of an entity's components, or of the resources if e is 0.
func (w *writer) updateValues(e schema.Entity, values *ron.Node) error {
	remaining := w.tablesOf(e)
	for _, n := range values.Children {
		table := w.tx.Table(w.typeOf[n].name)
		i := slices.Index(remaining, table)
		if i < 0 {
			w.editor.Delete(n)
			continue
		}
		remaining = slices.Delete(remaining, i, i+1)
		v, err := w.valueOf(e, table)
		if err == nil {
			err = w.patch(w.current[table].shape, n, v)
		}
		if err != nil {
			return w.wrap(e, table, err)
		}
	}
	added, err := w.encodeValues(e, remaining)
	for _, text := range added {
		w.editor.Append(values, text)
	}
	return err
}

// encodeValues returns the entries for some components of e, or for some resources if e is 0.
func (w *writer) encodeValues(e schema.Entity, tables []*journal.Table) ([]string, error) {
	entries := make([]string, len(tables))
	for i, table := range tables {
		t := w.current[table]
		v, err := w.valueOf(e, table)
		if err != nil {
			return nil, w.wrap(e, table, err)
		}
		text, err := w.encode(t.shape, v)
		if err != nil {
			return nil, w.wrap(e, table, err)
		}
		entries[i] = ron.Quote(t.path, '"') + ": " + text
	}
	return entries, nil
}

// valueOf returns the value that e has in a table, coerced to the game's type. An edit may have
// widened the table's type, but the game's stays as it is.
func (w *writer) valueOf(e schema.Entity, table *journal.Table) (any, error) {
	w.subject = names.Quote(table.Name)
	v, err := w.current[table].shape.Coerce(w.tx.Get(table, e, column.Whole))
	if err != nil {
		path, reason := "", err
		if inner, ok := errors.AsType[*schema.Error](err); ok {
			path, reason = inner.Path, inner.Err
		}
		return nil, schema.At(path, fmt.Errorf("the game could not load it (%w)", reason))
	}
	if !isChildrenPath(w.current[table].path) {
		w.checkReferences(v)
	}
	return v, nil
}

// checkReferences warns if v refers to an entity that has been despawned.
func (w *writer) checkReferences(v any) {
	switch v := v.(type) {
	case schema.Entity:
		existed := w.inScene[v] || (v >= w.ids.Next() && v < w.tx.Meta.NextID)
		if existed && !w.tx.Alive(v) {
			w.warn(fmt.Sprintf("%s still refers to %s, which is despawned", w.subject, w.tx.IDs().Format(v)))
		}
	case []any:
		for _, item := range v {
			w.checkReferences(item)
		}
	case *schema.Object:
		w.checkReferences(v.Keys)
		w.checkReferences(v.Values)
	}
}

// wrap prefixes the path in err with an entity and a component, or with a resource.
func (w *writer) wrap(e schema.Entity, table *journal.Table, err error) error {
	if e == 0 {
		return schema.At(names.Quote(table.Name), err)
	}
	return infer.WrapError(w.tx, e, table.Name, err)
}

// checkRules returns an error if a name or a parent is one that the scene cannot hold. Commands keep
// Bevy's rules, but a system or a partial undo can break them.
func (w *writer) checkRules() error {
	hasRoot := map[schema.Entity]bool{}
	for e := range livingEntities(w.tx) {
		if name := w.tx.Name(e); name != "" && name != w.rules.nameOf(w.tx, e) {
			return w.rules.errUnsavedName(name)
		}
		if parent := w.rules.parentOf(w.tx, e); w.inScene[parent] && !w.tx.Alive(parent) {
			return fmt.Errorf("the parent of %s is despawned; despawn it too, or give it another parent", w.tx.Label(e))
		}
		if err := w.rules.checkAncestors(w.tx, e, hasRoot); err != nil {
			return err
		}
	}
	for l := range w.rules.oneSidedLinks(w.tx) {
		if !w.oneSided[l] {
			return fmt.Errorf("the ChildOf of %s and the Children of %s disagree", w.tx.Label(l.child), w.tx.Label(l.parent))
		}
	}
	return nil
}
