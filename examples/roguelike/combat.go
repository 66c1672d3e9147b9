package roguelike

import "github.com/ecsctl/ecsctl/world"

// fight is the combat system, and the only one that lowers hit points. A bump
// is a blow if one side has attack and the other has health.
func (g *Game) fight(tx *world.Tx) error {
	for e, b := range g.bump.Each(tx) {
		g.bump.Remove(tx, e)
		weapon, _ := g.attack.Get(tx, e)
		victim := g.health.Edit(tx, b.Into)
		if weapon.Damage <= 0 || victim == nil || victim.HP <= 0 {
			continue
		}
		damage := weapon.Damage - tx.Rand().IntN(weapon.Damage/2+1)
		victim.HP = max(victim.HP-damage, 0)
		g.say(tx, "%s hits %s for %d.", label(tx, e), label(tx, b.Into), damage)
	}
	return nil
}
