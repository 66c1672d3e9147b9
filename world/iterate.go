package world

import (
	"iter"
	"math/bits"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Filter narrows an iteration by the components that an entity has. A system
// must declare those components too.
type Filter struct {
	kind    filterKind
	handles []Handle
}

type filterKind uint8

const (
	hasAll filterKind = iota
	hasAny
	hasNone
)

// All passes the entities that have every one of the components.
func All(components ...Handle) Filter { return Filter{hasAll, components} }

// Any passes the entities that have at least one of the components.
func Any(components ...Handle) Filter { return Filter{hasAny, components} }

// None passes the entities that have none of the components.
func None(components ...Handle) Filter { return Filter{hasNone, components} }

// Entities yields the entities that pass every filter.
//
// This and every other iteration goes in id order, and visits an entity if it
// matches when its turn comes. It is safe to spawn, despawn, add and remove on the way.
func (tx *Tx) Entities(filters ...Filter) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for c := newCursor(tx, filters, tx.j.Entities()); c.nextPage(); {
			for i := range c.rows {
				for word := c.start(i); word != 0; word = c.after(i, word) {
					if !yield(c.entity(slotOf(i, word))) {
						return
					}
				}
			}
		}
	}
}

// Count returns how many entities pass every filter.
func (tx *Tx) Count(filters ...Filter) (n int) {
	for c := newCursor(tx, filters, tx.j.Entities()); c.nextPage(); {
		n += c.rows.Count()
	}
	return n
}

// Each yields the entities that have the component and pass the filters, with a copy of it.
func (c Component[T]) Each(tx *Tx, filters ...Filter) iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		for at := newCursor(tx, filters, c.table()); at.nextPage(); {
			values := column.NewReader[T](tx.j.PageForGo(c.t, at.n))
			for i := range at.rows {
				for word := at.start(i); word != 0; word = at.after(i, word) {
					if slot := slotOf(i, word); !yield(at.entity(slot), *values.At(slot)) {
						return
					}
				}
			}
		}
	}
}

// EditEach is [Component.Each] with a pointer to the component.
func (c Component[T]) EditEach(tx *Tx, filters ...Filter) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		for at := newCursor(tx, filters, c.table()); at.nextPage(); {
			values := column.Values[T](tx.j.Edit(c.t, at.n))
			for i := range at.rows {
				for word := at.start(i); word != 0; word = at.after(i, word) {
					if slot := slotOf(i, word); !yield(at.entity(slot), &values[slot]) {
						return
					}
				}
			}
		}
	}
}

// EditEach2 calls fn for the entities that have both components and pass the
// filters, to write the first and read the second.
func EditEach2[A, B any](tx *Tx, a Component[A], b Component[B], fn func(Entity, *A, B), filters ...Filter) {
	for at := newCursor(tx, filters, a.table(), b.table()); at.nextPage(); {
		va, vb := column.Values[A](tx.j.Edit(a.t, at.n)), column.NewReader[B](tx.j.PageForGo(b.t, at.n))
		for i := range at.rows {
			for word := at.start(i); word != 0; word = at.after(i, word) {
				slot := slotOf(i, word)
				fn(at.entity(slot), &va[slot], *vb.At(slot))
			}
		}
	}
}

// EditEach3 is [EditEach2] with one more component to read.
func EditEach3[A, B, C any](tx *Tx, a Component[A], b Component[B], c Component[C], fn func(Entity, *A, B, C), filters ...Filter) {
	for at := newCursor(tx, filters, a.table(), b.table(), c.table()); at.nextPage(); {
		va := column.Values[A](tx.j.Edit(a.t, at.n))
		vb, vc := column.NewReader[B](tx.j.PageForGo(b.t, at.n)), column.NewReader[C](tx.j.PageForGo(c.t, at.n))
		for i := range at.rows {
			for word := at.start(i); word != 0; word = at.after(i, word) {
				slot := slotOf(i, word)
				fn(at.entity(slot), &va[slot], *vb.At(slot), *vc.At(slot))
			}
		}
	}
}

// cursor walks the matching entities, page by page.
type cursor struct {
	tx      *journal.Tx
	needs   []*journal.Table
	filters []Filter
	horizon Entity

	from  uint64 // where the search for the next page starts
	n     uint64
	rows  column.Mask
	ahead [3]column.Strided // of needs, in the next page
	shape uint64            // of the transaction when rows was worked out
}

func newCursor(tx *Tx, filters []Filter, needs ...*journal.Table) *cursor {
	c := &cursor{tx: tx.j, needs: needs, filters: filters, horizon: tx.j.Horizon()}
	c.match() // an undeclared component is an error even while no entity would match
	return c
}

func (c *cursor) entity(slot int) Entity { return column.EntityAt(c.n, slot) }

// slotOf returns the first slot in word i of a mask. Its last step spares callers a bounds check.
func slotOf(i int, word uint64) int {
	return (i<<6 + bits.TrailingZeros64(word)) & (column.PageSize - 1)
}

func (c *cursor) nextPage() bool {
	last, _ := column.Locate(c.horizon)
	for {
		var ok bool
		if c.n, ok = c.tx.Seek(c.needs[0], c.from); !ok || c.n > last {
			return false
		}
		c.from = c.n + 1
		c.match()
		if !c.rows.Empty() {
			for i, t := range c.needs {
				c.ahead[i] = c.tx.Page(t, c.n).ReadRowsAhead()
			}
			return true
		}
	}
}

// start returns the rows of word i.
func (c *cursor) start(i int) uint64 {
	if bits.OnesCount64(c.rows[i]) >= 8 {
		for _, strip := range c.ahead[:len(c.needs)] {
			strip.Prefetch(i*64, 64)
		}
	}
	return c.rows[i]
}

// after returns the rows of word i that match now, and follow the first in word. It is small enough to be inlined.
func (c *cursor) after(i int, word uint64) uint64 {
	if c.shape != c.tx.StructureVersion() {
		c.match()
	}
	return c.rows[i] & (word ^ -word)
}

func (c *cursor) match() {
	c.shape, c.rows = c.tx.StructureVersion(), *c.present(c.needs[0])
	c.rows.KeepBelow(c.n, c.horizon)
	for _, t := range c.needs[1:] {
		c.rows.And(c.present(t))
	}
	for _, f := range c.filters {
		var some column.Mask
		for _, h := range f.handles {
			if f.kind == hasAll {
				c.rows.And(c.present(h.table()))
			} else {
				some.Or(c.present(h.table()))
			}
		}
		if f.kind == hasAny {
			c.rows.And(&some)
		} else {
			c.rows.AndNot(&some)
		}
	}
}

func (c *cursor) present(t *journal.Table) *column.Mask { return c.tx.Page(t, c.n).Rows() }
