package roguelike

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// fixture is a populated game that fails its test on any error.
type fixture struct {
	*Game
	t *testing.T
}

func start(t *testing.T, seed int64, autoplay bool) fixture {
	t.Helper()
	f := fixture{New(world.New(world.Seed(seed))), t}
	f.check(f.Populate(autoplay))
	return f
}

// startWithOnly starts a game without autoplay, and despawns all but the named entities.
func startWithOnly(t *testing.T, names ...string) fixture {
	t.Helper()
	f := start(t, 0, false)
	f.edit(func(tx *world.Tx) {
		for e := range f.position.Each(tx) {
			if !slices.Contains(names, tx.Name(e)) {
				tx.Despawn(e)
			}
		}
	})
	return f
}

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) edit(fn func(*world.Tx)) {
	f.t.Helper()
	f.check(f.world.Update(func(tx *world.Tx) error {
		fn(tx)
		return nil
	}))
}

func (f fixture) place(name string, at position) {
	f.edit(func(tx *world.Tx) { f.position.Set(tx, tx.Named(name), at) })
}

func (f fixture) tick(n int) {
	f.t.Helper()
	for range n {
		f.check(f.world.Tick(time.Second / Rate))
	}
}

// turns has the player make a move n times, and lets the game wait for input after each.
func (f fixture) turns(n, dx, dy int) {
	f.t.Helper()
	for range n {
		_, err := f.Move(dx, dy)
		f.check(err)
		f.tick(2*TurnTicks + 3)
	}
}

func (f fixture) scene() Scene {
	f.t.Helper()
	s, err := f.Scene()
	f.check(err)
	return s
}

// get returns a named entity's component, or zero.
func get[T any](f fixture, c world.Component[T], name string) (value T) {
	f.check(f.world.View(func(tx *world.Tx) error {
		value, _ = c.Get(tx, tx.Named(name))
		return nil
	}))
	return value
}

func (f fixture) hp(name string) int { return get(f, f.health, name).HP }

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestOnlyTheDoorStartsHurt(t *testing.T) {
	expect(t, "gauges", start(t, 0, false).scene().Others, []Gauge{{"door", 12, 20}})
}

func TestChoppingTheDoor(t *testing.T) {
	f := startWithOnly(t, "player", "door")
	f.turns(7, 1, 0)
	expect(t, "position at the door", get(f, f.position, "player"), position{13, 3})
	if hp := f.hp("door"); hp < 7 || hp > 9 {
		t.Errorf("one blow left the door with %d", hp)
	}
	f.turns(12, 1, 0)
	expect(t, "position at the vault's far wall", get(f, f.position, "player"), position{19, 3})
	expect(t, "gauges", f.scene().Others, nil)
}

func TestADoorRegeneratesWhileTheHumanThinks(t *testing.T) {
	f := startWithOnly(t, "player", "door")
	f.tick(2 * TurnTicks)
	f.edit(func(tx *world.Tx) { f.regenerate.Add(tx, tx.Named("door")) })
	f.tick(3 * TurnTicks)
	expect(t, "hp after three turns", f.hp("door"), 15)
	f.tick(20 * TurnTicks)
	expect(t, "gauges in the end", f.scene().Others, []Gauge{{"door", 20, 20}})
}

func TestTheTrollRegeneratesByTurns(t *testing.T) {
	f := startWithOnly(t, "player", "troll")
	f.tick(2 * TurnTicks)
	f.edit(func(tx *world.Tx) { f.health.Edit(tx, tx.Named("troll")).HP = 1 })
	f.turns(10, 0, 0)
	f.tick(Rate)
	expect(t, "hp", f.hp("troll"), 11)
}

func TestRegenerationKeepsToItsBounds(t *testing.T) {
	for hp, want := range map[int]int{0: 0, 19: 20, 50: 50} {
		h := health{hp, 20}
		h.restore(math.MaxInt)
		expect(t, "hp", h.HP, want)
	}
}

