package query

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// grid is a spatial index of points in any number of dimensions. It sorts them into square cells
// along the two axes on which they spread the most.
//
// The cells wrap around a table of buckets, as on a torus. The table's size therefore depends only
// on the number of points, however far apart they are.
type grid struct {
	// entities and coordinates hold the points, sorted by bucket.
	entities    []schema.Entity
	coordinates []float64
	dimensions  int

	axes     [2]int
	cellSize float64
	side     int64   // the table has side × side buckets; side is a power of two
	starts   []int32 // the index of each bucket's first point, and then the number of points
}

// anyRadius asks newGrid for a cell size that suits the density of the points.
const anyRadius = 0

// newGrid indexes finite points, for searches of about the given radius.
func newGrid(entities []schema.Entity, coordinates []float64, dimensions int, radius float64) *grid {
	count := len(entities)
	g := &grid{
		entities:    make([]schema.Entity, count),
		coordinates: make([]float64, len(coordinates)),
		dimensions:  dimensions,
		cellSize:    radius,
		side:        1 << ((bits.Len(uint(count)) + 1) / 2),
	}
	extent := g.chooseAxes(coordinates)
	if radius == anyRadius {
		g.cellSize = extent / math.Sqrt(float64(count))
	}
	if !(g.cellSize > minRadius && g.cellSize < maxRadius) {
		g.cellSize = 1
	}

	// This is a counting sort, which keeps the points of one bucket in id order.
	buckets := make([]int32, count)
	g.starts = make([]int32, g.side*g.side+1)
	for i := range entities {
		point := coordinates[i*dimensions:]
		buckets[i] = int32(g.bucket(g.cell(point[g.axes[0]]), g.cell(point[g.axes[1]])))
		g.starts[buckets[i]]++
	}
	for b := 1; b < len(g.starts); b++ {
		g.starts[b] += g.starts[b-1]
	}
	for i, e := range slices.Backward(entities) {
		g.starts[buckets[i]]--
		at := int(g.starts[buckets[i]])
		g.entities[at] = e
		copy(g.coordinates[at*dimensions:], coordinates[i*dimensions:(i+1)*dimensions])
	}
	return g
}

// A grid's arithmetic is safe from overflow and underflow for a radius between these two.
const (
	minRadius = 1e-100
	maxRadius = 1e100
)

// chooseAxes sets g.axes, and returns the extent of the points along the first of them.
func (g *grid) chooseAxes(coordinates []float64) float64 {
	extents := make([]float64, g.dimensions)
	axes := make([]int, g.dimensions)
	for axis := range axes {
		low, high := math.Inf(1), math.Inf(-1)
		for i := axis; i < len(coordinates); i += g.dimensions {
			low, high = min(low, coordinates[i]), max(high, coordinates[i])
		}
		axes[axis] = axis
		extents[axis] = high - low
	}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(extents[b], extents[a]) })
	g.axes = [2]int{axes[0], axes[min(1, len(axes)-1)]}
	return extents[axes[0]]
}

// cell returns the number of the cell that holds a coordinate. It never decreases as that grows.
func (g *grid) cell(coordinate float64) int64 {
	const limit = 1 << 60
	return int64(max(-limit, min(limit, math.Floor(coordinate/g.cellSize))))
}

func (g *grid) bucket(x, y int64) int64 { return (y&(g.side-1))*g.side + x&(g.side-1) }

// distance returns the distance from point i to center, exactly as the function distance would.
func (g *grid) distance(i int32, center []float64) float64 {
	return math.Sqrt(g.squaredDistance(i, center))
}

func (g *grid) squaredDistance(i int32, center []float64) (sum float64) {
	point := g.coordinates[int(i)*len(center):][:len(center)]
	for axis, c := range center {
		d := point[axis] - c
		sum += float64(d * d)
	}
	return sum
}

// within appends the index of each point whose distance from center is at most radius, in no order.
func (g *grid) within(center []float64, radius float64, found []int32) []int32 {
	// The margin covers the rounding in a computed distance.
	reach := radius*(1+1e-9) + minRadius
	cellRange := func(axis int) (first, last int64) {
		first = g.cell(center[axis] - reach)
		return first, min(g.cell(center[axis]+reach), first+g.side-1)
	}
	left, right := cellRange(g.axes[0])
	top, bottom := cellRange(g.axes[1])

	for y := top; y <= bottom; y++ {
		// The buckets of one row are adjacent, except where the row wraps around the table.
		for x := left; x <= right; {
			last := min(right, x|(g.side-1))
			for i, end := g.starts[g.bucket(x, y)], g.starts[g.bucket(last, y)+1]; i < end; i++ {
				if squared := g.squaredDistance(i, center); squared <= reach*reach && math.Sqrt(squared) <= radius {
					found = append(found, i)
				}
			}
			x = last + 1
		}
	}
	return found
}
