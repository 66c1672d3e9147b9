package ark

import (
	"fmt"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// packID returns an entity's id, which has the generation in its upper half.
func packID(index, generation uint64) uint64 { return generation<<32 | index }

// unpackID is the inverse of [packID].
func unpackID(id uint64) (index, generation uint32) { return uint32(id), uint32(id >> 32) }

func (f *File) parseUint32(n node) (uint64, bool) {
	if !n.Is(jsondoc.Number) {
		return 0, false
	}
	v, err := strconv.ParseUint(n.Text(), 10, 32)
	return v, err == nil
}

// parsePair parses [index, generation].
func (f *File) parsePair(n node) (index, generation uint64, ok bool) {
	if !n.Is(jsondoc.Array) || n.Len() != 2 {
		return 0, 0, false
	}
	pair := n.Children()
	index, indexOK := f.parseUint32(pair[0])
	generation, generationOK := f.parseUint32(pair[1])
	return index, generation, indexOK && generationOK
}

// parseID parses a pair that refers to a living or dead entity of this save. It also accepts [0,0],
// which refers to no entity and gives 0.
func (f *File) parseID(n node) (uint64, bool) {
	index, generation, ok := f.parsePair(n)
	id := packID(index, generation)
	hasExisted := index >= f.reservedSlots && index < uint64(len(f.generations)) && generation <= f.generations[index]
	return id, ok && (id == 0 || hasExisted)
}

// parseEntity is like [File.parseID], but returns the entity in the world.
func (f *File) parseEntity(n node) (schema.Entity, bool) {
	id, ok := f.parseID(n)
	if !ok || id == 0 {
		return 0, ok
	}
	return f.ids.Handle(id), true
}

// isSurelyReference reports whether n, which parseEntity accepts, refers to an entity. A field that
// is always [0,0] is more likely to be a pair of numbers.
func (f *File) isSurelyReference(n node) bool {
	id, _ := f.parseID(n)
	return id != 0
}

// appendMentionedIDs appends every id that a value in n could refer to. A reference may be to a dead
// entity, whose id appears nowhere else.
func (f *File) appendMentionedIDs(ids []uint64, n node) []uint64 {
	if id, ok := f.parseID(n); ok && id != 0 {
		return append(ids, id)
	}
	for child := range n.All {
		if child != f.slots {
			ids = f.appendMentionedIDs(ids, child)
		}
	}
	return ids
}

// formatEntity returns e as the JSON pair [index,generation].
func (f *File) formatEntity(e schema.Entity) string {
	if e == 0 {
		return "[0,0]"
	}
	index, generation := unpackID(f.ids.ID(e))
	return fmt.Sprintf("[%d,%d]", index, generation)
}
