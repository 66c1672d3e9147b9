package host_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

// An entity is known by its key here, since its id differs from world to world.
type (
	key     struct{ N int }
	satchel struct{ Items []int }
	leash   struct{ To handle }
)

// recycler gives out ids with generations, reusing the index freed last.
type recycler struct {
	free []handle
	last handle
}

func (r *recycler) take() (e handle) {
	if n := len(r.free); n > 0 {
		e, r.free = r.free[n-1]+1<<32, r.free[:n-1]
		return e
	}
	r.last++
	return r.last
}

func recyclingMaps() host.World {
	var (
		ids      recycler
		living   = map[handle]bool{}
		keys     map[handle]key
		life     map[handle]*vitals
		satchels map[handle]satchel
		leashes  map[handle]leash
	)
	return host.Maps[handle]{
		Entities:   listing(maps.Keys(living)),
		Alive:      func(e handle) bool { return living[e] },
		Spawn:      func() handle { e := ids.take(); living[e] = true; return e },
		Despawn:    func(e handle) { delete(living, e); ids.free = append(ids.free, e) },
		Components: []host.Store[handle]{host.Map("", &keys), host.Map("", &life), host.Map("", &satchels), host.Map("", &leashes)},
	}.World()
}

func recyclingStructs() host.World {
	type entity struct {
		ID      handle
		Key     key
		Vitals  *vitals
		Satchel *satchel
		Leash   *leash
	}
	var ids recycler
	var all []*entity
	return host.Structs[entity, handle]{
		Entities: func() []*entity { return all },
		ID:       func(e *entity) handle { return e.ID },
		Spawn:    func() *entity { all = append(all, &entity{ID: ids.take()}); return all[len(all)-1] },
		Despawn: func(e *entity) {
			all[slices.Index(all, e)] = all[len(all)-1]
			all, ids.free = all[:len(all)-1], append(ids.free, e.ID)
		},
	}.World()
}

func TestRandomCommandsMatchOurOwnStore(t *testing.T) {
	for adapter, open := range map[string]func() host.World{"maps": recyclingMaps, "structs": recyclingStructs} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(adapter, seed), func(t *testing.T) { compareWithOurStore(t, open(), rand.New(rand.NewPCG(seed, 0))) })
		}
	}
}

func compareWithOurStore(t *testing.T, ecs host.World, random *rand.Rand) {
	h, moves := host.New(ecs, host.Generations()), make(chan func())
	loop(t, func() {
		select {
		case move := <-moves:
			move()
			moves <- nil
		default:
		}
		h.Frame(time.Millisecond)
	})
	w := world.New()
	theirs := &prompt{t: t, conn: transcript.Open(t, h.World(), repl.Options{})}
	ours := &prompt{t: t, conn: transcript.Open(t, w, repl.Options{})}
	mirror := &prompt{t: t, conn: transcript.Open(t, w, repl.Options{})} // plays the game's part
	mirror.exec("define key { n: int }; define vitals { hp: int }; define satchel { items: [int] }; define leash { to: entity }; define curse: int")
	theirs.exec("define curse: int")

	keys, undoable := 0, false
	both := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		results, want := ours.conn.Exec(t.Context(), repl.Request{Text: text})
		if _, got := theirs.conn.Exec(t.Context(), repl.Request{Text: text}); (got == nil) != (want == nil) {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
		undoable = want == nil && !strings.Contains(fmt.Sprint(results[len(results)-1]), " 0 entities")
	}
	// play has the game act on the entity with a key, if it lives.
	play := func(n int, move func(id uint64)) {
		moves <- func() {
			for _, id := range slices.Collect(ecs.Entities) {
				if ecs.Get(id, 0).(*key).N == n {
					move(id)
				}
			}
		}
		<-moves
	}
	for step := range 400 {
		n, other, v := keys-random.IntN(20), keys-random.IntN(20), random.IntN(10)
		switch random.IntN(15) {
		case 0, 1:
			both("spawn %d key{n: %d + i} vitals{hp: i}", v/2, keys+1)
			keys += v / 2
		case 2:
			both("set vitals.hp += %d where key.n %% 3 == %d", v, v%3)
		case 3:
			both("add satchel{items: [%d, key.n]} curse(%[1]d) where key.n > %d", v, n)
		case 4:
			both("set satchel.items %c= [%d]", "+-"[v%2], other%10)
		case 5:
			both("remove %s where key.n %% 4 == %d", []string{"vitals", "satchel", "leash", "curse"}[v%4], step%4)
		case 6:
			both("add leash{to: entities(key.n == %d)[0]} where key.n >= %d", other, n)
		case 7: // an entity that comes back is not referred to, as it is in our store
			both("remove leash where leash.to.key.n %% 5 == %d", v)
			both("despawn where key.n %% 5 == %d", v)
		case 8:
			keys++
			both("atomic { spawn key{n: %d}; set leash.to.vitals.hp += 1; remove curse where key.n == %d; assert %t }", keys, n, v > 4)
		case 9, 10, 11:
			if undoable {
				both("undo")
				undoable = false
			}
		case 12:
			keys++
			mirror.exec(fmt.Sprintf("spawn key{n: %d} vitals{hp: %d}", keys, v))
			moves <- func() {
				id, _ := ecs.Spawn()
				_, _ = ecs.Set(id, 0, &key{keys}), ecs.Set(id, 1, &vitals{v})
			}
			<-moves
		case 13:
			mirror.exec(fmt.Sprintf("despawn where key.n == %d", n))
			play(n, func(id uint64) { _ = ecs.Despawn(id) })
		case 14:
			mirror.exec(fmt.Sprintf("add vitals{hp: %d} where key.n == %d", v, n))
			play(n, func(id uint64) { _ = ecs.Set(id, 1, &vitals{v}) })
		}
		if v%3 == 0 {
			continue // so that some changes go unseen for a while
		}
		const all = "select key.n, vitals.hp, satchel.items, has(leash), leash.to.key.n, curse where true order by key.n"
		if got, want := theirs.exec(all), ours.exec(all); !reflect.DeepEqual(got, want) {
			t.Fatalf("after step %d:\ngot  %v\nwant %v", step, got, want)
		}
	}
	if count := ours.exec("count")[0].(repl.Value).Value.(int64); count < 10 {
		t.Errorf("only %d entities are left, so little was compared", count)
	}
}
