package column

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// Diff returns the slots in which p and other differ, in value or in presence. other may be nil.
func (p *Page) Diff(other *Page) Mask {
	if other == nil {
		return p.Present
	}
	both := p.Present
	both.And(&other.Present)
	changed := p.Present
	changed.Or(&other.Present)
	changed.AndNot(&both)
	if both.Empty() {
		return changed
	}

	// The pages are aligned if every slot has the same row number in both.
	aligned := p.dense && other.dense
	if !aligned && p.Present == other.Present {
		aligned = p.dense == other.dense || both.Count() == PageSize
	}

	for i := range p.Layout.columns {
		col := &p.Layout.columns[i]
		a, b := p.vectors[i], other.vectors[i]
		rows := a.slice.Len()
		bytewise := col.comparesAsBytes() && aligned
		switch {
		case bytewise && rows == PageSize && simd.Enabled && (col.size == 8 || col.size == 16 || col.size == 32):
			differs := diffWithSIMD(a.base, b.base, p.nextColumn(i), other.nextColumn(i), int(col.size/8))
			differs.And(&both)
			changed.Or(&differs)
		case bytewise && bytes.Equal(col.bytes(a, 0, rows), col.bytes(b, 0, rows)):
			// Nothing in this column has changed.
		case bytewise && rows == PageSize && col.size%8 == 0 && col.size <= 32:
			words := PageSize * col.size / 8
			diffWords(unsafe.Slice((*uint64)(a.base), words), unsafe.Slice((*uint64)(b.base), words), &both, &changed)
		default:
			for slot := range both.Slots() {
				if !changed.Has(slot) && !col.equal(a, p.row(slot), b, other.row(slot)) {
					changed.Add(slot)
				}
			}
		}
	}
	return changed
}

// diffWords compares two full columns, given as 64-bit words, and adds to changed those of the
// given rows that differ. No branch depends on the values, so none is mispredicted.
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

// diffRows compares 64 rows and returns a word in which bit i is set if row i differs.
func diffRows(a, b []uint64) (found uint64) {
	// mark shifts found left, and sets its lowest bit if difference is not zero.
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
