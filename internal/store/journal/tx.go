package journal

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Mode says what a transaction may do and what it records.
type Mode uint8

// The modes, each allowing or recording more than the one before.
const (
	ReadOnly   Mode = iota
	Unrecorded      // cannot be rolled back
	RecordOld
	RecordBoth // the new values too
)

// Tx is a transaction. It is for one goroutine; two may run at once if their
// systems do not conflict.
//
// Misuse, such as touching an undeclared component, panics with an error that
// [Catch] returns.
type Tx struct {
	// Meta is this transaction's copy, which Commit makes the store's.
	Meta Meta
	// DT is the seconds that the running system should simulate.
	DT float64
	// Stream, if set, names the random stream in place of the author.
	Stream string
	// Stepped is set if a user is waiting to see what the system does.
	Stepped bool

	ctx      context.Context
	store    *Store
	author   Author
	mode     Mode
	system   *System
	horizon  schema.Entity // in a system, the first entity that it spawned
	cursors  []cursor      // by Table.index
	borrowed []*column.Page
	copies   []before
	copied   map[pageKey]int // places in copies
	records  []Record
	rng      *rand.Rand
	shape    uint64
}

type pageKey struct {
	layout *column.Layout
	n      uint64
}

// cursor remembers, for one table, that access was granted and the pages last used.
type cursor struct {
	table      *Table
	read, edit *column.Page
}

// Begin starts a transaction inside one of the backend's.
func (s *Store) Begin(ctx context.Context, author Author, mode Mode) *Tx {
	return &Tx{Meta: s.Meta, ctx: ctx, store: s, author: author, mode: mode, horizon: ^schema.Entity(0)}
}

// RunAs limits tx to what sys declared, and hides from its queries the entities that it spawns.
func (tx *Tx) RunAs(sys *System) { tx.system, tx.horizon = sys, tx.Meta.NextID }

// Context returns the context that tx began with.
func (tx *Tx) Context() context.Context { return tx.ctx }

// misuse is the panic that carries an error out of a transaction.
type misuse struct{ error }

func (m misuse) Unwrap() error { return m.error }

// Fail ends the running transaction with an error.
func Fail(format string, args ...any) { panic(misuse{fmt.Errorf(format, args...)}) }

// Misuse returns the error given to [Fail], if that is the panic recovered, or else nil.
func Misuse(recovered any) error {
	m, _ := recovered.(misuse)
	return m.error
}

// Catch calls fn and returns its error, or the one given to [Fail].
func Catch(fn func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			if err = Misuse(r); err == nil {
				panic(r)
			}
		}
	}()
	return fn()
}

func (tx *Tx) cursor(t *Table) *cursor {
	if t.index < len(tx.cursors) && tx.cursors[t.index].table == t {
		return &tx.cursors[t.index]
	}
	return tx.open(t)
}

func (tx *Tx) open(t *Table) *cursor {
	if tx.store == nil {
		Fail("a transaction was used after it ended")
	}
	if t.store != tx.store {
		Fail("%s belongs to another world", names.Quote(t.Name))
	}
	if !tx.mayRead(t) {
		Fail("it uses %s, which is not among its declared reads or writes", names.Quote(t.Name))
	}
	tx.cursors = append(tx.cursors, make([]cursor, tx.store.indexes-len(tx.cursors))...)
	tx.cursors[t.index] = cursor{table: t}
	return &tx.cursors[t.index]
}

// Permits reports whether tx may read some tables and write others.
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

func (tx *Tx) mustWrite() {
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

// PageForGo is [Tx.Page] for Go code, which can write through a slice in a value
// that it was only given a copy of. Such writes are recorded too. That costs a deep
// copy, so a system that declared only a read is believed, unless it is being stepped.
func (tx *Tx) PageForGo(t *Table, n uint64) *column.Page {
	p := tx.Page(t, n)
	if p != nil && t.Shared() && (tx.Stepped || tx.mayWrite(t)) {
		tx.remember(t, p)
	}
	return p
}

// Edit returns page n of t, dense, for writing.
func (tx *Tx) Edit(t *Table, n uint64) *column.Page {
	c := tx.cursor(t)
	if c.edit == nil || c.edit.N != n {
		tx.mustDeclareWrite(t)
		c.edit = tx.edit(t, n)
	}
	return c.edit
}

func (tx *Tx) mustDeclareWrite(t *Table) {
	if !tx.mayWrite(t) {
		Fail("it writes %s, which it declared only as read", names.Quote(t.Name))
	}
}

func (tx *Tx) edit(t *Table, n uint64) *column.Page {
	tx.mustWrite()
	p := t.data.Edit(n)
	tx.remember(t, p)
	return p
}

func (ps Patches) sorted() Patches {
	slices.SortFunc(ps, func(a, b Patch) int {
		return cmp.Or(cmp.Compare(a.Old.Layout.Name, b.Old.Layout.Name), cmp.Compare(a.Old.N, b.Old.N))
	})
	return ps
}

// Rollback takes back all that tx recorded. It can then be committed, empty, or dropped.
func (tx *Tx) Rollback() {
	if tx.mode < RecordOld {
		return
	}
	_ = tx.Seal() // whatever it finds is taken back too
	tx.store.revert(tx.records, func(t *Table, n uint64) *column.Page { return t.data.Edit(n) }, tx.store.Backend.SetName)
	tx.records, tx.borrowed, tx.rng, tx.Meta = nil, nil, nil, tx.store.Meta
}

func (s *Store) revert(records []Record, edit func(*Table, uint64) *column.Page, rename func(schema.Entity, string)) {
	for _, r := range slices.Backward(records) {
		switch r := r.(type) {
		case Patches:
			for i := range r {
				edit(s.current(r[i].Old.Layout), r[i].Old.N).Restore(r[i].Old, r[i].Rows)
			}
		case NameChange:
			rename(r.Entity, r.Old)
		case *Redefinition:
			s.swap(r.To, r.From, r.Old)
		}
	}
}

// Commit ends a sealed transaction, after the backend's has committed.
func (tx *Tx) Commit() *Entry {
	tx.countDraws(&tx.Meta)
	e := &Entry{Author: tx.author, Before: tx.store.Meta, After: tx.Meta, Records: tx.records, borrowed: tx.borrowed}
	e.weigh()
	tx.store.Meta = tx.Meta
	tx.Close()
	return e
}

func (tx *Tx) countDraws(m *Meta) {
	if tx.rng != nil {
		timer := m.Timers[tx.author.stream()]
		timer.Draws++
		m.SetTimer(tx.author.stream(), timer)
	}
}

// Close makes any further use of tx fail.
func (tx *Tx) Close() { tx.store, tx.cursors, tx.mode = nil, nil, ReadOnly }

// Rand returns the author's random numbers. They follow from the world's seed,
// the author, and how many of its transactions have drawn any, so that the whole
// state of a stream is one count.
func (tx *Tx) Rand() *rand.Rand {
	if tx.rng == nil {
		stream := cmp.Or(tx.Stream, tx.author.stream())
		hash := fnv.New64a()
		_, _ = fmt.Fprintf(hash, "%d %d %s", tx.Meta.Seed, tx.Meta.Timers[stream].Draws, stream)
		tx.rng = rand.New(rand.NewPCG(hash.Sum64(), hash.Sum64()*0x9e3779b97f4a7c15))
	}
	return tx.rng
}

// UsedRand reports whether tx has used random numbers.
func (tx *Tx) UsedRand() bool { return tx.rng != nil }
