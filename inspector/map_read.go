package inspector

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// maxCoordinate bounds coordinates and cells, so that they convert exactly.
const maxCoordinate = 1e15

// grid cuts the plane of two fields into cells, each of which is one character.
type grid struct {
	x, y field
	// width and height are those of a cell. If y grows upwards, height is negative.
	width, height float64
}

func (g grid) key() string { return fmt.Sprint(g.x, g.y, g.width, g.height) }

// isInteger reports whether the entities stand on tiles.
func (g grid) isInteger() bool {
	return !ofKind(schema.KindFloat)(g.x.typ) && !ofKind(schema.KindFloat)(g.y.typ)
}

func (g grid) cell(x, y float64) image.Point {
	cut := func(f float64) int { return int(min(max(math.Floor(f), -maxCoordinate), maxCoordinate)) }
	return image.Pt(cut(x/g.width), cut(y/g.height))
}

func (g grid) corner(cell image.Point) (x, y float64) {
	return float64(cell.X)*g.width + 0, float64(cell.Y)*g.height + 0 // adding 0 clears the sign of -0
}

// within is the condition that an entity lies in some cells.
func (g grid) within(r image.Rectangle) link.Code {
	axis := func(f field, size float64, from, to int) link.Code {
		return link.Fill("% / % >= % && % / % < %", f.of("self"), size, from, f.of("self"), size, to)
	}
	return link.List(" && ", axis(g.x, g.width, r.Min.X, r.Max.X), axis(g.y, g.height, r.Min.Y, r.Max.Y))
}

// chart is what the cells in view hold.
type chart struct {
	grid  grid
	cells map[image.Point]cellSummary
}

type cellSummary struct {
	count, matches int64
	glyph          ui.Line // the greatest of them
}

// readChart has the world sum up each cell, so that the reply is no larger than the screen.
func readChart(ctx context.Context, conn repl.Conn, g grid, view image.Rectangle, known catalog, filter link.Code) (chart, error) {
	if filter == nil {
		filter = link.Raw("false")
	}
	some := func(f field) link.Code {
		if !f.exists() {
			return link.Raw("nil")
		}
		return link.Fill("max(toJSON(%))", f.of("self"))
	}
	rows, err := link.Read[repl.Rows](ctx, conn, link.Window{}, link.Fill(
		"select floor(% / %), floor(% / %), count(), count(%), fromJSON(%), fromJSON(%) where % group by 1, 2",
		g.x.of("self"), g.width, g.y.of("self"), g.height, filter, some(known.glyph), some(known.color), g.within(view)))
	out := chart{g, map[image.Point]cellSummary{}}
	for _, row := range rows.Rows {
		x, _ := number(row[0])
		y, _ := number(row[1])
		at := image.Pt(int(x), int(y))
		was := out.cells[at] // 0 and -0 may be two groups
		out.cells[at] = cellSummary{was.count + as[int64](row[2]), was.matches + as[int64](row[3]), glyphOf(row[4], row[5])}
	}
	return out, err
}

// extent is the part of the plane that is in use.
type extent struct {
	left, top, right, bottom float64
	// terrain is the path of a resource's list of strings that looks like the tiles under the entities.
	terrain string
	// tiled means that many entities stand on whole numbers, and most of all, as the blocks of a level do.
	tiled bool
}

func readExtent(ctx context.Context, conn repl.Conn, g grid, known catalog) (out extent, err error) {
	x, y := g.x.of("self"), g.y.of("self")
	rows, err := link.Read[repl.Rows](ctx, conn, link.Window{}, link.Fill(
		"select min(%), min(%), max(%), max(%), count(), count(floor(%) == % && floor(%) == %) where abs(%) < % && abs(%) < %",
		x, y, x, y, x, x, y, y, x, maxCoordinate, y, maxCoordinate))
	if err != nil || len(rows.Rows) == 0 {
		return out, err
	}
	for i, edge := range []*float64{&out.left, &out.top, &out.right, &out.bottom} {
		*edge, _ = number(rows.Rows[0][i])
	}
	const many = 30
	all, onTiles := as[int64](rows.Rows[0][4]), as[int64](rows.Rows[0][5])
	out.tiled = onTiles >= many && 2*onTiles > all
	if !g.isInteger() || g.x.selector != known.x.selector || g.y.selector != known.y.selector {
		return out, nil
	}
	for _, path := range known.textGrids() {
		tiles, err := readTerrain(ctx, conn, path)
		if err != nil {
			return out, err
		}
		if len(tiles) > 2 && len(tiles[0]) > 2 && !slices.ContainsFunc(tiles, func(row []rune) bool { return len(row) != len(tiles[0]) }) {
			return extent{min(out.left, 0), min(out.top, 0), max(out.right, float64(len(tiles[0])-1)), max(out.bottom, float64(len(tiles)-1)), path, true}, nil
		}
	}
	return out, nil
}

// textGrids returns the paths of the lists of strings in resources.
func (c *catalog) textGrids() (paths []string) {
	for _, t := range c.tables {
		isGrid := func(typ *schema.Type) bool {
			return t.resource && ofKind(schema.KindList, schema.KindArray)(typ) && typ.Required().Elem.Kind == schema.KindString
		}
		if isGrid(t.Type) {
			paths = append(paths, value.Root(t.Name))
		}
		for _, f := range t.Type.Fields {
			if t.Type.Kind == schema.KindStruct && isGrid(f.Type) {
				paths = append(paths, value.Root(t.Name)+value.Step(f.Name))
			}
		}
	}
	return paths
}

// readTerrain returns rows of tiles, or none if there are too many to read at each refresh.
func readTerrain(ctx context.Context, conn repl.Conn, path string) (tiles [][]rune, err error) {
	const most = 500
	rows, err := link.Eval[[]any](ctx, conn, link.Fill("len(%) <= % ? % : nil", link.Raw(path), most, link.Raw(path)))
	for _, row := range rows {
		if text := as[string](row); utf8.ValidString(text) {
			tiles = append(tiles, []rune(text))
		}
	}
	return tiles, err
}

// marker is where the selected entity is.
type marker struct {
	id     string
	x, y   float64
	placed bool
	glyph  ui.Line
}

func readMarker(ctx context.Context, conn repl.Conn, g grid, known catalog, e schema.Ref) (marker, error) {
	values, err := link.Eval[[]any](ctx, conn, link.Fill("map([%], [%, %, %, %])[0]", e, g.x.of("#"), g.y.of("#"), known.glyph.of("#"), known.color.of("#")))
	if err != nil {
		return marker{}, err
	}
	x, hasX := number(values[0])
	y, hasY := number(values[1])
	return marker{e.ID, x, y, hasX && hasY, glyphOf(values[2], values[3])}, nil
}

// occupants is the first few entities in a cell.
type occupants struct {
	refs  refs
	total int
}

func readOccupants(ctx context.Context, conn repl.Conn, g grid, cell image.Point) (out occupants, err error) {
	rows, err := link.Read[repl.Rows](ctx, conn, link.Window{Rows: 100}, link.Fill("select self where %", g.within(ui.Rect(cell.X, cell.Y, 1, 1))))
	for _, row := range rows.Rows {
		out.refs = append(out.refs, as[schema.Ref](row[0]))
	}
	out.total = rows.Total
	return out, err
}
