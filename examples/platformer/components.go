package platformer

// entity is anything in the level. A component is nil if the entity lacks it.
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

// The tags that the systems treat specially.
const (
	playerTag = "player"
	boxTag    = "box"
)

// vec is a point, size or velocity, measured in tiles, with y growing downwards.
type vec struct{ X, Y float64 }

// transform places an entity's centre. Previous is the position before the last movement, and
// Velocity is in tiles a second.
type transform struct{ Position, Previous, Velocity vec }

// input is what an entity is told to do. With Auto set, the game fills it in.
type input struct {
	Left, Right, Jump bool
	Auto              bool
	RunSpeed          float64 `ecs:",min=0,default=8"`
	JumpSpeed         float64 `ecs:",min=0,default=21"`
}

// boundingBox makes an entity solid. A solid with gravity is stopped by the solids without it.
type boundingBox struct{ Size vec }

// gravity accelerates an entity downwards by Pull, until it falls at TopSpeed.
type gravity struct {
	Pull     float64 `ecs:",default=50"`
	TopSpeed float64 `ecs:",min=0,default=20"`
}

// animation shows each of Frames for Hold updates, in a loop. Glyph is the frame now shown.
type animation struct {
	Frames  []string
	Hold    int `ecs:",min=1,default=8"`
	Elapsed int `ecs:",min=0"`
	Glyph   string
	Color   string `ecs:",enum=white|red|green|yellow|blue|cyan"`
}

// state is how an entity is moving, as the collision system last found.
type state struct {
	Motion string `ecs:",enum=stand|run|air"`
}

// The values of state.Motion.
const (
	stand = "stand"
	run   = "run"
	air   = "air"
)
