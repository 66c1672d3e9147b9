package roguelike

import "github.com/ecsctl/ecsctl/world"

// move is the movement system. It spends a turn on each intent.
func (g *Game) move(tx *world.Tx) error {
	world.EditEach3(tx, g.energy, g.intent, g.position, func(e world.Entity, en *energy, step intent, at position) {
		if !en.ready() {
			return
		}
		en.Points -= turnCost
		g.intent.Remove(tx, e)
		if step != (intent{}) {
			g.enter(tx, e, at.plus(step))
		}
	})
	return nil
}

func (g *Game) enter(tx *world.Tx, e world.Entity, to position) {
	b := g.board(tx)
	if other, ok := b.blockers[to]; ok {
		g.bump.Set(tx, e, bump{Into: other})
	} else if b.floor(to) {
		g.position.Set(tx, e, to)
		if g.player.Has(tx, e) {
			g.pickUp(tx, e, to)
		}
	}
}

func (g *Game) pickUp(tx *world.Tx, e world.Entity, at position) {
	for item, gain := range g.pickup.Each(tx, world.None(g.player)) {
		if there, ok := g.position.Get(tx, item); !ok || there != at {
			continue
		}
		if gain.Heal > 0 {
			before, _ := g.healing.Get(tx, e)
			g.healing.Set(tx, e, healing{Left: before.Left + gain.Heal})
		}
		if gain.Damage > 0 {
			g.attack.Add(tx, e).Damage += gain.Damage
		}
		g.say(tx, "%s picks up %s.", label(tx, e), label(tx, item))
		g.retire(tx, item)
	}
}
