package inspector

import (
	"context"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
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
	// depth is how many ancestors' positions are added if there is no worldX. It is measured, because
	// each ancestor makes the map's queries slower to compile.
	depth int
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
	terms := []link.Code{local.of(entity)}
	for generations := 1; generations <= h.depth; generations++ {
		terms = append(terms, link.Fill("(% ?? %)", local.of(h.ancestor(entity, generations)), zero))
	}
	return link.Fill("(%)", link.List(" + ", terms...))
}

// ancestor returns the expression for an entity's parent, its grandparent, and so on.
func (h hierarchy) ancestor(entity string, generations int) string {
	return entity + strings.Repeat(h.parent.selector, generations)
}

// sumsAncestors reports whether the map must compute the world position of a child itself.
func (h hierarchy) sumsAncestors() bool { return h.parent.exists() && !h.worldX.exists() }

// readDepth returns the most ancestors that any entity has, up to one more than maxAncestors.
func (h hierarchy) readDepth(ctx context.Context, conn repl.Conn) (depth int, err error) {
	var counts []link.Code
	for generations := 1; generations <= maxAncestors+1; generations++ {
		counts = append(counts, link.Raw("count("+h.ancestor("self", generations)+" != nil)"))
	}
	query := link.Fill("select % where % != nil", link.List(", ", counts...), h.parent.of("self"))
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{}, query)
	if err != nil || len(rows.Rows) == 0 {
		return 0, err
	}
	for _, count := range rows.Rows[0] {
		if as[int64](count) > 0 {
			depth++
		}
	}
	return depth, nil
}
