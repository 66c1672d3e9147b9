package inspector

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// mapPane plots entities by two numeric fields. Its points and rectangles are in cells of the grid.
type mapPane struct {
	*session
	grid       grid
	axesChosen bool            // the user picked the axes, so the catalog's guess does not apply
	view       image.Rectangle // the cells on the screen
	cursor     image.Point
	// ignoresParents is true if the user has said that a child's position is a world position.
	ignoresParents bool
	// hidden is the condition of the entities that the map leaves out, or nil. hiddenText is the filter
	// that the user typed for it.
	hidden     link.Code
	hiddenText string

	depth     link.Feed[int]
	extent    link.Feed[extent]
	chart     link.Feed[chart]
	terrain   link.Feed[[][]rune]
	marker    link.Feed[marker]
	occupants link.Feed[occupants]

	// fitted is true once the scale and the view have been chosen for the current axes.
	fitted bool
	// refits counts the times that the user has had the view fitted again.
	refits int
	// follow keeps the cursor on the selected entity.
	follow bool
	// selectPending is true from when the cursor moves until the entity under it is selected.
	selectPending bool
	// suspended is true while the pane reads nothing, because the world is large and the pane does
	// not have the focus.
	suspended bool
}

func newMapPane(s *session) *mapPane {
	p := &mapPane{session: s, follow: true}
	p.extent.OnUpdate = func(extent, string) { p.fit() }
	p.depth.LowPriority = true
	p.marker.OnUpdate = p.onMarker
	p.occupants.OnUpdate = func(occupants, string) { p.selectAtCursor() }
	return p
}

// onMarker moves the cursor to the selected entity if the map follows or drags that entity, or if
// the entity was just selected in another pane.
func (p *mapPane) onMarker(previous marker, _ string) {
	selectionChanged := previous.id != p.marker.Value.id
	underCursor := p.occupants.Value.refs.has(p.selection.ref)
	if p.follow || p.dragging() || (selectionChanged && !underCursor) {
		p.revealSelection()
	}
}

// selectAtCursor selects the entity that is drawn in the cell that the cursor has moved to, once the occupants of
// that cell are known.
func (p *mapPane) selectAtCursor() {
	if !p.selectPending || p.occupants.Key != p.occupantsKey() {
		return
	}
	if under := p.occupants.Value.refs; len(under) > 0 && !under.has(p.selection.ref) {
		drawn := p.chart.Value.cells[p.cursor].appearance.glyph.String()
		p.selectEntity(under[max(slices.Index(p.occupants.Value.glyphs, drawn), 0)])
	}
	p.selectPending = false
}

func (p *mapPane) sync(size image.Point) {
	p.syncAxes()
	p.resize(size)
	p.selectAtCursor()

	focused := p.focus == mapID
	if p.selectPending && focused {
		p.selectionPending = true
	}
	if !focused || p.dragged.ID != p.selection.ref.ID {
		p.stopDragging()
	}
	p.suspended = p.isLargeWorld() && !focused
	if p.suspended || !p.grid.x.exists() {
		return
	}

	if p.grid.sumsAncestors() {
		p.depth.Request(p.Monitor, p.grid.parent.selector, p.grid.readDepth)
		if !p.depth.Done() {
			return
		}
	}

	// The other reads depend on the scale, which is chosen from the extent.
	if !p.fitted {
		p.requestExtent()
		return
	}
	p.requestChart()
	if p.extent.Value.terrain != "" {
		p.requestTerrain()
	}
	if p.selection.ref.ID != "" {
		p.requestMarker()
	}
	if focused && (p.selectPending || !p.isLargeWorld()) {
		p.requestOccupants()
	}
}

