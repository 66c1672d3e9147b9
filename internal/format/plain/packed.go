package plain

import "slices"

// indexWidths are the usual numbers of low bits that hold the index in an id that also packs a
// generation. For example, hecs uses 32, and EnTT uses 20.
var indexWidths = []int{32, 24, 20}

// packing returns the width of the index in ids that pack a generation, and an id above all the
// others whose index is unused. The width is 0 if the ids do not look packed.
func packing(ids []uint64) (width int, next uint64) {
	if len(ids) == 0 {
		return 0, 0
	}
	highest := slices.Max(ids)
	for _, width := range indexWidths {
		mask := uint64(1)<<width - 1
		var highestIndex uint64
		for _, id := range ids {
			highestIndex = max(highestIndex, id&mask)
		}
		// Indexes and generations count up from 0, so both are small, unlike the bits of a hash.
		generation := highest >> width
		if generation > 0 && generation < 1<<20 && highestIndex < mask/8 {
			return width, generation<<width | (highestIndex + 1)
		}
	}
	return 0, 0
}

// hasLowIndex reports whether some id has an index near 0. That tells packed ids from timestamps,
// whose low bits often pass the looser test of [packing]. The looser test is enough to choose a new
// id, which does no harm if the ids are not packed, but not to change how values are read.
func hasLowIndex(ids []uint64, width int) bool {
	const lowIndexes = 1 << 16
	mask := uint64(1)<<width - 1
	return slices.ContainsFunc(ids, func(id uint64) bool { return id&mask < lowIndexes })
}
