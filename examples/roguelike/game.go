// Package roguelike is a small dungeon game, written as components and systems
// on package world. It is ecsctl's default demo, and the program in
// cmd/roguelike plays it in a terminal.
//
// No code asks what kind of thing an entity is. A door can be chopped down
// because it has health, a mimic is a monster with a potion's glyph, and the
// player walks by itself if it has ai. All state is in the world, so saving and
// rewinding miss nothing, and any of it may be edited while the game runs.
package roguelike

import "github.com/ecsctl/ecsctl/world"

const (
	// Rate is the number of ticks a second that the game is paced for.
	Rate = 60
	// TurnTicks is the number of ticks between turns at normal speed.
	TurnTicks = turnCost / normalSpeed
)

// Game holds the handles to one world's components, and no state of its own.
type Game struct {
	world *world.World

	position   world.Component[position]
	glyph      world.Component[glyph]
	health     world.Component[health]
	energy     world.Component[energy]
	regenerate world.Component[regenerate]
	ai         world.Component[ai]
	player     world.Component[player]
	blocks     world.Component[blocks]
	attack     world.Component[attack]
	pickup     world.Component[pickup]
	respawn    world.Component[respawn]
	intent     world.Component[intent]
	bump       world.Component[bump]
	healing    world.Component[healing]
	dead       world.Component[dead]

	dungeon  world.Resource[dungeon]
	messages world.Resource[messages]
}

// New registers the game's components and systems in w. Follow it with
// [Game.Populate], or load a saved world.
func New(w *world.World) *Game {
	g := &Game{
		world:      w,
		position:   world.Register[position](w),
		glyph:      world.Register[glyph](w),
		health:     world.Register[health](w),
		energy:     world.Register[energy](w),
		regenerate: world.Register[regenerate](w),
		ai:         world.Register[ai](w),
		player:     world.Register[player](w),
		blocks:     world.Register[blocks](w),
		attack:     world.Register[attack](w),
		pickup:     world.Register[pickup](w),
		respawn:    world.Register[respawn](w),
		intent:     world.Register[intent](w),
		bump:       world.Register[bump](w),
		healing:    world.Register[healing](w),
		dead:       world.Register[dead](w),
		dungeon:    world.RegisterResource[dungeon](w),
		messages:   world.RegisterResource[messages](w),
	}
	g.addSystems()
	return g
}

// addSystems registers the systems, in the order in which they run in each tick.
func (g *Game) addSystems() {
	g.world.AddSystem(world.System{
		Name:   "energy",
		Run:    g.energySystem,
		Reads:  world.Uses(g.player, g.ai, g.intent, g.dead),
		Writes: world.Uses(g.energy),
	})
	g.world.AddSystem(world.System{
		Name:   "ai",
		Run:    g.aiSystem,
		Reads:  world.Uses(g.energy, g.position, g.blocks, g.player, g.health, g.pickup, g.dungeon),
		Writes: world.Uses(g.ai, g.intent),
	})
	g.world.AddSystem(world.System{
		Name:   "movement",
		Run:    g.movementSystem,
		Reads:  world.Uses(g.blocks, g.player, g.pickup, g.respawn, g.dungeon),
		Writes: world.Uses(g.position, g.energy, g.intent, g.bump, g.attack, g.healing, g.dead, g.messages),
	})
	g.world.AddSystem(world.System{
		Name:   "combat",
		Run:    g.combatSystem,
		Reads:  world.Uses(g.attack),
		Writes: world.Uses(g.health, g.bump, g.messages),
	})
	g.world.AddSystem(world.System{
		Name:       "regenerate",
		Run:        g.regenerateSystem,
		EveryTicks: TurnTicks,
		Reads:      world.Uses(g.regenerate, g.energy, g.player, g.ai, g.intent, g.dead),
		Writes:     world.Uses(g.health, g.healing),
	})
	g.world.AddSystem(world.System{
		Name:   "death",
		Run:    g.deathSystem,
		Reads:  world.Uses(g.respawn, g.blocks, g.dungeon),
		Writes: world.Uses(g.dead, g.position, g.health, g.messages),
	})
}
