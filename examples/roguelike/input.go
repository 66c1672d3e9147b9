package roguelike

import "github.com/ecsctl/ecsctl/world"

// Move has the player step, or attack, in a direction on its next turn. Each of
// dx and dy is -1, 0 or 1, and 0, 0 waits. It reports whether there was a player
// to obey: one that is alive and not walking by itself.
func (g *Game) Move(dx, dy int) (obeyed bool, err error) {
	err = g.world.Update(func(tx *world.Tx) error {
		for e := range tx.Entities(world.All(g.player), world.None(g.ai, g.dead)) {
			g.intent.Set(tx, e, intent{dx, dy})
			obeyed = true
		}
		return nil
	})
	return obeyed, err
}
