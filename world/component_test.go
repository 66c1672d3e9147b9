package world_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/world"
)

func TestComponentsAndResources(t *testing.T) {
	g := newGame(t)
	g.update(func(tx *world.Tx) {
		e := tx.Spawn(g.position.Of(Position{1, 2}), g.health)
		hp := func(step string, want int, present bool) {
			t.Helper()
			if h, ok := g.health.Get(tx, e); h.HP != want || ok != present || g.health.Has(tx, e) != present {
				t.Errorf("after %s: got %v, %t", step, h, ok)
			}
		}
		hp("Spawn", 10, true)
		g.health.Edit(tx, e).HP = 3
		hp("Edit", 3, true)
		g.health.Add(tx, e).HP++
		hp("a second Add", 4, true)
		g.health.Remove(tx, e)
		hp("Remove", 0, false)
		g.health.Add(tx, e)
		hp("Add", 10, true)
		g.health.Set(tx, e, Health{-1})
		hp("Set out of range", -1, true)
		tx.Despawn(e)
		hp("Despawn", 0, false)
		if tx.Alive(e) || g.position.Edit(tx, e) != nil || tx.Alive(0) || g.health.Has(tx, 0) {
			t.Error("a dead or nil entity has something")
		}
		if next := tx.Spawn(); next != e+1 {
			t.Errorf("the id after %d is %d", e, next)
		}
		g.score.Edit(tx).Points++
	})
	if got := g.points(); got != 6 {
		t.Errorf("the default of 5, plus 1, is %d", got)
	}
}

func TestNamesOutliveTheirEntities(t *testing.T) {
	newGame(t).update(func(tx *world.Tx) {
		first, second := tx.Spawn(), tx.Spawn()
		tx.SetName(first, "hero")
		tx.Despawn(first)
		if tx.Named("hero") != first {
			t.Error("the name went with the entity")
		}
		tx.SetName(second, "hero")
		if tx.Named("hero") != second || tx.Name(first) != "" || tx.Name(second) != "hero" {
			t.Error("the name did not pass to the living entity")
		}
	})
}

func TestRegister(t *testing.T) {
	g := newGame(t)
	if world.Register[Health](g.World) != g.health || world.RegisterAs[Health](g.World, "shield") == g.health {
		t.Error("a handle should follow from the type and the name")
	}
	type Backwards struct {
		N int `ecs:",min=2,max=1"`
	}
	wantError(t, panicOf(func() { world.RegisterAs[Score](g.World, "health") }), "the name health is taken by world_test.Health")
	wantError(t, panicOf(func() { world.Register[Backwards](g.World) }), "backwards.n: the range 2..1 is empty")
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	g, other := newGame(t), newGame(t)
	g.spawn(3, g.health, g.bag.Of(Bag{Items: []string{"key"}}))
	g.update(func(tx *world.Tx) { tx.SetName(1, "hero") })
	before := g.saved()
	for want, fail := range map[string]func(*world.Tx) error{
		"gave up":                                func(*world.Tx) error { return errors.New("gave up") },
		"boom":                                   func(*world.Tx) error { panic(errors.New("boom")) },
		"cannot set health on @2, which is dead": body(func(tx *world.Tx) { g.health.Set(tx, 2, Health{}) }),
		"cannot set health on the nil entity":    body(func(tx *world.Tx) { g.health.Add(tx, 0) }),
		"cannot name @2, which is dead":          body(func(tx *world.Tx) { tx.SetName(2, "x") }),
		"the name @hero is in use by @1":         body(func(tx *world.Tx) { tx.SetName(3, "hero") }),
		"is not UTF-8":                           body(func(tx *world.Tx) { tx.SetName(3, "\xff") }),
		"health belongs to another world":        body(func(tx *world.Tx) { other.health.Has(tx, 1) }),
		"was not made by Register":               body(func(tx *world.Tx) { world.Component[Health]{}.Has(tx, 1) }),
	} {
		var err error
		panicked := panicOf(func() {
			err = g.Update(func(tx *world.Tx) error {
				tx.SetName(tx.Spawn(g.position), "new")
				tx.Despawn(2)
				g.bag.Edit(tx, 1).Items[0] = "sword"
				g.score.Set(tx, Score{tx.Rand().Int()})
				return fail(tx)
			})
		})
		wantError(t, errors.Join(err, panicked), want)
		if g.saved() != before {
			t.Fatalf("%s: the world changed", want)
		}
	}
}

