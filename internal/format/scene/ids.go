package scene

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

// A scene has the bits of each entity: a generation in the upper 32, and an index in the lower 32.
// Before Bevy 0.13, generations count from 0. From 0.13 to 0.16 they count from 1, and 0 does not load.
// From 0.17 on they count from 0 again, and the bits of the index are inverted.
const (
	indexMask       = math.MaxUint32
	firstGeneration = 1 << 32
	largeNumber     = 1 << 31 // the bits of every entity reach this from Bevy 0.13 on
)

// ids converts between the bits in a scene and the entities of the world.
type ids struct {
	*backend.RankedIDs
	inScene map[uint64]bool // the bits of the scene's entities
	// inverted is set if the indexes are inverted, as Bevy writes them from 0.17 on.
	inverted bool
	// generation holds the upper bits of a new entity.
	generation uint64
	// placeholder is the bits of Entity::PLACEHOLDER, which stands for no entity.
	placeholder uint64
}

// bitsOf returns the number that n holds, and reports whether that could be the bits of an entity.
func bitsOf(n *ron.Node) (bits uint64, ok bool) {
	if signed, ok := n.Value.(int64); ok {
		return uint64(signed), signed >= 0
	}
	bits, ok = n.Value.(uint64)
	return bits, ok
}

// newIDs infers the scheme of ids from the bits of a scene's entities. isOld is set for a scene from
// before Bevy 0.11, in which the id of an entity must fit in 32 bits.
func newIDs(entities []uint64, isOld bool) *ids {
	hasSmallIndex := func(bits uint64) bool { return bits&indexMask < largeNumber }
	hasNoGeneration := func(bits uint64) bool { return bits < firstGeneration }
	d := &ids{inScene: map[uint64]bool{}, placeholder: indexMask}
	switch {
	case len(entities) > 0 && !slices.ContainsFunc(entities, hasSmallIndex):
		d.inverted = true
		d.placeholder = 1
	case !isOld && !slices.ContainsFunc(entities, hasNoGeneration):
		d.generation = firstGeneration
		d.placeholder = firstGeneration | indexMask
	}
	for _, bits := range entities {
		d.inScene[bits] = true
	}
	return d
}

// rank gives a handle to each entity of the scene and to each reference. New entities get indexes above
// all of those, so that none takes over a reference to an entity outside the scene.
func (d *ids) rank(references []uint64) {
	for bits := range d.inScene {
		references = append(references, bits)
	}
	var all []uint64
	nextIndex := uint64(1)
	for _, bits := range references {
		id := d.flip(bits)
		all = append(all, id)
		if index := id & indexMask; index < largeNumber {
			nextIndex = max(nextIndex, index+1)
		}
	}
	d.RankedIDs = backend.NewRankedIDs(backend.Generations, all, d.generation|nextIndex)
}

// flip converts the bits of an entity to its id in the world, or the id to the bits.
func (d *ids) flip(n uint64) uint64 {
	if d.inverted {
		return n ^ indexMask
	}
	return n
}

// entity returns the entity that n refers to, or 0 for the placeholder.
func (d *ids) entity(n *ron.Node) schema.Entity {
	bits, _ := bitsOf(n)
	if bits == d.placeholder && !d.inScene[bits] {
		return 0
	}
	return d.Handle(d.flip(bits))
}

// bits is the inverse of entity.
func (d *ids) bits(e schema.Entity) uint64 {
	if e == 0 {
		return d.placeholder
	}
	return d.flip(d.ID(e))
}

// lookLikeReferences reports whether the numbers could all be entities, and one of them is an entity of
// the scene that is too large to be so by chance.
func (d *ids) lookLikeReferences(numbers []*ron.Node) bool {
	found := false
	for _, n := range numbers {
		bits, ok := bitsOf(n)
		if !ok || (bits < largeNumber && bits != d.placeholder && !d.inScene[bits]) {
			return false
		}
		// A mask with all of its bits set is the same number as the entity 0v0.
		found = found || (d.inScene[bits] && bits >= largeNumber && bits != indexMask)
	}
	return found
}