func TestMonstersWaitForInput(t *testing.T) {
	f := start(t, 0, false)
	f.tick(TurnTicks)
	before := f.scene()
	f.tick(5 * Rate)
	expect(t, "scene", f.scene(), before)
	expect(t, "the player's turn", before.YourTurn, true)
	f.turns(5, 0, 0)
	if f.hp("player") == 30 {
		t.Error("no blow in five turns of waiting")
	}
}

func TestChaseGoesRoundWalls(t *testing.T) {
	f := startWithOnly(t, "player", "door", "orc")
	f.place("orc", position{12, 11})
	f.turns(3, 0, 0)
	expect(t, "position with nobody in sight", get(f, f.position, "orc"), position{12, 11})
	f.place("player", position{1, 1})
	f.edit(func(tx *world.Tx) { f.ai.Edit(tx, tx.Named("orc")).Target = tx.Named("door") })
	f.turns(25, 0, 0)
	expect(t, "the door's hp", f.hp("door"), 0)
}

func TestTheMimicLiesInWait(t *testing.T) {
	f := startWithOnly(t, "player", "mimic", "potion1")
	expect(t, "glyph", get(f, f.glyph, "mimic"), get(f, f.glyph, "potion1"))
	f.place("mimic", position{9, 3})
	f.turns(10, 0, 0)
	expect(t, "position", get(f, f.position, "mimic"), position{9, 3})
	expect(t, "hp two steps away", f.hp("player"), 30)
	f.turns(1, 1, 0)
	f.turns(2, 0, 0)
	if f.hp("player") == 30 {
		t.Error("the mimic did not bite")
	}
}

func TestPickups(t *testing.T) {
	f := startWithOnly(t, "player", "potion1", "sword")
	f.place("potion1", position{8, 3})
	f.place("sword", position{9, 3})
	f.edit(func(tx *world.Tx) { f.health.Edit(tx, tx.Named("player")).HP = 5 })
	f.turns(6, 1, 0)
	expect(t, "hp", f.hp("player"), 17)
	expect(t, "attack", get(f, f.attack, "player"), attack{7})
	expect(t, "the potion", get(f, f.pickup, "potion1"), pickup{})
}

func TestOnlyCombatLowersHitPoints(t *testing.T) {
	f := start(t, 0, true)
	f.check(f.world.SetEnabled("combat", false))
	f.tick(10 * Rate)
	s := f.scene()
	expect(t, "gauges", append(s.Players, s.Others...), []Gauge{{"player", 30, 30}, {"door", 12, 20}})
}

func TestTheSeedDecidesTheGame(t *testing.T) {
	play := func(seed int64) Scene {
		f := start(t, seed, true)
		f.tick(30 * Rate)
		return f.scene()
	}
	first := play(1)
	expect(t, "the same seed", play(1), first)
	if reflect.DeepEqual(play(2), first) {
		t.Error("another seed gave the same game")
	}
}

func TestALoadedGameCarriesOnTheSame(t *testing.T) {
	saved := func(f fixture) []byte {
		var file bytes.Buffer
		f.check(save.Write(&file, f.world))
		return file.Bytes()
	}
	original := start(t, 1, true)
	loaded := fixture{New(world.New()), t}
	original.tick(777)
	loaded.check(save.Load(loaded.world, bytes.NewReader(saved(original))))
	original.tick(2000)
	loaded.tick(2000)
	expect(t, "file", string(saved(loaded)), string(saved(original)))
}

func TestAutoplayHurtsThePlayerInTheFirstSecond(t *testing.T) {
	for seed := range int64(20) {
		f := start(t, seed, true)
		f.tick(Rate)
		if f.hp("player") == 30 {
			t.Errorf("seed %d: no blow in the first second", seed)
		}
	}
}

func TestAutoplayKeepsGoing(t *testing.T) {
	f := start(t, 0, true)
	count := func() (n int) {
		f.edit(func(tx *world.Tx) { n = len(slices.Collect(tx.Entities())) })
		return n
	}
	entities := count()
	f.tick(19_000)
	blows := 0
	for range 1000 {
		before := f.hp("player")
		f.tick(1)
		if f.hp("player") < before {
			blows++
		}
	}
	if blows == 0 {
		t.Error("no blows in the last thousand ticks")
	}
	expect(t, "entities", count(), entities)
	expect(t, "the door's hp", f.hp("door"), 12)
}

