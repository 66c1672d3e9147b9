package column

import "unsafe"

// prefetch asks for the cache line at every step of some bytes, and does not wait for them.
//
//go:noescape
func prefetch(from unsafe.Pointer, bytes, step uintptr)

//go:noescape
func prefetchRows(base unsafe.Pointer, stride uintptr, rows []uint16)