func TestTransactionBounds(t *testing.T) {
	g := newGame(t)
	g.spawn(1, g.health)
	var kept *world.Tx
	wantError(t, g.View(body(func(tx *world.Tx) {
		kept = tx
		g.health.Edit(tx, 1)
	})), "this transaction only reads")
	wantError(t, panicOf(func() { g.health.Get(kept, 1) }), "used after it ended")

	g.attach()
	g.AddSystem(world.System{Name: "fails", Run: func(tx *world.Tx) error {
		kept = tx
		return errors.New("no")
	}})
	g.tick(1)
	wantError(t, panicOf(func() { kept.Alive(1) }), "used after it ended")
}

func TestFilters(t *testing.T) {
	const count = 3000
	g := newGame(t)
	g.update(func(tx *world.Tx) {
		for range count {
			e := tx.Spawn()
			for divisor, add := range map[world.Entity]func(){
				2:  func() { g.position.Set(tx, e, Position{X: float64(e)}) },
				3:  func() { g.health.Set(tx, e, Health{int(e)}) },
				50: func() { g.frozen.Add(tx, e) },
			} {
				if e%divisor == 0 {
					add()
				}
			}
		}
	})
	for name, test := range map[string]struct {
		filters []world.Filter
		passes  func(e world.Entity) bool
	}{
		"no filter": {nil, func(world.Entity) bool { return true }},
		"all":       {[]world.Filter{world.All(g.health, g.frozen)}, func(e world.Entity) bool { return e%150 == 0 }},
		"any":       {[]world.Filter{world.Any(g.health, g.frozen)}, func(e world.Entity) bool { return e%3 == 0 || e%50 == 0 }},
		"none":      {[]world.Filter{world.None(g.health, g.frozen)}, func(e world.Entity) bool { return e%3 != 0 && e%50 != 0 }},
		"mixed":     {[]world.Filter{world.Any(g.frozen, g.bag), world.None(g.health)}, func(e world.Entity) bool { return e%50 == 0 && e%3 != 0 }},
		"unused":    {[]world.Filter{world.All(g.bag)}, func(world.Entity) bool { return false }},
	} {
		expect := func(how string, got []world.Entity, divisor world.Entity) {
			var want []world.Entity
			for e := divisor; e <= count; e += divisor {
				if test.passes(e) {
					want = append(want, e)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s, %s: got %d entities, want %d", name, how, len(got), len(want))
			}
		}
		g.update(func(tx *world.Tx) {
			all := slices.Collect(tx.Entities(test.filters...))
			expect("Entities", all, 1)
			if got := tx.Count(test.filters...); got != len(all) {
				t.Errorf("%s: Count = %d, want %d", name, got, len(all))
			}
			// The values are the ids, so that a wrong row shows.
			var each, edit, two, three []world.Entity
			for _, h := range g.health.Each(tx, test.filters...) {
				each = append(each, world.Entity(h.HP))
			}
			for _, p := range g.position.EditEach(tx, test.filters...) {
				edit = append(edit, world.Entity(p.X))
			}
			world.EditEach2(tx, g.position, g.health, func(_ world.Entity, _ *Position, h Health) {
				two = append(two, world.Entity(h.HP))
			}, test.filters...)
			world.EditEach3(tx, g.position, g.health, g.frozen, func(_ world.Entity, p *Position, _ Health, _ Frozen) {
				three = append(three, world.Entity(p.X))
			}, test.filters...)
			expect("Each", each, 3)
			expect("EditEach", edit, 2)
			expect("EditEach2", two, 6)
			expect("EditEach3", three, 150)
		})
	}
}

func TestChangesWhileIterating(t *testing.T) {
	g := newGame(t)
	g.spawn(5, g.health)
	g.spawn(1)
	var visited []world.Entity
	g.AddSystem(world.System{Name: "churn", Writes: world.Uses(g.health), Run: body(func(tx *world.Tx) {
		for e, h := range g.health.EditEach(tx) {
			visited = append(visited, e)
			if e != 1 {
				continue
			}
			tx.Despawn(2)
			g.health.Remove(tx, 4)
			g.health.Add(tx, 6)
			for range 2000 {
				if child := tx.Spawn(g.health); !g.health.Has(tx, child) {
					t.Error("a new entity cannot be addressed")
				}
			}
			h.HP = 99
		}
		if got := tx.Count(world.All(g.health)); got != 4 {
			t.Errorf("a later query of the same run sees %d entities", got)
		}
	})})
	g.tick(1)
	if want := []world.Entity{1, 3, 5, 6}; !slices.Equal(visited, want) {
		t.Errorf("visited %v, want %v", visited, want)
	}
	g.update(func(tx *world.Tx) {
		if h, _ := g.health.Get(tx, 1); h.HP != 99 {
			t.Error("a pointer went bad during the spawns")
		}
		for range g.health.Each(tx) {
			tx.Spawn(g.health)
		}
		if got := tx.Count(); got != 1+2*2004 {
			t.Errorf("doubling 2004 of 2005 entities gave %d", got)
		}
	})
}
