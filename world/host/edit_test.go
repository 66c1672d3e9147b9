package host_test

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

func TestCommandsOnMaps(t *testing.T) {
	d := newDungeon(0, 1, 2, 3)
	d.names = map[uint64]string{1: "hero", 2: "orc", 3: "orc"}
	d.attach(t).replay("maps")
	if want := (weather{Rain: 0.5, Boss: 1}); d.weather != want || d.vitals[1].HP != 21 || len(d.asleep) != 1 {
		t.Errorf("the game has %+v", d)
	}
}

func TestTheGameReadsRunTimeComponents(t *testing.T) {
	type poison struct {
		Dose  float64
		From  handle
		Extra string `ecs:",default=none"`
	}
	d := newDungeon(1, 2)
	p := d.attach(t)
	expect := func(id uint64, want poison, has bool) {
		t.Helper()
		if got, ok := host.Get[poison](p.Host, id, "poison"); got != want || ok != has {
			t.Errorf("entity %d: got %+v, %t", id, got, ok)
		}
	}
	expect(1, poison{}, false)
	p.exec("define poison { dose: int, from: entity }; add poison{dose: 3, from: @2} to @1; define resource gravity: float = 9.5")
	expect(1, poison{3, 2, "none"}, true)
	expect(2, poison{}, false)
	expect(77, poison{}, false)
	if g, ok := host.Get[float64](p.Host, 0, "gravity"); g != 9.5 || !ok {
		t.Errorf("gravity is %v, %t", g, ok)
	}
	p.exec(`define poison { dose: int, from: entity, extra: string = "more" }`)
	expect(1, poison{3, 2, "more"}, true)
	d.kill(2)
	expect(1, poison{3, 0, "more"}, true)
	p.exec("despawn @1")
	expect(1, poison{}, false)
}

// growing is a World that lists only the first few of its types.
type growing struct {
	host.World
	shown int
}

func (g *growing) Types() []reflect.Type { return g.World.Types()[:g.shown] }

func TestTypesMayAppearLater(t *testing.T) {
	d := newDungeon(1)
	d.bonds[1] = &bond{}
	d.asleep = map[handle]asleep{1: {}}
	w := &growing{d.ecs(), 1}
	p := attachTo(t, w)
	p.exec("define asleep: int; add asleep(4) to @1; set @1.vitals.hp = 1; assert !defined(bond.to)")
	w.shown = 3
	p.exec("assert count(bond && asleep2 && asleep == 4) == 1; undo; assert @1.vitals.hp == 10")
}

func TestDefaultsAndComponentLists(t *testing.T) {
	type sprite struct {
		Scale, X int
		OnClick  func()
	}
	d := newDungeon(1, 2)
	sprites := map[handle]sprite{}
	others := make([]map[handle]int, 6)
	stores := []host.Store[handle]{host.Map("", &sprites)}
	for i := range others {
		others[i] = map[handle]int{handle(i%2 + 1): i}
		stores = append(stores, host.Map("n"+strconv.Itoa(i), &others[i]))
	}
	w := host.Maps[handle]{
		Entities:   constantSeq(slices.Values([]handle{1, 2})),
		Alive:      func(e handle) bool { return d.living[e] },
		Components: stores,
	}.World()
	listed := 0
	defaults := host.Defaults(func(int) any { return &sprite{Scale: 1, OnClick: func() {}} })
	lists := host.ComponentList(func(id uint64, yield func(int)) {
		for c := range stores {
			listed++
			if w.Get(id, c) != nil {
				yield(c)
			}
		}
	})
	typeNames := host.TypeNames(func(c int) string {
		if c == 0 {
			return "sprite"
		}
		return "n" + strconv.Itoa(c-1)
	})
	// The wrapper hides the adapter's fast path for maps, which needs no lists.
	p := attachTo(t, struct{ host.World }{w}, typeNames, defaults, lists)
	p.replay("defaults")
	if s := sprites[1]; s.Scale != 1 || s.X != 4 || s.OnClick == nil || listed == 0 {
		t.Errorf("the game has %+v, and was asked for %d lists", s, listed)
	}
}

// faulty is a World whose Set and Despawn fail when inject returns an error. If late is set, Set
// makes its write before it fails.
type faulty struct {
	host.World
	late   bool
	inject func(op string, id uint64) error
}

func (f *faulty) Set(id uint64, c int, ptr any) error {
	if f.late {
		return errors.Join(f.World.Set(id, c, ptr), f.inject("set", id))
	}
	if err := f.inject("set", id); err != nil {
		return err
	}
	return f.World.Set(id, c, ptr)
}

