//go:build !amd64

package column

import "unsafe"

// Prefetching is only a hint, and it is implemented only for amd64.

func prefetch(unsafe.Pointer, uintptr, uintptr) {}

func prefetchRows(unsafe.Pointer, uintptr, []uint16) {}
