package platformer

// The size of the level, in tiles.
const (
	Width  = 64
	Height = len(level)
)

// In the level, # is ground, = a ledge, ? a box, S the sign and F the flag.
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

var start = vec{2, 11}

func (g *Game) build(auto bool) {
	player := g.place(playerTag, start, "cyan", poses[stand]...)
	player.Input = &input{Auto: auto, RunSpeed: 8, JumpSpeed: 21}
	player.BoundingBox = &boundingBox{vec{0.8, 1}}
	player.Gravity = &gravity{Pull: 50, TopSpeed: 20}
	player.State = &state{stand}
	for at, tile := range tiles {
		switch tile {
		case '#':
			g.place("ground", at, "green", "██").solidify()
		case '=':
			g.place("ledge", at, "blue", "▀▀").solidify()
		case 'S':
			g.place("sign", at, "white", "->")
		case 'F':
			g.place("flag", at, "red", "|>", "|=")
		}
	}
	g.restock()
	g.entities.apply()
}

func tiles(yield func(vec, rune) bool) {
	for y, row := range level {
		for x, tile := range row {
			if !yield(vec{float64(x), float64(y)}, tile) {
				return
			}
		}
	}
}

// restock puts back the boxes that are missing.
func (g *Game) restock() {
	for at, tile := range tiles {
		if tile == '?' && g.solidAt(at) == nil {
			box := g.place(boxTag, at, "yellow", "[]", "[]", "[]", "??")
			box.Animation.Hold = 20
			box.solidify()
		}
	}
}

func (g *Game) place(tag string, at vec, color string, frames ...string) *entity {
	e := g.entities.add(tag)
	e.Transform = &transform{Position: at, Previous: at}
	e.Animation = &animation{Frames: frames, Hold: 8, Glyph: frames[0], Color: color}
	return e
}

func (e *entity) solidify() { e.BoundingBox = &boundingBox{vec{1, 1}} }
