package journal

import (
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxLabelledConflicts is how many conflicts name their entity. A client shows the first few and
// counts the rest, so the later ones name only their field.
const maxLabelledConflicts = 100

// undoScalars is the fast path of undo. It restores, a column at a time, the rows of p in which the
// edit changed nothing but numbers, booleans and strings. It returns the rows that are left.
func (u *undoState) undoScalars(t *Table, p *Patch) (left column.Mask) {
	rows := p.Rows
	rows.And(&p.Old.Present)
	rows.And(&p.New.Present)
	if rows.Empty() || len(u.respawned) > 0 {
		return p.Rows
	}
	page := u.Edit(t, p.Old.N)
	rows.And(&page.Present)

	leaves := t.Leaves()
	edited := make([]column.Mask, len(leaves))
	for i, leaf := range leaves {
		edited[i] = p.Old.DiffPart(p.New, leaf.Part, &rows)
		// A reference needs the general path, which checks that its entity is alive.
		if leaf.Kind == reflect.Invalid || leaf.Type.Kind == schema.KindEntity {
			rows.AndNot(&edited[i])
		}
	}

	var anyConflict column.Mask
	conflicts := make([]column.Mask, len(leaves))
	for i, leaf := range leaves {
		edited[i].And(&rows)
		conflicts[i] = p.New.DiffPart(page, leaf.Part, &edited[i])
		anyConflict.Or(&conflicts[i])
		page.RestorePart(p.Old, leaf.Part, &edited[i])
	}
	for slot := range anyConflict.Slots() {
		for i, leaf := range leaves {
			switch {
			case !conflicts[i].Has(slot):
			case len(u.conflicts) < maxLabelledConflicts:
				u.addConflict(column.EntityAt(page.N, slot), leaf.Path)
			default:
				u.conflicts = append(u.conflicts, leaf.Path)
			}
		}
	}

	left = p.Rows
	left.AndNot(&rows)
	return left
}
