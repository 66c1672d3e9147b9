package journal

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Mode says what a transaction may do and what it records.
type Mode uint8

// The modes, each allowing or recording more than the one before.
const (
	ReadOnly   Mode = iota // may not write
	Unrecorded             // may write, but cannot be rolled back
	RecordOld              // records the old values
	RecordBoth             // records the old and the new values
)

// Tx is a transaction. It must be used by one goroutine at a time. Two transactions may run at once
// if their systems do not conflict.
//
// Misuse, such as touching an undeclared component, panics with an error that [Catch] returns.
type Tx struct {
	// Meta is this transaction's copy of the store's Meta. Commit writes it back.
	Meta Meta
	// DT is the number of seconds that the running system should simulate.
	DT float64
	// Stream, if set, names the random stream to use in place of the author's.
	Stream string
	// Stepped is set if a user is stepping the system and waiting to see what it does.
	Stepped bool
	// Meter is charged for the transaction's writes. It is nil if they have no budget.
	Meter *budget.Meter
	// FewRows is set if tx is likely to read only a few entities. See [backend.RowReader].
	FewRows bool
	// Sources becomes [Entry.Sources].
	Sources []Source

	ctx              context.Context
	store            *Store // nil once the transaction has ended
	author           Author
	mode             Mode
	system           *System          // the running system, if any
	horizon          schema.Entity    // queries skip ids from this one on, which the running system spawned
	cursors          []cursor         // indexed by Table.index
	borrowed         []*column.Page   // the pooled snapshots that patches use as Old
	snapshots        []pageSnapshot   // the pages written since the last Seal
	snapshotIndex    map[pageKey]int  // each page's position in snapshots
	charged          map[pageKey]bool // the pages that Meter has been charged for
	records          []Record
	carried          []Record   // the redefinitions that Revert has kept
	rng              *generator // nil until Rand is called
	structureVersion uint64
}

// pageKey identifies page number n of a table.
type pageKey struct {
	layout *column.Layout
	n      uint64
}

// cursor caches the pages of one table that were last read and edited. A table gets a cursor only
// once the transaction's permission to read it has been checked.
type cursor struct {
	table *Table
	read  *column.Page
	edit  *column.Page
}

// Begin starts a transaction. The caller must already have begun a transaction on the backend.
func (s *Store) Begin(ctx context.Context, author Author, mode Mode) *Tx {
	return &Tx{Meta: s.Meta, ctx: ctx, store: s, author: author, mode: mode, horizon: ^schema.Entity(0)}
}

// RunAs limits tx to the components that sys declared, and hides the entities that tx spawns from
// its own queries.
func (tx *Tx) RunAs(sys *System) { tx.system, tx.horizon = sys, tx.Meta.NextID }

// Context returns the context that tx began with.
func (tx *Tx) Context() context.Context { return tx.ctx }

// cursor returns the cursor of t. It fails if tx may not read t.
func (tx *Tx) cursor(t *Table) *cursor {
	if t.index < len(tx.cursors) && tx.cursors[t.index].table == t {
		return &tx.cursors[t.index]
	}
	return tx.openCursor(t)
}

func (tx *Tx) openCursor(t *Table) *cursor {
	if tx.store == nil {
		Fail("a transaction was used after it ended")
	}
	if t.store != tx.store {
		Fail("%s belongs to another world", names.Quote(t.Name))
	}
	if !tx.mayRead(t) {
		Fail("it uses %s, which is not among its declared reads or writes", names.Quote(t.Name))
	}
	tx.cursors = append(tx.cursors, make([]cursor, tx.store.indexLimit-len(tx.cursors))...)
	tx.cursors[t.index] = cursor{table: t}
	return &tx.cursors[t.index]
}

// Permits reports whether tx may read every table in reads and write every table in writes.
func (tx *Tx) Permits(reads, writes []*Table) bool {
	return !slices.ContainsFunc(reads, func(t *Table) bool { return !tx.mayRead(t) }) &&
		!slices.ContainsFunc(writes, func(t *Table) bool { return !tx.mayWrite(t) })
}

func (tx *Tx) mayRead(t *Table) bool {
	return tx.mayWrite(t) || slices.Contains(tx.system.Reads, t.Name)
}

