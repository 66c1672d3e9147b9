package platformer

// The size of the level, in tiles.
const (
	Width  = 64
	Height = len(level)
)

// level is the map: # is ground, = is a ledge, ? is a box, S is the sign and F is the flag.
var level = [...]string{
	"",
	"",
	"",
	"",
	"                           ???",
	"",
	"",
	"                                               ?",
	"         ?  ??           =======",
	"                                       ??",
	"                    ##                        ###",
	"     S             ###                       #####           F",
	"################  ################   ################  #########",
	"################  ################   ################  #########",
}

// finishX is the x coordinate of the flag. The player finishes a lap by passing it.
const finishX = Width - 3

// startPosition is where the player begins each lap.
var startPosition = vec{2, 11}

// buildLevel adds the player and the tiles.
func (g *Game) buildLevel(auto bool) {
	player := g.addSprite(playerTag, startPosition, "cyan", playerFrames[stand]...)
	player.Input = &input{Auto: auto, RunSpeed: 8, JumpSpeed: 21}
	player.BoundingBox = &boundingBox{Size: vec{0.8, 1}}
	player.Gravity = &gravity{Pull: 50, TopSpeed: 20}
	player.State = &state{Motion: stand}
	for at, tile := range tiles {
		switch tile {
		case '#':
			g.addSprite("ground", at, "green", "██").makeSolid()
		case '=':
			g.addSprite("ledge", at, "blue", "▀▀").makeSolid()
		case 'S':
			g.addSprite("sign", at, "white", "->")
		case 'F':
			g.addSprite("flag", at, "red", "|>", "|=")
		}
	}
	g.restoreBoxes()
	g.entities.flush()
}

// tiles yields the position and the character of each tile of the level.
func tiles(yield func(vec, rune) bool) {
	for y, row := range level {
		for x, tile := range row {
			if !yield(vec{float64(x), float64(y)}, tile) {
				return
			}
		}
	}
}

// restoreBoxes puts back the boxes that are missing.
func (g *Game) restoreBoxes() {
	for at, tile := range tiles {
		if tile == '?' && g.solidAt(at) == nil {
			box := g.addSprite(boxTag, at, "yellow", "[]", "[]", "[]", "??")
			box.Animation.Hold = 20
			box.makeSolid()
		}
	}
}

// addSprite adds an entity that has a position and an animation.
func (g *Game) addSprite(tag string, at vec, color string, frames ...string) *entity {
	e := g.entities.add(tag)
	e.Transform = &transform{Position: at, Previous: at}
	e.Animation = &animation{Frames: frames, Hold: 8, Glyph: frames[0], Color: color}
	return e
}

// makeSolid gives e a bounding box of one tile.
func (e *entity) makeSolid() { e.BoundingBox = &boundingBox{Size: vec{1, 1}} }
