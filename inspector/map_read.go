package inspector

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// extent is the bounding box of the entities and the terrain, in world coordinates.
type extent struct {
	left, top, right, bottom float64
	// terrain is the path of a resource's list of strings that looks like a tile map, or "".
	terrain string
	// tiled is true if the world looks like a level of tiles: it has terrain, or most of its
	// entities, and at least minTiles, have whole coordinates.
	tiled bool
	// entities is the number of entities that have a position.
	entities int64
}

const minTiles = 30

// readExtent measures the world along the axes of g. It looks for terrain only if those axes are the
// catalog's guess at the position, and are integers.
func readExtent(ctx context.Context, conn repl.Conn, g grid, known catalog, hidden link.Code) (extent, error) {
	x, y := g.position("self")
	bounds := link.Fill("min(%), min(%), max(%), max(%)", x, y, x, y)
	isWhole := link.Fill("floor(%) == % && floor(%) == %", x, x, y, y)
	inRange := link.Fill("abs(%) < % && abs(%) < %", x, maxCoordinate, y, maxCoordinate)
	query := link.Fill("select %, count(), count(%) where %", bounds, isWhole, excluding(inRange, hidden))
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{}, query)
	if err != nil || len(rows.Rows) == 0 {
		return extent{}, err
	}

	var out extent
	row := rows.Rows[0]
	out.left, _ = number(row[0])
	out.top, _ = number(row[1])
	out.right, _ = number(row[2])
	out.bottom, _ = number(row[3])
	out.entities = as[int64](row[4])
	onTiles := as[int64](row[5])
	out.tiled = onTiles >= minTiles && 2*onTiles > out.entities
	if !g.isInteger() || !g.x.equal(known.x) || !g.y.equal(known.y) {
		return out, nil
	}

	path, size, err := findTerrain(ctx, conn, known)
	if path == "" {
		return out, err
	}
	return extent{
		left:     min(out.left, 0),
		top:      min(out.top, 0),
		right:    max(out.right, float64(size.X-1)),
		bottom:   max(out.bottom, float64(size.Y-1)),
		terrain:  path,
		tiled:    true,
		entities: out.entities,
	}, nil
}

// marker is the position and the glyph of the selected entity.
type marker struct {
	id     string
	x, y   float64
	placed bool // the entity has both coordinates
	glyph  ui.Line
}

func readMarker(ctx context.Context, conn repl.Conn, g grid, known catalog, e schema.Ref) (marker, error) {
	xCode, yCode := g.position("#")
	fields := link.List(", ", xCode, yCode, known.glyph.of("#"), known.color.of("#"))
	values, err := link.Eval[[]any](ctx, conn, link.Fill("map([%], [%])[0]", e, fields))
	if err != nil {
		return marker{}, err
	}
	x, hasX := number(values[0])
	y, hasY := number(values[1])
	return marker{id: e.ID, x: x, y: y, placed: hasX && hasY, glyph: glyphOf(values[2], values[3])}, nil
}

// occupants lists the entities in a cell.
type occupants struct {
	refs refs // at most maxOccupants of them
	// glyphs holds the text of the glyph of each of refs.
	glyphs []string
	total  int
}

const maxOccupants = 100

// readOccupants reads the entities in the view of r, which is one cell.
func (r chartRequest) readOccupants(ctx context.Context, conn repl.Conn) (occupants, error) {
	query := link.Fill("select self, % where %", r.glyph.of("self"), r.inView())
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{Rows: maxOccupants}, query)
	out := occupants{refs: firstColumnRefs(rows), total: rows.Total}
	for _, row := range rows.Rows {
		out.glyphs = append(out.glyphs, glyphOf(row[1], nil).String())
	}
	return out, err
}
