package plain

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// writer holds the state of one call of [File.Write].
type writer struct {
	*File
	*infer.Writer
	tx      *journal.Tx
	allRows []*row // the file's rows, followed by those of spawned entities
	cells   []cell // the cells of the row that is being written

	newStores     map[string][]member  // the entries of each store that the file lacks
	checkedArrays map[*collection]bool // the arrays that warnIfPositional has checked
	isIDList      map[*collection]bool // the decisions of becomesIDList
	followingKeys map[string][]string  // the results of keysAfter
	hasDangling   map[*component]bool  // the components that warnIfDangling has warned of
}

// Write implements [gamesave.Save].
func (f *File) Write(tx *journal.Tx) (gamesave.Output, error) {
	if err := f.checkDefinitionsUsed(tx); err != nil {
		return gamesave.Output{}, err
	}
	w := f.newWriter(tx)
	if err := w.writeWorld(); err != nil {
		return gamesave.Output{}, err
	}
	output, err := w.Output()
	output.Entities = f.listPointers()
	return output, err
}

// writeWorld edits the document so that it holds the world.
func (w *writer) writeWorld() (err error) {
	living := 0
	for _, r := range w.allRows {
		if w.tx.Alive(r.Entity) {
			living++
			err = w.writeEntity(r)
		} else {
			err = w.deleteEntity(r)
		}
		if err != nil {
			return err
		}
	}
	w.warnOfLineCount(living)
	w.warnOfShiftedRows()
	w.warnOfStaleKeys(living)
	w.removeFromFreeLists(w.allRows[len(w.rows):])
	w.addStores()
	w.advanceCounters()
	return w.resources.Write(w.tx, w.Writer, true)
}

// warnOfLineCount warns if JSON Lines in a file of another name gains its second line or loses it.
func (w *writer) warnOfLineCount(lines int) {
	switch {
	case !w.isJSONLines() || w.hasJSONLinesName:
	case len(w.rows) > 1 && lines == 1:
		w.Warn("one line is left; end the file's name in .jsonl, so that ecsctl still reads it as JSON Lines")
	case len(w.rows) == 1 && lines > 1:
		w.Warn("the file had one line, and now has an entity on each; the game loads it only if it reads JSON Lines")
	}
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

func (f *File) newWriter(tx *journal.Tx) *writer {
	w := &writer{
		File:          f,
		tx:            tx,
		allRows:       slices.Clip(f.rows),
		newStores:     map[string][]member{},
		checkedArrays: map[*collection]bool{},
		isIDList:      map[*collection]bool{},
		followingKeys: map[string][]string{},
		hasDangling:   map[*component]bool{},
	}
	w.Writer = &infer.Writer{Source: f.Source, Editor: f.Edit(), EncodeEntity: w.encodeReference}
	for e := f.ids.Next(); e < tx.Meta.NextID; e++ {
		if tx.Alive(e) && f.rowOf(e) == nil {
			w.allRows = append(w.allRows, &row{Entity: e, id: f.newID(tx, e)})
		}
	}
	return w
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
	case r.list.single && r.list.name == "":
		return errOneEntity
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
