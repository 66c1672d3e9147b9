package roguelike

import "github.com/ecsctl/ecsctl/world"

const (
	turnCost    = 100
	normalSpeed = 10
)

func (en energy) ready() bool { return en.Points >= turnCost }

// gainEnergy is the energy system. Holding it back is what makes the game turn-based.
func (g *Game) gainEnergy(tx *world.Tx) error {
	if g.awaitingInput(tx) {
		return nil
	}
	for _, en := range g.energy.EditEach(tx, world.None(g.dead)) {
		if !en.ready() {
			en.Points += en.Speed
		}
	}
	return nil
}

// awaitingInput reports whether a human has a turn and has not said what to do with it.
func (g *Game) awaitingInput(tx *world.Tx) bool {
	for _, en := range g.energy.Each(tx, world.All(g.player), world.None(g.ai, g.intent, g.dead)) {
		if en.ready() {
			return true
		}
	}
	return false
}
