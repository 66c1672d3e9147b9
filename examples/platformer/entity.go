package platformer

import "slices"

// entity is anything in the level. A nil component is one that it lacks.
type entity struct {
	ID     int
	Tag    string
	Active bool

	Transform   *transform
	Input       *input
	BoundingBox *boundingBox
	Gravity     *gravity
	Animation   *animation
	State       *state
}

// The tags that the systems know.
const (
	playerTag = "player"
	boxTag    = "box"
)

// vec is in tiles, with y growing downwards.
type vec struct{ X, Y float64 }

// transform places an entity's centre. Velocity is in tiles a second.
type transform struct{ Position, Previous, Velocity vec }

// input is what an entity is told to do. With Auto, it tells itself.
type input struct {
	Left, Right, Jump bool
	Auto              bool
	RunSpeed          float64 `ecs:",min=0,default=8"`
	JumpSpeed         float64 `ecs:",min=0,default=21"`
}

// boundingBox makes an entity solid. With gravity too, it is stopped by those that have none.
type boundingBox struct{ Size vec }

type gravity struct {
	Pull     float64 `ecs:",default=50"`
	TopSpeed float64 `ecs:",min=0,default=20"`
}

// animation shows each of Frames for Hold frames of the game, and starts again.
type animation struct {
	Frames  []string
	Hold    int `ecs:",min=1,default=8"`
	Elapsed int `ecs:",min=0"`
	Glyph   string
	Color   string `ecs:",enum=white|red|green|yellow|blue|cyan"`
}

type state struct {
	Motion string `ecs:",enum=stand|run|air"`
}

// The values of state.Motion.
const (
	stand = "stand"
	run   = "run"
	air   = "air"
)

// manager owns the entities. Additions and removals wait for apply, so a system can make them as it loops.
type manager struct {
	all     []*entity // those from settled on are queued
	settled int
	lastID  int
}

func (m *manager) add(tag string) *entity {
	m.lastID++
	e := &entity{ID: m.lastID, Tag: tag, Active: true}
	m.all = append(m.all, e)
	return e
}

func (e *entity) destroy() { e.Active = false }

func (m *manager) apply() {
	m.all = slices.DeleteFunc(m.all, func(e *entity) bool { return !e.Active })
	m.settled = len(m.all)
}

// each yields the entities that are in play.
func (m *manager) each(yield func(*entity) bool) {
	for _, e := range m.all[:m.settled] {
		if e.Active && !yield(e) {
			return
		}
	}
}
