package roguelike

import "github.com/ecsctl/ecsctl/world"

const healingPerTurn = 3

// heal is the regenerate system. It runs once in the time of a normal turn, so
// it also serves what takes no turns, such as a door. Those that do take turns
// gain nothing while a human thinks.
func (g *Game) heal(tx *world.Tx) error {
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

// restore neither undoes a killing blow nor trims hit points that are above the maximum.
func (h *health) restore(points int) {
	if h.HP > 0 && h.HP < h.Max {
		h.HP += min(points, h.Max-h.HP)
	}
}
