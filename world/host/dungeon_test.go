package host_test

import (
	"iter"
	"maps"
	"testing"

	"github.com/ecsctl/ecsctl/world/host"
)

type (
	handle uint64
	vitals struct{ HP int }
	bond   struct {
		To      handle
		Friends []handle
		Grudges map[handle]int
	}
	asleep  struct{}
	weather struct {
		Rain float64
		Boss handle
	}
)

// dungeon has a map for each component, and no loop. Tests change its data directly,
// between commands.
type dungeon struct {
	living  map[handle]bool
	next    handle
	vitals  map[handle]vitals
	bonds   map[handle]*bond
	asleep  map[handle]asleep
	names   map[uint64]string
	weather weather
}

// newDungeon returns a dungeon of the given entities, which have 10, 20, 30, … hit points.
func newDungeon(ids ...handle) *dungeon {
	d := &dungeon{
		living: map[handle]bool{},
		next:   100,
		vitals: map[handle]vitals{},
		bonds:  map[handle]*bond{},
		names:  map[uint64]string{},
	}
	for i, e := range ids {
		d.living[e] = true
		d.vitals[e] = vitals{10 * (i + 1)}
	}
	return d
}

func (d *dungeon) kill(e handle) {
	delete(d.living, e)
	delete(d.vitals, e)
	delete(d.bonds, e)
	delete(d.asleep, e)
}

func (d *dungeon) ecs() host.World { return d.maps().World() }

func (d *dungeon) maps() host.Maps[handle] {
	return host.Maps[handle]{
		Entities: constantSeq(maps.Keys(d.living)),
		Alive:    func(e handle) bool { return d.living[e] },
		Spawn: func() handle {
			d.next++
			d.living[d.next] = true
			return d.next
		},
		Despawn:    d.kill,
		Components: []host.Store[handle]{host.Map("", &d.vitals), host.Map("", &d.bonds), host.Map("", &d.asleep)},
	}
}

func (d *dungeon) attach(t *testing.T, options ...host.Option) *client {
	names := host.Names(func(id uint64) string { return d.names[id] })
	return attachTo(t, d.ecs(), append(options, names, host.Resource("", &d.weather))...)
}

// constantSeq returns a function that always returns all, for use as [host.Maps.Entities].
func constantSeq[E any](all iter.Seq[E]) func() iter.Seq[E] {
	return func() iter.Seq[E] { return all }
}
