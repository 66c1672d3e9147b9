package recfile

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Copy is a world and its history at one moment, which can be encoded as a recording while the game
// runs on. Taking it copies the world's pages, and shares the entries of its history.
type Copy struct {
	ids     backend.IDs
	meta    journal.Meta
	tables  []copiedTable
	names   map[schema.Entity]string
	entries []*journal.Entry
	stops   []int64
	bytes   int

	// Omitted counts the oldest entries of history, which did not fit the game's memory budget.
	Omitted int
	// Unrecorded has the components whose changes history may lack. The engine's types come last,
	// because a warning has room for only some.
	Unrecorded []*journal.Table
}

type copiedTable struct {
	layout *column.Layout
	pages  []*column.Page
}

// TakeCopy copies w. The caller must hold the world's lock.
func TakeCopy(ctx context.Context, w *core.World) (*Copy, error) {
	c := &Copy{names: map[schema.Entity]string{}}
	err := w.View(ctx, func(tx *journal.Tx) error {
		c.ids = backend.Portable(tx.IDs())
		if tx.External() && c.ids != (backend.Sequential{}) {
			c.ids = reusedIDs{c.ids}
		}
		c.meta = tx.Meta
		c.copyTable(tx, tx.Entities())
		for _, t := range tx.Tables() {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			c.copyTable(tx, t)
		}
		for _, name := range tx.AllNames() {
			c.names[tx.Named(name)] = name
		}

		c.entries = w.History().Detach()
		c.stops = slices.Clone(w.StopTicks())
		c.fitEntries(w.Limits().Memory)
		c.Unrecorded = c.findUnrecorded(w, tx)
		return nil
	})
	return c, err
}

func (c *Copy) copyTable(tx *journal.Tx, t *journal.Table) {
	table := copiedTable{layout: t.Layout}
	for n, ok := tx.Seek(t, 0); ok; n, ok = tx.Seek(t, n+1) {
		if page := tx.Page(t, n); page != nil {
			table.pages = append(table.pages, page.Copy(&page.Present))
			c.bytes += page.Present.Count() * t.RowBytes()
		}
	}
	c.tables = append(c.tables, table)
}

// fitEntries keeps the newest entries that fit a budget, or all of them if it is 0. Encoding works
// out each entry's new values, which take as much memory again as the entry.
func (c *Copy) fitEntries(budget int) {
	total := 0
	for i, e := range slices.Backward(c.entries) {
		total += e.Bytes()
		if budget > 0 && total > budget {
			c.Omitted = i + 1
			break
		}
	}
	c.entries = slices.Delete(c.entries, 0, c.Omitted)
}

// findUnrecorded returns the game's own components that history did not follow all the time.
func (c *Copy) findUnrecorded(w *core.World, tx *journal.Tx) (unrecorded []*journal.Table) {
	complete := tx.Can(capability.ExactHistory)
	changed := map[*column.Layout]bool{}
	for _, e := range c.entries {
		complete = complete && e.Coverage == journal.CoversAll
		for patch := range e.Patches() {
			changed[patch.Old.Layout] = true
		}
	}
	if complete || len(c.entries) == 0 {
		return nil
	}

	earliest := w.History().EarliestTick(tx.Meta.Clock)
	var builtin []*journal.Table
	for _, t := range tx.Tables() {
		since, recorded := w.RecordedFrom(t.Layout)
		isUnrecorded := t.External && (!recorded || min(since, tx.Meta.Tick) > earliest || !changed[t.Layout])
		switch {
		case isUnrecorded && t.Builtin:
			builtin = append(builtin, t)
		case isUnrecorded:
			unrecorded = append(unrecorded, t)
		}
	}
	return append(unrecorded, builtin...)
}

// Bytes estimates the memory that the copy of the world took, without what its values refer to.
func (c *Copy) Bytes() int { return c.bytes }

// Encode writes the recording. It needs no lock. It frees the copy as it goes, so it can be called
// only once.
func (c *Copy) Encode(ctx context.Context, out io.Writer) error {
	notes := Notes{Stops: c.stops}
	for _, t := range c.Unrecorded {
		notes.Unrecorded = append(notes.Unrecorded, t.Name)
	}
	w, err := NewWriter(out, notes)
	if err != nil {
		return err
	}
	encoder := event.Encoder{IDs: c.ids, Detailed: true}
	err = c.withOldestWorld(ctx, func(tx *journal.Tx) error {
		encoder.Previous = tx.Meta
		return w.Append(func(out io.Writer) error { return worldfile.WriteDetached(out, tx) })
	})
	if err != nil {
		return err
	}

	for i, e := range c.entries {
		c.entries[i] = nil
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := w.Append(func(out io.Writer) error { return encoder.Encode(out, e) }); err != nil {
			return err
		}
	}
	return w.Close()
}

// reusedIDs spells the ids of a game that gives a dead entity's id to a new one. Such a game now marks
// the dead entity's id with an x, but a recording goes back to when it was the id of a living entity.
type reusedIDs struct{ backend.IDs }

func (ids reusedIDs) Format(e schema.Entity) string {
	if e&backend.Rewound != 0 {
		return ids.IDs.Format(e)
	}
	return strings.TrimSuffix(ids.IDs.Format(e), "x")
}
