package column

import "unsafe"

const (
	cacheLine  = 64
	memoryPage = 4096
)

// Link says which page a scan reads after p, for [Page.ReadAhead]. next may be nil.
func (p *Page) Link(next *Page) { p.next = next }

// ReadAhead has the processor find its way to a part that has a Kind in the next pages. It cannot
// guess where they lie, and a scan would spend most of its time waiting. If the next
// page is dense, ReadAhead returns the part there, to [Strip.Fetch] bit by bit while this one is worked on.
func (p *Page) ReadAhead(part *Part) Strided {
	next := p.next
	if next == nil || next.vectors == nil {
		return Strided{}
	}
	if second := next.next; second != nil && second.vectors != nil {
		prefetch(unsafe.Pointer(&second.vectors[part.lane].base), 1, cacheLine)
		if second.next != nil {
			prefetch(unsafe.Pointer(second.next), unsafe.Sizeof(*p)+cacheLine/2, cacheLine)
		}
	}
	strip := next.Strided(part)
	if !next.dense {
		strip.Prefetch(0, next.Present.Count())
		return Strided{}
	}
	prefetch(strip.Base, min(PageSize*strip.Stride, 8*memoryPage), memoryPage)
	return strip
}

// ReadRowsAhead is [Page.ReadAhead] for a loop over whole Go values.
func (p *Page) ReadRowsAhead() Strided {
	if p.Layout.Go == nil {
		return Strided{}
	}
	return p.ReadAhead(&Part{stride: p.Layout.lanes[0].size})
}

// Prefetch has the processor load n values into its cache, and does not wait for it. The zero strip has none.
func (s Strided) Prefetch(first, n int) {
	if s.Stride != 0 {
		prefetch(unsafe.Add(s.Base, uintptr(first)*s.Stride), uintptr(n)*s.Stride, max(s.Stride, cacheLine))
	}
}

// PrefetchRows is [Strip.Fetch] for scattered values.
func (s Strided) PrefetchRows(rows []uint16) {
	if s.Stride != 0 {
		prefetchRows(s.Base, s.Stride, rows)
	}
}
