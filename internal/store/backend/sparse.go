package backend

import "github.com/ecsctl/ecsctl/internal/store/column"

// Sparse is a table that can read a few rows for less than their page costs.
type Sparse interface {
	// Part returns a page n that is right for one field of the given rows, or nil if it has
	// none of them. That may be [column.Whole] or [NoField]. It is for a transaction that only reads.
	Part(n uint64, rows column.Mask, field int) *column.Page
}

// NoField asks [Sparse.Part] only which rows there are.
const NoField = column.Whole - 1
