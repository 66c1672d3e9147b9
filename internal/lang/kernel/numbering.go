package kernel

import (
	"math/bits"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Numbering assigns small integers to tuples of values, such as the keys of a group by. Rows with
// the same number have equal values, but equal values may get different numbers, as 1 and 1.0 do.
// The zero Numbering is ready to use.
type Numbering struct {
	table     []tableEntry // a hash table with open addressing, whose length is a power of two
	count     int32
	stringIDs map[string]uint64
}

// tableEntry maps a tuple to its number.
type tableEntry struct {
	key
	number int32 // 0 if the entry is free
}

// key identifies a tuple by its last value, and by the number of the tuple of the values before
// that.
type key struct {
	bits   uint64 // the last value, or its id if it is a string
	prefix int32
	kind   Kind
}

// Len returns a bound that is greater than every number assigned so far.
func (t *Numbering) Len() int { return int(t.count) + 1 }

func (t *Numbering) reset() {
	clear(t.table)
	clear(t.stringIDs)
	t.count = 0
}

// Extend appends each slot's value in v to that slot's tuple, and replaces the slot's number with
// that of the longer tuple. The numbers start at 0, which stands for the empty tuple.
func (t *Numbering) Extend(numbers *[column.PageSize]int32, v *Vector, slots []uint16) {
	if t.table == nil {
		t.table = make([]tableEntry, 256)
		t.stringIDs = map[string]uint64{}
	}
	for _, slot := range slots {
		k := key{prefix: numbers[slot], kind: v.Kind}
		switch {
		case !v.Known.Has(int(slot)):
			k.kind = Nil
		case v.Kind == Bool:
			k.bits = bit(v.True.Has(int(slot)))
		case v.Kind == String:
			k.bits = t.intern(*column.At[string](v.Strided, slot))
		default:
			k.bits = *column.At[uint64](v.Strided, slot)
		}
		entry := t.find(k)
		numbers[slot] = entry.number
		if entry.number == 0 {
			numbers[slot] = t.add(entry, k)
		}
	}
}

func (t *Numbering) intern(text string) uint64 {
	n, ok := t.stringIDs[text]
	if !ok {
		n = uint64(len(t.stringIDs))
		t.stringIDs[text] = n
	}
	return n
}

// find returns the entry for k, or else the free entry where k belongs.
func (t *Numbering) find(k key) *tableEntry {
	high, low := bits.Mul64(k.bits^0x9e3779b97f4a7c15, uint64(k.prefix)*0xa0761d6478bd642f^0xe7037ed1a0b428db)
	for i := (high ^ low) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if entry := &t.table[i&uint64(len(t.table)-1)]; entry.key == k || entry.number == 0 {
			return entry
		}
	}
}

// add stores k in a free entry and returns its new number. It doubles a table that is over half
// full.
func (t *Numbering) add(free *tableEntry, k key) int32 {
	t.count++
	*free = tableEntry{k, t.count}
	if old := t.table; int(t.count) > len(old)/2 {
		t.table = make([]tableEntry, 2*len(old))
		for _, entry := range old {
			if entry.number != 0 {
				*t.find(entry.key) = entry
			}
		}
	}
	return t.count
}
