package host_test

import (
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ecsctl/ecsctl/world/host"
)

type (
	countdown struct{ frames int }
	picture   struct {
		mu     sync.Mutex  //nolint:unused // The host finds it by reflection.
		pixels map[int]int //nolint:unused // The host finds it by reflection.
	}
	tile struct {
		Blocked bool
		Image   *picture
	}
	weapon struct {
		Damage int
		Icon   *picture
	}
	atlas struct {
		Cells []int64
		Icon  *picture
	}
	behavior any
	idling   struct{}
	chasing  struct {
		Speed float64
		since int
	}
	shield struct {
		Timer  *countdown
		Tile   *tile
		Weapon *weapon
		Atlas  *atlas
		State  behavior
		Arena  *arena
	}
	// arena is a game whose components reach their data through pointers.
	arena struct {
		shields map[handle]*shield
		sword   *weapon
		axe     *weapon
		next    handle
	}
)

func newArena() *arena {
	a := &arena{sword: &weapon{Damage: 3}, axe: &weapon{Damage: 9}, next: 3, shields: map[handle]*shield{}}
	big := &atlas{Cells: make([]int64, 100_000)}
	for e := range handle(2) {
		a.shields[e+1] = &shield{&countdown{}, &tile{Image: &picture{}}, a.sword, big, &chasing{Speed: 1}, a}
	}
	return a
}

func (a *arena) storage() host.Maps[handle] {
	return host.Maps[handle]{
		Entities: constantSeq(func(yield func(handle) bool) {
			for e := handle(1); e < a.next && yield(e); e++ {
			}
		}),
		Alive:      func(e handle) bool { return e < a.next },
		Spawn:      func() handle { a.next++; return a.next - 1 },
		Components: []host.Store[handle]{host.Map("", &a.shields)},
	}
}

func TestPointersAreSeenThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newArena()
		first := a.shields[1]
		timer := first.Timer
		h := a.storage().Host()
		h.World().Pause()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			h.System("count", func() { first.Timer.frames++ })
			h.System("chase", func() {
				if c, ok := first.State.(*chasing); ok {
					c.since++
				}
			})
			h.System("rearm", func() { first.Weapon = a.axe; first.State = idling{} })
		})
		r.replay("pointers")
		synctest.Wait()
		if first.Timer != timer || timer.frames != 0 {
			t.Errorf("the timer is %p, and was %p with %d frames", first.Timer, timer, timer.frames)
		}
		if first.Weapon != a.sword || a.axe.Damage != 9 || a.sword.Damage != 3 {
			t.Errorf("the weapon is %+v, the sword %+v and the axe %+v", first.Weapon, a.sword, a.axe)
		}
		if !reflect.DeepEqual(first.State, &chasing{Speed: 1}) {
			t.Errorf("the state is %#v", first.State)
		}
	})
}

func TestEditsGoThroughPointers(t *testing.T) {
	a := newArena()
	first := a.shields[1]
	before := *first
	p := attachTo(t, a.storage().World())
	p.refuses("set @1.shield.timer.frames = 5", "read-only")
	p.refuses("set @1.shield.state.since = 5", "read-only")
	p.refuses(`set @1.shield.state.speed = "fast"`, "want float")

	p = attachTo(t, a.storage().World(), host.EditUnexported())
	p.exec("set @1.shield.timer.frames = 5, @1.shield.tile.blocked = true, @1.shield.state.since = 2")
	if *first != before || before.Timer.frames != 5 || !before.Tile.Blocked || before.State.(*chasing).since != 2 {
		t.Errorf("after the edit, the game has %+v", first)
	}
	p.reopen().exec("assert @1.shield.timer.frames == 5 && @1.shield.state.since == 2")
	p.exec("undo")
	if *first != before || before.Timer.frames != 0 || before.Tile.Blocked {
		t.Errorf("after undo, the game has %+v", first)
	}

	p.exec("spawn like @1")
	if clone := a.shields[3]; clone.Timer == first.Timer || clone.Weapon != a.sword || clone.Tile.Image != first.Tile.Image {
		t.Errorf("the clone has %+v, and its original %+v", clone, first)
	}
}

func TestAFailedCommitRestoresWhatIsBehindPointers(t *testing.T) {
	a := newArena()
	timer := a.shields[1].Timer
	p := attachTo(t, a.storage().World(), host.EditUnexported())
	p.refuses("atomic { set @1.shield.timer.frames = 5; despawn @2 }", "nothing was changed")
	if a.shields[1].Timer != timer || timer.frames != 0 {
		t.Errorf("the timer has %d frames", timer.frames)
	}
}

func TestUndoOfAnAddWithAPointerInItsDefaultDoesNotWarn(t *testing.T) {
	a := newArena()
	delete(a.shields, 2)
	initial := &shield{Timer: &countdown{frames: 4}, Tile: &tile{Image: &picture{}}, Arena: a}
	p := attachTo(t, a.storage().World(), host.Defaults(func(int) any { return initial }))
	p.exec("add shield{tile: {blocked: true}} to @2; assert @2.shield.timer.frames == 4")
	if initial.Tile.Blocked {
		t.Error("the edit changed the game's default")
	}
	if results := p.exec("undo"); len(results) != 1 {
		t.Errorf("undo gave %v", results)
	}
}

func TestAMapBesideALockIsOpaque(t *testing.T) {
	type cache struct {
		sync.Mutex
		Size    int
		Entries map[int]int
	}
	type loader struct{ Cache *cache }
	shared := &cache{Size: 3, Entries: map[int]int{77: 1}}
	p := attachTo(t, newArena().storage().World(), host.Resource("", &loader{shared}))
	p.exec("assert loader.cache.size == 3")
	if saved := p.savedFile(); !strings.Contains(saved, `{"kind":"opaque","name":"map[int]int"}`) || strings.Contains(saved, "77") {
		t.Errorf("the map was read:\n%s", saved)
	}
}
