package inspector

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/schema"
)

// maxAncestors is how many ancestors' positions the map adds to that of a child.
const maxAncestors = 8

// hierarchy says how to find the world position of a child, whose own position is relative to its
// parent. In the zero value, every position is a world position already.
type hierarchy struct {
	// parent is the field that holds an entity's parent.
	parent field
	// worldX and worldY hold the world position if the game computes it, as Bevy does in
	// GlobalTransform. Otherwise they are zero.
	worldX, worldY field
}

// guessHierarchy returns the hierarchy that applies to the position x, y.
func (c *catalog) guessHierarchy(x, y field) hierarchy {
	parents := c.parentFields()
	i := slices.IndexFunc(parents, func(f field) bool { return isParent(f) && c.ranks[f.component] > 0 })
	if i < 0 || isWorldPosition(x) {
		return hierarchy{}
	}
	return hierarchy{parent: parents[i], worldX: c.worldCounterpart(x), worldY: c.worldCounterpart(y)}
}

func isWorldPosition(f field) bool { return f.mentions("global", "world") }

// coordinateSpaces removes the words that say what a position is relative to.
var coordinateSpaces = strings.NewReplacer("global", "", "world", "", "local", "", "_", "")

// worldCounterpart returns the field that has the same path as local apart from a word such as
// "global". It returns the zero field if there is none.
func (c *catalog) worldCounterpart(local field) field {
	barePath := func(f field) string { return coordinateSpaces.Replace(strings.ToLower(f.selector)) }
	for _, f := range c.fieldsOfType(isNumeric) {
		if isWorldPosition(f) && barePath(f) == barePath(local) {
			return f
		}
	}
	return field{}
}

// position returns the code for the world coordinates of an entity expression.
func (g grid) position(entity string) (x, y link.Code) {
	return g.coordinate(entity, g.x, g.worldX), g.coordinate(entity, g.y, g.worldY)
}

// coordinate returns the code for one world coordinate of an entity expression.
func (h hierarchy) coordinate(entity string, local, world field) link.Code {
	if !h.parent.exists() {
		return local.of(entity)
	}
	if world.exists() {
		return link.Fill("(alive(%) ? (% ?? %) : %)", h.parent.of(entity), world.of(entity), local.of(entity), local.of(entity))
	}

	// The zero has the type of the coordinate, because kernels decline a mix of integers and floats.
	zero := link.Raw("0")
	if ofKind(schema.KindFloat)(local.typ) {
		zero = link.Raw("0.0")
	}
	offset := zero
	for depth := maxAncestors; depth > 0; depth-- {
		ancestor := entity + strings.Repeat(h.parent.selector, depth)
		offset = link.Fill("(% != nil ? (% ?? %) + % : %)", link.Raw(ancestor), local.of(ancestor), zero, offset, zero)
	}
	return link.Fill("(% + %)", local.of(entity), offset)
}
