package roguelike

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/world"
)

var floorPlan = []string{
	"###############        ###############                    ",
	"#.............#######  #.............#     ###############",
	"#.............#.....#  #..#.......#..#######.............#",
	"#...................#  #.................................#",
	"#.............#.....#  #..#.......#..#######.............#",
	"#.............#######  #.............#     #.....###.....#",
	"#.............##########.............#     #.....###.....#",
	"#....................................#     #.............#",
	"######.########################.######     #.............#",
	"     #.#                      #.#          #######.#######",
	"  ####.###########     ########.######           #.#      ",
	"  #..............#     #.............#     #######.#######",
	"  #....#....#....#######.............#######.............#",
	"  #......................................................#",
	"  #....#....#....#######.............#######.............#",
	"  #..............#     #.............#     #.............#",
	"  ################     ###############     ###############",
}

// room is a rectangle of floorPlan, from its top left cell.
type room struct{ x, y, width, height int }

// The door shuts the vault off, and everything else can be reached from the start.
var (
	vault = room{16, 2, 4, 3}
	halls = []room{{24, 1, 13, 7}, {3, 11, 14, 5}, {24, 11, 13, 5}, {44, 2, 13, 7}}
	lair  = room{44, 12, 13, 4}
)

// Populate builds the dungeon and all that is in it. With autoplay the player
// walks by itself and the fallen come back, so the game never ends.
func (g *Game) Populate(autoplay bool) error {
	return g.world.Update(func(tx *world.Tx) error {
		g.dungeon.Set(tx, dungeon{Rows: slices.Clone(floorPlan)})
		g.spawnAll(tx)
		if autoplay {
			g.automate(tx)
		}
		g.say(tx, "Clear the dungeon. Something gleams behind the door.")
		return nil
	})
}

func (g *Game) spawnAll(tx *world.Tx) {
	spawn := func(name string, at position, look glyph, parts ...world.Part) {
		tx.SetName(tx.Spawn(append(parts, g.position.Of(at), g.glyph.Of(look))...), name)
	}
	fighter := func(hp, damage, speed int, more ...world.Part) []world.Part {
		return append(more, g.blocks, g.health.Of(health{hp, hp}), g.attack.Of(attack{damage}), g.energy.Of(energy{Speed: speed}))
	}
	chaser := func(sight int) world.Part { return g.ai.Of(ai{Kind: chase, Sight: sight}) }
	orc, potion := fighter(8, 2, normalSpeed, chaser(8)), g.pickup.Of(pickup{Heal: 12})
	flask := glyph{"!", "magenta"}

	spawn("player", position{7, 3}, glyph{"@", "white"}, fighter(30, 5, normalSpeed, g.player)...)
	spawn("door", position{14, 3}, glyph{"+", "yellow"}, g.blocks, g.health.Of(health{12, 20}))
	spawn("orc", position{3, 6}, glyph{"o", "green"}, orc...)
	spawn("troll", g.spot(tx, lair), glyph{"T", "red"}, fighter(20, 5, 7, chaser(8), g.regenerate)...)
	spawn("mimic", g.spot(tx, halls[2]), flask, fighter(12, 4, 5, chaser(1))...)
	spawn("sword", g.spot(tx, vault), glyph{"/", "cyan"}, g.pickup.Of(pickup{Damage: 2}))
	for i, hall := range halls {
		spawn(fmt.Sprint("orc", i+2), g.spot(tx, hall), glyph{"o", "green"}, orc...)
		spawn(fmt.Sprint("bat", i+1), g.spot(tx, hall), glyph{"b", "blue"}, fighter(3, 1, 12, g.ai)...)
		spawn(fmt.Sprint("potion", i+1), g.spot(tx, hall), flask, potion)
	}
}

// spot picks an empty cell of r.
func (g *Game) spot(tx *world.Tx, r room) position {
	b := g.board(tx)
	for e, at := range g.position.Each(tx) {
		b.blockers[at] = e // items too
	}
	for {
		if at := (position{r.x + tx.Rand().IntN(r.width), r.y + tx.Rand().IntN(r.height)}); b.free(at) {
			return at
		}
	}
}

// automate gives the player a mind, and has fighters and potions come back where they began.
func (g *Game) automate(tx *world.Tx) {
	for e, at := range g.position.Each(tx) {
		gain, _ := g.pickup.Get(tx, e)
		switch {
		case g.player.Has(tx, e):
			g.ai.Set(tx, e, ai{Kind: chase, Sight: maxChase})
			g.respawn.Set(tx, e, respawn{At: at, Ticks: Rate})
		case g.ai.Has(tx, e) || gain.Heal > 0:
			g.respawn.Set(tx, e, respawn{At: at, Ticks: 20 * Rate})
		}
	}
}
