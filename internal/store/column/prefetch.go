package column

import "unsafe"

const (
	cacheLine  = 64
	memoryPage = 4096
)

// Link records which page a scan reads after p, for use by [Page.ReadAhead]. next may be nil.
func (p *Page) Link(next *Page) { p.next = next }

// ReadAhead starts loading a part of the following pages into the CPU cache. The part must have a
// Kind. The CPU cannot predict where the next page lies in memory, so without this hint a scan
// would spend most of its time waiting.
//
// If the next page is dense, ReadAhead returns the part's values in that page. The caller should
// load them gradually with [Strided.Prefetch] while it works on p.
func (p *Page) ReadAhead(part *Part) Strided {
	next := p.next
	if next == nil || next.vectors == nil {
		return Strided{}
	}

	// Load the headers that the next two calls will need.
	if second := next.next; second != nil && second.vectors != nil {
		prefetch(unsafe.Pointer(&second.vectors[part.column].base), 1, cacheLine)
		if second.next != nil {
			prefetch(unsafe.Pointer(second.next), unsafe.Sizeof(*p)+cacheLine/2, cacheLine)
		}
	}

	values := next.Strided(part)
	if !next.dense {
		values.Prefetch(0, next.Present.Count())
		return Strided{}
	}

	// Touch each page of memory, so that its address is translated in time. That only slows a scan
	// down if the values follow those of p.
	bytes := PageSize * values.Stride
	if !p.dense || uintptr(p.Strided(part).Base)+bytes != uintptr(values.Base) {
		prefetch(values.Base, min(bytes, 8*memoryPage), memoryPage)
	}
	return values
}

// ReadRowsAhead is [Page.ReadAhead] for a loop over whole Go values.
func (p *Page) ReadRowsAhead() Strided {
	if p.Layout.Go == nil {
		return Strided{}
	}
	return p.ReadAhead(&Part{stride: p.Layout.columns[0].size})
}

// Prefetch starts loading n values, from index first on, into the CPU cache. It does not wait for
// them. It does nothing if the stride is zero.
func (s Strided) Prefetch(first, n int) {
	if s.Stride != 0 {
		prefetch(unsafe.Add(s.Base, uintptr(first)*s.Stride), uintptr(n)*s.Stride, max(s.Stride, cacheLine))
	}
}

// PrefetchRows is like [Strided.Prefetch], for values at scattered indexes.
func (s Strided) PrefetchRows(rows []uint16) {
	if s.Stride != 0 {
		prefetchRows(s.Base, s.Stride, rows)
	}
}
