package host_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/world/host"
)

func TestPlainFieldsOfStructs(t *testing.T) {
	type look struct {
		Frame int
		Draw  func() int
		Cache int `ecs:"-"`
	}
	type thing struct {
		ID     handle
		Tag    string
		Look   look
		Parent *thing
		Owner  handle
		Odds   map[float64]int
		serial int
	}
	var all []*thing
	var last handle
	spawn := func() *thing {
		last++
		all = append(all, &thing{ID: last, Look: look{Draw: func() int { return 0 }}})
		return all[len(all)-1]
	}
	first := spawn()
	second := spawn()
	first.Tag = "a\xff"
	first.Odds = map[float64]int{}
	first.Odds[math.NaN()] = 1
	first.Odds[math.NaN()] = 2
	second.Look = look{1, func() int { return 2 }, 3}
	second.Parent = first
	second.Owner = 1
	second.serial = 4
	p := attachTo(t, host.Structs[thing, handle]{
		Entities: func() []*thing { return all },
		ID:       func(e *thing) handle { return e.ID },
		Name:     func(e *thing) string { return e.Tag },
		Spawn:    spawn,
		Despawn:  func(e *thing) { all = slices.DeleteFunc(all, func(other *thing) bool { return other == e }) },
	}.World())
	p.replay("structs")
	if back := all[1]; back.Look.Draw() != 2 || back.Look.Cache != 3 || back.Parent != first || back.serial != 4 {
		t.Errorf("the despawned entity came back as %+v", back)
	}
	if made := all[2]; made.Look.Frame != 5 || made.Look.Draw == nil || made.Parent != all[1] {
		t.Errorf("the spawned entity is %+v", made)
	}
	p.reopen().exec("assert @1.parent == nil && @4.parent.owner == @1 && count(odds) == 3")
}
