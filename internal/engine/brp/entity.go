package brp

import (
	"maps"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/store/backend"
)

// An entity id has a generation in its upper 32 bits and an index in its lower 32. On the wire,
// Bevy inverts the bits of the index.
const indexMask = 0xffffffff

// placeholderEntity is the wire id that Bevy uses for no entity.
const placeholderEntity = 1

// idFormat writes and orders ids as Bevy does, such as 5v1.
var idFormat = backend.Generations

func toWireID(id uint64) uint64 { return id ^ indexMask }

func fromWireID(wireID uint64) uint64 { return wireID ^ indexMask }

// parseWireID returns the wire id in a JSON value, and whether the value is one.
func parseWireID(raw any) (wireID uint64, ok bool) {
	wireID, err := strconv.ParseUint(numberText(raw), 10, 64)
	return wireID, err == nil
}

// sortIDs sorts ids in place in the order of idFormat, and removes duplicates.
func sortIDs(ids []uint64) []uint64 {
	slices.SortFunc(ids, idFormat.Compare)
	return slices.Compact(ids)
}

// containsID reports whether id is in a result of sortIDs.
func containsID(sorted []uint64, id uint64) bool {
	_, found := slices.BinarySearchFunc(sorted, id, idFormat.Compare)
	return found
}

func sortedKeys[V any](m map[uint64]V) []uint64 { return slices.Sorted(maps.Keys(m)) }
