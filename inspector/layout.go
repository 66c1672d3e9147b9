package inspector

import (
	"image"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// paneID identifies a pane. The digit key that focuses a pane is its ID plus one.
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

var paneNames = [paneCount]string{
	entitiesID: "Entities",
	mapID:      "Map",
	schemaID:   "Schema",
	entityID:   "Entity",
	systemsID:  "Systems",
	changesID:  "Changes",
	watchesID:  "Watches",
	logID:      "Log",
	timelineID: "Timeline",
}

// slot is a rectangle of the screen that one or more panes share as tabs.
type slot struct {
	image.Rectangle
	panes []paneID
}

func newSlot(area image.Rectangle, panes ...paneID) slot { return slot{area, panes} }

// bare reports whether s is a single row, which has no room for a border.
func (s slot) bare() bool { return s.Dy() == 1 }

// inside returns the part of s in which its pane draws.
func (s slot) inside() image.Rectangle {
	if s.bare() {
		return s.Rectangle
	}
	return ui.Rect(s.Min.X+1, s.Min.Y+1, s.Dx()-borderSize, s.Dy()-borderSize)
}

const (
	headerRows = 1
	// bottomBarRows counts the message line and the hint line.
	bottomBarRows = 2
	timelineRows  = 1
)

// body returns the part of a screen between the header and the bottom bar.
func body(size image.Point) image.Rectangle {
	return ui.Rect(0, headerRows, size.X, size.Y-headerRows-bottomBarRows)
}

// arrange divides a screen among the panes. The smaller the screen, the more panes share a slot.
func arrange(size image.Point, zoomed bool) []slot {
	area := body(size)
	switch {
	case zoomed || size.X < 64 || size.Y < 18:
		return singleSlotLayout(area)
	case size.X < 120 || size.Y < 34:
		return compactLayout(area)
	default:
		return fullLayout(area)
	}
}

// singleSlotLayout makes all the panes tabs of one slot.
func singleSlotLayout(area image.Rectangle) []slot {
	panes := make([]paneID, paneCount)
	for id := range paneCount {
		panes[id] = id
	}
	return []slot{newSlot(area, panes...)}
}

// compactLayout arranges the panes like this:
//
//	Timeline
//	Entities, Map, Schema          | Entity
//	Systems, Changes, Watches, Log |
func compactLayout(area image.Rectangle) []slot {
	timeline, rest := splitRows(area, timelineRows)
	left, right := splitColumns(rest, rest.Dx()*58/100)
	top, bottom := splitRows(left, left.Dy()*58/100)
	return []slot{
		newSlot(top, entitiesID, mapID, schemaID),
		newSlot(right, entityID),
		newSlot(bottom, systemsID, changesID, watchesID, logID),
		newSlot(timeline, timelineID),
	}
}

// fullLayout arranges the panes like this:
//
//	Timeline
//	Entities, Schema | Map           | Entity
//	Systems          | Changes       |
//	Log                    | Watches |
func fullLayout(area image.Rectangle) []slot {
	const maxEntityWidth = 60
	timeline, rest := splitRows(area, timelineRows)
	entityWidth := min(rest.Dx()*26/100, maxEntityWidth)
	left, entity := splitColumns(rest, rest.Dx()-entityWidth)

	top, belowTop := splitRows(left, left.Dy()*53/100)
	middle, bottom := splitRows(belowTop, belowTop.Dy()*56/100)

	entities, worldMap := splitColumns(top, top.Dx()*42/100)
	systems, changes := splitColumns(middle, entities.Dx())
	log, watches := splitColumns(bottom, bottom.Dx()*62/100)
	return []slot{
		newSlot(entities, entitiesID, schemaID),
		newSlot(worldMap, mapID),
		newSlot(entity, entityID),
		newSlot(systems, systemsID),
		newSlot(changes, changesID),
		newSlot(watches, watchesID),
		newSlot(log, logID),
		newSlot(timeline, timelineID),
	}
}

// splitRows cuts r in two, with the given number of rows in the top part.
func splitRows(r image.Rectangle, rows int) (top, bottom image.Rectangle) {
	top, bottom = r, r
	top.Max.Y = r.Min.Y + rows
	bottom.Min.Y = top.Max.Y
	return top, bottom
}

// splitColumns cuts r in two, with the given number of columns in the left part.
func splitColumns(r image.Rectangle, columns int) (left, right image.Rectangle) {
	left, right = r, r
	left.Max.X = r.Min.X + columns
	right.Min.X = left.Max.X
	return left, right
}
