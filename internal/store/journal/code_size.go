package journal

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file measures a world's stored code: script systems, functions, procedures and prefabs. The
// variables that such code captures can be as large as any component.

// Bytes estimates the memory that the system's source and captured variables take.
func (s *System) Bytes() int {
	if s.Script == nil {
		return 0
	}
	return s.Script.bytes()
}

// Bytes estimates the memory that the definition takes.
func (d *Definition) Bytes() int { return d.bytes() + objectBytes(d.Components) }

func (s *Script) bytes() int { return len(s.Source) + objectBytes(s.Vars) }

func objectBytes(o *schema.Object) int {
	if o == nil {
		return 0
	}
	return value.Size(o, math.MaxInt)
}

// codeChange returns the size of the stored code that only before has, and of that which only after has.
func codeChange(before, after *Meta) (removed, added int) {
	oldSystems, newSystems := differingParts(before.Systems, after.Systems)
	oldDefinitions, newDefinitions := differingParts(before.Definitions.All(), after.Definitions.All())
	return totalBytes(oldSystems) + totalBytes(oldDefinitions), totalBytes(newSystems) + totalBytes(newDefinitions)
}

// differingParts returns a and b without their common prefix and suffix.
func differingParts[T comparable](a, b []T) (restOfA, restOfB []T) {
	if len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) {
		return nil, nil // Nearly every transaction leaves the list alone, and pays only for this test.
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	return a, b
}

func totalBytes[T interface{ Bytes() int }](items []T) (total int) {
	for _, item := range items {
		total += item.Bytes()
	}
	return total
}
