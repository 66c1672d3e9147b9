package host_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/backend/backendtest"
	"github.com/ecsctl/ecsctl/world/host"
)

// scatter makes ids that are far apart and in no order.
func scatter(n uint64) uint64 { return n * 0x9e3779b97f4a7c15 }

func conformingMaps() host.World {
	var (
		living  = map[uint64]bool{}
		a, c    map[uint64]int64
		b       map[uint64]*int64
		samples map[uint64]backendtest.Sample
		count   uint64
	)
	return host.Maps[uint64]{
		Entities: constantSeq(maps.Keys(living)),
		Alive:    func(e uint64) bool { return living[e] },
		Spawn: func() uint64 {
			count++
			living[scatter(count)] = true
			return scatter(count)
		},
		Despawn:    func(e uint64) { delete(living, e) },
		Components: []host.Store[uint64]{host.Map("a", &a), host.Map("b", &b), host.Map("c", &c), host.Map("", &samples)},
	}.World()
}

func conformingStructs(id func(uint64) uint64) host.World {
	type entity struct {
		id      uint64
		dead    bool
		A, B, C *int64
		Sample  *backendtest.Sample
	}
	var all []*entity
	var count uint64
	return host.Structs[entity, uint64]{
		Entities: func() []*entity {
			all = slices.DeleteFunc(all, func(e *entity) bool { return e.dead })
			return all
		},
		ID:    func(e *entity) uint64 { return e.id },
		Alive: func(e *entity) bool { return !e.dead },
		Spawn: func() *entity {
			all = append(all, &entity{id: id(count)})
			count++
			return all[len(all)-1]
		},
		Despawn: func(e *entity) { e.dead = true },
	}.World()
}

func TestConformance(t *testing.T) {
	for adapter, open := range map[string]func() host.World{
		"maps":              conformingMaps,
		"structs":           func() host.World { return conformingStructs(func(n uint64) uint64 { return n }) },
		"scattered structs": func() host.World { return conformingStructs(scatter) },
	} {
		t.Run(adapter+"/the game's tables", func(t *testing.T) {
			backendtest.RunExternal(t, func(*testing.T) backend.External {
				return host.BackendOf(host.New(open(), host.Resource("score", new(int64))))
			}, backendtest.ExternalOptions{Own: []string{"a", "b", "c", "sample", "score"}})
		})
		t.Run(adapter+"/run-time tables", func(t *testing.T) {
			backendtest.RunExternal(t, func(*testing.T) backend.External { return host.BackendOf(host.New(open())) }, backendtest.ExternalOptions{})
		})
	}
}
