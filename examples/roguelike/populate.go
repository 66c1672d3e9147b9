package roguelike

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/world"
)

// floorPlan is the map of a new game. A dot is floor.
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

// Populate builds the dungeon and everything in it. With autoplay, the player
// moves by itself and the dead respawn, so the game never ends.
func (g *Game) Populate(autoplay bool) error {
	return g.world.Update(func(tx *world.Tx) error {
		g.dungeon.Set(tx, dungeon{Rows: slices.Clone(floorPlan)})
		g.spawnAll(tx)
		if autoplay {
			g.enableAutoplay(tx)
		}
		g.logMessage(tx, "Clear the dungeon. Something gleams behind the door.")
		return nil
	})
}

// spawnAll spawns the player, the monsters and the items. The order of the calls decides the
// entities' ids and, for a given seed, their places.
func (g *Game) spawnAll(tx *world.Tx) {
	var (
		player = g.fighter(stats{hp: 30, damage: 5, speed: normalSpeed}, g.player)
		orc    = g.fighter(stats{hp: 8, damage: 2, speed: normalSpeed}, g.chaser(8))
		troll  = g.fighter(stats{hp: 20, damage: 5, speed: 7}, g.chaser(8), g.regenerate)
		mimic  = g.fighter(stats{hp: 12, damage: 4, speed: 5}, g.chaser(1))
		bat    = g.fighter(stats{hp: 3, damage: 1, speed: 12}, g.ai)
		sword  = g.pickup.Of(pickup{Damage: 2})
		potion = g.pickup.Of(pickup{Heal: 12})

		orcGlyph    = glyph{"o", "green"}
		potionGlyph = glyph{"!", "magenta"}
	)
	g.spawn(tx, "player", position{7, 3}, glyph{"@", "white"}, player...)
	g.spawn(tx, "door", position{14, 3}, glyph{"+", "yellow"}, g.blocks, g.health.Of(health{HP: 12, Max: 20}))
	g.spawn(tx, "orc", position{3, 6}, orcGlyph, orc...)
	g.spawn(tx, "troll", g.randomEmptyCell(tx, lair), glyph{"T", "red"}, troll...)
	g.spawn(tx, "mimic", g.randomEmptyCell(tx, halls[2]), potionGlyph, mimic...)
	g.spawn(tx, "sword", g.randomEmptyCell(tx, vault), glyph{"/", "cyan"}, sword)
	for i, hall := range halls {
		g.spawn(tx, fmt.Sprint("orc", i+2), g.randomEmptyCell(tx, hall), orcGlyph, orc...)
		g.spawn(tx, fmt.Sprint("bat", i+1), g.randomEmptyCell(tx, hall), glyph{"b", "blue"}, bat...)
		g.spawn(tx, fmt.Sprint("potion", i+1), g.randomEmptyCell(tx, hall), potionGlyph, potion)
	}
}

// spawn puts a named entity on the map.
func (g *Game) spawn(tx *world.Tx, name string, at position, look glyph, parts ...world.Part) {
	parts = append(parts, g.position.Of(at), g.glyph.Of(look))
	e := tx.Spawn(parts...)
	tx.SetName(e, name)
}

// stats holds the numbers in which fighters differ.
type stats struct{ hp, damage, speed int }

// fighter returns the components of an entity that takes turns and fights, after any extra ones.
func (g *Game) fighter(s stats, extra ...world.Part) []world.Part {
	return append(extra,
		g.blocks,
		g.health.Of(health{HP: s.hp, Max: s.hp}),
		g.attack.Of(attack{Damage: s.damage}),
		g.energy.Of(energy{Speed: s.speed}),
	)
}

// chaser returns an ai component that chases targets within sight steps.
func (g *Game) chaser(sight int) world.Part { return g.ai.Of(ai{Kind: chase, Sight: sight}) }

// randomEmptyCell returns a floor cell of r that has no entity on it.
func (g *Game) randomEmptyCell(tx *world.Tx, r room) position {
	b := g.buildBoard(tx)
	// Items do not block movement, but nothing should start on top of one.
	for e, at := range g.position.Each(tx) {
		b.blockers[at] = e
	}
	for {
		at := position{
			X: r.x + tx.Rand().IntN(r.width),
			Y: r.y + tx.Rand().IntN(r.height),
		}
		if b.isFree(at) {
			return at
		}
	}
}

// enableAutoplay gives the player ai, and makes fighters and potions respawn where they started.
func (g *Game) enableAutoplay(tx *world.Tx) {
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
