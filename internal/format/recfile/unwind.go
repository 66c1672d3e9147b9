package recfile

import (
	"context"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// History keeps old values and is read backward, while a recording has new values and is read
// forward. This file turns one into the other, by taking a scratch world back through history.

// withOldestWorld calls fn with the world as it was before the first entry. By then it has replaced
// each entry with one that has the new values.
func (c *Copy) withOldestWorld(ctx context.Context, fn func(*journal.Tx) error) error {
	options := core.DefaultOptions()
	options.NoHistory = true
	options.IDs = c.ids
	scratch := core.New(options)
	return scratch.Do(ctx, func() error {
		_, err := scratch.Ingest(ctx, journal.Author{Cause: journal.ByGame}, journal.CoversAll, func(tx *journal.Tx) error {
			if err := c.fill(tx); err != nil {
				return err
			}
			if err := c.unwind(ctx, tx); err != nil {
				return err
			}
			return fn(tx)
		})
		return err
	})
}

// fill moves the copied world into an empty one.
func (c *Copy) fill(tx *journal.Tx) error {
	tx.Meta = c.meta
	for i, table := range c.tables {
		c.tables[i].pages = nil
		if err := addTable(tx, table); err != nil {
			return err
		}
	}
	for e, name := range c.names {
		if err := tx.SetName(e, name); err != nil {
			return err
		}
	}
	return nil
}

func addTable(tx *journal.Tx, table copiedTable) error {
	if table.layout != backend.Alive {
		if err := tx.Define(table.layout); err != nil {
			return err
		}
	}
	t := tableOf(tx, table.layout)
	if t.Resource {
		tx.Edit(t, 0).Present.Remove(0) // A game may have a resource with no value.
	}
	for _, page := range table.pages {
		tx.Edit(t, page.N).Restore(page, page.Present)
	}
	return tx.PackPages()
}

// tableOf returns the table with the layout l, or nil.
func tableOf(tx *journal.Tx, l *column.Layout) *journal.Table {
	if l == backend.Alive {
		return tx.Entities()
	}
	if t := tx.Table(l.Name); t != nil && t.Layout == l {
		return t
	}
	return nil
}

// unwind takes back every entry.
func (c *Copy) unwind(ctx context.Context, tx *journal.Tx) error {
	if len(c.entries) == 0 {
		return nil
	}
	for i, e := range slices.Backward(c.entries) {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		forward := &journal.Entry{Author: e.Author, Before: e.Before, After: e.After}
		for _, record := range slices.Backward(e.Records) {
			whole, err := unwindRecord(tx, record)
			if err != nil {
				return err
			}
			forward.Records = append(forward.Records, whole)
		}
		slices.Reverse(forward.Records)
		c.entries[i] = forward
	}
	tx.Meta = c.entries[0].Before

	// A rewind keeps the systems and definitions that were made since, with no entry that says so.
	if last := c.entries[len(c.entries)-1].After; !hasSameScripts(&last, &c.meta) {
		c.entries = append(c.entries, &journal.Entry{Author: journal.Author{Cause: journal.ByGame}, Before: last, After: c.meta})
	}
	return nil
}

func hasSameScripts(a, b *journal.Meta) bool {
	return a.Definitions == b.Definitions && slices.Equal(a.Systems, b.Systems) && maps.Equal(a.Disabled, b.Disabled)
}

// unwindRecord takes back one record, and returns it with its new values.
func unwindRecord(tx *journal.Tx, record journal.Record) (journal.Record, error) {
	switch r := record.(type) {
	case journal.Patches:
		return unwindPatches(tx, r), nil
	case journal.NameChange:
		return r, tx.SetName(r.Entity, r.Old)
	case *journal.Redefinition:
		return unwindRedefinition(tx, r)
	}
	return record, nil
}

func unwindRedefinition(tx *journal.Tx, r *journal.Redefinition) (journal.Record, error) {
	if r.From == nil && r.To.External {
		return journal.Patches{}, nil // The game had this component before it was discovered.
	}
	forward := &journal.Redefinition{From: r.From, To: r.To}
	if r.To != nil {
		t := tx.Table(r.To.Name)
		if t == nil {
			return journal.Patches{}, nil // It was dropped again, in an entry that has been rewound.
		}
		// The values are taken from the table, because a rewind may have left it with another definition.
		forward.To = t.Layout
		for n, ok := tx.Seek(t, 0); ok; n, ok = tx.Seek(t, n+1) {
			forward.New = append(forward.New, copyRows(tx, t, n, *tx.Page(t, n).Rows()))
		}
		if err := tx.Drop(t); err != nil {
			return nil, err
		}
	}
	if r.From == nil {
		return forward, nil
	}
	if t := tx.Table(r.From.Name); t != nil { // It was defined again, in an entry that has been rewound.
		if err := tx.Drop(t); err != nil {
			return nil, err
		}
	}
	return forward, addTable(tx, copiedTable{layout: r.From, pages: r.Old})
}

func unwindPatches(tx *journal.Tx, patches journal.Patches) (forward journal.Patches) {
	for _, patch := range patches {
		if t := tableOf(tx, patch.Old.Layout); t != nil {
			forward = append(forward, unwindPatch(tx, t, patch))
		}
	}

	// An entity that is taken back may still have components that were not being recorded.
	for _, patch := range patches {
		if patch.Old.Layout != backend.Alive {
			continue
		}
		spawned := patch.Rows
		spawned.AndNot(&patch.Old.Present)
		for _, t := range tx.Tables() {
			left := spawned
			left.And(tx.Page(t, patch.Old.N).Rows())
			if !t.Resource && !left.Empty() {
				forward = append(forward, unwindPatch(tx, t, journal.Patch{Rows: left, Old: column.NewPage(t.Layout, patch.Old.N)}))
			}
		}
	}
	return forward
}

func unwindPatch(tx *journal.Tx, t *journal.Table, patch journal.Patch) journal.Patch {
	if patch.New == nil {
		patch.New = copyRows(tx, t, patch.Old.N, patch.Rows)
	}
	tx.Edit(t, patch.Old.N).Restore(patch.Old, patch.Rows)
	return patch
}

// copyRows returns a copy of those of the given rows that page n of t has.
func copyRows(tx *journal.Tx, t *journal.Table, n uint64, rows column.Mask) *column.Page {
	page := tx.Page(t, n)
	if page == nil {
		return column.NewPage(t.Layout, n)
	}
	rows.And(&page.Present)
	return page.Copy(&rows)
}
