package query

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file computes and stores the new values of an [Update], a page at a time.

// pageWrites holds the new values for one page.
type pageWrites struct {
	page   uint64
	rows   column.Mask
	writes []kernel.Write // one for each target
}

// computeWrites narrows w to the entities that are not skipped, and fills in their new values. With
// fuse, it may leave the last steps to be computed as the values are stored. It returns false to
// decline the page.
func (u *Update) computeWrites(m *kernel.Machine, w *pageWrites, fuse bool) (ok bool) {
	var buffer [8]*kernel.Vector // avoids an allocation for each page
	vectors := buffer[:0]
	for i, t := range u.targets {
		if u.added == nil {
			w.rows.And(u.search.env.Tx.Page(t.table, w.page).Rows())
		}
		var v *kernel.Vector
		var increment *kernel.Increment
		if fuse && t.isIncrement {
			v, increment = m.EvalIncrement(i, &w.rows)
		} else {
			v = m.Eval(i, &w.rows)
		}
		vectors = append(vectors, v)
		w.writes[i] = kernel.Write{Target: t.Target, Increment: increment}

		before := w.rows
		switch {
		case increment != nil:
			w.rows.And(&increment.Known)
		case v == nil:
			return false
		case !t.nilable:
			w.rows.And(&v.Known)
		}
		if u.added != nil && w.rows != before {
			return false // set skips an entity whose value is nil, but for add that is an error
		}
	}

	for i, v := range vectors {
		if v != nil && !w.rows.Empty() {
			if w.writes[i].Values, ok = m.Encode(u.targets[i].Target, v, &w.rows); !ok {
				return false
			}
		}
	}
	return m.DrewLikeVM()
}

// reserveText charges the budget for the strings that w is about to store.
func (u *Update) reserveText(m *kernel.Machine, w *pageWrites) error {
	meter := u.search.env.Tx.Meter
	if meter == nil {
		return nil
	}
	bytes := 0
	for _, write := range w.writes {
		bytes += m.TextBytes(write, &w.rows)
	}
	return meter.Reserve(bytes)
}

// clone returns a copy of w that stays valid after m moves to another page.
func (w *pageWrites) clone(m *kernel.Machine) pageWrites {
	kept := pageWrites{page: w.page, rows: w.rows, writes: slices.Clone(w.writes)}
	for i, write := range kept.writes {
		kept.writes[i].Values = write.Target.Clone(write.Values, m.List(&w.rows))
	}
	return kept
}

// store writes the values in w, opening each table's page once.
func (u *Update) store(m *kernel.Machine, w *pageWrites) {
	tx := u.search.env.Tx
	for _, added := range u.added {
		tx.AddRows(added.Table, w.page, w.rows, added.Default)
	}

	for i, first := range u.targets {
		if slices.ContainsFunc(u.targets[:i], func(t target) bool { return t.table == first.table }) {
			continue // an earlier target has written this table
		}
		var buffer [8]kernel.Write // avoids an allocation for each page
		writes := buffer[:0]
		for j, t := range u.targets {
			if t.table == first.table {
				writes = append(writes, w.writes[j])
			}
		}

		if u.added == nil && canExchange(tx, first.table, writes, &w.rows) {
			tx.Exchange(first.table, w.page, func(page *column.Page) *column.Page { return m.Exchange(page, writes, &w.rows) })
		} else {
			overwrite(tx, m, first.table, w, writes)
		}
	}
}

// canExchange reports whether the writes to one table can take the fused path, and are enough for
// that to be quicker.
func canExchange(tx *journal.Tx, table *journal.Table, writes []kernel.Write, rows *column.Mask) bool {
	for _, write := range writes {
		if !table.CanExchange(write.Target.Part) {
			return false
		}
	}
	return rows.Count() >= column.DenseCopyThreshold && tx.Resident()
}

// overwrite stores the writes to one table, after telling the journal which rows really change.
func overwrite(tx *journal.Tx, m *kernel.Machine, table *journal.Table, w *pageWrites, writes []kernel.Write) {
	for i, write := range writes {
		if write.Increment != nil {
			writes[i].Values = m.Compute(write.Increment, &w.rows)
		}
	}
	slots := m.List(&w.rows)
	page := tx.Overwrite(table, w.page, func(page *column.Page) column.Mask {
		same := w.rows
		for i := 0; i < len(writes) && !same.Empty(); i++ {
			writes[i].Target.KeepUnchanged(page, writes[i].Values, &same, slots)
		}
		changed := w.rows
		changed.AndNot(&same)
		return changed
	})
	for _, write := range writes {
		write.Target.Store(page, write.Values, slots)
	}
}