// syncAxes uses the catalog's guess at the axes, unless the user has picked fields that still exist.
func (p *mapPane) syncAxes() {
	known := p.catalog.Value
	p.axesChosen = p.axesChosen && known.has(p.grid.x) && known.has(p.grid.y)
	if !p.axesChosen && !p.drawsPosition() {
		p.grid = grid{x: known.x, y: known.y}
		p.fitted = false
	}

	// Only a position is relative to a parent. Any other two numbers are drawn as they are.
	p.grid.hierarchy = hierarchy{}
	if p.drawsPosition() && !p.ignoresParents {
		p.grid.hierarchy = known.hierarchy
		p.grid.depth = min(p.depth.Value, maxAncestors)
	}
}

// drawsPosition reports whether the axes are the fields that the catalog takes for the position.
func (p *mapPane) drawsPosition() bool {
	return p.grid.x.equal(p.catalog.Value.x) && p.grid.y.equal(p.catalog.Value.y)
}

func (p *mapPane) requestExtent() {
	g, known, hidden := p.grid, p.catalog.Value, p.hidden
	key := fmt.Sprint(g.axesKey(), p.refits, hidden)
	p.extent.Request(p.Monitor, key, func(ctx context.Context, conn repl.Conn) (extent, error) {
		return readExtent(ctx, conn, g, known, hidden)
	})
}

// chartRequest describes the chart of a rectangle of cells.
func (p *mapPane) chartRequest(cells image.Rectangle) chartRequest {
	request := chartRequest{
		grid:     p.grid,
		view:     cells,
		glyph:    p.catalog.Value.glyph,
		color:    p.catalog.Value.color,
		filter:   p.filter,
		hidden:   p.hidden,
		expected: p.chart.Value.total,
	}
	if p.chart.Key == "" {
		request.expected = p.extent.Value.entities
	}
	return request
}

func (p *mapPane) requestChart() {
	request := p.chartRequest(p.view)
	p.chart.Request(p.Monitor, request.key(), request.read)
}

func (p *mapPane) requestTerrain() {
	path := p.extent.Value.terrain
	p.terrain.Request(p.Monitor, path, func(ctx context.Context, conn repl.Conn) ([][]rune, error) {
		return readTerrain(ctx, conn, path)
	})
}

func (p *mapPane) requestMarker() {
	g, known, selected := p.grid, p.catalog.Value, p.selection.ref
	key := fmt.Sprint(g.axesKey(), selected.ID)
	p.marker.Request(p.Monitor, key, func(ctx context.Context, conn repl.Conn) (marker, error) {
		return readMarker(ctx, conn, g, known, selected)
	})
}

func (p *mapPane) requestOccupants() {
	request := p.chartRequest(ui.Rect(p.cursor.X, p.cursor.Y, 1, 1))
	p.occupants.Request(p.Monitor, p.occupantsKey(), request.readOccupants)
}

func (p *mapPane) occupantsKey() string { return fmt.Sprint(p.grid.key(), p.cursor, p.hidden) }

// cursorOccupants returns the entities under the cursor, or none if they have not been read yet.
func (p *mapPane) cursorOccupants() occupants {
	if p.occupants.Key != p.occupantsKey() {
		return occupants{}
	}
	return p.occupants.Value
}

// selectedCell returns the cell of the selected entity, and whether that entity is on the map.
func (p *mapPane) selectedCell() (image.Point, bool) {
	selected := p.marker.Value
	if !selected.placed || !p.fitted || p.selection.ref.ID == "" {
		return image.Point{}, false
	}
	return p.grid.cell(selected.x, selected.y), true
}

// cursorCoordinates returns the world coordinates of the cursor. If the selected entity is under the
// cursor, they are that entity's exact coordinates.
func (p *mapPane) cursorCoordinates() (x, y float64) {
	if cell, ok := p.selectedCell(); ok && cell == p.cursor {
		return p.marker.Value.x, p.marker.Value.y
	}
	return p.grid.corner(p.cursor)
}

func (p *mapPane) dragging() bool { return p.dragged.ID != "" }

func (p *mapPane) stopDragging() { p.dragged = schema.Ref{} }
