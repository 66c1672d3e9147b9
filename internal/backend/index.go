package backend

// Indexer is a backend that can index a field, which a path of indexes into nested structs names.
type Indexer interface {
	// SetIndex makes or drops an index, and reports whether that changed anything.
	SetIndex(t Table, path []int, on bool) (changed bool, err error)
	Indexes(t Table) (paths [][]int)
}
