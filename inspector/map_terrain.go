package inspector

import (
	"context"
	"image"
	"slices"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// maxTerrainRows is the height of the tallest terrain that the map reads at each refresh.
const maxTerrainRows = 500

// floorTile is the usual character for empty floor. It is drawn fainter than the walls around it.
const floorTile = '.'

// findTerrain looks in the resources for a tile map, which the map pane draws under the entities.
// It returns the path and the size of the first one, or "" if there is none.
func findTerrain(ctx context.Context, conn repl.Conn, known catalog) (path string, size image.Point, err error) {
	for _, candidate := range known.stringListPaths() {
		tiles, err := readTerrain(ctx, conn, candidate)
		if err != nil {
			return "", image.Point{}, err
		}
		if isTileMap(tiles) {
			return candidate, image.Pt(len(tiles[0]), len(tiles)), nil
		}
	}
	return "", image.Point{}, nil
}

// isTileMap reports whether rows form a rectangle of at least 3 by 3 characters.
func isTileMap(rows [][]rune) bool {
	if len(rows) < 3 || len(rows[0]) < 3 {
		return false
	}
	return !slices.ContainsFunc(rows, func(row []rune) bool { return len(row) != len(rows[0]) })
}

// stringListPaths returns the paths of the resources, and fields of resources, that are lists of
// strings.
func (c *catalog) stringListPaths() (paths []string) {
	isStringList := func(t *schema.Type) bool {
		return ofKind(schema.KindList, schema.KindArray)(t) && t.Required().Elem.Kind == schema.KindString
	}
	for _, t := range c.tables {
		if !t.resource {
			continue
		}
		if isStringList(t.Type) {
			paths = append(paths, value.Root(t.Name))
		}
		if t.Type.Kind != schema.KindStruct {
			continue
		}
		for _, f := range t.Type.Fields {
			if isStringList(f.Type) {
				paths = append(paths, value.Root(t.Name)+value.Step(f.Name))
			}
		}
	}
	return paths
}

// readTerrain returns the rows of tiles at a path, or none if there are more than maxTerrainRows.
func readTerrain(ctx context.Context, conn repl.Conn, path string) (tiles [][]rune, err error) {
	list := link.Raw(path)
	rows, err := link.Eval[[]any](ctx, conn, link.Fill("len(%) <= % ? % : nil", list, maxTerrainRows, list))
	for _, row := range rows {
		if text := as[string](row); utf8.ValidString(text) {
			tiles = append(tiles, []rune(text))
		}
	}
	return tiles, err
}

func (p *mapPane) drawTerrain(c ui.Canvas) {
	if p.extent.Value.terrain == "" {
		return
	}
	for y := range c.H {
		row := make([]rune, c.W)
		for x := range row {
			row[x] = p.tileAt(p.view.Min.Add(image.Pt(x, y)))
		}
		c.Put(0, y, ui.Muted.Text(string(row)))
		for x, tile := range row {
			if tile == floorTile {
				c.Sub(ui.Rect(x, y, 1, 1)).Restyle(func(s *ui.Style) { s.Fg = ui.Faint })
			}
		}
	}
}

// tileAt returns the terrain's character for a cell. It returns a space outside the terrain, and a
// question mark for a character that is not one column wide.
func (p *mapPane) tileAt(cell image.Point) rune {
	tiles := p.terrain.Value
	x, y := p.grid.corner(cell)
	if x < 0 || y < 0 || int(y) >= len(tiles) || int(x) >= len(tiles[int(y)]) {
		return ' '
	}
	tile := tiles[int(y)][int(x)]
	if tile < ' ' || (tile > '~' && ui.Plain.Text(string(tile)).Width() != 1) {
		return '?'
	}
	return tile
}
