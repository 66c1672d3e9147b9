package roguelike

import "github.com/ecsctl/ecsctl/world"

// healingPerTurn is the number of hit points that a potion restores in one turn.
const healingPerTurn = 3

// regenerateSystem restores hit points from regeneration and from potions. It runs every TurnTicks
// ticks, so it also heals entities that take no turns, such as a door. Entities that do take turns
// are not healed while the game waits for input.
func (g *Game) regenerateSystem(tx *world.Tx) error {
	waiting := g.awaitingInput(tx)
	for e, h := range g.health.EditEach(tx, world.Any(g.regenerate, g.healing)) {
		if waiting && g.energy.Has(tx, e) {
			continue
		}
		if r, ok := g.regenerate.Get(tx, e); ok {
			h.restore(r.PerTurn)
		}
		if potion := g.healing.Edit(tx, e); potion != nil {
			h.restore(min(potion.Left, healingPerTurn))
			potion.Left -= healingPerTurn
			if potion.Left <= 0 {
				g.healing.Remove(tx, e)
			}
		}
	}
	return nil
}

// restore adds hit points, up to the maximum. It does not undo a killing blow, and does not lower
// hit points that are already above the maximum.
func (h *health) restore(points int) {
	if h.HP > 0 && h.HP < h.Max {
		h.HP += min(points, h.Max-h.HP)
	}
}
