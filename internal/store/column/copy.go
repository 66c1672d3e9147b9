package column

import (
	"math/bits"
	"reflect"
	"sync"
	"unsafe"
)

// Copy returns a packed page that holds a deep copy of the given rows. Later writes to p do not
// affect the copy.
func (p *Page) Copy(rows *Mask) *Page { return p.extract(rows, true) }

// Clone returns a packed, shallow copy of p. The copy shares slices, maps and pointers with p,
// which is safe with [Page.Set] because Set never writes through them.
func (p *Page) Clone() *Page { return p.extract(&p.Present, false) }

// Subset is a cheaper [Page.Copy] for a page that will never be written to. The result shares
// memory with p, and may be p itself.
func (p *Page) Subset(rows *Mask) *Page {
	if rest := without(p.Present, rows); rest.Empty() {
		return p
	}
	return p.extract(rows, false)
}

// DenseCopyThreshold is the number of rows from which copying the whole page is faster than packing
// those rows.
const DenseCopyThreshold = PageSize * 3 / 8

// Snapshot is like [Page.Copy], but it may return a dense page from a pool, if that is faster.
// [Page.Reduce] or [Page.Release] returns such a page to the pool.
func (p *Page) Snapshot(rows *Mask) *Page {
	if !p.dense || rows.Count() < DenseCopyThreshold || !p.Layout.PointerFree() {
		return p.Copy(rows)
	}
	out := p.SnapshotExcept(nil)
	out.Present = *rows
	return out
}

// Reduce returns a packed page with the given rows of the snapshot p. The caller must not use p
// afterwards.
func (p *Page) Reduce(rows *Mask) *Page {
	if !p.dense {
		return p.Subset(rows)
	}
	defer p.Release()
	return p.extract(rows, false)
}

// Release returns the dense snapshot p to its pool. The caller must not use p afterwards.
func (p *Page) Release() { p.Layout.snapshotPool.Put(p) }

// without returns the slots of m that are not in other.
func without(m Mask, other *Mask) Mask {
	m.AndNot(other)
	return m
}

// extract returns a new packed page with those of the given rows that p has.
func (p *Page) extract(rows *Mask, deepCopy bool) *Page {
	out := &Page{Layout: p.Layout, N: p.N, Present: p.Present}
	out.Present.And(rows)
	count := 0
	for i, word := range &out.Present {
		out.rank[i] = uint16(count)
		count += bits.OnesCount64(word)
	}
	if count > 0 {
		out.vectors = p.Layout.newVectors(count)
		out.copyRowsFrom(p, &out.Present, deepCopy)
	}
	return out
}

// listPool holds the scratch lists of copyRowsFrom, which are too large to clear on every call.
var listPool = sync.Pool{New: func() any { return new([3]List) }}

// copyRowsFrom copies the given rows of src into p. src must have all of them.
func (p *Page) copyRowsFrom(src *Page, rows *Mask, deepCopy bool) {
	p.Present.Or(rows)
	buf := listPool.Get().(*[3]List)
	defer listPool.Put(buf)
	slots := rows.List(&buf[0])
	to := p.RowsOf(slots, &buf[1])
	from := src.RowsOf(slots, &buf[2])
	for i := 0; i < len(p.Layout.columns) && len(slots) > 0; i++ {
		col := &p.Layout.columns[i]
		if !p.dense && src.dense && col.compress(p.vectors[i], src.vectors[i], rows) {
			continue
		}
		col.move(p.vectors[i], to, src.vectors[i], from, deepCopy)
	}
	if p.Layout.hasPointers {
		for _, slot := range slots {
			p.inheritPointerOrigins(int(slot), src, int(slot), deepCopy)
		}
	}
}

// move copies row from[i] of src to row to[i] of dst, for every i. There must be at least one row.
func (c *columnType) move(dst vector, to []uint16, src vector, from []uint16, deepCopy bool) {
	a, b := Strided{dst.base, c.size}, Strided{src.base, c.size}
	switch {
	case isConsecutive(to) && isConsecutive(from):
		c.copy(dst, int(to[0]), src, int(from[0]), len(to), deepCopy)
	case c.pointerFree && c.size == 4:
		Move[[4]byte](a, to, b, from)
	case c.pointerFree && c.size == 8:
		Move[[8]byte](a, to, b, from)
	case c.pointerFree && c.size == 16:
		Move[[16]byte](a, to, b, from)
	case c.elem.Kind() == reflect.String:
		Move[string](a, to, b, from)
	default:
		for i := range to {
			c.copy(dst, int(to[i]), src, int(from[i]), 1, deepCopy)
		}
	}
}

// isConsecutive reports whether a sorted, non-empty list of rows has no gaps.
func isConsecutive(rows []uint16) bool { return int(rows[len(rows)-1]-rows[0]) == len(rows)-1 }

// Move copies value from[i] of src to value to[i] of dst, for every i.
func Move[T any](dst Strided, to []uint16, src Strided, from []uint16) {
	if size := unsafe.Sizeof(*new(T)); dst.Stride == size && src.Stride == size {
		// A constant stride saves two multiplications per row.
		for i, row := range from[:len(to)] {
			*(*T)(unsafe.Add(dst.Base, uintptr(to[i])*size)) = *(*T)(unsafe.Add(src.Base, uintptr(row)*size))
		}
		return
	}
	for i, row := range from[:len(to)] {
		*At[T](dst, to[i]) = *At[T](src, row)
	}
}

// Restore makes the given rows of the dense page p equal to those of src. A row that src lacks is
// removed from p.
func (p *Page) Restore(src *Page, rows Mask) {
	inPlace := rows
	inPlace.And(&p.Present)
	p.Present.AndNot(&rows)
	rows.And(&src.Present)

	if p.Layout.HasReferences() {
		// Rows that both pages have are restored in place, so that they keep the slices, maps and
		// pointers that have not changed.
		inPlace.And(&rows)
		rows.AndNot(&inPlace)
		p.Present.Or(&inPlace)
		for slot := range inPlace.Slots() {
			restoreGo(p.Layout.Type, p.Value(slot), src.Value(slot))
			if p.Layout.hasPointers {
				p.inheritPointerOrigins(slot, src, slot, true)
			}
		}
	}
	p.copyRowsFrom(src, &rows, true)
}
