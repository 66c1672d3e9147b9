package ark

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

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

// Write edits the document so that it holds the world that tx sees.
func (f *File) Write(tx *journal.Tx, editor *jsondoc.Editor) (warnings []string, _ error) {
	w := &writer{File: f, tx: tx}
	w.Writer = &infer.Writer{
		Source:       f.Source,
		Editor:       editor,
		EncodeEntity: func(e schema.Entity) (string, error) { return f.formatEntity(e), nil },
		Validate:     w.validate,
	}
	if err := w.checkRepresentable(); err != nil {
		return nil, err
	}

	w.freeHead, _ = f.parseUint32(f.next)
	w.freeCount, _ = f.parseUint32(f.available)
	oldFreeCount := w.freeCount
	if err := w.updateRows(); err != nil {
		return nil, err
	}
	for e := f.ids.Next(); e < tx.Meta.NextID; e++ {
		if err := w.addEntity(e); err != nil {
			return nil, err
		}
	}
	if w.freeCount != oldFreeCount {
		editor.Replace(f.next, strconv.FormatUint(w.freeHead, 10))
		editor.Replace(f.available, strconv.FormatUint(w.freeCount, 10))
	}
	err := f.resources.Write(tx, w.Writer, false)
	return w.Warnings, err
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
	for _, t := range w.tx.Components(e) {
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
	dataNode := exactMember(row, typ.name)

	if typ.targetField != "" {
		targetNode := exactMember(row, typ.name+targetSuffix)
		oldTarget, _ := w.parseEntity(targetNode)
		switch {
		case !targetNode.Exists() && (target != 0 || !dataNode.Exists()):
			add(typ.name+targetSuffix, w.formatEntity(target))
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
		t := w.tx.Table(strings.TrimSuffix(n.Key(), targetSuffix))
		isAbsent := t == nil || !w.tx.Has(t, e)
		if isAbsent && !n.Is(jsondoc.Null) {
			w.Editor.Delete(row, n)
		}
	}
	return w.writeComponents(e, row, func(key, text string) { w.Editor.Append(row, key, text) })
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

	var members []string
	err := w.writeComponents(e, node{}, func(key, text string) {
		members = append(members, jsondoc.Quote(key)+":"+text)
	})
	w.Editor.Append(w.slots, "", w.formatEntity(e))
	w.Editor.Append(w.alive, "", strconv.FormatUint(w.ids.ID(e), 10))
	w.Editor.Append(w.rows, "", "{"+strings.Join(members, ",")+"}")
	return err
}
