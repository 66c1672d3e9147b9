package column

import (
	"bytes"
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// Copy returns a packed page of the given rows that later writes to p do not reach.
func (p *Page) Copy(rows *Mask) *Page { return p.extract(rows, true) }

// Clone is a copy of p that shares the slices, maps and pointers in it, which Set never writes through.
func (p *Page) Clone() *Page { return p.extract(&p.Present, false) }

// Subset is [Page.Copy] for a page that will never be written to.
func (p *Page) Subset(rows *Mask) *Page {
	if rest := without(p.Present, rows); rest.Empty() {
		return p
	}
	return p.extract(rows, false)
}

// DenseCopyThreshold is how many rows are quicker to copy with all the rest of their page than to pack.
const DenseCopyThreshold = PageSize * 3 / 8

// Snapshot is a [Page.Copy] that may be dense, in memory that [Page.Reduce] or [Page.Release] gives back.
func (p *Page) Snapshot(rows *Mask) *Page {
	l := p.Layout
	if !p.dense || rows.Count() < DenseCopyThreshold || slices.ContainsFunc(l.lanes, func(l lane) bool { return !l.flat }) {
		return p.Copy(rows)
	}
	out, ok := l.dirty.Get().(*Page)
	if !ok {
		out = &Page{Layout: l, dense: true, vectors: l.newVectors(PageSize)}
	}
	out.N, out.Present = p.N, *rows
	for i := range l.lanes {
		l.lanes[i].copy(out.vectors[i], 0, p.vectors[i], 0, PageSize, false)
	}
	return out
}

// Reduce returns a packed page of some rows of a snapshot, which must not be used again.
func (p *Page) Reduce(rows *Mask) *Page {
	if !p.dense {
		return p.Subset(rows)
	}
	defer p.Release()
	return p.extract(rows, false)
}

// Release ends the use of a dense snapshot.
func (p *Page) Release() { p.Layout.dirty.Put(p) }

func without(m Mask, other *Mask) Mask {
	m.AndNot(other)
	return m
}

func (p *Page) extract(rows *Mask, detach bool) *Page {
	out := &Page{Layout: p.Layout, N: p.N, Present: p.Present}
	out.Present.And(rows)
	count := 0
	for i, word := range &out.Present {
		out.rank[i] = uint16(count)
		count += bits.OnesCount64(word)
	}
	if count > 0 {
		out.vectors = p.Layout.newVectors(count)
		out.take(p, &out.Present, detach)
	}
	return out
}

var lists = sync.Pool{New: func() any { return new([3]List) }}

// take copies rows, which src must have, into p.
func (p *Page) take(src *Page, rows *Mask, detach bool) {
	p.Present.Or(rows)
	room := lists.Get().(*[3]List)
	defer lists.Put(room)
	slots := rows.List(&room[0])
	to, from := p.RowsOf(slots, &room[1]), src.RowsOf(slots, &room[2])
	for i := 0; i < len(p.Layout.lanes) && len(slots) > 0; i++ {
		p.Layout.lanes[i].move(p.vectors[i], to, src.vectors[i], from, detach)
	}
}

// move copies some rows, of which there is at least one.
func (l *lane) move(dst vector, to []uint16, src vector, from []uint16, detach bool) {
	a, b := Strided{dst.base, l.size}, Strided{src.base, l.size}
	switch {
	case consecutive(to) && consecutive(from):
		l.copy(dst, int(to[0]), src, int(from[0]), len(to), detach)
	case l.flat && l.size == 4:
		Move[[4]byte](a, to, b, from)
	case l.flat && l.size == 8:
		Move[[8]byte](a, to, b, from)
	case l.flat && l.size == 16:
		Move[[16]byte](a, to, b, from)
	case l.elem.Kind() == reflect.String:
		Move[string](a, to, b, from)
	default:
		for i := range to {
			l.copy(dst, int(to[i]), src, int(from[i]), 1, detach)
		}
	}
}

func consecutive(rows []uint16) bool { return int(rows[len(rows)-1]-rows[0]) == len(rows)-1 }

// Move copies values of src into dst.
func Move[T any](dst Strided, to []uint16, src Strided, from []uint16) {
	if size := unsafe.Sizeof(*new(T)); dst.Stride == size && src.Stride == size { // spare two multiplications a row
		for i, row := range from[:len(to)] {
			*(*T)(unsafe.Add(dst.Base, uintptr(to[i])*size)) = *(*T)(unsafe.Add(src.Base, uintptr(row)*size))
		}
		return
	}
	for i, row := range from[:len(to)] {
		*At[T](dst, to[i]) = *At[T](src, row)
	}
}

// Restore makes the given rows of the dense page p what they are in src,
// which includes being absent.
func (p *Page) Restore(src *Page, rows Mask) {
	kept := rows
	kept.And(&p.Present)
	p.Present.AndNot(&rows)
	rows.And(&src.Present)
	if p.Layout.Shared() {
		kept.And(&rows)
		rows.AndNot(&kept)
		p.Present.Or(&kept)
		for slot := range kept.Slots() {
			restoreGo(p.Layout.Type, p.Value(slot), src.Value(slot))
		}
	}
	p.take(src, &rows, true)
}

// Diff returns the slots in which p and other, which may be nil, differ.
func (p *Page) Diff(other *Page) Mask {
	if other == nil {
		return p.Present
	}
	both, changed := p.Present, p.Present
	both.And(&other.Present)
	changed.Or(&other.Present)
	changed.AndNot(&both)
	if both.Empty() {
		return changed
	}
	aligned := (p.dense && other.dense) || (p.Present == other.Present && (p.dense == other.dense || both.Count() == PageSize))
	for i := range p.Layout.lanes {
		l, a, b := &p.Layout.lanes[i], p.vectors[i], other.vectors[i]
		switch rows := a.slice.Len(); {
		case l.flat && aligned && bytes.Equal(l.bytes(a, 0, rows), l.bytes(b, 0, rows)):
		case l.flat && aligned && rows == PageSize && l.size%8 == 0 && l.size <= 32:
			diffWords(unsafe.Slice((*uint64)(a.base), PageSize*l.size/8), unsafe.Slice((*uint64)(b.base), PageSize*l.size/8), &both, &changed)
		default:
			for slot := range both.Slots() {
				if !changed.Has(slot) && !l.equal(a, p.row(slot), b, other.row(slot)) {
					changed.Add(slot)
				}
			}
		}
	}
	return changed
}

// diffWords adds to changed those of the rows in which two full lanes differ. It has no branch that depends on them.
func diffWords(a, b []uint64, rows, changed *Mask) {
	width := len(a) / PageSize
	for i := range changed {
		if next := (i + 2) * 64 * width; next < len(a) {
			prefetch(unsafe.Pointer(&a[next]), uintptr(64*width*8), cacheLine)
			prefetch(unsafe.Pointer(&b[next]), uintptr(64*width*8), cacheLine)
		}
		if rows[i]&^changed[i] != 0 {
			changed[i] |= diffRows(a[i*64*width:][:64*width], b[i*64*width:][:64*width]) & rows[i]
		}
	}
}

// diffRows returns a bit for each of 64 rows.
func diffRows(a, b []uint64) (found uint64) {
	mark := func(difference uint64) {
		_, differs := bits.Sub64(0, difference, 0)
		found, _ = bits.Add64(found, found, differs)
	}
	switch width := len(a) / 64; width {
	case 1:
		for i, y := range (*[64]uint64)(b) {
			mark(a[i] ^ y)
		}
	case 2:
		x, y := (*[128]uint64)(a), (*[128]uint64)(b)
		for i := 0; i < len(x); i += 4 {
			mark((x[i] ^ y[i]) | (x[i+1] ^ y[i+1]))
			mark((x[i+2] ^ y[i+2]) | (x[i+3] ^ y[i+3]))
		}
	default:
		for ; len(a) > 0; a, b = a[width:], b[width:] {
			var difference uint64
			for i, y := range b[:width] {
				difference |= a[i] ^ y
			}
			mark(difference)
		}
	}
	return bits.Reverse64(found)
}
