package kernel

import (
	"encoding/binary"
	"math/bits"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Numbering assigns small integers to tuples of values, such as the keys of a group by. Rows with
// the same number have equal values, but equal values may get different numbers, as 1 and 1.0 do.
// The zero Numbering is ready to use.
type Numbering struct {
	table     []tableEntry // a hash table with open addressing, whose length is a power of two
	count     int32
	rowsSeen  int
	small     *smallCache       // nil until enough rows have been seen
	stringIDs map[string]uint64 // the strings that are too long for a key
	textBytes int               // the total length of those strings
}

// tableEntry maps a tuple to its number.
type tableEntry struct {
	key
	number int32 // 0 if the entry is free
}

// key identifies a tuple by its last value, and by the number of the tuple of the values before
// that.
type key struct {
	bits uint64 // the last value; for a string, its bytes if it is short, and otherwise its id
	// rest holds the number of the values before the last in its high half, and in its low half
	// the kind of the last value and the length of a short string.
	rest uint64
}

// Len returns a bound that is greater than every number assigned so far.
func (t *Numbering) Len() int { return int(t.count) + 1 }

func (t *Numbering) reset() {
	if t.count > 0 {
		clear(t.table)
	}
	t.textBytes = 0
	clear(t.stringIDs)
	t.count = 0
	t.rowsSeen = 0
	t.small = nil
}

// Extend appends each slot's value in v to that slot's tuple, and replaces the slot's number with
// that of the longer tuple. The numbers start at 0, which stands for the empty tuple.
func (t *Numbering) Extend(numbers *[column.PageSize]int32, v *Vector, slots []uint16) {
	if t.table == nil {
		t.table = make([]tableEntry, 256)
		t.stringIDs = map[string]uint64{}
	}
	t.rowsSeen += len(slots)
	if t.rowsSeen < minRowsForCache || (v.Kind != Int && v.Kind != Float) {
		t.extendByHash(numbers, v, slots)
		return
	}
	if t.small == nil {
		t.small = new(smallCache)
	}
	t.extendSmall(numbers, v, slots)
}

func (t *Numbering) extendByHash(numbers *[column.PageSize]int32, v *Vector, slots []uint16) {
	values := v.Strided
	for _, slot := range slots {
		slot %= column.PageSize
		k := key{rest: uint64(numbers[slot])<<32 | uint64(v.Kind)}
		switch {
		case !v.Known.Has(int(slot)):
			k.rest &^= uint64(v.Kind)
		case v.Kind == Bool:
			k.bits = bit(v.True.Has(int(slot)))
		case v.Kind != String:
			k.bits = *column.At[uint64](values, slot)
		default:
			text := *column.At[string](values, slot)
			if len(text) > 8 {
				k.bits = t.intern(text)
			} else {
				k.bits = packBytes(text)
				k.rest |= uint64(len(text)+1) << 8
			}
		}
		entry := t.find(k)
		numbers[slot] = entry.number
		if entry.number == 0 {
			numbers[slot] = t.add(entry, k)
		}
	}
}

// packBytes returns a word that tells a string of at most 8 bytes from all others of its length.
func packBytes(text string) uint64 {
	switch n := len(text); {
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32([]byte(text[:4])))<<32 | uint64(binary.LittleEndian.Uint32([]byte(text[n-4:])))
	case n > 0:
		return uint64(text[0])<<16 | uint64(text[n/2])<<8 | uint64(text[n-1])
	}
	return 0
}

func (t *Numbering) intern(text string) uint64 {
	n, ok := t.stringIDs[text]
	if !ok {
		n = uint64(len(t.stringIDs))
		t.stringIDs[text] = n
		t.textBytes += len(text)
	}
	return n
}

// find returns the entry for k, or else the free entry where k belongs.
func (t *Numbering) find(k key) *tableEntry {
	high, low := bits.Mul64(k.bits^0x9e3779b97f4a7c15, k.rest^0xe7037ed1a0b428db)
	for i := (high ^ low) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if entry := &t.table[i&uint64(len(t.table)-1)]; entry.key == k || entry.number == 0 {
			return entry
		}
	}
}

// add stores k in a free entry and returns its new number. It doubles a table that is too full.
func (t *Numbering) add(free *tableEntry, k key) int32 {
	t.count++
	*free = tableEntry{k, t.count}
	if old := t.table; int(t.count) > maxLoad(len(old)) {
		t.table = make([]tableEntry, 2*len(old))
		for _, entry := range old {
			if entry.number != 0 {
				*t.find(entry.key) = entry
			}
		}
	}
	return t.count
}

// maxLoad returns how many entries a table may hold. A small table is kept nearly empty, because
// each collision is a mispredicted branch. In a large one, memory matters more.
func maxLoad(size int) int {
	if size < 1<<15 {
		return size / 8
	}
	return size / 2
}
