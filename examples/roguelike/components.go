package roguelike

import "github.com/ecsctl/ecsctl/world"

// position is a cell of the dungeon, counted from the top left.
type position struct{ X, Y int }

// glyph is how an entity is drawn.
type glyph struct {
	Char  string `ecs:",default=?"`
	Color string `ecs:",enum=white|red|green|yellow|blue|magenta|cyan"`
}

// health is an entity's hit points. The entity dies when HP reaches 0.
type health struct {
	HP  int `ecs:",default=10"`
	Max int `ecs:",min=1,default=10"`
}

// energy gains Speed points a tick, until Points is enough to pay for a turn.
type energy struct {
	Speed  int `ecs:",min=0,max=100,default=10"`
	Points int `ecs:",min=0"`
}

// regenerate restores hit points over time.
type regenerate struct {
	PerTurn int `ecs:",min=0,default=1"`
}

// ai makes the computer take an entity's turns. A chaser follows Target for as long as there is a
// path to it, and then looks for another target within Sight steps.
type ai struct {
	Kind   string `ecs:",enum=wander|chase"`
	Target world.Entity
	Sight  int `ecs:",min=0,max=99,default=8"`
}

// The values of ai.Kind.
const (
	wander = "wander"
	chase  = "chase"
)

// player marks the entity that monsters hunt and that collects pickups. The keyboard moves it,
// unless it has ai.
type player struct{}

// blocks keeps other entities out of an entity's cell.
type blocks struct{}

// attack is the most damage that a blow does. The least is half of that, rounded up.
type attack struct {
	Damage int `ecs:",min=0,default=2"`
}

// pickup is what a player gains by stepping on an entity.
type pickup struct {
	Heal   int `ecs:",min=0,max=999"`
	Damage int `ecs:",min=0,max=999"`
}

// respawn brings an entity back some ticks after it dies or is picked up.
type respawn struct {
	At    position
	Ticks int64 `ecs:",min=0,default=600"`
}

// intent is the step that an entity will try on its turn. The zero intent waits.
type intent struct {
	DX int `ecs:",min=-1,max=1"`
	DY int `ecs:",min=-1,max=1"`
}

// bump is how movement tells combat that a step ran into something.
type bump struct{ Into world.Entity }

// healing is what remains of a potion, which works over several turns.
type healing struct {
	Left int `ecs:",min=0,default=10"`
}

// dead marks an entity that is off the map, waiting to respawn.
type dead struct{ UntilTick int64 }

// dungeon is the map. A dot is floor, and all else is solid.
type dungeon struct{ Rows []string }

// messages is the log of the last few events, oldest first.
type messages struct{ Lines []string }
