package specs

import (
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer holds the state of one call of [File.Write].
type writer struct {
	*File
	*infer.Writer
	tx *journal.Tx
}

// Write implements [gamesave.Save].
func (f *File) Write(tx *journal.Tx) (gamesave.Output, error) {
	w := &writer{File: f, tx: tx}
	w.Writer = &infer.Writer{
		Source:       f.Source,
		Editor:       f.Edit(),
		EncodeEntity: func(_ *infer.Shape, e schema.Entity) (string, error) { return f.encodeMarker(e), nil },
		Loader:       &infer.Loader{Name: "serde", Field: "Rust field", HasEnums: true},
	}
	if err := w.checkRepresentable(); err != nil {
		return gamesave.Output{}, err
	}
	for _, a := range f.arrays {
		if err := w.writeArray(a); err != nil {
			return gamesave.Output{}, err
		}
	}
	return w.Output()
}

func (f *File) encodeMarker(e schema.Entity) string { return fmt.Sprintf("[%d]", f.ids.ID(e)) }

// checkRepresentable returns an error if the world has something that a save cannot hold.
func (w *writer) checkRepresentable() error {
	for _, name := range w.tx.AllNames() {
		if w.tx.Alive(w.tx.Named(name)) {
			return fmt.Errorf("specs has no names for entities, such as @%s", names.Quote(name))
		}
	}
	if w.tx.Len(w.tx.Entities()) == 0 {
		return errors.New("with no entities, nothing would show that it is a specs save")
	}
	known := map[string]*component{}
	for _, a := range w.arrays {
		for _, c := range a.components {
			known[c.name] = c
		}
	}
	for _, t := range w.tx.Tables() {
		switch c := known[t.Name]; {
		case c == nil || t.Resource:
			return fmt.Errorf("the game has no type %s, and a save cannot add one", names.Quote(t.Name))
		case c.shape == nil && t.Inferred && w.tx.Len(t) > 0:
			return fmt.Errorf("no entity of the save has %s, so its Rust type is unknown; to say what it holds, define %[1]s again", t.Name)
		}
	}
	return nil
}

// writeArray edits an array so that it has a row for each living entity.
func (w *writer) writeArray(a *array) error {
	hasRow := map[schema.Entity]bool{}
	for row := range a.All {
		e := w.entityOf(row)
		hasRow[e] = true
		if !w.tx.Alive(e) {
			w.Editor.Delete(a.node, row)
		} else if err := w.updateRow(a, e, row); err != nil {
			return err
		}
	}
	for e := schema.Entity(1); e < w.tx.Meta.NextID; e++ {
		if w.tx.Alive(e) && !hasRow[e] {
			if err := w.addRow(a, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// valueOf returns the value that e has for c, or nil if it has none.
func (w *writer) valueOf(c *component, e schema.Entity) any {
	t := w.tx.Table(c.name)
	if t == nil || !w.tx.Has(t, e) {
		return nil
	}
	return w.tx.Get(t, e, column.Whole)
}

func (w *writer) updateRow(a *array, e schema.Entity, row node) error {
	for i, old := range row.Member("components").Children() {
		c := a.components[i]
		v := w.valueOf(c, e)
		if v == nil {
			w.Editor.Replace(old, "null")
		} else if err := w.Patch(c.shape, old, v); err != nil {
			return infer.WrapError(w.tx, e, c.name, err)
		}
	}
	return nil
}

// addRow appends the row of e. An entity of the file that had no row here gets one only if it needs it.
func (w *writer) addRow(a *array, e schema.Entity) error {
	isNeeded := e >= w.ids.Next()
	values := make([]string, len(a.components))
	for i, c := range a.components {
		values[i] = "null"
		v := w.valueOf(c, e)
		if v == nil {
			continue
		}
		text, err := w.Encode(c.shape, v)
		if err != nil {
			return infer.WrapError(w.tx, e, c.name, err)
		}
		values[i] = text
		isNeeded = true
	}
	if isNeeded {
		w.Editor.Append(a.node, "", jsondoc.EncodeObject([]jsondoc.Member{
			{Key: "marker", Text: w.encodeMarker(e)},
			{Key: "components", Text: jsondoc.EncodeArray(values)},
		}))
	}
	return nil
}
