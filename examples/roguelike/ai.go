package roguelike

import "github.com/ecsctl/ecsctl/world"

// maxChase is the length of the longest path that anyone follows.
const maxChase = 99

// think is the ai system. It gives an intent to those whose turn has come.
func (g *Game) think(tx *world.Tx) error {
	world.EditEach3(tx, g.ai, g.energy, g.position, func(e world.Entity, mind *ai, en energy, at position) {
		if !en.ready() {
			return
		}
		if mind.Kind == chase {
			g.intent.Set(tx, e, g.chase(tx, e, at, mind))
		} else {
			g.intent.Set(tx, e, g.wander(tx, e, at))
		}
	}, world.None(g.intent))
	return nil
}

func (g *Game) wander(tx *world.Tx, e world.Entity, at position) intent {
	step := directions[tx.Rand().IntN(len(directions))]
	if other, ok := g.board(tx).blockers[at.plus(step)]; ok && !g.wants(tx, e, other) {
		return intent{}
	}
	return step
}

func (g *Game) chase(tx *world.Tx, e world.Entity, at position, mind *ai) intent {
	b := g.board(tx)
	if there, ok := g.position.Get(tx, mind.Target); ok {
		if found, step := b.nearest(at, maxChase, map[position]world.Entity{there: mind.Target}); found != 0 {
			return step
		}
	}
	goals := map[position]world.Entity{}
	for other, there := range g.position.Each(tx) {
		if g.wants(tx, e, other) {
			goals[there] = other
		}
	}
	var step intent
	mind.Target, step = b.nearest(at, mind.Sight, goals)
	return step
}

// wants reports whether e would go for other unprompted.
func (g *Game) wants(tx *world.Tx, e, other world.Entity) bool {
	if !g.player.Has(tx, e) {
		return g.player.Has(tx, other)
	}
	if g.pickup.Has(tx, other) {
		h, _ := g.health.Get(tx, e)
		return h.HP <= h.Max/2
	}
	return g.ai.Has(tx, other) && g.health.Has(tx, other) && !g.player.Has(tx, other)
}
