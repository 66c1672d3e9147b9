package world_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Health   struct {
		HP int `ecs:",min=0,default=10"`
	}
	Frozen struct{}
	Bag    struct {
		Items  []string
		Counts map[string]int
		Best   *Health
	}
	Score struct {
		Points int `ecs:",default=5"`
	}
)

const frame = time.Second / 60

type game struct {
	*world.World
	t        testing.TB
	position world.Component[Position]
	velocity world.Component[Velocity]
	health   world.Component[Health]
	frozen   world.Component[Frozen]
	bag      world.Component[Bag]
	score    world.Resource[Score]
}

func newGame(t testing.TB, options ...world.Option) *game {
	w := world.New(options...)
	return &game{
		w, t, world.Register[Position](w), world.Register[Velocity](w), world.Register[Health](w),
		world.Register[Frozen](w), world.Register[Bag](w), world.RegisterResource[Score](w),
	}
}

func (g *game) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *game) update(fn func(*world.Tx)) {
	g.t.Helper()
	g.must(g.Update(body(fn)))
}

func body(fn func(*world.Tx)) func(*world.Tx) error {
	return func(tx *world.Tx) error {
		fn(tx)
		return nil
	}
}

func (g *game) spawn(n int, parts ...world.Part) {
	g.update(func(tx *world.Tx) {
		for range n {
			tx.Spawn(parts...)
		}
	})
}

func (g *game) tick(n int) {
	g.t.Helper()
	for range n {
		g.must(g.Tick(frame))
	}
}

func (g *game) points() (points int) {
	g.must(g.View(body(func(tx *world.Tx) { points = g.score.Get(tx).Points })))
	return points
}

func (g *game) saved() string {
	var file bytes.Buffer
	g.must(save.Write(&file, g.World))
	return file.String()
}

// data is the saved world from its components on, without its clock.
func (g *game) data() string {
	_, rest, _ := strings.Cut(g.saved(), `"components":[`)
	return rest
}

// client calls fn as a client would, with the lock.
func (g *game) client(fn func(*core.World)) {
	c := (*core.World)(g.World)
	g.must(c.Lock(g.t.Context()))
	defer c.Unlock()
	fn(c)
}

func (g *game) attach() { g.client(func(c *core.World) { c.Attach(core.FirstClient, true) }) }

func (g *game) detach() { g.client(func(c *core.World) { c.Detach(core.FirstClient, false) }) }

func (g *game) history() (bytes, runs int) {
	g.client(func(c *core.World) {
		bytes, _ = c.History().Size()
		runs = c.History().RunCount()
	})
	return bytes, runs
}

func (g *game) back(runs int64) (err error) {
	g.client(func(c *core.World) {
		var i int
		if i, err = c.History().IndexOfRun(runs); err == nil {
			_, err = c.Revert(g.t.Context(), i)
		}
	})
	return err
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %s", err, want)
	}
}

func panicOf(fn func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	fn()
	return nil
}
