package backend

import "github.com/ecsctl/ecsctl/internal/column"

// Sparse is a table that can read a few rows for less than their page costs.
type Sparse interface {
	// Part returns a page n that is right for the given rows, or nil if it has
	// none of them. It is for a transaction that only reads.
	Part(n uint64, rows column.Mask) *column.Page
}
