package ark

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer holds the state of one call of [File.Write].
type writer struct {
	*File
	*infer.Writer
	tx        *journal.Tx
	freeHead  uint64 // the first free slot
	freeCount uint64 // the number of free slots
}

// Write implements [gamesave.Save].
func (f *File) Write(tx *journal.Tx) (gamesave.Output, error) {
	w := &writer{File: f, tx: tx}
	w.Writer = &infer.Writer{
		Source:       f.Source,
		Editor:       f.Edit(),
		EncodeEntity: func(_ *infer.Shape, e schema.Entity) (string, error) { return f.formatEntity(e), nil },
		Loader:       &infer.Loader{Name: f.name, Field: "Go field", TextForms: []infer.TextForm{infer.Times, infer.UUIDs}},
	}
	if err := w.writeWorld(); err != nil {
		return gamesave.Output{}, err
	}
	return w.Output()
}

// writeWorld edits the document so that it holds the world.
func (w *writer) writeWorld() error {
	if err := w.checkRepresentable(); err != nil {
		return err
	}

	w.freeHead, _ = w.parseUint32(w.next)
	w.freeCount, _ = w.parseUint32(w.available)
	oldFreeCount := w.freeCount
	if err := w.updateRows(); err != nil {
		return err
	}
	for e := w.ids.Next(); e < w.tx.Meta.NextID; e++ {
		if err := w.addEntity(e); err != nil {
			return err
		}
	}
	if w.freeCount != oldFreeCount {
		w.Editor.Replace(w.next, strconv.FormatUint(w.freeHead, 10))
		w.Editor.Replace(w.available, strconv.FormatUint(w.freeCount, 10))
	}
	return w.resources.Write(w.tx, w.Writer, false)
}

// freeSlot puts the slot of a dead entity on the free list, and returns the slot's new JSON.
func (w *writer) freeSlot(e schema.Entity) string {
	index, generation := unpackID(w.ids.ID(e))
	text := fmt.Sprintf("[%d,%d]", w.freeHead, generation+1)
	w.freeHead = uint64(index)
	w.freeCount++
	return text
}

// updateRows edits or removes the row of each entity that the file had.
func (w *writer) updateRows() error {
	alive := w.alive.Children()
	slots := w.slots.Children()
	for i, row := range w.rows.Children() {
		e := w.entities[i]
		if w.tx.Alive(e) {
			if err := w.updateEntity(e, row); err != nil {
				return err
			}
			continue
		}
		index, _ := unpackID(w.ids.ID(e))
		w.Editor.Delete(w.alive, alive[i])
		w.Editor.Delete(w.rows, row)
		w.Editor.Replace(slots[index], w.freeSlot(e))
	}
	return nil
}

// splitRelation returns the data of a component and, for a relation, its target.
func (w *writer) splitRelation(t *journal.Table, e schema.Entity) (data any, target schema.Entity, err error) {
	data = w.tx.Get(t, e, column.Whole)
	field := w.types[t.Name].targetField
	o, _ := data.(*schema.Object)
	switch {
	case data == nil:
		return nil, 0, errors.New("a component of an Ark save cannot be nil")
	case field == "":
		return data, 0, nil
	case o == nil || o.Index(field) < 0:
		return nil, 0, fmt.Errorf("a relation needs its field %s", field)
	}

	i := o.Index(field)
	target, ok := o.Values[i].(schema.Entity)
	if !ok && o.Values[i] != nil {
		return nil, 0, errors.New("the target of a relation must be an entity")
	}
	if !w.tx.Alive(target) { // Ark clears the target of a relation when the target is removed.
		target = 0
	}
	withoutTarget := &schema.Object{
		Keys:   slices.Delete(slices.Clone(o.Keys), i, i+1),
		Values: slices.Delete(slices.Clone(o.Values), i, i+1),
	}
	return withoutTarget, target, nil
}

// writeComponents writes the components of e to its row, which is the zero node for a new entity. It patches
// the members that the row has, and passes the others to add.
func (w *writer) writeComponents(e schema.Entity, row node, add func(key, text string)) error {
	components := w.tx.Components(e)
	if err := w.checkRelationCount(e, components); err != nil {
		return err
	}
	for _, t := range components {
		if err := w.writeComponent(t, e, row, add); err != nil {
			return infer.WrapError(w.tx, e, t.Name, err)
		}
	}
	return nil
}

func (w *writer) writeComponent(t *journal.Table, e schema.Entity, row node, add func(key, text string)) error {
	typ := w.types[t.Name]
	data, target, err := w.splitRelation(t, e)
	if err != nil {
		return err
	}
	dataNode := row.ExactMember(typ.name)

	if typ.targetField != "" {
		targetNode := row.ExactMember(w.targetKey(typ))
		oldTarget, _ := w.parseEntity(targetNode)
		switch {
		case !targetNode.Exists() && (target != 0 || !dataNode.Exists()):
			add(w.targetKey(typ), w.formatEntity(target))
		case target != oldTarget:
			w.Editor.Replace(targetNode, w.formatEntity(target))
		}
	}

	if dataNode.Exists() {
		return w.Patch(typ.shape, dataNode, data)
	}
	text, err := w.Encode(typ.shape, data)
	if err != nil {
		return err
	}
	add(typ.name, text)
	return nil
}

// updateEntity edits the row of a living entity.
func (w *writer) updateEntity(e schema.Entity, row node) error {
	for n := range row.All {
		if !n.Is(jsondoc.Null) && !w.needsKey(e, n.Key()) {
			w.Editor.Delete(row, n)
		}
	}
	return w.writeComponents(e, row, func(key, text string) { w.Editor.Append(row, key, text) })
}

// needsKey reports whether key is that of one of the components of e, or of one's target.
func (w *writer) needsKey(e schema.Entity, key string) bool {
	if !isTargetKey(key) {
		t := w.tx.Table(key)
		return t != nil && w.tx.Has(t, e)
	}
	return slices.ContainsFunc(w.tx.Components(e), func(t *journal.Table) bool {
		typ := w.types[t.Name]
		return typ.targetField != "" && w.targetKey(typ) == key
	})
}

// addEntity appends a slot for a spawned entity. An entity that has died since gets a free slot, so
// that later entities keep their indexes.
func (w *writer) addEntity(e schema.Entity) error {
	switch {
	case !w.slots.Exists() && w.tx.Alive(e):
		return errors.New("it was saved without entities, and has no place for one")
	case !w.slots.Exists():
		return nil
	case !w.tx.Alive(e):
		w.Editor.Append(w.slots, "", w.freeSlot(e))
		return nil
	}

	var members []jsondoc.Member
	err := w.writeComponents(e, node{}, func(key, text string) {
		members = append(members, jsondoc.Member{Key: key, Text: text})
	})
	w.Editor.Append(w.slots, "", w.formatEntity(e))
	w.Editor.Append(w.alive, "", strconv.FormatUint(w.ids.ID(e), 10))
	w.Editor.Append(w.rows, "", jsondoc.EncodeObject(members))
	return err
}
