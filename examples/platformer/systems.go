package platformer

// input turns orders into velocity.
func (g *Game) input() {
	for e := range g.entities.each {
		in, t := e.Input, e.Transform
		if in == nil || t == nil {
			continue
		}
		if in.Auto {
			g.steer(in, t.Position)
		}
		t.Velocity.X = 0
		if in.Right && !in.Left {
			t.Velocity.X = in.RunSpeed
		} else if in.Left && !in.Right {
			t.Velocity.X = -in.RunSpeed
		}
		if in.Jump && e.State != nil && e.State.Motion != air {
			t.Velocity.Y = -in.JumpSpeed
		}
		in.Jump = false
	}
}

// steer runs right, and jumps at a wall, at a pit, and at most boxes.
func (g *Game) steer(in *input, at vec) {
	in.Left, in.Right = false, true
	in.Jump = g.solidAt(vec{at.X + 1.5, at.Y}) != nil || g.solidAt(vec{at.X + 0.3, at.Y + 1}) == nil
	for up := 2.0; up <= 4; up++ {
		if above := g.solidAt(vec{at.X + 1, at.Y - up}); above != nil && above.Tag == boxTag && g.random.IntN(3) == 0 {
			in.Jump = true
		}
	}
}

// movement applies gravity and velocity, and deals with what leaves the level.
func (g *Game) movement() {
	const dt = 1.0 / rate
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

		switch above := t.Position.Y < float64(Height+1); { // NaN is not
		case e.Tag != playerTag && !above:
			e.destroy()
		case e.Tag != playerTag:
		case !above:
			g.score.Falls++
			*t = transform{Position: start, Previous: start}
		case t.Position.X > Width-3:
			g.score.Laps++
			*t = transform{Position: start, Previous: start}
			g.restock()
		default:
			t.Position.X = max(t.Position.X, 0)
		}
	}
}

// poses has the player's frames for each motion.
var poses = map[string][]string{stand: {"@@"}, run: {"@/", `@\`}, air: {"@^"}}

// animation changes nothing but looks, so it can go on during a pause.
func (g *Game) animation() {
	for e := range g.entities.each {
		a := e.Animation
		if a == nil {
			continue
		}
		frames := a.Frames
		if e.State != nil && e.Tag == playerTag && e.State.Motion != stand {
			frames = poses[e.State.Motion]
		}
		hold := max(a.Hold, 1)
		if len(frames) > 1 {
			a.Elapsed++
			if a.Elapsed < 0 || a.Elapsed/hold >= len(frames) {
				a.Elapsed = 0
			}
			a.Glyph = frames[a.Elapsed/hold]
		} else if len(frames) == 1 {
			a.Glyph = frames[0]
		}
	}
}
