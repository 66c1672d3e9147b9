package inspector

import (
	"context"
	"image"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// chart holds a summary of each occupied cell in view.
type chart struct {
	grid  grid // the grid that the chart was read for
	cells map[image.Point]cellSummary
}

// cellSummary describes the entities in one cell.
type cellSummary struct {
	count   int64
	matches int64   // how many of the entities meet the filter
	glyph   ui.Line // if the entities differ, the character and the colour that sort last
}

// readChart has the world group the entities in view by cell, so that the reply is no larger than
// the screen. The filter may be nil.
func readChart(
	ctx context.Context, conn repl.Conn, g grid, view image.Rectangle, known catalog, filter link.Code,
) (chart, error) {
	if filter == nil {
		filter = link.Raw("false")
	}
	// greatest picks one value of a field from a group. It compares JSON, so any type will do.
	greatest := func(f field) link.Code {
		if !f.exists() {
			return link.Raw("fromJSON(nil)")
		}
		return link.Fill("fromJSON(max(toJSON(%)))", f.of("self"))
	}
	columns := link.List(", ",
		link.Fill("floor(% / %)", g.x.of("self"), g.width),
		link.Fill("floor(% / %)", g.y.of("self"), g.height),
		link.Raw("count()"),
		link.Fill("count(%)", filter),
		greatest(known.glyph),
		greatest(known.color))
	query := link.Fill("select % where % group by 1, 2", columns, g.within(view))
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{}, query)

	out := chart{grid: g, cells: map[image.Point]cellSummary{}}
	for _, row := range rows.Rows {
		x, _ := number(row[0])
		y, _ := number(row[1])
		cell := image.Pt(int(x), int(y))

		// A cell can have several rows, because 0 and -0 may be separate groups.
		summary := out.cells[cell]
		summary.count += as[int64](row[2])
		summary.matches += as[int64](row[3])
		summary.glyph = glyphOf(row[4], row[5])
		out.cells[cell] = summary
	}
	return out, err
}

// extent is the bounding box of the entities and the terrain, in world coordinates.
type extent struct {
	left, top, right, bottom float64
	// terrain is the path of a resource's list of strings that looks like a tile map, or "".
	terrain string
	// tiled is true if the world looks like a level of tiles: it has terrain, or most of its
	// entities, and at least minTiles, have whole coordinates.
	tiled bool
}

const minTiles = 30

// readExtent measures the world along the axes of g. It looks for terrain only if those axes are the
// catalog's guess at the position, and are integers.
func readExtent(ctx context.Context, conn repl.Conn, g grid, known catalog) (extent, error) {
	x, y := g.x.of("self"), g.y.of("self")
	bounds := link.Fill("min(%), min(%), max(%), max(%)", x, y, x, y)
	isWhole := link.Fill("floor(%) == % && floor(%) == %", x, x, y, y)
	inRange := link.Fill("abs(%) < % && abs(%) < %", x, maxCoordinate, y, maxCoordinate)
	query := link.Fill("select %, count(), count(%) where %", bounds, isWhole, inRange)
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
	total, onTiles := as[int64](row[4]), as[int64](row[5])
	out.tiled = onTiles >= minTiles && 2*onTiles > total
	if !g.isInteger() || !g.x.equal(known.x) || !g.y.equal(known.y) {
		return out, nil
	}

	path, size, err := findTerrain(ctx, conn, known)
	if path == "" {
		return out, err
	}
	return extent{
		left:    min(out.left, 0),
		top:     min(out.top, 0),
		right:   max(out.right, float64(size.X-1)),
		bottom:  max(out.bottom, float64(size.Y-1)),
		terrain: path,
		tiled:   true,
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
	fields := link.List(", ", g.x.of("#"), g.y.of("#"), known.glyph.of("#"), known.color.of("#"))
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
	refs  refs // at most maxOccupants of them
	total int
}

const maxOccupants = 100

func readOccupants(ctx context.Context, conn repl.Conn, g grid, cell image.Point) (occupants, error) {
	query := link.Fill("select self where %", g.within(ui.Rect(cell.X, cell.Y, 1, 1)))
	rows, err := link.Scan[repl.Rows](ctx, conn, link.Window{Rows: maxOccupants}, query)
	return occupants{refs: firstColumnRefs(rows), total: rows.Total}, err
}
