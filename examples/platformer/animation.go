package platformer

// playerFrames maps each value of state.Motion to the player's frames.
var playerFrames = map[string][]string{
	stand: {"@@"},
	run:   {"@/", `@\`},
	air:   {"@^"},
}

// animationSystem chooses each entity's glyph. It affects only how the game looks, so it can keep
// running during a pause.
func (g *Game) animationSystem() {
	for e := range g.entities.each {
		if e.Animation == nil {
			continue
		}
		frames := e.Animation.Frames
		if e.Tag == playerTag && e.State != nil && e.State.Motion != stand {
			frames = playerFrames[e.State.Motion]
		}
		e.Animation.advance(frames)
	}
}

// advance moves the animation on by one update, and sets its glyph to one of frames.
func (a *animation) advance(frames []string) {
	if len(frames) == 0 {
		return
	}
	if len(frames) == 1 {
		a.Glyph = frames[0]
		return
	}
	hold := max(a.Hold, 1)
	a.Elapsed++
	// Elapsed overflows to a negative number if a client has set it to the largest int.
	if a.Elapsed < 0 || a.Elapsed/hold >= len(frames) {
		a.Elapsed = 0
	}
	a.Glyph = frames[a.Elapsed/hold]
}
