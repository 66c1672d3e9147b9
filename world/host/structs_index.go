package host

import "slices"

// maxMisses is how many ids are found by linear search before the map of positions is rebuilt.
const maxMisses = 64

// entityIndex finds an entity's struct by its id. It holds the entities as they were last listed,
// followed by those that clients have spawned since.
//
// Most lookups come in the order of the list, and need no search. Others use a binary search if
// the ids are in ascending order, and a map if they are not.
type entityIndex[T any] struct {
	ids       []uint64
	structs   []*T
	ascending bool
	// next is the position after the one that was last found.
	next int
	// positions maps ids to positions. It outlives a listing, so each answer must be checked.
	positions map[uint64]int
	// misses counts the linear searches since positions was built.
	misses int
}

// add appends an entity to the list.
func (x *entityIndex[T]) add(id uint64, e *T) {
	if n := len(x.ids); n > 0 && id <= x.ids[n-1] {
		x.ascending = false
	}
	x.ids = append(x.ids, id)
	x.structs = append(x.structs, e)
}

// addSpawned appends an entity that a client has just spawned, and is about to look up.
func (x *entityIndex[T]) addSpawned(id uint64, e *T) {
	x.add(id, e)
	if x.positions != nil {
		x.positions[id] = len(x.ids) - 1
	}
}

// rebuild empties the list, and calls fill to add the entities again.
func (x *entityIndex[T]) rebuild(fill func()) {
	oldLen := len(x.structs)
	x.ids = x.ids[:0]
	x.structs = x.structs[:0]
	x.ascending = true
	fill()

	if n := len(x.structs); n < oldLen {
		clear(x.structs[n:oldLen]) // The spare capacity must not keep dead entities in memory.
	}
	if len(x.positions) > 2*len(x.ids) {
		x.positions = nil
	}
}

// find returns the entity that had the id when it was added, or nil.
func (x *entityIndex[T]) find(id uint64) *T {
	i := x.next
	switch {
	case x.isAt(id, i):
	case i > 0 && x.isAt(id, i-1):
		i--
	case x.ascending:
		i, _ = slices.BinarySearch(x.ids, id)
	default:
		i = x.positions[id]
		if !x.isAt(id, i) {
			i = x.search(id)
		}
	}
	if !x.isAt(id, i) {
		return nil
	}
	x.next = i + 1
	return x.structs[i]
}

// isAt reports whether the id is at position i.
func (x *entityIndex[T]) isAt(id uint64, i int) bool { return i < len(x.ids) && x.ids[i] == id }

// search finds the position of an id that is new or has moved, and updates the map. It returns
// len(x.ids) if the id is not in the list.
func (x *entityIndex[T]) search(id uint64) int {
	i := slices.Index(x.ids, id)
	if i < 0 {
		return len(x.ids)
	}
	x.misses++
	if x.positions == nil || x.misses > maxMisses {
		x.positions = make(map[uint64]int, len(x.ids))
		x.misses = 0
		for i, id := range x.ids {
			x.positions[id] = i
		}
	}
	x.positions[id] = i
	return i
}
