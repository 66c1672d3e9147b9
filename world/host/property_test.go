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

// This test identifies an entity by its key component, because its id differs between the worlds.
type (
	key     struct{ N int }
	satchel struct{ Items []int }
	leash   struct{ To handle }
)

// recycler gives out ids with generations, and reuses the index that was freed last.
type recycler struct {
	free []handle
	last handle
}

func (r *recycler) take() (e handle) {
	if n := len(r.free); n > 0 {
		e = r.free[n-1] + 1<<32
		r.free = r.free[:n-1]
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
		Entities: constantSeq(maps.Keys(living)),
		Alive:    func(e handle) bool { return living[e] },
		Spawn: func() handle {
			e := ids.take()
			living[e] = true
			return e
		},
		Despawn: func(e handle) {
			delete(living, e)
			ids.free = append(ids.free, e)
		},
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
		Spawn: func() *entity {
			all = append(all, &entity{ID: ids.take()})
			return all[len(all)-1]
		},
		Despawn: func(e *entity) {
			all[slices.Index(all, e)] = all[len(all)-1]
			all = all[:len(all)-1]
			ids.free = append(ids.free, e.ID)
		},
	}.World()
}

func TestRandomCommandsMatchThePagedStore(t *testing.T) {
	for adapter, open := range map[string]func() host.World{"maps": recyclingMaps, "structs": recyclingStructs} {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(adapter, seed), func(t *testing.T) {
				compareWithPagedStore(t, open(), rand.New(rand.NewPCG(seed, 0)))
			})
		}
	}
}

// compareWithPagedStore makes the same random changes to a hosted game and to an ordinary world,
// and checks that queries give the same results on both.
func compareWithPagedStore(t *testing.T, ecs host.World, random *rand.Rand) {
	c := newComparison(t, ecs)
	for step := range 400 {
		n := c.lastKey - random.IntN(20)
		other := c.lastKey - random.IntN(20)
		v := random.IntN(10)
		c.change(random.IntN(15), step, n, other, v)
		if v%3 == 0 {
			continue // Some changes should go unseen by the host for a while.
		}
		const all = "select key.n, vitals.hp, satchel.items, has(leash), leash.to.key.n, curse where true order by key.n"
		if got, want := c.hosted.exec(all), c.reference.exec(all); !reflect.DeepEqual(got, want) {
			t.Fatalf("after step %d:\ngot  %v\nwant %v", step, got, want)
		}
	}
	if count := c.reference.exec("count")[0].(repl.Value).Value.(int64); count < 10 {
		t.Errorf("only %d entities are left, so little was compared", count)
	}
}

// comparison is a hosted game, and a reference world that should always hold the same data.
type comparison struct {
	t   *testing.T
	ecs host.World
	// actions carries a function to the game's loop, which sends nil back once it has run it.
	actions chan func()

	hosted    *client
	reference *client
	// mirror is a second client of the reference world. It repeats what the game does by itself,
	// so that those changes stay out of the first client's undo history.
	mirror *client

	lastKey  int
	undoable bool
}

func newComparison(t *testing.T, ecs host.World) *comparison {
	c := &comparison{t: t, ecs: ecs, actions: make(chan func())}
	h := host.New(ecs, host.Generations())
	loop(t, func() {
		select {
		case action := <-c.actions:
			action()
			c.actions <- nil
		default:
		}
		h.Frame(time.Millisecond)
	})

	w := world.New()
	c.hosted = &client{t: t, conn: transcript.Open(t, h.World(), repl.Options{})}
	c.reference = &client{t: t, conn: transcript.Open(t, w, repl.Options{})}
	c.mirror = &client{t: t, conn: transcript.Open(t, w, repl.Options{})}
	c.mirror.exec("define key { n: int }; define vitals { hp: int }; define satchel { items: [int] }; define leash { to: entity }; define curse: int")
	c.hosted.exec("define curse: int")
	return c
}

// execBoth runs a command on both worlds. It must succeed on both or fail on both.
func (c *comparison) execBoth(format string, args ...any) {
	request := repl.Request{Text: fmt.Sprintf(format, args...)}
	results, want := c.reference.conn.Exec(c.t.Context(), request)
	if _, got := c.hosted.conn.Exec(c.t.Context(), request); (got == nil) != (want == nil) {
		c.t.Fatalf("%s: got %v, want %v", request.Text, got, want)
	}
	c.undoable = want == nil && !strings.Contains(fmt.Sprint(results[len(results)-1]), " 0 entities")
}

// inGame runs action on the game's goroutine, between two frames.
func (c *comparison) inGame(action func()) {
	c.actions <- action
	<-c.actions
}

// inGameWithKey is like inGame, for an action on the entity whose key is n, if there is one.
func (c *comparison) inGameWithKey(n int, action func(id uint64)) {
	c.inGame(func() {
		for _, id := range slices.Collect(c.ecs.Entities) {
			if c.ecs.Get(id, 0).(*key).N == n {
				action(id)
			}
		}
	})
}

// change makes one kind of change to both worlds. Kinds 0 to 11 are a client's commands, and 12 to
// 14 are the game's own doing. n and other are recent keys, and v is a number from 0 to 9.
func (c *comparison) change(kind, step, n, other, v int) {
	switch kind {
	case 0, 1:
		c.execBoth("spawn %d key{n: %d + i} vitals{hp: i}", v/2, c.lastKey+1)
		c.lastKey += v / 2
	case 2:
		c.execBoth("set vitals.hp += %d where key.n %% 3 == %d", v, v%3)
	case 3:
		c.execBoth("add satchel{items: [%d, key.n]} curse(%[1]d) where key.n > %d", v, n)
	case 4:
		c.execBoth("set satchel.items %c= [%d]", "+-"[v%2], other%10)
	case 5:
		c.execBoth("remove %s where key.n %% 4 == %d", []string{"vitals", "satchel", "leash", "curse"}[v%4], step%4)
	case 6:
		c.execBoth("add leash{to: entities(key.n == %d)[0]} where key.n >= %d", other, n)
	case 7:
		// The references go first. If undo brings an entity back, old references reach it again in
		// the reference world, but not in the game, where it has a new id.
		c.execBoth("remove leash where leash.to.key.n %% 5 == %d", v)
		c.execBoth("despawn where key.n %% 5 == %d", v)
	case 8:
		c.lastKey++
		c.execBoth("atomic { spawn key{n: %d}; set leash.to.vitals.hp += 1; remove curse where key.n == %d; assert %t }", c.lastKey, n, v > 4)
	case 9, 10, 11:
		if c.undoable {
			c.execBoth("undo")
			c.undoable = false
		}
	case 12:
		c.lastKey++
		c.mirror.exec(fmt.Sprintf("spawn key{n: %d} vitals{hp: %d}", c.lastKey, v))
		c.inGame(func() {
			id, _ := c.ecs.Spawn()
			_ = c.ecs.Set(id, 0, &key{c.lastKey})
			_ = c.ecs.Set(id, 1, &vitals{v})
		})
	case 13:
		c.mirror.exec(fmt.Sprintf("despawn where key.n == %d", n))
		c.inGameWithKey(n, func(id uint64) { _ = c.ecs.Despawn(id) })
	case 14:
		c.mirror.exec(fmt.Sprintf("add vitals{hp: %d} where key.n == %d", v, n))
		c.inGameWithKey(n, func(id uint64) { _ = c.ecs.Set(id, 1, &vitals{v}) })
	}
}
