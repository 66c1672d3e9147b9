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
// A packed page stores only the rows that are present, and is read-only. A dense page has a row
// for every slot, so its rows never move and pointers to them stay valid.
type Page struct {
	Layout  *Layout
	N       uint64 // the page number
	Present Mask   // the slots that have a value

	vectors []vector // one for each column of the layout
	next    *Page    // the page that [Page.ReadAhead] prefetches
	built   *Mask    // the slots for which [Page.CreatedBySet] is true
	// pointerOrigins holds, for each row that is a copy of a game's value, the game's own pointers.
	pointerOrigins map[int][]unsafe.Pointer
	dense          bool
	// rank holds, in a packed page, the number of rows before each word of Present.
	rank [len(Mask{})]uint16
}

// NewPage returns an empty packed page with the number n.
func NewPage(l *Layout, n uint64) *Page { return &Page{Layout: l, N: n} }

// row returns the index of slot's value within the vectors.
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

// Rows returns the slots that have a value. A nil page has none. The caller must not modify the
// mask.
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

// Reader does the work of [Pointer] faster, for a loop over one page.
type Reader[T any] struct {
	page  *Page
	dense *[PageSize]T
}

// NewReader returns a reader of p. The reader sees later writes to p.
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

// Values returns the Go values of a dense page, indexed by slot. The page must not be a resource's.
func Values[T any](p *Page) *[PageSize]T { return (*[PageSize]T)(p.vectors[0].base) }

// Get returns one field of the value in slot, or the whole value if index is [Whole]. It returns
// nil if the slot is absent.
func (p *Page) Get(slot, index int) any {
	if !p.Has(slot) {
		return nil
	}
	l := p.Layout
	row := p.row(slot)
	switch {
	case l.columnPerField && index != Whole:
		return l.columns[index].get(p.vectors[index], row)
	case l.columnPerField:
		values := make([]any, len(l.columns))
		for i := range l.columns {
			values[i] = l.columns[i].get(p.vectors[i], row)
		}
		return &schema.Object{Keys: l.keys, Values: values}
	case index != Whole:
		f := &l.Type.Fields[index]
		return l.columns[0].fromGo(f.Type, settableField(p.Value(slot), f))
	}
	return l.columns[0].get(p.vectors[0], row)
}

// Peek returns the whole value in slot for display. The long parts of a Go value are truncated, as
// by [value.Cut].
func (p *Page) Peek(slot int) any {
	if !p.Has(slot) || p.Layout.Go == nil {
		return p.Get(slot, Whole)
	}
	c := converter{refs: p.Layout.columns[0].refs, maxItems: value.CutItems}
	return value.Cut(c.fromGo(p.Layout.Type, p.Value(slot)))
}

// Value returns the addressable Go value in slot. The slot must be present, unless p is dense.
func (p *Page) Value(slot int) reflect.Value {
	return p.Layout.columns[0].value(p.vectors[0], p.row(slot))
}

// Put stores a shallow copy of the Go value at src in slot. p must be dense.
func (p *Page) Put(slot int, src unsafe.Pointer) {
	p.Present.Add(slot)
	if l := &p.Layout.columns[0]; l.pointerFree {
		copy(l.bytes(p.vectors[0], slot, 1), unsafe.Slice((*byte)(src), l.size))
	} else {
		p.Value(slot).Set(reflect.NewAt(l.elem, src).Elem())
	}
}

// CopyRow stores in slot a deep copy of the value that src has in the slot from. p must be dense.
func (p *Page) CopyRow(slot int, src *Page, from int) {
	p.Present.Add(slot)
	for i := range p.Layout.columns {
		p.Layout.columns[i].copy(p.vectors[i], slot, src.vectors[i], src.row(from), 1, true)
	}
	if p.Layout.hasPointers {
		p.inheritPointerOrigins(slot, src, from, true)
	}
}

// Set stores one field of the value in slot, or the whole value if index is [Whole]. It adds the
// row if it is absent. p must be dense, and value must already be coerced to its type.
func (p *Page) Set(slot, index int, value any) {
	l := p.Layout
	if l.hasPointers {
		delete(p.pointerOrigins, slot)
	}
	if !p.Present.Has(slot) {
		p.Present.Add(slot)
		p.zero(slot)
		p.markBuilt(slot)
	}
	switch {
	case l.columnPerField && index != Whole:
		l.columns[index].set(p.vectors[index], slot, value)
	case l.columnPerField:
		for i := range l.columns {
			l.columns[i].set(p.vectors[i], slot, value.(*schema.Object).Values[i])
		}
	case index != Whole:
		f := &l.Type.Fields[index]
		l.columns[0].toGo(f.Type, settableField(p.Value(slot), f), value)
	default:
		l.columns[0].set(p.vectors[0], slot, value)
	}
}

// Fill stores a whole value that was read from a game. Unlike [Page.Set], it does not mark the row
// as [Page.CreatedBySet].
func (p *Page) Fill(slot int, value any) {
	p.Present.Add(slot)
	p.Set(slot, Whole, value)
}

// CreatedBySet reports whether [Page.Set] created the row from a schema value. Unlike a copied row, such a
// row lacks the hidden fields of the Go value. Only external layouts track this.
func (p *Page) CreatedBySet(slot int) bool { return p.built != nil && p.built.Has(slot) }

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

// Expand converts p to the dense form.
func (p *Page) Expand() {
	if !p.dense {
		dense := Page{Layout: p.Layout, N: p.N, next: p.next, dense: true, vectors: p.Layout.denseVectors()}
		dense.copyRowsFrom(p, &p.Present, false)
		*p = dense
	}
}

// Pack converts p to the packed form. It invalidates pointers to p's values.
func (p *Page) Pack() {
	if p.dense {
		dense := p.vectors
		next := p.next
		*p = *p.extract(&p.Present, false)
		p.next = next
		p.Layout.recycle(dense)
	}
}

// Sweep zeroes those of the given rows that are now absent, so that the garbage collector can free
// what they referred to. p must be dense.
func (p *Page) Sweep(rows Mask) {
	rows.AndNot(&p.Present)
	for slot := range rows.Slots() {
		p.zero(slot)
	}
}

// Bytes estimates the memory that p keeps alive. It returns 0 for a nil page.
func (p *Page) Bytes() int {
	if p == nil {
		return 0
	}
	total := int(unsafe.Sizeof(*p))
	for i, v := range p.vectors {
		total += 2*int(unsafe.Sizeof(v)) + p.Layout.columns[i].estimateBytes(v)
	}
	return total
}

// Cell returns the addressable Go value that holds one field of the value in slot. For a component
// that is not a struct, index is [Whole]. The slot must be present.
func (p *Page) Cell(slot, index int) reflect.Value {
	switch l := p.Layout; {
	case l.columnPerField:
		return p.vectors[index].slice.Index(p.row(slot))
	case index != Whole:
		return settableField(p.Value(slot), &l.Type.Fields[index])
	}
	return p.Value(slot)
}

// Dense reports whether p is dense, so that its row numbers equal its slots.
func (p *Page) Dense() bool { return p.dense }

// RowsOf returns the row numbers of the given slots, which must be present and in order. The result
// may be stored in buf.
func (p *Page) RowsOf(slots []uint16, buf *List) []uint16 {
	if p.dense {
		return slots
	}
	if len(slots) == p.Present.Count() {
		return allSlots[:len(slots)]
	}
	for i, slot := range slots {
		buf[i] = uint16(p.row(int(slot)))
	}
	return buf[:len(slots)]
}