func TestThePlayerRespawnsBesideAnOccupiedCell(t *testing.T) {
	f := startWithOnly(t, "player", "door")
	f.edit(func(tx *world.Tx) {
		f.respawn.Set(tx, tx.Named("player"), respawn{At: position{14, 3}, Ticks: 5})
		f.health.Edit(tx, tx.Named("player")).HP = 0
	})
	f.tick(5)
	expect(t, "players while dead", f.scene().Players, nil)
	f.tick(1)
	expect(t, "players", f.scene().Players, []Gauge{{"player", 30, 30}})
	expect(t, "position", get(f, f.position, "player"), position{15, 3})
}

func TestAnyEditIsTolerated(t *testing.T) {
	type edit = func(f fixture, tx *world.Tx, e world.Entity)
	edits := map[string]edit{
		"despawned":   func(_ fixture, tx *world.Tx, e world.Entity) { tx.Despawn(e) },
		"nameless":    func(_ fixture, tx *world.Tx, e world.Entity) { tx.SetName(e, "") },
		"no position": func(f fixture, tx *world.Tx, e world.Entity) { f.position.Remove(tx, e) },
		"no health":   func(f fixture, tx *world.Tx, e world.Entity) { f.health.Remove(tx, e) },
		"no energy":   func(f fixture, tx *world.Tx, e world.Entity) { f.energy.Remove(tx, e) },
		"no attack":   func(f fixture, tx *world.Tx, e world.Entity) { f.attack.Remove(tx, e) },
		"no blocks":   func(f fixture, tx *world.Tx, e world.Entity) { f.blocks.Remove(tx, e) },
		"in a wall":   func(f fixture, tx *world.Tx, e world.Entity) { f.position.Set(tx, e, position{}) },
		"off the map": func(f fixture, tx *world.Tx, e world.Entity) {
			f.position.Set(tx, e, position{math.MaxInt, math.MinInt})
		},
		"above max":  func(f fixture, tx *world.Tx, e world.Entity) { f.health.Set(tx, e, health{math.MaxInt, 1}) },
		"below zero": func(f fixture, tx *world.Tx, e world.Entity) { f.health.Set(tx, e, health{math.MinInt, 1}) },
		"mighty":     func(f fixture, tx *world.Tx, e world.Entity) { f.attack.Set(tx, e, attack{math.MaxInt}) },
		"own target": func(f fixture, tx *world.Tx, e world.Entity) { f.ai.Set(tx, e, ai{chase, e, 99}) },
		"dead target": func(f fixture, tx *world.Tx, e world.Entity) {
			gone := tx.Spawn()
			tx.Despawn(gone)
			f.ai.Set(tx, e, ai{chase, gone, 9})
			f.bump.Set(tx, e, bump{gone})
		},
		"everything": func(f fixture, tx *world.Tx, e world.Entity) {
			f.player.Add(tx, e)
			f.pickup.Set(tx, e, pickup{1, 1})
			f.ai.Add(tx, e)
			f.energy.Add(tx, e)
			f.respawn.Add(tx, e)
			f.healing.Add(tx, e)
			f.bump.Add(tx, e)
			f.dead.Add(tx, e)
		},
		"no map": func(f fixture, tx *world.Tx, _ world.Entity) { f.dungeon.Set(tx, dungeon{}) },
		"ragged map": func(f fixture, tx *world.Tx, _ world.Entity) {
			f.dungeon.Set(tx, dungeon{[]string{"", "....", "龍\xff.......", "...........", "."}})
		},
	}
	for name, change := range edits {
		t.Run(name, func(t *testing.T) {
			for _, victim := range []string{"player", "orc", "door", "potion1"} {
				for _, autoplay := range []bool{false, true} {
					f := start(t, 0, autoplay)
					f.turns(1, 0, 0)
					f.edit(func(tx *world.Tx) { change(f, tx, tx.Named(victim)) })
					f.turns(5, -1, 1)
					f.scene()
				}
			}
		})
	}
}
