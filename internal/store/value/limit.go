package value

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// Limits on one value that a command builds or a file holds.
const (
	MaxDepth = 100     // levels of nesting
	MaxParts = 1 << 24 // lists, objects and scalars in total
	MaxText  = 1 << 26 // bytes of strings in total
)

// CheckLimits returns [ErrTooLarge] if v exceeds the limits. Values can share parts, so a few commands
// can build one that would take practically for ever to print or compare.
func CheckLimits(v any) error {
	var parts, text int
	var fits func(v any, depth int) bool
	all := func(items []any, depth int) bool {
		return depth < MaxDepth && !slices.ContainsFunc(items, func(item any) bool { return !fits(item, depth+1) })
	}
	fits = func(v any, depth int) bool {
		parts++
		if parts > MaxParts {
			return false
		}
		switch v := v.(type) {
		case string:
			text += len(v)
			return text <= MaxText
		case []any:
			return all(v, depth)
		case *schema.Object:
			return all(v.Keys, depth) && all(v.Values, depth)
		}
		return true
	}
	if !fits(v, 0) {
		return ErrTooLarge
	}
	return nil
}

// ErrTooLarge is the error for a value beyond the limits.
var ErrTooLarge = fmt.Errorf("the value is too large: the limits are %d parts, %d levels and %d MiB of text",
	MaxParts, MaxDepth, MaxText>>20)

// PartBytes is the estimated size of one item of a list or an object, without what it refers to.
const PartBytes = 24

// Content is like [Size], but counts only the text and the list items in v. It leaves out the
// scalars and the struct fields, which a page stores inline.
func Content(v any, limit int) (size int) {
	switch v := v.(type) {
	case string:
		return len(v)
	case []any:
		return Size(v, limit)
	case *schema.Object:
		const largestStruct = 64 // An object with more members is taken for a map.
		if len(v.Values) > largestStruct {
			return Size(v, limit)
		}
		for i := 0; i < len(v.Values) && size <= limit; i++ {
			size += Content(v.Values[i], limit-size)
		}
	}
	return size
}

// Size estimates the bytes that v would take if none of its parts were shared. It stops counting
// soon after the total exceeds limit.
func Size(v any, limit int) int {
	size := PartBytes
	all := func(items []any) {
		for i := 0; i < len(items) && size <= limit; i++ {
			size += Size(items[i], limit-size)
		}
	}
	switch v := v.(type) {
	case string:
		size += len(v)
	case schema.Opaque:
		size += len(v.Text)
	case schema.Ref:
		size += len(v.ID) + len(v.Name)
	case []any:
		all(v)
	case *schema.Object:
		all(v.Keys)
		all(v.Values)
	}
	return size
}
