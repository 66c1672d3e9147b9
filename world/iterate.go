package world

import (
	"iter"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Filter selects entities by the components that they have. A system that uses a filter must
// declare those components in its Reads or Writes.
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

// All returns a filter that matches entities with all of the components.
func All(components ...Handle) Filter { return Filter{hasAll, components} }

// Any returns a filter that matches entities with at least one of the components.
func Any(components ...Handle) Filter { return Filter{hasAny, components} }

// None returns a filter that matches entities with none of the components.
func None(components ...Handle) Filter { return Filter{hasNone, components} }

// Entities returns an iterator over the entities that match every filter.
//
// Every iteration in this package goes in id order. The loop body may spawn and despawn entities,
// and add and remove components. An entity is visited only if it matches at the moment when the
// iteration reaches it.
func (tx *Tx) Entities(filters ...Filter) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for c := newCursor(tx, filters, tx.journal.Entities()); c.nextPage(); {
			for i := range c.rows {
				for word := c.firstRows(i); word != 0; word = c.remainingRows(i, word) {
					if !yield(c.entity(slotOf(i, word))) {
						return
					}
				}
			}
		}
	}
}

// Count returns the number of entities that match every filter.
func (tx *Tx) Count(filters ...Filter) (n int) {
	for c := newCursor(tx, filters, tx.journal.Entities()); c.nextPage(); {
		n += c.rows.Count()
	}
	return n
}

// Each returns an iterator over the entities that have the component and match every filter. It
// yields each entity with a copy of its component.
func (c Component[T]) Each(tx *Tx, filters ...Filter) iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		for cur := newCursor(tx, filters, c.table()); cur.nextPage(); {
			values := column.NewReader[T](tx.journal.PageForGo(c.stored, cur.page))
			for i := range cur.rows {
				for word := cur.firstRows(i); word != 0; word = cur.remainingRows(i, word) {
					if slot := slotOf(i, word); !yield(cur.entity(slot), *values.At(slot)) {
						return
					}
				}
			}
		}
	}
}

// EditEach is like [Component.Each], but yields a pointer through which the component can be
// changed.
func (c Component[T]) EditEach(tx *Tx, filters ...Filter) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		for cur := newCursor(tx, filters, c.table()); cur.nextPage(); {
			values := column.Values[T](tx.journal.Edit(c.stored, cur.page))
			for i := range cur.rows {
				for word := cur.firstRows(i); word != 0; word = cur.remainingRows(i, word) {
					if slot := slotOf(i, word); !yield(cur.entity(slot), &values[slot]) {
						return
					}
				}
			}
		}
	}
}

// EditEach2 calls fn for each entity that has both components and matches every filter. fn receives
// a pointer to component a, which it may change, and a copy of component b.
func EditEach2[A, B any](tx *Tx, a Component[A], b Component[B], fn func(Entity, *A, B), filters ...Filter) {
	for cur := newCursor(tx, filters, a.table(), b.table()); cur.nextPage(); {
		first := column.Values[A](tx.journal.Edit(a.stored, cur.page))
		second := column.NewReader[B](tx.journal.PageForGo(b.stored, cur.page))
		for i := range cur.rows {
			for word := cur.firstRows(i); word != 0; word = cur.remainingRows(i, word) {
				slot := slotOf(i, word)
				fn(cur.entity(slot), &first[slot], *second.At(slot))
			}
		}
	}
}

// EditEach3 is like [EditEach2], but fn also receives a copy of a third component.
func EditEach3[A, B, C any](tx *Tx, a Component[A], b Component[B], c Component[C], fn func(Entity, *A, B, C), filters ...Filter) {
	for cur := newCursor(tx, filters, a.table(), b.table(), c.table()); cur.nextPage(); {
		first := column.Values[A](tx.journal.Edit(a.stored, cur.page))
		second := column.NewReader[B](tx.journal.PageForGo(b.stored, cur.page))
		third := column.NewReader[C](tx.journal.PageForGo(c.stored, cur.page))
		for i := range cur.rows {
			for word := cur.firstRows(i); word != 0; word = cur.remainingRows(i, word) {
				slot := slotOf(i, word)
				fn(cur.entity(slot), &first[slot], *second.At(slot), *third.At(slot))
			}
		}
	}
}
