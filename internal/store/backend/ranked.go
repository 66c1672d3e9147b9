package backend

import (
	"math"
	"slices"
	"sync"

	"github.com/ecsctl/ecsctl/schema"
)

// RankedIDs implements [IDs] for a stored world whose ids another program assigned. Such ids may be
// far apart, so each gets its rank in sorted order as its handle, which keeps pages full. The ids
// of new entities count up from the highest.
type RankedIDs struct {
	format IDFormat
	known  []uint64 // the stored ids, sorted; known[0] has handle 1
	next   uint64   // the id of the first new entity

	mu sync.Mutex // guards the fields below
	// unknownIDs holds ids that were looked up but that the world does not have. Their handles
	// count up from Unissued.
	unknownIDs   []uint64
	unknownIndex map[uint64]int // each id's position in unknownIDs
}

// reservedIDs is how many ids are kept free for new entities.
const reservedIDs = 1 << 30

// NewRankedIDs returns the ids of a world that mentions the given ids. It modifies that slice. next
// is the id of the first new entity, or 0 for the id after the highest. In finding the highest, ids
// in the upper half of the range are ignored, unless they follow closely on lower ones.
func NewRankedIDs(f IDFormat, ids []uint64, next uint64) *RankedIDs {
	slices.SortFunc(ids, f.Compare)
	if next == 0 {
		next = 1
		for _, id := range ids {
			n := f.number(id)
			inLowerHalf := n < f.number(math.MaxUint64)/2
			if inLowerHalf || n-next < reservedIDs {
				next = max(next, n+1)
			}
		}
	}
	r := &RankedIDs{format: f, next: next, unknownIndex: map[uint64]int{}}
	r.known = slices.Clone(slices.Compact(slices.DeleteFunc(ids, r.isReserved)))
	return r
}

// isReserved reports whether id is in the range that is kept for new entities.
func (r *RankedIDs) isReserved(id uint64) bool {
	sameGeneration := id-r.format.number(id) == r.next-r.format.number(r.next)
	return id >= r.next && id-r.next < reservedIDs && sameGeneration
}

// Next returns the handle of the first new entity.
func (r *RankedIDs) Next() schema.Entity { return schema.Entity(len(r.known) + 1) }

// Style implements [IDs].
func (r *RankedIDs) Style() string { return r.format.Style }

// ID returns the stored id of the handle e.
func (r *RankedIDs) ID(e schema.Entity) uint64 {
	e &^= Rewound
	switch {
	case e >= Unissued:
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.unknownIDs[e-Unissued]
	case e >= r.Next():
		return r.next + uint64(e-r.Next())
	}
	return r.known[e-1]
}

// Format implements [IDs].
func (r *RankedIDs) Format(e schema.Entity) string {
	if e&Rewound != 0 {
		return "@" + r.format.Format(r.ID(e)) + "x"
	}
	return "@" + r.format.Format(r.ID(e))
}

// Parse implements [IDs].
func (r *RankedIDs) Parse(text string) (e schema.Entity, ok bool) {
	id, rewound, ok := r.format.Read(text)
	if !ok {
		return 0, false
	}
	e = r.Handle(id)
	if rewound {
		e |= Rewound
	}
	return e, true
}

// Handle returns the handle of a stored id. It is the inverse of [RankedIDs.ID].
func (r *RankedIDs) Handle(id uint64) schema.Entity {
	if i, ok := slices.BinarySearchFunc(r.known, id, r.format.Compare); ok {
		return schema.Entity(i + 1)
	}
	if r.isReserved(id) {
		return r.Next() + schema.Entity(id-r.next)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	i, ok := r.unknownIndex[id]
	if !ok {
		i = len(r.unknownIDs)
		r.unknownIDs = append(r.unknownIDs, id)
		r.unknownIndex[id] = i
	}
	return Unissued + schema.Entity(i)
}

// CopyUnknown gives r the handles that other has issued for unknown ids. Both must have been made
// from the same ids.
func (r *RankedIDs) CopyUnknown(other *RankedIDs) {
	other.mu.Lock()
	defer other.mu.Unlock()
	for _, id := range other.unknownIDs {
		r.Handle(id)
	}
}
