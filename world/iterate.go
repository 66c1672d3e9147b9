package world

import (
	"iter"

	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/journal"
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
			for c.next() {
				if !yield(c.entity()) {
					return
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
			for page := tx.j.Lend(c.t, at.n); at.next(); {
				if !yield(at.entity(), *column.Pointer[T](page, at.slot)) {
					return
				}
			}
		}
	}
}

// EditEach is [Component.Each] with a pointer to the component.
func (c Component[T]) EditEach(tx *Tx, filters ...Filter) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		for at := newCursor(tx, filters, c.table()); at.nextPage(); {
			for page := tx.j.Edit(c.t, at.n); at.next(); {
				if !yield(at.entity(), column.Pointer[T](page, at.slot)) {
					return
				}
			}
		}
	}
}

// EditEach2 calls fn for the entities that have both components and pass the
// filters, to write the first and read the second.
func EditEach2[A, B any](tx *Tx, a Component[A], b Component[B], fn func(Entity, *A, B), filters ...Filter) {
	for at := newCursor(tx, filters, a.table(), b.table()); at.nextPage(); {
		for pa, pb := tx.j.Edit(a.t, at.n), tx.j.Lend(b.t, at.n); at.next(); {
			fn(at.entity(), column.Pointer[A](pa, at.slot), *column.Pointer[B](pb, at.slot))
		}
	}
}

// EditEach3 is [EditEach2] with one more component to read.
func EditEach3[A, B, C any](tx *Tx, a Component[A], b Component[B], c Component[C], fn func(Entity, *A, B, C), filters ...Filter) {
	for at := newCursor(tx, filters, a.table(), b.table(), c.table()); at.nextPage(); {
		for pa, pb, pc := tx.j.Edit(a.t, at.n), tx.j.Lend(b.t, at.n), tx.j.Lend(c.t, at.n); at.next(); {
			fn(at.entity(), column.Pointer[A](pa, at.slot), *column.Pointer[B](pb, at.slot), *column.Pointer[C](pc, at.slot))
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
	slot  int
	rows  column.Mask
	shape uint64 // of the transaction when rows was worked out
}

func newCursor(tx *Tx, filters []Filter, needs ...*journal.Table) *cursor {
	c := &cursor{tx: tx.j, needs: needs, filters: filters, horizon: tx.j.Horizon()}
	c.match() // an undeclared component is an error even while no entity would match
	return c
}

func (c *cursor) entity() Entity { return column.EntityAt(c.n, c.slot) }

func (c *cursor) nextPage() bool {
	last, _ := column.Locate(c.horizon)
	for {
		var ok bool
		if c.n, ok = c.tx.Seek(c.needs[0], c.from); !ok || c.n > last {
			return false
		}
		c.from, c.slot = c.n+1, -1
		if c.match(); !c.rows.Empty() {
			return true
		}
	}
}

func (c *cursor) next() bool {
	if c.shape != c.tx.Shape() {
		c.match()
	}
	c.slot = c.rows.Next(c.slot + 1)
	return c.slot < column.PageSize
}

func (c *cursor) match() {
	c.shape, c.rows = c.tx.Shape(), *c.present(c.needs[0])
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
