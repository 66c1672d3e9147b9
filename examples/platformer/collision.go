package platformer

import "math"

// slack keeps rounding from making boxes that touch overlap.
const slack = 1e-6

// collision pushes what falls out of what does not: first up or down, and then
// sideways, so that running along a floor does not catch on its tiles.
func (g *Game) collision() {
	for e := range g.entities.each {
		if e.Transform == nil || e.BoundingBox == nil || e.Gravity == nil {
			continue
		}
		landed := g.collideVertically(e)
		g.collideSideways(e)
		switch {
		case e.State == nil:
		case !landed:
			e.State.Motion = air
		case e.Transform.Velocity.X != 0:
			e.State.Motion = run
		default:
			e.State.Motion = stand
		}
	}
}

func (g *Game) collideVertically(e *entity) (landed bool) {
	t := e.Transform
	hit := g.touching(vec{t.Previous.X, t.Position.Y}, e.BoundingBox.Size)
	if hit == nil {
		return false
	}
	y, reach := hit.Transform.Position.Y, (e.BoundingBox.Size.Y+hit.BoundingBox.Size.Y)/2
	t.Velocity.Y = 0
	if t.Previous.Y <= y {
		t.Position.Y = y - reach
		return true
	}
	t.Position.Y = y + reach
	if hit.Tag == boxTag {
		g.shatter(hit)
	}
	return false
}

func (g *Game) collideSideways(e *entity) {
	t := e.Transform
	if hit := g.touching(t.Position, e.BoundingBox.Size); hit != nil {
		x, reach := hit.Transform.Position.X, (e.BoundingBox.Size.X+hit.BoundingBox.Size.X)/2
		t.Position.X, t.Velocity.X = x+math.Copysign(reach, t.Previous.X-x), 0
	}
}

func (g *Game) shatter(box *entity) {
	box.destroy()
	g.score.Boxes++
	for _, side := range []float64{-1, 1} {
		chip := g.place("chip", box.Transform.Position, "yellow", "*", "+")
		chip.Transform.Velocity = vec{side * (2 + 4*g.random.Float64()), -10}
		chip.Gravity = &gravity{Pull: 50, TopSpeed: 20}
	}
}

func (g *Game) solidAt(point vec) *entity { return g.touching(point, vec{4 * slack, 4 * slack}) }

// touching returns the nearest fixed solid that overlaps a box, or nil.
func (g *Game) touching(centre, size vec) (nearest *entity) {
	least := math.Inf(1)
	for e := range g.entities.each {
		if e.Transform == nil || e.BoundingBox == nil || e.Gravity != nil {
			continue
		}
		dx, dy := math.Abs(e.Transform.Position.X-centre.X), math.Abs(e.Transform.Position.Y-centre.Y)
		if dx < (size.X+e.BoundingBox.Size.X)/2-slack && dy < (size.Y+e.BoundingBox.Size.Y)/2-slack && dx+dy < least {
			nearest, least = e, dx+dy
		}
	}
	return nearest
}
