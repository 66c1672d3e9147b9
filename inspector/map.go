package inspector

import (
	"context"
	"fmt"
	"image"

	"github.com/ecsctl/ecsctl/internal/tui/link"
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

// selectAtCursor selects an entity in the cell that the cursor has moved to, once the occupants of
// that cell are known.
func (p *mapPane) selectAtCursor() {
	if !p.selectPending || p.occupants.Key != p.occupantsKey() {
		return
	}
	if under := p.occupants.Value.refs; len(under) > 0 && !under.has(p.selection.ref) {
		p.selectEntity(under[0])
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
	usesGuess := p.grid.x.equal(known.x) && p.grid.y.equal(known.y)
	if !p.axesChosen && !usesGuess {
		p.grid = grid{x: known.x, y: known.y}
		p.fitted = false
	}
}

func (p *mapPane) requestExtent() {
	g, known := p.grid, p.catalog.Value
	key := fmt.Sprint(g.x, g.y, p.refits)
	p.extent.Request(p.Monitor, key, func(ctx context.Context, conn repl.Conn) (extent, error) {
		return readExtent(ctx, conn, g, known)
	})
}

func (p *mapPane) requestChart() {
	g, view, known, filter := p.grid, p.view, p.catalog.Value, p.filter
	key := fmt.Sprint(g.key(), view, filter)
	p.chart.Request(p.Monitor, key, func(ctx context.Context, conn repl.Conn) (chart, error) {
		return readChart(ctx, conn, g, view, known, filter)
	})
}

func (p *mapPane) requestTerrain() {
	path := p.extent.Value.terrain
	p.terrain.Request(p.Monitor, path, func(ctx context.Context, conn repl.Conn) ([][]rune, error) {
		return readTerrain(ctx, conn, path)
	})
}

func (p *mapPane) requestMarker() {
	g, known, selected := p.grid, p.catalog.Value, p.selection.ref
	key := fmt.Sprint(g.x, g.y, selected.ID)
	p.marker.Request(p.Monitor, key, func(ctx context.Context, conn repl.Conn) (marker, error) {
		return readMarker(ctx, conn, g, known, selected)
	})
}

func (p *mapPane) requestOccupants() {
	g, cell := p.grid, p.cursor
	p.occupants.Request(p.Monitor, p.occupantsKey(), func(ctx context.Context, conn repl.Conn) (occupants, error) {
		return readOccupants(ctx, conn, g, cell)
	})
}

func (p *mapPane) occupantsKey() string { return fmt.Sprint(p.grid.key(), p.cursor) }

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
