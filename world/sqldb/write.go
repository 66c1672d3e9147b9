package sqldb

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// maxBatchRows is the most rows that one statement writes, or reads by key.
const maxBatchRows = 64

// batchSizes lists the numbers of rows that one statement may write. The list is short because
// each size needs its own prepared statement.
var batchSizes = []int{maxBatchRows, 8, 1}

// isDirty reports whether t has changes that the database does not have yet.
func (t *table) isDirty() bool {
	return t.entry == nil || slices.ContainsFunc(t.edits, func(e pageEdit) bool {
		changed := e.page.Diff(e.before)
		return !changed.Empty()
	})
}

// writeEdits sends the rows that have changed, and reports whether there were any.
func (t *table) writeEdits() (wrote bool) {
	var deleteArgs, upsertArgs []any
	for _, e := range t.edits {
		changed := e.page.Diff(e.before)
		if changed.Empty() {
			continue
		}
		wrote = true
		deleteArgs = deleteArgs[:0]
		upsertArgs = upsertArgs[:0]
		for slot := range changed.Slots() {
			key := int64(column.EntityAt(e.page.N, slot))
			if !e.page.Has(slot) {
				deleteArgs = append(deleteArgs, key)
				continue
			}
			upsertArgs = append(upsertArgs, key)
			for i := range t.columns {
				col := &t.columns[i]
				upsertArgs = append(upsertArgs, t.store.encode(col, col.valueIn(e.page, slot)))
			}
		}
		t.execBatches(deleteArgs, 1, t.deleteStatement)
		t.execBatches(upsertArgs, 1+len(t.columns), t.upsertStatement)
	}
	return wrote
}

// execBatches runs a statement for all the rows in args, in the largest batches possible.
func (t *table) execBatches(args []any, argsPerRow int, statement func(rows int) string) {
	for _, rows := range batchSizes {
		n := rows * argsPerRow
		if len(args) < n {
			continue
		}
		text := statement(rows)
		for len(args) >= n {
			t.store.exec(text, args[:n]...)
			args = args[n:]
		}
	}
}

func (t *table) deleteStatement(rows int) string {
	return "DELETE FROM " + t.sqlName() + " WHERE entity IN (" + repeatList("?", rows) + ")"
}

func (t *table) upsertStatement(rows int) string {
	action := "NOTHING"
	if len(t.columns) > 0 {
		assignments := make([]string, len(t.columns))
		for i, col := range t.columns {
			assignments[i] = quote(col.name) + " = excluded." + quote(col.name)
		}
		action = "UPDATE SET " + strings.Join(assignments, ", ")
	}
	row := "(" + repeatList("?", 1+len(t.columns)) + ")"
	// Without the alias, a table named "excluded" would hide SQL's name for the new row.
	return "INSERT INTO " + t.sqlName() + " AS target (" + t.columnList() + ")" +
		" VALUES " + repeatList(row, rows) +
		" ON CONFLICT (entity) DO " + action
}

// finishEdits updates the caches at the end of a transaction. Unless the transaction committed,
// finishEdits first restores the edited pages.
func (t *table) finishEdits(committed bool) {
	for _, e := range t.edits {
		page := e.page
		used := e.before.Present // the slots that may still hold a value
		if !committed {
			if changed := page.Diff(e.before); !changed.Empty() {
				page.Expand()
				page.Restore(e.before, changed)
				used.Or(&changed)
			}
		}
		if page.Present != used {
			page.Sweep(used)
			t.rowEstimate = 0
		}
		t.updateCaches(e)
	}
	t.edits = nil
}

// updateCaches records the rows that a finished edit has added or removed.
func (t *table) updateCaches(e pageEdit) {
	if t.rowCount != unknownCount {
		t.rowCount += e.addedRows()
	}
	wasEmpty := e.before.Present.Empty()
	isEmpty := e.page.Present.Empty()
	if isEmpty != wasEmpty {
		clear(t.nextPage)
	}
	switch {
	case isEmpty:
		delete(t.pages, e.page.N)
		t.emptyPages[e.page.N] = true
	case wasEmpty:
		delete(t.emptyPages, e.page.N)
		t.store.pageCache.add(e.page)
	}
}
