// Package platformer is a small game with an entity manager and a frame loop of
// its own. It shows how such a game opens itself to ecsctl through package host:
// all of the integration is in [New], [Game.Frame] and [Game.Update]. The program
// in cmd/platformer plays it in a terminal.
package platformer

import (
	"math/rand/v2"
	"time"

	"github.com/ecsctl/ecsctl/world/host"
)

// frameRate is the number of updates a second.
const frameRate = 60

// FrameLength is the time that one update simulates.
const FrameLength = time.Second / frameRate

// Game is one level, played over and over. It is not safe for concurrent use.
type Game struct {
	// Host presents the game to ecsctl as a world.
	Host *host.Host

	entities entityManager
	score    Score
	// random draws from source.
	random *rand.Rand
	source rand.PCG
}

// Score counts the boxes broken, the times that the level was finished, and the falls.
type Score struct{ Boxes, Laps, Falls int }

// New returns a game at its start. If auto is true, the game plays itself.
func New(seed uint64, auto bool, options ...host.Option) *Game {
	g := &Game{source: *rand.NewPCG(seed, 0)}
	g.random = rand.New(&g.source)
	g.buildLevel(auto)

	options = append(options,
		host.Resource("score", &g.score),
		host.Snapshots(g.takeSnapshot, g.restoreSnapshot))
	g.Host = host.Structs[entity, int]{
		Entities: func() []*entity { return g.entities.all },
		ID:       func(e *entity) int { return e.ID },
		Alive:    func(e *entity) bool { return e.Active },
		Name:     func(e *entity) string { return entityNames[e.Tag] },
		Spawn:    func() *entity { return g.entities.add("") },
		Despawn:  (*entity).destroy,
	}.Host(options...)
	return g
}

// entityNames gives a name, for clients to use, to each tag that only one entity has.
var entityNames = map[string]string{playerTag: "player", "sign": "sign", "flag": "flag"}

// Frame serves ecsctl's clients and updates the game. Call it every [FrameLength], paused or not.
func (g *Game) Frame() {
	g.Host.Frame(FrameLength)
	g.Update()
}

// Update runs the systems once. It is the second half of [Game.Frame], for a caller that calls
// Host.Frame itself.
func (g *Game) Update() {
	g.entities.flush()
	g.Host.System("input", g.inputSystem)
	g.Host.System("movement", g.movementSystem)
	g.Host.System("collision", g.collisionSystem)
	g.Host.Always("animation", g.animationSystem)
}
