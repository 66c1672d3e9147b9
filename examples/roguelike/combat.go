package roguelike

import "github.com/ecsctl/ecsctl/world"

// combatSystem turns a bump into a blow, if the entity that moved has attack and the entity in its
// way has health. No other system lowers hit points.
func (g *Game) combatSystem(tx *world.Tx) error {
	for e, b := range g.bump.Each(tx) {
		g.bump.Remove(tx, e)
		weapon, _ := g.attack.Get(tx, e)
		victim := g.health.Edit(tx, b.Into)
		if weapon.Damage <= 0 || victim == nil || victim.HP <= 0 {
			continue
		}
		damage := weapon.Damage - tx.Rand().IntN(weapon.Damage/2+1)
		victim.HP = max(victim.HP-damage, 0)
		g.logMessage(tx, "%s hits %s for %d.", displayName(tx, e), displayName(tx, b.Into), damage)
	}
	return nil
}
