// Package column holds component values in pages of typed columns. A page is
// the unit that backends hand out, queries read and the journal keeps.
package column

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// PageSize is how many consecutive entity handles share a page.
const PageSize = 1024

// Locate returns the page of e and its slot there.
func Locate(e schema.Entity) (page uint64, slot int) {
	return uint64(e) / PageSize, int(e % PageSize)
}

// EntityAt is the inverse of [Locate].
func EntityAt(page uint64, slot int) schema.Entity {
	return schema.Entity(page*PageSize + uint64(slot))
}

// Mask is a set of the slots of one page.
type Mask [PageSize / 64]uint64

// Has reports whether slot is in m.
func (m *Mask) Has(slot int) bool { return m[slot>>6]&(1<<(slot&63)) != 0 }

// Add puts slot in m.
func (m *Mask) Add(slot int) { m[slot>>6] |= 1 << (slot & 63) }

// Remove takes slot out of m.
func (m *Mask) Remove(slot int) { m[slot>>6] &^= 1 << (slot & 63) }

// Empty reports whether m has no slot.
func (m *Mask) Empty() bool { return *m == Mask{} }

// Count returns the number of slots in m.
func (m *Mask) Count() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// And keeps the slots that other has too.
func (m *Mask) And(other *Mask) {
	for i := range m {
		m[i] &= other[i]
	}
}

// Or adds the slots of other.
func (m *Mask) Or(other *Mask) {
	for i := range m {
		m[i] |= other[i]
	}
}

// AndNot removes the slots of other.
func (m *Mask) AndNot(other *Mask) {
	for i := range m {
		m[i] &^= other[i]
	}
}

// KeepBelow removes the slots of the given page whose entities are not below end.
func (m *Mask) KeepBelow(page uint64, end schema.Entity) {
	endPage, endSlot := Locate(end)
	switch {
	case page > endPage:
		*m = Mask{}
	case page == endPage:
		m[endSlot>>6] &= 1<<(endSlot&63) - 1
		clear(m[endSlot>>6+1:])
	}
}

// Next returns the first slot of m from the given one on, or PageSize.
func (m *Mask) Next(from int) int {
	for from < PageSize {
		if rest := m[from>>6] >> (from & 63); rest != 0 {
			return from + bits.TrailingZeros64(rest)
		}
		from = from | 63 + 1
	}
	return PageSize
}

// Slots yields the slots of m in order.
func (m *Mask) Slots() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

var (
	everySlot List
	// bitLists has, for each byte, the positions of its bits as eight uint16s.
	bitLists [256][2]uint64
)

func init() {
	for i := range everySlot {
		everySlot[i] = uint16(i)
	}
	for b := range bitLists {
		list := (*[8]uint16)(unsafe.Pointer(&bitLists[b]))[:0]
		for slot := range (&Mask{uint64(b)}).Slots() {
			list = append(list, uint16(slot))
		}
	}
}

// List returns the slots of m in order, for reading. It may use room.
func (m *Mask) List(room *List) []uint16 {
	const each = 0x0001_0001_0001_0001
	n := 0
	switch count := m.Count(); {
	case count == PageSize:
		return everySlot[:]
	case count < PageSize/8:
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				room[n] = uint16(i<<6 + bits.TrailingZeros64(word))
				n++
			}
		}
	default: // eight slots at a time, with no branch to mispredict
		var first uint64
		for _, word := range m {
			for range 8 {
				list, into := &bitLists[uint8(word)], (*[16]byte)(unsafe.Pointer(&room[n]))
				binary.NativeEndian.PutUint64(into[:], list[0]+first)
				binary.NativeEndian.PutUint64(into[8:], list[1]+first)
				n, word, first = n+bits.OnesCount8(uint8(word)), word>>8, first+8*each
			}
		}
	}
	return room[:n]
}

// First returns the mask of the first n slots, or of all if n is more.
func First(n int) (m Mask) {
	for i := range m {
		m[i] = 1<<min(max(n-i*64, 0), 64) - 1
	}
	return m
}
