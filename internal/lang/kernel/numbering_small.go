package kernel

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// smallCache is a direct-mapped cache in front of the hash table of a [Numbering], for values that
// are small whole numbers, such as the cells of a grid. Neighbouring values have neighbouring
// entries, so the entries in use stay in the CPU cache, and seldom collide.
type smallCache [1 << 14]smallEntry

type smallEntry struct {
	tag    uint32 // the value in the high half, then a bit that is set for an Int, then the prefix
	number int32  // 0 if the entry is free
}

const (
	// minRowsForCache is how many rows a numbering sees before a cache is worth allocating.
	minRowsForCache = 16 * column.PageSize
	// smallRowLength is the distance between the entries of two consecutive prefixes.
	smallRowLength = 97
	maxSmallPrefix = 1<<15 - 1
)

// extendSmall is [Numbering.Extend] for a vector of numbers. It leaves to the hash table only the
// slots that miss the cache.
func (t *Numbering) extendSmall(numbers *[column.PageSize]int32, v *Vector, slots []uint16) {
	cache := t.small
	values := v.Strided
	isInt := v.Kind == Int
	kindBit := uint32(bit(isInt)) << 15
	for i, slot := range slots {
		slot %= column.PageSize
		bits := *column.At[uint64](values, slot)
		whole := int16(bits)
		isSmall := uint64(whole) == bits
		if !isInt {
			whole = int16(int32(math.Float64frombits(bits)))
			isSmall = math.Float64bits(float64(whole)) == bits // false for -0, which must not share 0's number
		}

		prefix := uint32(numbers[slot])
		tag := uint32(whole)<<16 | kindBit | prefix
		entry := &cache[(prefix*smallRowLength+uint32(whole))%uint32(len(cache))]
		switch {
		case !isSmall || prefix > maxSmallPrefix || !v.Known.Has(int(slot)):
			t.extendByHash(numbers, v, slots[i:i+1])
		case entry.tag == tag && entry.number != 0:
			numbers[slot] = entry.number
		default:
			t.extendByHash(numbers, v, slots[i:i+1])
			*entry = smallEntry{tag, numbers[slot]}
		}
	}
}
