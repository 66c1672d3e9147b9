package platformer

// movementSystem applies gravity and velocity, and deals with the entities that leave the level.
func (g *Game) movementSystem() {
	const dt = 1.0 / frameRate
	for e := range g.entities.each {
		t := e.Transform
		if t == nil {
			continue
		}
		if e.Gravity != nil {
			t.Velocity.Y = min(t.Velocity.Y+e.Gravity.Pull*dt, e.Gravity.TopSpeed)
		}
		t.Previous = t.Position
		t.Position.X += t.Velocity.X * dt
		t.Position.Y += t.Velocity.Y * dt

		if e.Tag == playerTag {
			g.keepPlayerInLevel(t)
		} else if hasFallenOut(t.Position) {
			e.destroy()
		}
	}
}

// keepPlayerInLevel sends the player back to the start after a fall or a finished lap, and stops
// the player at the left edge.
func (g *Game) keepPlayerInLevel(t *transform) {
	switch {
	case hasFallenOut(t.Position):
		g.score.Falls++
		*t = transform{Position: startPosition, Previous: startPosition}
	case t.Position.X > finishX:
		g.score.Laps++
		*t = transform{Position: startPosition, Previous: startPosition}
		g.restoreBoxes()
	default:
		t.Position.X = max(t.Position.X, 0)
	}
}

// hasFallenOut reports whether a position is below the level. A Y of NaN counts as below.
func hasFallenOut(at vec) bool {
	aboveBottom := at.Y < float64(Height+1)
	return !aboveBottom
}
