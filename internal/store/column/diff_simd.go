package column

import (
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// diffWithSIMD returns the rows in which two dense columns differ. width is the number of 64-bit
// words in a row, and must be 1, 2 or 4. The function prefetches the columns at nextA and nextB,
// which may be nil.
func diffWithSIMD(a, b, nextA, nextB unsafe.Pointer, width int) (differs Mask) {
	var equal [4]simd.Bits // a bit for each word
	for i := range width {
		x := simd.Column(unsafe.Add(a, i*columnBytes), addUnlessNil(nextA, i*columnBytes))
		y := simd.Column(unsafe.Add(b, i*columnBytes), addUnlessNil(nextB, i*columnBytes))
		simd.EqualInts(&equal[i], &x, &y)
	}

	// Halve the number of bits until there is one for each row.
	bits := unsafe.Slice(&equal[0][0], width*len(differs))
	for len(bits) > len(differs) {
		for i := range len(bits) / 2 {
			bits[i] = andPairs(bits[2*i]) | andPairs(bits[2*i+1])<<32
		}
		bits = bits[:len(bits)/2]
	}
	for i := range differs {
		differs[i] = ^bits[i]
	}
	return differs
}

// andPairs returns 32 bits, each of which is the AND of two neighbouring bits of word.
func andPairs(word uint64) uint64 {
	word &= word >> 1 & 0x5555555555555555
	word = (word | word>>1) & 0x3333333333333333
	word = (word | word>>2) & 0x0f0f0f0f0f0f0f0f
	word = (word | word>>4) & 0x00ff00ff00ff00ff
	word = (word | word>>8) & 0x0000ffff0000ffff
	return (word | word>>16) & 0xffffffff
}

func addUnlessNil(p unsafe.Pointer, offset int) unsafe.Pointer {
	if p == nil {
		return nil
	}
	return unsafe.Add(p, offset)
}

// nextColumn returns the address of column i in the page that follows p, or nil unless that page
// is dense.
func (p *Page) nextColumn(i int) unsafe.Pointer {
	if p.next == nil || !p.next.dense {
		return nil
	}
	return p.next.vectors[i].base
}
