package column

import "unsafe"

// prefetch starts loading one cache line every step bytes, over the given number of bytes.
// It does not wait for the loads.
//
//go:noescape
func prefetch(from unsafe.Pointer, bytes, step uintptr)

// prefetchRows starts loading the cache line at base+row*stride for each row.
//
//go:noescape
func prefetchRows(base unsafe.Pointer, stride uintptr, rows []uint16)
