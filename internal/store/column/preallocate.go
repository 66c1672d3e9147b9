package column

// PreallocateSnapshot adds a page to the pool that [Page.Snapshot] takes from. It writes to all of the
// page, so that the operating system maps the memory now. It is safe to call from any goroutine.
func (l *Layout) PreallocateSnapshot() {
	p := &Page{Layout: l, dense: true, vectors: l.newVectors(PageSize)}
	for _, v := range p.vectors {
		v.slice.Clear()
	}
	p.Release()
}
