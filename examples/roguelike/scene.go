package roguelike

import (
	"slices"

	"github.com/ecsctl/ecsctl/world"
)

// Scene is a copy of everything that there is to draw. A client can edit the
// world, so the strings may hold any text and the sprites may be off the map.
type Scene struct {
	Map []string
	// Sprites is in drawing order, from the bottom layer to the top.
	Sprites []Sprite
	// Players has a gauge for each living player.
	Players []Gauge
	// Others has a gauge for each other entity that is not at its maximum hit
	// points, or that takes no turns, such as a door.
	Others []Gauge
	// Monsters is the number of living monsters.
	Monsters int
	Messages []string
	// YourTurn is true while the game waits for [Game.Move].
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

// Scene returns what there is to draw. It is not a system, so it works during a pause too.
func (g *Game) Scene() (s Scene, err error) {
	err = g.world.View(func(tx *world.Tx) error {
		s.Map = slices.Clone(g.dungeon.Get(tx).Rows)
		s.Messages = slices.Clone(g.messages.Get(tx).Lines)
		s.YourTurn = g.awaitingInput(tx)
		s.Sprites = g.sprites(tx)
		s.Players, s.Others = g.gauges(tx)
		for range tx.Entities(world.All(g.ai), world.None(g.player, g.dead)) {
			s.Monsters++
		}
		return nil
	})
	return s, err
}

// sprites lists the items first, then the entities that block, and the players on top.
func (g *Game) sprites(tx *world.Tx) []Sprite {
	var sprites []Sprite
	layers := []world.Filter{world.None(g.blocks), world.All(g.blocks), world.All(g.player)}
	for _, layer := range layers {
		for e, look := range g.glyph.Each(tx, layer) {
			if at, ok := g.position.Get(tx, e); ok {
				sprites = append(sprites, Sprite{X: at.X, Y: at.Y, Char: look.Char, Color: look.Color})
			}
		}
	}
	return sprites
}

// gauges returns the values of Scene.Players and Scene.Others.
func (g *Game) gauges(tx *world.Tx) (players, others []Gauge) {
	for e, h := range g.health.Each(tx, world.None(g.dead)) {
		gauge := Gauge{Name: displayName(tx, e), HP: h.HP, Max: h.Max}
		switch {
		case g.player.Has(tx, e):
			players = append(players, gauge)
		case h.HP != h.Max || !g.energy.Has(tx, e):
			others = append(others, gauge)
		}
	}
	return players, others
}
