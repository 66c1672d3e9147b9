package roguelike

import "github.com/ecsctl/ecsctl/world"

// Move makes the player step, or attack, in a direction on its next turn. Each of dx and dy is -1,
// 0 or 1, and Move(0, 0) waits. Move reports whether a player took the order, which needs one that
// is alive and has no ai.
func (g *Game) Move(dx, dy int) (accepted bool, err error) {
	err = g.world.Update(func(tx *world.Tx) error {
		for e := range tx.Entities(world.All(g.player), world.None(g.ai, g.dead)) {
			g.intent.Set(tx, e, intent{DX: dx, DY: dy})
			accepted = true
		}
		return nil
	})
	return accepted, err
}
