package column

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/simd"
	"github.com/ecsctl/ecsctl/schema"
)

// PageSize is how many consecutive entity handles share a page.
const PageSize = 1024

// Locate returns the number of the page that holds e, and e's slot in that page.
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

// And removes the slots that other lacks.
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

// KeepBelow removes the slots of the entities from end on. page is the number of the page that m
// belongs to.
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

// Next returns the first slot of m that is at least from, or PageSize if there is none.
func (m *Mask) Next(from int) int {
	for from < PageSize {
		if rest := m[from>>6] >> (from & 63); rest != 0 {
			return from + bits.TrailingZeros64(rest)
		}
		from = (from | 63) + 1 // the start of the next word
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
	// allSlots lists every slot of a page, in order.
	allSlots List
	// bitPositions holds, for each value of a byte, the positions of its set bits, packed as eight
	// uint16s.
	bitPositions [256][2]uint64
)

func init() {
	for i := range allSlots {
		allSlots[i] = uint16(i)
	}
	for b := range bitPositions {
		list := (*[8]uint16)(unsafe.Pointer(&bitPositions[b]))[:0]
		for slot := range (&Mask{uint64(b)}).Slots() {
			list = append(list, uint16(slot))
		}
	}
}

// List returns the slots of m in order. The result may be stored in buf or shared with other
// callers, so it must not be modified.
func (m *Mask) List(buf *List) []uint16 {
	const onePerUint16 = 0x0001_0001_0001_0001
	n := 0
	switch count := m.Count(); {
	case count == PageSize:
		return allSlots[:]
	case count < PageSize/8 && simd.Enabled:
		simd.List((*[PageSize]uint16)(buf), (*simd.Bits)(m))
		n = count
	case count < PageSize/8:
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				buf[n] = uint16(i<<6 + bits.TrailingZeros64(word))
				n++
			}
		}
	default:
		// Look up eight slots at a time, so that there is no branch to mispredict.
		var base uint64 // the first of the eight slots, repeated in each uint16
		for _, word := range m {
			for range 8 {
				positions := &bitPositions[uint8(word)]
				into := (*[16]byte)(unsafe.Pointer(&buf[n]))
				binary.NativeEndian.PutUint64(into[:], positions[0]+base)
				binary.NativeEndian.PutUint64(into[8:], positions[1]+base)
				n += bits.OnesCount8(uint8(word))
				word >>= 8
				base += 8 * onePerUint16
			}
		}
	}
	return buf[:n]
}

// First returns the mask of the first n slots. If n exceeds PageSize, the mask is full.
func First(n int) (m Mask) {
	for i := range m {
		m[i] = 1<<min(max(n-i*64, 0), 64) - 1
	}
	return m
}

// List is a buffer that can hold the numbers of all the slots or rows of a page.
type List [PageSize]uint16
