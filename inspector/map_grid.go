package inspector

import (
	"fmt"
	"image"
	"math"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/schema"
)

// maxCoordinate bounds coordinates and cell indexes, so that they convert exactly between int and
// float64.
const maxCoordinate = 1e15

// grid divides the plane of two fields into cells. The map draws each cell as one character.
type grid struct {
	x, y field
	hierarchy
	// width and height are the size of a cell in world units. If y grows upwards, height is negative.
	width, height float64
}

// axesKey identifies the coordinates that g divides, whatever its scale.
func (g grid) axesKey() string { return fmt.Sprint(g.x, g.y, g.hierarchy) }

func (g grid) key() string { return fmt.Sprint(g.axesKey(), g.width, g.height) }

// isCoarse reports whether a cell can hold more than one position.
func (g grid) isCoarse() bool { return !g.isInteger() || g.width > 1 }

// isInteger reports whether both axes are integer fields.
func (g grid) isInteger() bool {
	isFloat := ofKind(schema.KindFloat)
	return !isFloat(g.x.typ) && !isFloat(g.y.typ)
}

// cell returns the cell that contains a point of the world.
func (g grid) cell(x, y float64) image.Point {
	index := func(f float64) int { return int(min(max(math.Floor(f), -maxCoordinate), maxCoordinate)) }
	return image.Pt(index(x/g.width), index(y/g.height))
}

// corner returns the world coordinates of a cell's top left corner.
func (g grid) corner(cell image.Point) (x, y float64) {
	// Adding 0 turns -0 into 0.
	return float64(cell.X)*g.width + 0, float64(cell.Y)*g.height + 0
}

// format formats a coordinate, to about a hundredth of a cell.
func (g grid) format(coordinate float64) string {
	scale := math.Pow(10, max(math.Ceil(-math.Log10(g.width/100)), 0))
	return fmt.Sprintf("%.9g", math.Round(coordinate*scale)/scale+0) // Adding 0 turns -0 into 0.
}

// within returns the condition that an entity lies in a rectangle of cells.
func (g grid) within(cells image.Rectangle) link.Code {
	between := func(coordinate link.Code, cellSize float64, from, to int) link.Code {
		position := link.Fill("% / %", coordinate, cellSize)
		return link.Fill("% >= % && % < %", position, from, position, to)
	}
	x, y := g.position("self")
	return link.List(" && ",
		between(x, g.width, cells.Min.X, cells.Max.X),
		between(y, g.height, cells.Min.Y, cells.Max.Y))
}
