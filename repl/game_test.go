package repl_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

type vitals struct {
	HP     int `ecs:",min=0,max=9"`
	Scars  []int
	Serial int `ecs:",readonly"`
}

// smallGame has one entity, @hero, and a system that does what the test says.
type smallGame struct {
	*world.World
	vitals world.Component[vitals]
	hero   world.Entity
	conn   repl.Conn
}

func newSmallGame(t *testing.T, act func(*vitals) error) *smallGame {
	g := &smallGame{World: world.New()}
	g.vitals = world.Register[vitals](g.World)
	g.AddSystem(world.System{Name: "act", Writes: world.Uses(g.vitals), Run: func(tx *world.Tx) error {
		return act(g.vitals.Edit(tx, g.hero))
	}})
	g.update(t, func(tx *world.Tx) {
		g.hero = tx.Spawn(g.vitals.Of(vitals{HP: 9, Scars: []int{0, 0}}))
		tx.SetName(g.hero, "hero")
	})
	g.conn = openOn(t, g.World, repl.Options{})
	return g
}

func (g *smallGame) update(t *testing.T, fn func(*world.Tx)) {
	t.Helper()
	if err := g.Update(func(tx *world.Tx) error { fn(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func (g *smallGame) play(t *testing.T, frames int) {
	t.Helper()
	for range frames {
		if err := g.Tick(time.Second / 60); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWritesThroughPointersAndIntoSlices(t *testing.T) {
	g := newSmallGame(t, func(v *vitals) error {
		v.HP--
		if v.HP == 7 {
			v.Scars[1] = 4
		}
		return nil
	})
	mustType(t, g.conn, "break on @hero.vitals.scars[1]")
	g.play(t, 5)
	transcript.Check(t, g.conn, `> wait
stopped: breakpoint 1 (on @hero.vitals.scars[1]) after act in tick 2: @hero vitals.scars[1] 0 -> 4
> why @hero
tick  by   path             old  new
   2  act  vitals.hp          8    7
   2  act  vitals.scars[1]    0    4
   1  act  vitals.hp          9    8
act is at repl/game_test.go:…
> back; print @hero.vitals
took back act in tick 2; paused at tick 1
{hp: 8, scars: [0, 0], serial: 0}
> step
act in tick 2: 1 entity changed
  @hero vitals.hp 8 -> 7
  @hero vitals.scars[1] 0 -> 4
stopped: breakpoint 1 (on @hero.vitals.scars[1]) after act in tick 2: @hero vitals.scars[1] 0 -> 4
`)
}

func TestWritesOutsideSystems(t *testing.T) {
	g := newSmallGame(t, func(*vitals) error { return nil })
	mustType(t, g.conn, "break on vitals.hp")
	g.play(t, 1)
	g.update(t, func(tx *world.Tx) { g.vitals.Edit(tx, g.hero).HP = 12 })
	g.play(t, 3)
	transcript.Check(t, g.conn, `> wait
stopped: breakpoint 1 (on vitals.hp) after the game's own write at tick 1: @hero vitals.hp 9 -> 12
> why @hero.vitals.hp
tick  by        path       old  new
   1  the game  vitals.hp    9   12
> show @hero
@1 hero
  vitals  {hp: 12, scars: [0, 0], serial: 0}  ! hp: 12 is outside the range 0..9
> set @hero.vitals.scars += [1]
changed 1 entity
> back; print @hero.vitals
took back act in tick 1 and 1 edit; paused at tick 0
{hp: 9, scars: [0, 0], serial: 0}
`)
}

func TestAFailingSystemPausesTheGame(t *testing.T) {
	for message, fail := range map[string]func() error{
		"system act: no luck":        func() error { return errors.New("no luck") },
		"system act: panic: no luck": func() error { panic("no luck") },
	} {
		g := newSmallGame(t, func(v *vitals) error {
			v.HP--
			if v.HP == 7 {
				return fail()
			}
			return nil
		})
		g.play(t, 5)
		for _, text := range []string{"wait", "step", "tick"} {
			_, err := g.conn.Exec(t.Context(), repl.Request{Text: text})
			wantFailure(t, err, message)
		}
		mustType(t, g.conn, "assert tick == 1 && @hero.vitals.hp == 8; set @hero.vitals.hp = 5; resume")
		g.play(t, 2)
		mustType(t, g.conn, "assert tick == 3 && @hero.vitals.hp == 3")
	}
}

func TestWhatBelongsToTheGameIsRefused(t *testing.T) {
	g := newSmallGame(t, func(*vitals) error { return nil })
	before := worldFile(t, g.World)
	for text, want := range map[string]string{
		"define vitals { hp: int } force":  "the game's Go type",
		"rename vitals.hp to life":         "the game's Go type",
		"drop component vitals force":      "the game's Go type",
		"system act { }":                   "the game's own system",
		"drop system act":                  "the game's own system",
		"set vitals.serial = 1":            "read-only",
		"set vitals = {serial: 1}":         "read-only",
		"add vitals{serial: 1} to @hero":   "read-only",
		"add vitals({serial: 1}) to @hero": "read-only",
	} {
		_, err := g.conn.Exec(t.Context(), repl.Request{Text: text})
		wantFailure(t, err, want)
	}
	wantText(t, worldFile(t, g.World), before)
}

func TestAlwaysRunsWhilePaused(t *testing.T) {
	g := newSmallGame(t, func(v *vitals) error { v.HP--; return nil })
	mustType(t, g.conn, "define resource frames { n: int }; system draw always { set frames.n += 1 }; pause")
	g.play(t, 3)
	wantText(t, mustType(t, g.conn, "print [tick, frames.n, @hero.vitals.hp]"), "[0, 3, 9]")
}

func TestAFileSaysThatGoSystemsAreNotLoaded(t *testing.T) {
	w := world.New()
	if err := save.Load(w, strings.NewReader(worldFile(t, newSmallGame(t, nil).World))); err != nil {
		t.Fatal(err)
	}
	conn := openOn(t, w, repl.Options{})
	wantText(t, mustType(t, conn, "tick"), "warning: Go systems are not loaded, and do not run without the game: act\npaused at tick 1")
	_, err := conn.Exec(t.Context(), repl.Request{Text: "step act"})
	wantFailure(t, err, "system act is not loaded")
}

func TestDescribingWhatIsInGo(t *testing.T) {
	g := newSmallGame(t, func(*vitals) error { return nil })
	wantText(t, mustType(t, g.conn, "describe act"), "system act writes vitals // in the game's code; every tick")
}
