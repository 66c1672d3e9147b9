package kernel

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// smallCache is a direct-mapped cache in front of the hash table of a [Numbering]. It suits values
// that are small whole numbers, such as the cells of a grid. Neighbouring values have neighbouring
// entries, so the entries in use stay in the CPU cache, and seldom collide.
type smallCache struct {
	entries [1 << 14]smallEntry
	misses  column.List
}

type smallEntry struct {
	bits   uint64
	tag    uint32 // the prefix, shifted left by one, and 1 for an Int
	number int32  // 0 if the entry is free
}

const (
	// minRowsForCache is how many rows a numbering sees before a cache is worth allocating.
	minRowsForCache = 16 * column.PageSize
	// smallRowLength is the distance between the entries of two consecutive prefixes.
	smallRowLength = 97
)

// entryFor returns the place of a value in the cache, and the tag that its entry must have.
func (c *smallCache) entryFor(prefix int32, bits uint64, isInt bool) (entry *smallEntry, tag uint32) {
	const toLowBits = 3 << 51 // adding this leaves the whole part of a small float in its low bits
	whole := bits
	if !isInt {
		whole = math.Float64bits(math.Float64frombits(bits) + toLowBits)
	}
	index := (uint32(prefix)*smallRowLength + uint32(whole)) % uint32(len(c.entries))
	return &c.entries[index], uint32(prefix)<<1 | uint32(bit(isInt))
}

// lookUp numbers the slots whose values are in the cache, and returns the others.
func (c *smallCache) lookUp(numbers *[column.PageSize]int32, v *Vector, slots []uint16) (misses []uint16) {
	values := v.Strided
	isInt := v.Kind == Int
	missed := 0
	for _, slot := range slots {
		slot %= column.PageSize
		bits := *column.At[uint64](values, slot)
		entry, tag := c.entryFor(numbers[slot], bits, isInt)
		if entry.bits == bits && entry.tag == tag && entry.number != 0 && v.Known.Has(int(slot)) {
			numbers[slot] = entry.number
		} else {
			c.misses[missed%column.PageSize] = slot
			missed++
		}
	}
	return c.misses[:missed]
}

// extendSmall is [Numbering.Extend] for a vector of numbers. It leaves to the hash table only the
// slots that miss the cache.
func (t *Numbering) extendSmall(numbers *[column.PageSize]int32, v *Vector, slots []uint16) {
	misses := t.small.lookUp(numbers, v, slots)
	for i, slot := range misses {
		prefix := numbers[slot]
		t.extendByHash(numbers, v, misses[i:i+1])
		if v.Known.Has(int(slot)) {
			bits := *column.At[uint64](v.Strided, slot)
			entry, tag := t.small.entryFor(prefix, bits, v.Kind == Int)
			*entry = smallEntry{bits, tag, numbers[slot]}
		}
	}
}
