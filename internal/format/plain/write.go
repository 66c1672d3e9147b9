package plain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer holds the state of one call of [File.Write].
type writer struct {
	*File
	*infer.Writer
	tx       *journal.Tx
	allRows  []*row // the file's rows, followed by those of spawned entities
	fileRows []*row // the file's rows, sorted by entity
	cells    []cell // the cells of the row that is being written

	newStores     map[string][]member  // the entries of each store that the file lacks
	checkedArrays map[*collection]bool // the arrays that warnIfPositional has checked
	isIDList      map[*collection]bool // the decisions of becomesIDList
}

// Write edits the document so that it holds the world that tx sees.
func (f *File) Write(tx *journal.Tx, editor *jsondoc.Editor) (warnings []string, err error) {
	if err := f.checkDefinitionsUsed(tx); err != nil {
		return nil, err
	}
	w := f.newWriter(tx, editor)
	living := 0
	for _, r := range w.allRows {
		if tx.Alive(r.Entity) {
			living++
			err = w.writeEntity(r)
		} else {
			err = w.deleteEntity(r)
		}
		if err != nil {
			return nil, err
		}
	}
	if f.Top.Len() > 1 && !f.hasJSONLinesName && living == 1 {
		w.Warn("one line is left; end the file's name in .jsonl, so that ecsctl still reads it as JSON Lines")
	}

	w.removeFromFreeLists(w.allRows[len(f.rows):])
	w.addStores()
	w.advanceCounters()
	err = f.resources.Write(tx, w.Writer, true)
	return w.Warnings, err
}

// checkDefinitionsUsed returns an error for a new component that no entity has. The file has no
// schema, so the definition would be lost.
func (f *File) checkDefinitionsUsed(tx *journal.Tx) error {
	for _, t := range tx.Tables() {
		isNew := !t.Resource && !t.Inferred && f.components[t.Name] == nil
		if isNew && tx.Len(t) == 0 {
			return fmt.Errorf("it has no place for the definition of %s, which no entity has", names.Quote(t.Name))
		}
	}
	return nil
}

func (f *File) newWriter(tx *journal.Tx, editor *jsondoc.Editor) *writer {
	w := &writer{
		File:          f,
		tx:            tx,
		allRows:       slices.Clip(f.rows),
		fileRows:      slices.Clone(f.rows),
		newStores:     map[string][]member{},
		checkedArrays: map[*collection]bool{},
		isIDList:      map[*collection]bool{},
	}
	w.Writer = &infer.Writer{Source: f.Source, Editor: editor, EncodeEntity: w.encodeReference}
	slices.SortFunc(w.fileRows, func(a, b *row) int { return cmp.Compare(a.Entity, b.Entity) })
	for e := f.ids.Next(); e < tx.Meta.NextID; e++ {
		if tx.Alive(e) && w.fileRow(e) == nil {
			w.allRows = append(w.allRows, &row{Entity: e, id: w.newID(e)})
		}
	}
	return w
}

// fileRow returns the row of e, or nil if the file did not have e.
func (w *writer) fileRow(e schema.Entity) *row {
	i, found := slices.BinarySearchFunc(w.fileRows, e, func(r *row, e schema.Entity) int { return cmp.Compare(r.Entity, e) })
	if !found {
		return nil
	}
	return w.fileRows[i]
}

// encodeReference returns the JSON for a reference to e, which is its id in the file.
func (w *writer) encodeReference(e schema.Entity) (string, error) {
	id := w.newID(e)
	if r := w.fileRow(e); r != nil {
		id = r.id
	}
	if id == "" || w.hasNoIDs() {
		return "", fmt.Errorf("%s has no id in the file, so nothing there can refer to it", w.tx.Label(e))
	}
	return w.encodeID(id), nil
}

// deleteEntity removes a despawned entity from the id list, the stores and its list.
func (w *writer) deleteEntity(r *row) error {
	if r.idListItem != 0 {
		w.warnIfPositional(w.idList)
		w.Editor.Delete(w.idList.node, w.At(r.idListItem))
	}
	for _, c := range w.appendCells(nil, r) {
		if c.inStore() {
			w.Editor.Delete(c.parent, c.item)
		}
	}
	return w.removeFromList(r)
}

// removeFromList removes the object of r from its list, if it has one. An array that already has
// nulls gets another, so that the other entities keep their positions.
func (w *writer) removeFromList(r *row) error {
	switch {
	case r.list == nil:
	case r.list.single:
		return fmt.Errorf("the key %q must keep its entity", r.list.name)
	case r.list.hasNullRows:
		w.Editor.Replace(w.At(r.item), "null")
	default:
		w.warnIfPositional(r.list)
		w.Editor.Delete(r.list.node, w.At(r.item))
	}
	return nil
}
