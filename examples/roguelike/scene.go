package roguelike

import (
	"slices"

	"github.com/ecsctl/ecsctl/world"
)

// Scene is a copy of what there is to draw. The world can be edited, so its
// strings may hold anything and its sprites may be anywhere.
type Scene struct {
	Map      []string
	Sprites  []Sprite // from bottom to top
	Players  []Gauge
	Others   []Gauge // the hurt, and whatever has health but takes no turns
	Monsters int
	Messages []string
	YourTurn bool
}

// Sprite is an entity on the map. Color is the name of one of the basic terminal colours.
type Sprite struct {
	X, Y        int
	Char, Color string
}

// Gauge is an entity's hit points.
type Gauge struct {
	Name    string
	HP, Max int
}

// Scene reads the world. It is no system, so it works during a pause too.
func (g *Game) Scene() (s Scene, err error) {
	err = g.world.View(func(tx *world.Tx) error {
		s.Map = slices.Clone(g.dungeon.Get(tx).Rows)
		s.Messages = slices.Clone(g.messages.Get(tx).Lines)
		s.YourTurn = g.awaitingInput(tx)
		for _, layer := range []world.Filter{world.None(g.blocks), world.All(g.blocks), world.All(g.player)} {
			for e, look := range g.glyph.Each(tx, layer) {
				if at, ok := g.position.Get(tx, e); ok {
					s.Sprites = append(s.Sprites, Sprite{at.X, at.Y, look.Char, look.Color})
				}
			}
		}
		for e, h := range g.health.Each(tx, world.None(g.dead)) {
			gauge := (Gauge{label(tx, e), h.HP, h.Max})
			switch {
			case g.player.Has(tx, e):
				s.Players = append(s.Players, gauge)
			case h.HP != h.Max || !g.energy.Has(tx, e):
				s.Others = append(s.Others, gauge)
			}
		}
		for range tx.Entities(world.All(g.ai), world.None(g.player, g.dead)) {
			s.Monsters++
		}
		return nil
	})
	return s, err
}
