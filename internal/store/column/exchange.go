package column

import (
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// columnBytes is the size of the columns that package simd works on.
const columnBytes = simd.Rows * 8

// CanExchange reports whether a part can be written by one of the Exchange functions of package
// simd. The part must be a whole column of 64-bit values, in a layout that has dense snapshots.
func (l *Layout) CanExchange(part *Part) bool {
	return simd.Enabled && part.size == 8 && part.stride == 8 && l.PointerFree() && !l.Resource
}

// SnapshotExcept returns a dense snapshot of the dense page p, in which the given parts are not yet
// filled in. The caller must fill them in, and set Present. [Layout.CanExchange] must hold for each
// part.
func (p *Page) SnapshotExcept(parts []*Part) *Page {
	l := p.Layout
	out, ok := l.snapshotPool.Get().(*Page)
	if !ok {
		out = &Page{Layout: l, dense: true, vectors: l.newVectors(PageSize)}
	}
	out.N = p.N
	for i := range l.columns {
		if !slices.ContainsFunc(parts, func(part *Part) bool { return part.column == i }) {
			l.columns[i].copyToSnapshot(out.vectors[i], p.vectors[i])
		}
	}
	return out
}

// copyToSnapshot copies a whole dense column that has no pointers. A snapshot is seldom read soon,
// so the copy bypasses the CPU cache where it can.
func (c *columnType) copyToSnapshot(dst, src vector) {
	if !simd.Enabled || c.size%8 != 0 || uintptr(dst.base)%32 != 0 {
		c.copy(dst, 0, src, 0, PageSize, false)
		return
	}
	for offset := uintptr(0); offset < c.size*PageSize; offset += columnBytes {
		from := simd.Column(unsafe.Add(src.base, offset), nil)
		simd.Stream(unsafe.Add(dst.base, offset), &from)
	}
	simd.Fence()
}
