package roguelike

import "github.com/ecsctl/ecsctl/world"

// maxChase is the length, in steps, of the longest path that a chaser follows.
const maxChase = 99

// aiSystem gives an intent to each entity that has ai and whose turn has come.
func (g *Game) aiSystem(tx *world.Tx) error {
	decide := func(e world.Entity, mind *ai, en energy, at position) {
		if !en.ready() {
			return
		}
		if mind.Kind == chase {
			g.intent.Set(tx, e, g.chaseStep(tx, e, at, mind))
		} else {
			g.intent.Set(tx, e, g.wanderStep(tx, e, at))
		}
	}
	world.EditEach3(tx, g.ai, g.energy, g.position, decide, world.None(g.intent))
	return nil
}

// wanderStep returns a step in a random direction. If the step would hit an entity that e has no
// reason to attack, e waits instead.
func (g *Game) wanderStep(tx *world.Tx, e world.Entity, at position) intent {
	step := directions[tx.Rand().IntN(len(directions))]
	other, blocked := g.buildBoard(tx).blockers[at.plus(step)]
	if blocked && !g.isGoal(tx, e, other) {
		return intent{}
	}
	return step
}

// chaseStep returns a step towards mind.Target. If there is no path to that target, chaseStep
// replaces it with the nearest goal in sight.
func (g *Game) chaseStep(tx *world.Tx, e world.Entity, at position, mind *ai) intent {
	b := g.buildBoard(tx)
	if targetAt, ok := g.position.Get(tx, mind.Target); ok {
		found, step := b.nearestGoal(at, maxChase, map[position]world.Entity{targetAt: mind.Target})
		if found != 0 {
			return step
		}
	}

	goals := map[position]world.Entity{}
	for other, otherAt := range g.position.Each(tx) {
		if g.isGoal(tx, e, other) {
			goals[otherAt] = other
		}
	}
	target, step := b.nearestGoal(at, mind.Sight, goals)
	mind.Target = target
	return step
}

// isGoal reports whether e would choose other as its target. Monsters hunt players. A player hunts
// monsters, and also seeks pickups once it has lost half of its hit points.
func (g *Game) isGoal(tx *world.Tx, e, other world.Entity) bool {
	if !g.player.Has(tx, e) {
		return g.player.Has(tx, other)
	}
	if g.pickup.Has(tx, other) {
		h, _ := g.health.Get(tx, e)
		return h.HP <= h.Max/2
	}
	return g.ai.Has(tx, other) && g.health.Has(tx, other) && !g.player.Has(tx, other)
}
