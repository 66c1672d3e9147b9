package sqldb

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// batchSizes are the rows that one statement writes. There are few, since each is prepared.
var batchSizes = []int{64, 8, 1}

// edited reports whether the SQL table lacks any change.
func (t *table) edited() bool {
	return t.stored == nil || slices.ContainsFunc(t.edits, func(e edit) bool {
		changed := e.page.Diff(e.was)
		return !changed.Empty()
	})
}

// write sends the rows that have changed, and reports whether there were any.
func (t *table) write() (wrote bool) {
	var gone, rows []any
	for _, e := range t.edits {
		changed := e.page.Diff(e.was)
		gone, rows, wrote = gone[:0], rows[:0], wrote || !changed.Empty()
		for slot := range changed.Slots() {
			key := int64(column.EntityAt(e.page.N, slot))
			if !e.page.Has(slot) {
				gone = append(gone, key)
				continue
			}
			rows = append(rows, key)
			for i := range t.fields {
				rows = append(rows, t.s.encode(&t.fields[i], t.fields[i].get(e.page, slot)))
			}
		}
		t.batches(gone, 1, func(n int) string { return "DELETE FROM " + t.sqlName() + " WHERE entity IN (" + repeat("?", n) + ")" })
		t.batches(rows, 1+len(t.fields), t.upsert)
	}
	return wrote
}

func (t *table) batches(args []any, width int, statement func(rows int) string) {
	for _, size := range batchSizes {
		if n := size * width; len(args) >= n {
			text := statement(size)
			for ; len(args) >= n; args = args[n:] {
				t.s.exec(text, args[:n]...)
			}
		}
	}
}

func (t *table) upsert(rows int) string {
	action := "NOTHING"
	if len(t.fields) > 0 {
		sets := make([]string, len(t.fields))
		for i, f := range t.fields {
			sets[i] = quote(f.name) + " = excluded." + quote(f.name)
		}
		action = "UPDATE SET " + strings.Join(sets, ", ")
	}
	// The alias keeps a table that is itself named excluded from hiding the new row.
	return "INSERT INTO " + t.sqlName() + " AS target (" + t.columns() + ") VALUES " +
		repeat("("+repeat("?", 1+len(t.fields))+")", rows) + " ON CONFLICT (entity) DO " + action
}

func repeat(item string, n int) string { return item + strings.Repeat(", "+item, n-1) }

// settle ends a transaction, with its edits in the database or else taken back.
func (t *table) settle(committed bool) {
	for _, e := range t.edits {
		p, had := e.page, e.was.Present
		if changed := p.Diff(e.was); !committed && !changed.Empty() {
			p.Expand()
			p.Restore(e.was, changed)
			had.Or(&changed)
		}
		if p.Present != had {
			p.Sweep(had)
			t.guess = 0
		}
		if t.rows >= 0 {
			t.rows += p.Present.Count() - e.was.Present.Count()
		}
		if p.Present.Empty() != e.was.Present.Empty() {
			clear(t.next)
		}
		switch {
		case p.Present.Empty():
			delete(t.pages, p.N)
			t.absent[p.N] = true
		case e.was.Present.Empty():
			delete(t.absent, p.N)
			t.s.recent.hold(p)
		}
	}
	t.edits = nil
}
