package column

import (
	"sync"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// minCompressRows is the number of rows from which a vector loop packs a column faster than a loop
// over those rows.
const minCompressRows = PageSize / 8

// compressPool holds the scratch columns of compress. The vector loop writes beyond its last row, so
// it cannot write straight into a packed column.
var compressPool = sync.Pool{New: func() any { return new([PageSize]uint64) }}

// compress copies the given rows of the dense column src into the packed column dst, which has room
// for exactly those. It reports whether it could do so with a vector loop, and otherwise does nothing.
func (c *columnType) compress(dst, src vector, rows *Mask) bool {
	count := dst.slice.Len()
	if !simd.Enabled || !c.pointerFree || c.size != 8 || count < minCompressRows || count == PageSize {
		return false
	}
	scratch := compressPool.Get().(*[PageSize]uint64)
	defer compressPool.Put(scratch)
	simd.Compress(scratch, src.base, (*simd.Bits)(rows))
	copy(c.bytes(dst, 0, count), unsafe.Slice((*byte)(unsafe.Pointer(scratch)), 8*count))
	return true
}
