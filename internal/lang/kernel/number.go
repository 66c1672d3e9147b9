package kernel

import (
	"math/bits"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Numbering gives small numbers to combinations of values. Rows with one number
// have equal values, but equal values may have several, as 1 and 1.0 do.
type Numbering struct {
	table []numbered // open addressing; a power of two long
	count int32
	texts map[string]uint64
}

// numbered is a combination: the number of all but its last value, and that value.
type numbered struct {
	key
	number int32 // from 1
}

type key struct {
	bits   uint64
	before int32
	kind   Kind
}

// Len returns a bound on the numbers given so far.
func (t *Numbering) Len() int { return int(t.count) + 1 }

func (t *Numbering) reset() {
	clear(t.table)
	clear(t.texts)
	t.count = 0
}

// Extend replaces the number of each slot, at first 0, by that of its combination with the value in v.
func (t *Numbering) Extend(numbers *[column.PageSize]int32, v *Vector, slots []uint16) {
	if t.table == nil {
		t.table, t.texts = make([]numbered, 256), map[string]uint64{}
	}
	for _, slot := range slots {
		k := key{before: numbers[slot], kind: v.Kind}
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
	n, ok := t.texts[text]
	if !ok {
		n = uint64(len(t.texts))
		t.texts[text] = n
	}
	return n
}

func (t *Numbering) find(k key) *numbered {
	high, low := bits.Mul64(k.bits^0x9e3779b97f4a7c15, uint64(k.before)*0xa0761d6478bd642f^0xe7037ed1a0b428db)
	for i := (high ^ low) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if entry := &t.table[i&uint64(len(t.table)-1)]; entry.key == k || entry.number == 0 {
			return entry
		}
	}
}

func (t *Numbering) add(free *numbered, k key) int32 {
	t.count++
	*free = numbered{k, t.count}
	if old := t.table; int(t.count) > len(old)/2 {
		t.table = make([]numbered, 2*len(old))
		for _, entry := range old {
			if entry.number != 0 {
				*t.find(entry.key) = entry
			}
		}
	}
	return t.count
}
