package engine_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
)

func TestExactEngine(t *testing.T) {
	enginetest.Run(t, func(*testing.T) engine.Session { return exactSession{agent: newAgent(newGame())} })
}

func TestSampledEngine(t *testing.T) {
	enginetest.Run(t, func(t *testing.T) engine.Session { return newSampledSession(t) })
}

// attachPaused returns a client of a paused game.
func attachPaused(t *testing.T, g *game) *enginetest.Client {
	c := enginetest.Attach(t, exactSession{agent: newAgent(g)})
	c.Exec("pause")
	return c
}

func TestEditsSeeFreshDataAndReachTheGame(t *testing.T) {
	g := newGame()
	c := attachPaused(t, g)
	c.Assert("@c.health.hp == 30")
	g.change(func() { g.stores["health"]["c"]["hp"] = 50 })
	c.Exec("set @c.health.hp += 1; define poison {dose: int}; add poison{dose: 2} to @b")
	g.change(func() {
		if g.stores["health"]["c"]["hp"] != 51 || g.stores["poison"]["b"]["dose"] != 2 {
			t.Errorf("the game has %v", g.stores)
		}
	})
}

func TestRefusedEditIsPutBack(t *testing.T) {
	c := attachPaused(t, newGame())
	c.Fails("atomic { spawn health; set @b.health.hp = 1; set @c.health.hp = -1 }",
		"the game refused setting health on @3h: hp cannot be negative; nothing was changed")
	c.Assert("@b.health.hp == 20 and @c.health.hp == 30 and count(health) == 3")
}

func TestTypesWiden(t *testing.T) {
	g := newGame()
	c := attachPaused(t, g)
	g.change(func() { g.stores["health"]["c"]["hp"] = 0.5 })
	c.Assert("@c.health.hp == 0.5 and @b.health.hp == 20")

	c.Exec("tick; tick")
	g.change(func() { g.stores["position"]["b"]["y"] = 4 })
	c.Assert("@b.position.y == 4 and @a.position.y == 0")
	c.Shows("why @a.position.x", "move")
}

func TestReusedIDIsANewEntity(t *testing.T) {
	g := newGame()
	c := attachPaused(t, g)
	c.Exec("let old = @c; define mark; add mark to @c")
	g.change(func() { g.despawn("c") })
	c.Assert("count(health) == 2")
	g.change(func() { g.alive = append(g.alive, "c") })
	c.Assert("@c != old and count(mark) == 0")
}

func TestHistoryOfAFreeRunIsNotInvented(t *testing.T) {
	c := attachPaused(t, newGame())
	c.Exec("break on health.hp where new == %d; resume; wait 20s", c.Number("@a.health.hp")+5)
	c.Shows("why @a.position.x", "record position", "Rows:[]")
	c.Shows("back", "only the components that were being recorded")
}

func TestSteppingNeverChangesTheResult(t *testing.T) {
	commands := []string{"step", "tick", "resume", "pause", "count health", "record health", "drop record all"}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		g := newGame()
		c := attachPaused(t, g)
		for range 30 {
			c.Exec("%s", commands[random.IntN(len(commands))])
		}
		c.Exec("tick")

		alone := newGame()
		for ticks := c.Status().Tick; alone.tick < ticks; {
			alone.advance(nil)
		}
		g.change(func() {
			if !reflect.DeepEqual(g.stores, alone.stores) {
				t.Errorf("seed %d: the game has %v, but alone %v", seed, g.stores, alone.stores)
			}
		})
	}
}

// crashingSession is a game that fails as soon as it runs.
type crashingSession struct{ *agent }

func (crashingSession) Run(context.Context, engine.Plan, func(*engine.Delta) bool) error {
	return errors.New("the page was closed")
}

func TestFailedRunEndsTheSession(t *testing.T) {
	c := enginetest.Attach(t, crashingSession{newAgent(newGame())})
	c.Fails("wait 20s", "the connection to the game is lost: the page was closed")
}
