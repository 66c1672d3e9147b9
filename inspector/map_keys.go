package inspector

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// mapDirections lists the four directions, with the keys that step and pan in each.
var mapDirections = []struct {
	name     string
	stepKeys string
	panKeys  string
	offset   image.Point
}{
	{"left", "h left", "H shift+left", image.Pt(-1, 0)},
	{"down", "j down", "J shift+down", image.Pt(0, 1)},
	{"up", "k up", "K shift+up", image.Pt(0, -1)},
	{"right", "l right", "L shift+right", image.Pt(1, 0)},
}

func (p *mapPane) keys() []ui.Binding {
	needMap := ui.Unless(!p.fitted, "there is no map yet; x picks its axes")
	if !p.fitted && p.viewPending {
		needMap = p.needCurrentView
	}

	var steps, pans []ui.Binding
	for _, d := range mapDirections {
		stepHelp := "move the cursor " + d.name + ", selecting what is there"
		steps = append(steps, ui.Bind(d.stepKeys, stepHelp, func() { p.step(d.offset) }).Needs(needMap))
		pans = append(pans, ui.Bind(d.panKeys, "pan "+d.name, func() { p.pan(d.offset) }).Needs(needMap))
	}
	if p.dragging() {
		return append(steps, ui.Bind("esc m enter", "put the entity down", p.stopDragging).Hinted("put down"))
	}
	return slices.Concat(p.selectionKeys(), p.viewKeys(needMap), steps, pans)
}

// selectionKeys returns the bindings that act on the selected entity.
func (p *mapPane) selectionKeys() []ui.Binding {
	_, placed := p.selectedCell()
	needOnMap := ui.Unless(!placed, "the selected entity is not on the map")

	under := p.cursorOccupants().refs
	noOther := len(under) == 0 || (len(under) == 1 && under.has(p.selection.ref))
	selectNext := func() {
		next := (under.index(p.selection.ref) + 1) % len(under)
		p.selectEntity(under[next])
	}

	return []ui.Binding{
		ui.Bind("enter", "open the entity", func() { p.focusPane(entityID) }).
			Hinted("open").
			Needs(p.needSelection),
		ui.Bind("space", "select the next entity under the cursor", selectNext).
			Hinted("next here").
			Needs(ui.Unless(noOther, "no other entity is here")),
		ui.Bind("m", "move the selected entity with the cursor keys, until esc", p.startDragging).
			Hinted("move").
			Needs(p.needWritable, p.needCurrentView, p.needLiveSelection, needOnMap),
		ui.Bind("f", "follow the selected entity, or stop", p.toggleFollow).
			Needs(needOnMap),
	}
}

// viewKeys returns the bindings that change what the map shows.
func (p *mapPane) viewKeys(needMap ui.Need) []ui.Binding {
	needNumbers := ui.Unless(len(p.catalog.Value.fieldsOfType(isNumeric)) == 0, "no field is a number")
	hasParents := p.drawsPosition() && p.catalog.Value.hierarchy.parent.exists()
	return []ui.Binding{
		ui.Bind("F", "hide the entities that match a filter", p.askWhatToHide).Hinted("hide").Needs(p.needConnection),
		ui.Bind("+ =", "zoom in", func() { p.rescale(0.5, 0.5) }).Hinted("zoom").Needs(needMap),
		ui.Bind("-", "zoom out", func() { p.rescale(2, 2) }).Needs(needMap),
		ui.Bind("0", "fit all the entities", p.refit).Needs(needMap),
		ui.Bind("x", "pick the two fields to draw by", p.pickAxes).Needs(needNumbers),
		ui.Bind("v", "flip: let y grow upwards, or downwards", func() { p.rescale(1, -1) }).Needs(needMap),
		ui.Bind("P", "draw children relative to their parents, or stop", p.toggleParents).
			Needs(needMap, ui.Unless(!hasParents, "no field named parent or childOf applies to these axes")),
	}
}

// askWhatToHide asks for a filter of the kind that the entity list takes. An empty one hides nothing.
func (p *mapPane) askWhatToHide() {
	const note = "a name, or a query such as grass || wall; empty shows all"
	d := p.ask("Hide on the map", note, p.hiddenText, func(text string, done func(error)) {
		request := pageRequest{catalog: p.catalog.Value, filterText: text, count: 1}
		await(p.session, request.read, func(matches page, err error) {
			if err == nil && matches.filterErr != nil {
				err = matches.filterErr
			}
			if err == nil {
				p.hidden = matches.cond
				p.hiddenText = strings.TrimSpace(text)
			}
			done(err)
		})
	})
	d.isExpression = true
}

func (p *mapPane) toggleParents() {
	p.ignoresParents = !p.ignoresParents
	p.refit()
	if p.ignoresParents {
		p.setMessage(ui.Muted, "a child is drawn at its own position")
	} else {
		p.setMessage(ui.Muted, "a child is drawn relative to its "+p.catalog.Value.hierarchy.parent.String())
	}
}

func (p *mapPane) startDragging() {
	p.dragged = p.selection.ref
	p.revealSelection()
}

func (p *mapPane) toggleFollow() {
	p.follow = !p.follow
	p.revealSelection()
}

// step moves the cursor by one cell or, during a drag, the dragged entity.
func (p *mapPane) step(direction image.Point) {
	if p.dragging() {
		p.drag(direction)
		return
	}
	p.follow = false
	p.selectPending = true
	p.reveal(p.cursor.Add(direction))
}

// drag runs the command that moves the dragged entity by one cell.
func (p *mapPane) drag(direction image.Point) {
	axis := p.grid.x
	delta := float64(direction.X) * p.grid.width
	if direction.X == 0 {
		axis = p.grid.y
		delta = float64(direction.Y) * p.grid.height
	}
	operator := "+="
	if delta < 0 {
		operator = "-="
	}
	distance := math.Abs(delta)
	if p.grid.isInteger() {
		distance = math.Ceil(distance)
	}
	p.run("set %% "+operator+" %", p.dragged, link.Raw(axis.selector), distance)
}

// move scrolls the map, by at most the height of the view.
func (p *mapPane) move(rows int) {
	if p.fitted {
		height := p.view.Dy()
		p.scroll(image.Pt(0, min(max(rows, -height), height)))
	}
}

func (p *mapPane) click(at image.Point) {
	p.cursor = p.view.Min.Add(at)
	p.follow = false
	p.selectPending = true
	p.stopDragging()
}

// pickAxes asks for the horizontal field, and then for the vertical one.
func (p *mapPane) pickAxes() {
	numbers := p.catalog.Value.fieldsOfType(isNumeric)
	p.pick("Across", fieldChoices(numbers, []field{p.grid.x}, func(x field) {
		p.pick("Down", fieldChoices(numbers, []field{p.grid.y}, func(y field) { p.setAxes(x, y) }))
	}))
}

func (p *mapPane) setAxes(x, y field) {
	p.grid = grid{x: x, y: y}
	p.axesChosen = true
	p.marker = link.Feed[marker]{OnUpdate: p.onMarker} // the old coordinates were on other axes
	p.refit()
}
