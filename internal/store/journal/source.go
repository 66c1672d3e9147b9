package journal

import (
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// Source is a line of a game that wrote one component of some entities.
type Source struct {
	// Line is "FILE:LINE".
	Line      string
	Component string
	Entities  []schema.Entity
}

func (s Source) estimateBytes() int {
	return int(unsafe.Sizeof(s)) + len(s.Line) + cap(s.Entities)*int(unsafe.Sizeof(schema.Entity(0)))
}

// SourceOf returns the line that wrote an entity's component in e, or "" if that is not known.
func (e *Entry) SourceOf(component string, entity schema.Entity) string {
	for _, source := range e.Sources {
		if source.Component == component && slices.Contains(source.Entities, entity) {
			return source.Line
		}
	}
	return ""
}
