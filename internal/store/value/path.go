package value

import (
	"strconv"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// Step formats one step of a path: .name, ["odd name"] or [3].
func Step(key any) string {
	if name, ok := key.(string); ok {
		return names.Member(name)
	}
	return "[" + schema.Format(key) + "]"
}

// Root formats the start of a path: the component's name, or self["odd name"] if the name needs
// quotes.
func Root(component string) string {
	if names.Bare(component) {
		return component
	}
	return "self[" + strconv.Quote(component) + "]"
}
