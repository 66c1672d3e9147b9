package world

import (
	"iter"

	"github.com/ecsctl/ecsctl/internal/store/column"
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

// Count returns how many entities pass every filter.
func (tx *Tx) Count(filters ...Filter) (n int) {
	for c := newCursor(tx, filters, tx.journal.Entities()); c.nextPage(); {
		n += c.rows.Count()
	}
	return n
}

// Each yields the entities that have the component and pass the filters, with a copy of it.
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

// EditEach is [Component.Each] with a pointer to the component.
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

// EditEach2 calls fn for the entities that have both components and pass the
// filters, to write the first and read the second.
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

// EditEach3 is [EditEach2] with one more component to read.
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
