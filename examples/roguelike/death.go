package roguelike

import "github.com/ecsctl/ecsctl/world"

// deathSystem removes the entities that have no hit points left, and revives those that are due to
// respawn.
func (g *Game) deathSystem(tx *world.Tx) error {
	for e, h := range g.health.Each(tx, world.None(g.dead)) {
		if h.HP <= 0 {
			g.logMessage(tx, "%s falls.", displayName(tx, e))
			g.removeFromPlay(tx, e)
		}
	}
	world.EditEach2(tx, g.dead, g.respawn, func(e world.Entity, d *dead, r respawn) {
		if tx.Ticks() >= d.UntilTick {
			g.revive(tx, e, r.At)
		}
	})
	return nil
}

// removeFromPlay takes e off the map until it respawns, or despawns e if it has no respawn.
func (g *Game) removeFromPlay(tx *world.Tx, e world.Entity) {
	r, ok := g.respawn.Get(tx, e)
	if !ok {
		tx.Despawn(e)
		return
	}
	g.position.Remove(tx, e)
	g.dead.Set(tx, e, dead{UntilTick: tx.Ticks() + r.Ticks})
}

// revive puts e on its home cell or beside it, at full health. If none of those cells is free, e
// stays dead until a later tick.
func (g *Game) revive(tx *world.Tx, e world.Entity, home position) {
	at, ok := g.buildBoard(tx).freeCellNear(home)
	if !ok {
		return
	}
	g.dead.Remove(tx, e)
	g.position.Set(tx, e, at)
	if h := g.health.Edit(tx, e); h != nil {
		h.HP = max(h.HP, h.Max)
	}
}
