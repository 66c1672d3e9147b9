package column

import (
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Page holds one component's values for [PageSize] consecutive entities.
//
// A packed page stores only the rows present and is read-only. A dense page has
// a row for every slot, so its rows never move and pointers to them stay good.
type Page struct {
	Layout  *Layout
	N       uint64
	Present Mask

	vectors []vector
	next    *Page // for [Page.ReadAhead]
	built   *Mask // for [Page.Built]
	dense   bool
	rank    [len(Mask{})]uint16 // when packed: the rows before each word of Present
}

// NewPage returns page n with no rows, packed.
func NewPage(l *Layout, n uint64) *Page { return &Page{Layout: l, N: n} }

func (p *Page) row(slot int) int {
	if p.dense {
		return slot
	}
	word := slot >> 6
	return int(p.rank[word]) + bits.OnesCount64(p.Present[word]&(1<<(slot&63)-1))
}

// Has reports whether slot has a value. A nil page has none.
func (p *Page) Has(slot int) bool { return p != nil && p.Present.Has(slot) }

var noRows Mask

// Rows returns the slots that have a value, for reading. A nil page has none.
func (p *Page) Rows() *Mask {
	if p == nil {
		return &noRows
	}
	return &p.Present
}

// Pointer returns the address of the Go value in slot, which must be present.
func Pointer[T any](p *Page, slot int) *T {
	var zero T
	return (*T)(unsafe.Add(p.vectors[0].base, uintptr(p.row(slot))*unsafe.Sizeof(zero)))
}

// Reader is [Pointer] for a loop over one page.
type Reader[T any] struct {
	page  *Page
	dense *[PageSize]T
}

// NewReader returns a reader of p, which sees later writes to it.
func NewReader[T any](p *Page) Reader[T] {
	if p.dense {
		return Reader[T]{p, Values[T](p)}
	}
	return Reader[T]{page: p}
}

// At returns the address of the value in slot, which must be present.
func (r Reader[T]) At(slot int) *T {
	if r.dense != nil {
		return &r.dense[slot]
	}
	return Pointer[T](r.page, slot)
}

// Values returns the Go values of a dense page of a component, by slot.
func Values[T any](p *Page) *[PageSize]T { return (*[PageSize]T)(p.vectors[0].base) }

// Get returns one field of the value in slot, or the [Whole]; nil if it is absent.
func (p *Page) Get(slot, index int) any {
	if !p.Has(slot) {
		return nil
	}
	l, row := p.Layout, p.row(slot)
	switch {
	case l.split && index != Whole:
		return l.lanes[index].get(p.vectors[index], row)
	case l.split:
		values := make([]any, len(l.lanes))
		for i := range l.lanes {
			values[i] = l.lanes[i].get(p.vectors[i], row)
		}
		return &schema.Object{Keys: l.keys, Values: values}
	case index != Whole:
		f := &l.Type.Fields[index]
		return l.lanes[0].fromGo(f.Type, field(p.Value(slot), f))
	}
	return l.lanes[0].get(p.vectors[0], row)
}

// Peek is Get of the [Whole] for a person to read: the long parts of a Go value are cut, as by [value.Cut].
func (p *Page) Peek(slot int) any {
	if !p.Has(slot) || p.Layout.Go == nil {
		return p.Get(slot, Whole)
	}
	c := converter{p.Layout.lanes[0].refs, value.CutItems}
	return value.Cut(c.fromGo(p.Layout.Type, p.Value(slot)))
}

// Value returns the addressable Go value in slot, which is present or in a dense page.
func (p *Page) Value(slot int) reflect.Value {
	return p.Layout.lanes[0].value(p.vectors[0], p.row(slot))
}

// Put makes a shallow copy of the Go value at src the one in slot of a dense page.
func (p *Page) Put(slot int, src unsafe.Pointer) {
	p.Present.Add(slot)
	if l := &p.Layout.lanes[0]; l.flat {
		copy(l.bytes(p.vectors[0], slot, 1), unsafe.Slice((*byte)(src), l.size))
	} else {
		p.Value(slot).Set(reflect.NewAt(l.elem, src).Elem())
	}
}

// CopyRow makes the given slot of the dense page p hold what src has in another.
func (p *Page) CopyRow(slot int, src *Page, from int) {
	p.Present.Add(slot)
	for i := range p.Layout.lanes {
		p.Layout.lanes[i].copy(p.vectors[i], slot, src.vectors[i], src.row(from), 1, true)
	}
}

// Set stores one field in slot, or the [Whole], which adds the row if it is
// absent. p must be dense, and value must have the form of its type.
func (p *Page) Set(slot, index int, value any) {
	l := p.Layout
	if !p.Present.Has(slot) {
		p.Present.Add(slot)
		p.zero(slot)
		p.markBuilt(slot)
	}
	switch {
	case l.split && index != Whole:
		l.lanes[index].set(p.vectors[index], slot, value)
	case l.split:
		for i := range l.lanes {
			l.lanes[i].set(p.vectors[i], slot, value.(*schema.Object).Values[i])
		}
	case index != Whole:
		f := &l.Type.Fields[index]
		l.lanes[0].toGo(f.Type, field(p.Value(slot), f), value)
	default:
		l.lanes[0].set(p.vectors[0], slot, value)
	}
}

// Fill is Set of the [Whole] for a value that a game has already, so that the row is not [Page.Built].
func (p *Page) Fill(slot int, value any) {
	p.Present.Add(slot)
	p.Set(slot, Whole, value)
}

// Built reports whether Set added the row, in a page of a game's own component.
// Unlike a copy, such a row lacks the hidden parts of a Go value.
func (p *Page) Built(slot int) bool { return p.built != nil && p.built.Has(slot) }

func (p *Page) markBuilt(slot int) {
	if !p.Layout.External {
		return
	}
	if p.built == nil {
		p.built = new(Mask)
	}
	p.built.Add(slot)
}

func (p *Page) zero(slot int) {
	for _, v := range p.vectors {
		v.slice.Index(slot).SetZero()
	}
}

// Expand makes p dense.
func (p *Page) Expand() {
	if !p.dense {
		dense := Page{Layout: p.Layout, N: p.N, next: p.next, dense: true, vectors: p.Layout.denseVectors()}
		dense.take(p, &p.Present, false)
		*p = dense
	}
}

// Pack makes p packed. Pointers into it go bad.
func (p *Page) Pack() {
	if p.dense {
		dense, next := p.vectors, p.next
		*p = *p.extract(&p.Present, false)
		p.next = next
		p.Layout.recycle(dense)
	}
}

// Sweep lets go of what the given rows of a dense page held, if they are absent now.
func (p *Page) Sweep(rows Mask) {
	rows.AndNot(&p.Present)
	for slot := range rows.Slots() {
		p.zero(slot)
	}
}

// Bytes estimates the memory that p keeps alive. A nil page has none.
func (p *Page) Bytes() int {
	if p == nil {
		return 0
	}
	total := int(unsafe.Sizeof(*p))
	for i, v := range p.vectors {
		total += 2*int(unsafe.Sizeof(v)) + p.Layout.lanes[i].weigh(v)
	}
	return total
}
