package inspector

import (
	"image"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// paneID is a pane. Its key is the digit after it.
type paneID int

const (
	entitiesID paneID = iota
	mapID
	schemaID
	entityID
	systemsID
	changesID
	watchesID
	logID
	timelineID
	paneCount
)

var paneNames = [paneCount]string{"Entities", "Map", "Schema", "Entity", "Systems", "Changes", "Watches", "Log", "Timeline"}

// slot is a place on the screen that some panes share as tabs.
type slot struct {
	image.Rectangle
	panes []paneID
}

// bare reports whether s is a single row, with no room for a frame.
func (s slot) bare() bool { return s.Dy() == 1 }

// inside returns where the pane draws.
func (s slot) inside() image.Rectangle {
	if s.bare() {
		return s.Rectangle
	}
	return ui.Rect(s.Min.X+1, s.Min.Y+1, s.Dx()-2, s.Dy()-2)
}

// body is the screen without its heading, its message and its hints.
func body(size image.Point) image.Rectangle { return ui.Rect(0, 1, size.X, size.Y-3) }

// arrange divides a screen among the panes. Zoomed, or on a tiny screen, all share one slot.
func arrange(size image.Point, zoomed bool) []slot {
	all := body(size)
	if zoomed || size.X < 64 || size.Y < 18 {
		return []slot{{all, []paneID{entitiesID, mapID, schemaID, entityID, systemsID, changesID, watchesID, logID, timelineID}}}
	}
	timeline, all := splitRows(all, 1)
	if size.X < 120 || size.Y < 34 {
		left, right := splitColumns(all, all.Dx()*58/100)
		top, bottom := splitRows(left, left.Dy()*58/100)
		return []slot{
			{top, []paneID{entitiesID, mapID, schemaID}},
			{right, []paneID{entityID}},
			{bottom, []paneID{systemsID, changesID, watchesID, logID}},
			{timeline, []paneID{timelineID}},
		}
	}
	left, right := splitColumns(all, all.Dx()-min(all.Dx()*26/100, 60))
	top, left := splitRows(left, left.Dy()*53/100)
	middle, bottom := splitRows(left, left.Dy()*56/100)
	entities, chart := splitColumns(top, top.Dx()*42/100)
	systems, middle := splitColumns(middle, entities.Dx())
	log, watches := splitColumns(bottom, bottom.Dx()*62/100)
	return []slot{
		{entities, []paneID{entitiesID, schemaID}},
		{chart, []paneID{mapID}},
		{right, []paneID{entityID}},
		{systems, []paneID{systemsID}},
		{middle, []paneID{changesID}},
		{watches, []paneID{watchesID}},
		{log, []paneID{logID}},
		{timeline, []paneID{timelineID}},
	}
}

func splitRows(r image.Rectangle, rows int) (top, bottom image.Rectangle) {
	top, bottom = r, r
	top.Max.Y, bottom.Min.Y = r.Min.Y+rows, r.Min.Y+rows
	return top, bottom
}

func splitColumns(r image.Rectangle, columns int) (left, right image.Rectangle) {
	left, right = r, r
	left.Max.X, right.Min.X = r.Min.X+columns, r.Min.X+columns
	return left, right
}