func (f *faulty) Despawn(id uint64) error {
	if err := f.inject("despawn", id); err != nil {
		return err
	}
	return f.World.Despawn(id)
}

func TestAWriteThatFailsHalfway(t *testing.T) {
	errNo := errors.New("no")
	// failing returns an injector that fails the given calls, which are counted from 1.
	failing := func(calls ...int) func(string, uint64) error {
		n := 0
		return func(string, uint64) error {
			n++
			if slices.Contains(calls, n) {
				return errNo
			}
			return nil
		}
	}
	for name, test := range map[string]struct {
		glue          faulty
		command, want string
		hp            []int // 0 means that the entity is dead.
	}{
		"set": {
			glue:    faulty{inject: failing(3)},
			command: "set vitals.hp += 1",
			want:    "setting vitals on @3: no; nothing was changed",
			hp:      []int{10, 20, 30},
		},
		"after": {
			glue:    faulty{inject: failing(2), late: true},
			command: "set vitals.hp += 1",
			want:    "setting vitals on @2: no; nothing was changed",
			hp:      []int{10, 20, 30},
		},
		"twice": {
			glue:    faulty{inject: failing(3, 4)},
			command: "set vitals.hp += 1",
			want:    "setting vitals on @3: no; all was put back except setting vitals on @2",
			hp:      []int{10, 21, 30},
		},
		"despawn": {
			glue:    faulty{inject: failing(3)},
			command: "atomic { despawn where vitals.hp > 10; set @1.vitals.hp = 1 }",
			want:    "despawning @3: no; all was put back except despawning @2",
			hp:      []int{10, 0, 30},
		},
		"spawn": {
			glue:    faulty{inject: failing(2)},
			command: "spawn 2 vitals",
			want:    "adding vitals to @102: no; nothing was changed",
			hp:      []int{10, 20, 30},
		},
		"panic": {
			glue:    faulty{inject: func(_ string, id uint64) error { return []error{nil, nil}[id] }},
			command: "set vitals.hp = 1",
			want:    "setting vitals on @2: the game's glue panicked",
			hp:      []int{10, 20, 30},
		},
		"of a slice": {
			glue:    faulty{inject: failing(2)},
			command: "atomic { set @1.bond.friends += [3]; despawn @2 }",
			want:    "despawning @2: no; nothing was changed",
			hp:      []int{10, 20, 30},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDungeon(1, 2, 3)
			friends := []handle{2}
			d.bonds[1] = &bond{Friends: friends}
			test.glue.World = d.ecs()
			p := attachTo(t, &test.glue)
			p.refuses(test.command, "the game refused "+test.want)
			for i, hp := range test.hp {
				p.exec("assert (@" + strconv.Itoa(i+1) + ".vitals.hp ?? 0) == " + strconv.Itoa(hp))
			}
			if now := d.bonds[1].Friends; len(d.living) != len(d.vitals) || len(now) != 1 || &now[0] != &friends[0] {
				t.Errorf("the game has %+v", d)
			}
			if _, err := p.conn.Exec(t.Context(), repl.Request{Text: "undo"}); err == nil {
				t.Error("a failed command can be undone")
			}
		})
	}
}

func TestAQueuedDespawnIsLeftToTheGame(t *testing.T) {
	d := newDungeon(1, 2)
	var queued []handle
	glue := d.maps()
	glue.Despawn = func(e handle) { queued = append(queued, e) }
	attachTo(t, glue.World()).exec("despawn @2")
	if !slices.Equal(queued, []handle{2}) || d.vitals[2].HP != 20 {
		t.Errorf("the game has queued %v, and has %+v", queued, d)
	}
}

func TestGlueMayCallTheHost(t *testing.T) {
	d := newDungeon(1, 2)
	var p *client
	var fee int
	glue := d.maps()
	glue.Despawn = func(e handle) {
		p.System("cleanup", func() { fee, _ = host.Get[int](p.Host, 0, "fee") })
		d.kill(e)
	}
	p = attachTo(t, glue.World())
	p.exec("define resource fee: int = 3; despawn @2")
	if fee != 3 {
		t.Errorf("the game read a fee of %d", fee)
	}
}

func TestEarlierUndosFollowAnEntityThatCameBack(t *testing.T) {
	d := newDungeon(1)
	p := d.attach(t)
	p.exec("define mark: entity; spawn @a vitals{hp: 3}; set @a.vitals.hp = 4; add mark(@a) to @1")
	p.exec("atomic { remove mark from @1; despawn @a }; undo; redo; undo; assert @1.mark == @a && @a.vitals.hp == 4")
	p.exec("undo; undo; assert @a.vitals.hp == 3; undo")
	if len(d.living) != 1 {
		t.Errorf("the game has %v", d.living)
	}
}
