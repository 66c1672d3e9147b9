package platformer

// Scene is a copy of everything that there is to draw.
type Scene struct {
	// Sprites is in drawing order, with the player last.
	Sprites []Sprite
	// Focus is the player's x coordinate, which the view follows.
	Focus  float64
	Score  Score
	Paused bool
}

// Sprite is an entity's glyph, centred on a position that is measured in tiles. A client can edit
// the game, so a sprite may hold any text and any numbers.
type Sprite struct {
	X, Y         float64
	Glyph, Color string
}

// Scene returns what there is to draw.
func (g *Game) Scene() Scene {
	s := Scene{Score: g.score, Paused: g.Host.World().Paused()}
	var players []Sprite
	for e := range g.entities.each {
		if e.Transform == nil || e.Animation == nil {
			continue
		}
		sprite := Sprite{
			X:     e.Transform.Position.X,
			Y:     e.Transform.Position.Y,
			Glyph: e.Animation.Glyph,
			Color: e.Animation.Color,
		}
		if e.Tag == playerTag {
			players = append(players, sprite)
			s.Focus = sprite.X
		} else {
			s.Sprites = append(s.Sprites, sprite)
		}
	}
	s.Sprites = append(s.Sprites, players...)
	return s
}
