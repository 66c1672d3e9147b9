package roguelike

import "github.com/ecsctl/ecsctl/world"

// movementSystem carries out the intent of each entity that has the energy for a turn.
func (g *Game) movementSystem(tx *world.Tx) error {
	world.EditEach3(tx, g.energy, g.intent, g.position, func(e world.Entity, en *energy, step intent, at position) {
		if !en.ready() {
			return
		}
		en.Points -= turnCost
		g.intent.Remove(tx, e)
		if step != (intent{}) {
			g.stepTo(tx, e, at.plus(step))
		}
	})
	return nil
}

// stepTo moves e onto a floor cell. If another entity blocks the cell, e bumps into it instead.
func (g *Game) stepTo(tx *world.Tx, e world.Entity, to position) {
	b := g.buildBoard(tx)
	if other, ok := b.blockers[to]; ok {
		g.bump.Set(tx, e, bump{Into: other})
		return
	}
	if !b.isFloor(to) {
		return
	}
	g.position.Set(tx, e, to)
	if g.player.Has(tx, e) {
		g.pickUp(tx, e, to)
	}
}

// pickUp gives e the effect of each pickup in a cell, and takes those pickups off the map.
func (g *Game) pickUp(tx *world.Tx, e world.Entity, at position) {
	for item, gain := range g.pickup.Each(tx, world.None(g.player)) {
		if itemAt, ok := g.position.Get(tx, item); !ok || itemAt != at {
			continue
		}
		if gain.Heal > 0 {
			before, _ := g.healing.Get(tx, e)
			g.healing.Set(tx, e, healing{Left: before.Left + gain.Heal})
		}
		if gain.Damage > 0 {
			g.attack.Add(tx, e).Damage += gain.Damage
		}
		g.logMessage(tx, "%s picks up %s.", displayName(tx, e), displayName(tx, item))
		g.removeFromPlay(tx, item)
	}
}
