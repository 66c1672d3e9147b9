package roguelike

import "github.com/ecsctl/ecsctl/world"

// dieAndReturn is the death system.
func (g *Game) dieAndReturn(tx *world.Tx) error {
	for e, h := range g.health.Each(tx, world.None(g.dead)) {
		if h.HP <= 0 {
			g.say(tx, "%s falls.", label(tx, e))
			g.retire(tx, e)
		}
	}
	world.EditEach2(tx, g.dead, g.respawn, func(e world.Entity, d *dead, r respawn) {
		if tx.Ticks() >= d.UntilTick {
			g.revive(tx, e, r.At)
		}
	})
	return nil
}

// retire takes e out of play, for good unless it has respawn.
func (g *Game) retire(tx *world.Tx, e world.Entity) {
	r, ok := g.respawn.Get(tx, e)
	if !ok {
		tx.Despawn(e)
		return
	}
	g.position.Remove(tx, e)
	g.dead.Set(tx, e, dead{UntilTick: tx.Ticks() + r.Ticks})
}

// revive puts e at home or beside it. With no room there, e stays dead for now.
func (g *Game) revive(tx *world.Tx, e world.Entity, home position) {
	b := g.board(tx)
	for _, step := range append([]intent{{}}, directions[:]...) {
		if at := home.plus(step); b.free(at) {
			g.dead.Remove(tx, e)
			g.position.Set(tx, e, at)
			if h := g.health.Edit(tx, e); h != nil {
				h.HP = max(h.HP, h.Max)
			}
			return
		}
	}
}
