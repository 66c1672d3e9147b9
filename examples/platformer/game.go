// Package platformer is a small game with an entity manager and a loop of its
// own. All that ecsctl needs of it is in [New] and [Game.Update].
package platformer

import (
	"math/rand/v2"
	"time"

	"github.com/ecsctl/ecsctl/world/host"
)

const rate = 60

// FrameLength is the time that one update simulates.
const FrameLength = time.Second / rate

// Game is one level, played over and over. It is for one goroutine.
type Game struct {
	Host *host.Host

	entities manager
	score    Score
	random   *rand.Rand
}

// Score counts the boxes broken, the times that the level was finished, and the falls.
type Score struct{ Boxes, Laps, Falls int }

// New returns a game at its start. With auto, it plays itself.
func New(seed uint64, auto bool, options ...host.Option) *Game {
	g := &Game{random: rand.New(rand.NewPCG(seed, 0))}
	g.build(auto)
	g.Host = host.Structs[entity, int]{
		Entities: func() []*entity { return g.entities.all },
		ID:       func(e *entity) int { return e.ID },
		Alive:    func(e *entity) bool { return e.Active },
		Name:     func(e *entity) string { return names[e.Tag] },
		Spawn:    func() *entity { return g.entities.add("") },
		Despawn:  (*entity).destroy,
	}.Host(append(options, host.Resource("score", &g.score))...)
	return g
}

// names has the tags that only one entity has.
var names = map[string]string{playerTag: "player", "sign": "sign", "flag": "flag"}

// Frame serves ecsctl's clients and updates the game. Call it every [FrameLength], paused or not.
func (g *Game) Frame() {
	g.Host.Frame(FrameLength)
	g.Update()
}

// Update is the part of [Game.Frame] that follows the host's.
func (g *Game) Update() {
	g.entities.apply()
	g.Host.System("input", g.input)
	g.Host.System("movement", g.movement)
	g.Host.System("collision", g.collision)
	g.Host.Always("animation", g.animation)
}

// Key is an order to the player. A terminal does not report the release of a key, so running lasts until another order.
type Key int

// The keys.
const (
	Left Key = iota
	Right
	Stop
	Jump
)

// Press gives the player an order, and ends its playing by itself.
func (g *Game) Press(key Key) {
	for e := range g.entities.each {
		if in := e.Input; in != nil && e.Tag == playerTag {
			in.Auto = false
			if key == Jump {
				in.Jump = true
			} else {
				in.Left, in.Right = key == Left, key == Right
			}
		}
	}
}

// Scene is what there is to draw.
type Scene struct {
	// Sprites has the player last.
	Sprites []Sprite
	// Focus is the x of the player.
	Focus  float64
	Score  Score
	Paused bool
}

// Sprite is an entity's look, centred on a place in tiles. A client can give it any text and any numbers.
type Sprite struct {
	X, Y         float64
	Glyph, Color string
}

// Scene returns the game as it stands.
func (g *Game) Scene() Scene {
	s := Scene{Score: g.score, Paused: g.Host.World().Paused()}
	var players []Sprite
	for e := range g.entities.each {
		if e.Transform == nil || e.Animation == nil {
			continue
		}
		sprite := Sprite{e.Transform.Position.X, e.Transform.Position.Y, e.Animation.Glyph, e.Animation.Color}
		if e.Tag == playerTag {
			players, s.Focus = append(players, sprite), sprite.X
		} else {
			s.Sprites = append(s.Sprites, sprite)
		}
	}
	s.Sprites = append(s.Sprites, players...)
	return s
}
