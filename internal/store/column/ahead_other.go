//go:build !amd64

package column

import "unsafe"

func prefetch(unsafe.Pointer, uintptr, uintptr) {}

func prefetchRows(unsafe.Pointer, uintptr, []uint16) {}
