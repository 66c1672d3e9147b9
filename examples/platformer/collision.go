package platformer

import "math"

// epsilon is the overlap that is ignored, so that a rounding error cannot make two bounding boxes
// collide when they only touch.
const epsilon = 1e-6

// collisionSystem pushes each solid entity that has gravity out of the fixed solids, which have
// none. It resolves the vertical axis first, so that an entity running along a floor does not catch
// on the edges of the tiles.
func (g *Game) collisionSystem() {
	for e := range g.entities.each {
		if e.Transform == nil || e.BoundingBox == nil || e.Gravity == nil {
			continue
		}
		landed := g.collideVertically(e)
		g.collideHorizontally(e)
		if e.State == nil {
			continue
		}
		switch {
		case !landed:
			e.State.Motion = air
		case e.Transform.Velocity.X != 0:
			e.State.Motion = run
		default:
			e.State.Motion = stand
		}
	}
}

// collideVertically stops e at a floor or a ceiling, and reports whether e is on a floor. A box
// that e hits from below breaks.
func (g *Game) collideVertically(e *entity) (landed bool) {
	t := e.Transform
	solid := g.nearestOverlap(vec{t.Previous.X, t.Position.Y}, e.BoundingBox.Size)
	if solid == nil {
		return false
	}
	solidY := solid.Transform.Position.Y
	distance := contactDistance(e.BoundingBox.Size, solid.BoundingBox.Size).Y
	t.Velocity.Y = 0
	if t.Previous.Y <= solidY {
		t.Position.Y = solidY - distance
		return true
	}
	t.Position.Y = solidY + distance
	if solid.Tag == boxTag {
		g.breakBox(solid)
	}
	return false
}

// collideHorizontally stops e at a wall, on the side that e came from.
func (g *Game) collideHorizontally(e *entity) {
	t := e.Transform
	solid := g.nearestOverlap(t.Position, e.BoundingBox.Size)
	if solid == nil {
		return
	}
	solidX := solid.Transform.Position.X
	distance := contactDistance(e.BoundingBox.Size, solid.BoundingBox.Size).X
	t.Position.X = solidX + math.Copysign(distance, t.Previous.X-solidX)
	t.Velocity.X = 0
}

// contactDistance returns how far apart the centres of two bounding boxes of these sizes are when
// the boxes touch, along each axis.
func contactDistance(a, b vec) vec { return vec{(a.X + b.X) / 2, (a.Y + b.Y) / 2} }

// breakBox replaces a box with two chips that fly apart.
func (g *Game) breakBox(box *entity) {
	box.destroy()
	g.score.Boxes++
	for _, side := range []float64{-1, 1} {
		chip := g.addSprite("chip", box.Transform.Position, "yellow", "*", "+")
		chip.Transform.Velocity = vec{side * (2 + 4*g.random.Float64()), -10}
		chip.Gravity = &gravity{Pull: 50, TopSpeed: 20}
	}
}

// solidAt returns the fixed solid at a point, or nil.
func (g *Game) solidAt(point vec) *entity {
	return g.nearestOverlap(point, vec{4 * epsilon, 4 * epsilon})
}

// nearestOverlap returns the nearest fixed solid that overlaps a rectangle, or nil.
func (g *Game) nearestOverlap(centre, size vec) *entity {
	var nearest *entity
	nearestDistance := math.Inf(1)
	for e := range g.entities.each {
		if e.Transform == nil || e.BoundingBox == nil || e.Gravity != nil {
			continue
		}
		dx := math.Abs(e.Transform.Position.X - centre.X)
		dy := math.Abs(e.Transform.Position.Y - centre.Y)
		contact := contactDistance(size, e.BoundingBox.Size)
		overlaps := dx < contact.X-epsilon && dy < contact.Y-epsilon
		if overlaps && dx+dy < nearestDistance {
			nearest = e
			nearestDistance = dx + dy
		}
	}
	return nearest
}
