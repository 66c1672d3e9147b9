package roguelike

import "github.com/ecsctl/ecsctl/world"

const (
	// turnCost is the number of energy points that one turn takes.
	turnCost = 100
	// normalSpeed is the number of energy points that the player gains in a tick.
	normalSpeed = 10
)

// ready reports whether there is enough energy for a turn.
func (en energy) ready() bool { return en.Points >= turnCost }

// energySystem adds energy to each entity that cannot yet pay for a turn. It adds none while the
// game waits for input, which is what makes the game turn-based.
func (g *Game) energySystem(tx *world.Tx) error {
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

// awaitingInput reports whether it is a human player's turn, and no move has been chosen yet.
func (g *Game) awaitingInput(tx *world.Tx) bool {
	for _, en := range g.energy.Each(tx, world.All(g.player), world.None(g.ai, g.intent, g.dead)) {
		if en.ready() {
			return true
		}
	}
	return false
}