func (tx *Tx) mayWrite(t *Table) bool {
	sys := tx.system
	return sys == nil || !sys.Declared || t.Layout == backend.Alive || slices.Contains(sys.Writes, t.Name)
}

// Writable reports whether tx may write.
func (tx *Tx) Writable() bool { return tx.mode != ReadOnly }

func (tx *Tx) mustBeWritable() {
	if tx.mode == ReadOnly {
		Fail("this transaction only reads")
	}
}

// Page returns page n of t for reading, or nil.
func (tx *Tx) Page(t *Table, n uint64) *column.Page {
	c := tx.cursor(t)
	if c.read == nil || c.read.N != n {
		c.read = t.data.Page(n)
	}
	return c.read
}

// PageForGo is like [Tx.Page], for a page that is handed to Go code. Such code can write through a
// slice, map or pointer even in a copy of a value, so PageForGo takes a snapshot in order to record
// those writes. The snapshot is a costly deep copy, so it is skipped for a system that declared
// only a read, unless the system is being stepped.
func (tx *Tx) PageForGo(t *Table, n uint64) *column.Page {
	p := tx.Page(t, n)
	if p != nil && t.HasReferences() && (tx.Stepped || tx.mayWrite(t)) {
		tx.snapshotPage(t, p)
	}
	return p
}

// Edit returns page n of t in dense form, for writing.
func (tx *Tx) Edit(t *Table, n uint64) *column.Page {
	c := tx.cursor(t)
	if c.edit == nil || c.edit.N != n {
		tx.mustDeclareWrite(t)
		c.edit = tx.edit(t, n)
	}
	t.writes++
	return c.edit
}

func (tx *Tx) mustDeclareWrite(t *Table) {
	if !tx.mayWrite(t) {
		Fail("it writes %s, which it declared only as read", names.Quote(t.Name))
	}
}

// edit is like [Tx.Edit], but does not check the system's declared writes.
func (tx *Tx) edit(t *Table, n uint64) *column.Page {
	tx.mustBeWritable()
	tx.reservePage(t, n)
	p := t.editPage(n)
	tx.snapshotPage(t, p)
	return p
}

// Rollback reverts everything that tx recorded. The caller may then commit the empty transaction,
// or discard it.
func (tx *Tx) Rollback() {
	if tx.mode < RecordOld {
		return
	}
	mode := tx.mode
	tx.mode = RecordOld // The new values are about to go, so Seal need not copy them.
	_ = tx.Seal()       // An undeclared write that Seal reports is reverted with the rest.
	tx.mode = mode
	tx.store.revert(tx.records, (*Table).editPage, tx.store.Backend.SetName)

	tx.records = nil
	tx.borrowed = nil
	tx.rng = nil
	tx.Meta = tx.store.Meta
}

// revert restores the old state in each record, newest first. It writes through edit and rename, so
// the caller decides whether those writes are recorded.
func (s *Store) revert(records []Record, edit func(*Table, uint64) *column.Page, rename func(schema.Entity, string)) {
	for _, r := range slices.Backward(records) {
		switch r := r.(type) {
		case Patches:
			for i := range r {
				edit(s.tableOf(r[i].Old.Layout), r[i].Old.N).Restore(r[i].Old, r[i].Rows)
			}
		case NameChange:
			rename(r.Entity, r.Old)
		case *Redefinition:
			s.replaceTable(r.To, r.From, r.Old)
		}
	}
}

// Commit ends the transaction and returns its entry. The caller must first call [Tx.Seal] and
// commit the backend's transaction.
func (tx *Tx) Commit() *Entry {
	tx.countDraws(&tx.Meta)
	e := &Entry{
		Author:   tx.author,
		Before:   tx.store.Meta,
		After:    tx.Meta,
		Records:  tx.records,
		Sources:  tx.Sources,
		borrowed: tx.borrowed,
	}
	e.estimateBytes()
	tx.store.Meta = tx.Meta
	tx.Close()
	return e
}

// Close makes any further use of tx fail.
func (tx *Tx) Close() {
	tx.store = nil
	tx.cursors = nil
	tx.mode = ReadOnly
}
