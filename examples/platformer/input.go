package platformer

// Key is an order to the player. A terminal does not report the release of a key, so the player
// keeps running until Stop or the opposite direction is pressed.
type Key int

// The keys that [Game.Press] accepts.
const (
	Left Key = iota
	Right
	Stop
	Jump
)

// Press gives the player an order, and turns autoplay off.
func (g *Game) Press(key Key) {
	for e := range g.entities.each {
		in := e.Input
		if in == nil || e.Tag != playerTag {
			continue
		}
		in.Auto = false
		if key == Jump {
			in.Jump = true
		} else {
			in.Left = key == Left
			in.Right = key == Right
		}
	}
}

// inputSystem turns each entity's input into velocity.
func (g *Game) inputSystem() {
	for e := range g.entities.each {
		in, t := e.Input, e.Transform
		if in == nil || t == nil {
			continue
		}
		if in.Auto {
			g.autoplay(in, t.Position)
		}
		switch {
		case in.Right && !in.Left:
			t.Velocity.X = in.RunSpeed
		case in.Left && !in.Right:
			t.Velocity.X = -in.RunSpeed
		default:
			t.Velocity.X = 0
		}
		onGround := e.State != nil && e.State.Motion != air
		if in.Jump && onGround {
			t.Velocity.Y = -in.JumpSpeed
		}
		in.Jump = false
	}
}

// autoplay fills in the input of an entity that plays by itself. The entity runs right, and jumps
// at each wall, at each pit, and at most boxes.
func (g *Game) autoplay(in *input, at vec) {
	in.Left = false
	in.Right = true

	wallAhead := g.solidAt(vec{at.X + 1.5, at.Y}) != nil
	pitAhead := g.solidAt(vec{at.X + 0.3, at.Y + 1}) == nil
	in.Jump = wallAhead || pitAhead

	for height := 2.0; height <= 4; height++ {
		above := g.solidAt(vec{at.X + 1, at.Y - height})
		if above == nil || above.Tag != boxTag {
			continue
		}
		if g.random.IntN(3) == 0 {
			in.Jump = true
		}
	}
}
