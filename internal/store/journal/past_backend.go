package journal

import (
	"context"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// pastBackend presents a [Past] as a read-only [backend.Backend].
type pastBackend struct{ past *Past }

func (b pastBackend) present() backend.Backend { return b.past.source.Present.backend() }

func (b pastBackend) Traits() backend.Traits { return b.present().Traits() }

func (b pastBackend) IDs() backend.IDs { return b.present().IDs() }

func (pastBackend) Begin(context.Context) error { return nil }

func (pastBackend) Commit() error { return nil }

func (pastBackend) Rollback() {}

func (b pastBackend) Entities() backend.Table { return b.past.table(backend.Alive) }

func (b pastBackend) Create(l *column.Layout) backend.Table { return b.past.table(l) }

func (pastBackend) Drop(backend.Table) { Fail("the past cannot be changed") }

func (pastBackend) SetName(schema.Entity, string) { Fail("the past cannot be changed") }

func (b pastBackend) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	driver := b.Entities()
	if len(scan.All) > 0 {
		driver = scan.All[0]
	}
	return backend.ScanPages(driver, scan, yield)
}

func (b pastBackend) Name(e schema.Entity) string {
	if name, changed := valueAt(b.past.names.byEntity[e], b.past.position); changed {
		return name
	}
	return b.present().Name(e)
}

func (b pastBackend) Named(name string) schema.Entity {
	if e, changed := valueAt(b.past.names.byName[name], b.past.position); changed {
		return e
	}
	return b.present().Named(name)
}

func (b pastBackend) AllNames() []string {
	all := slices.AppendSeq(b.present().AllNames(), maps.Keys(b.past.names.byName))
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return b.Named(name) == 0 })
}

// nameIndex holds what each name change in history replaced.
type nameIndex struct {
	byEntity map[schema.Entity][]replaced[string]
	byName   map[string][]replaced[schema.Entity]
	// end is the position after the last name change.
	end int64
}

// replaced is a value that the entry at a position overwrote.
type replaced[V any] struct {
	position int64
	old      V
}

func (index *nameIndex) add(position int64, change NameChange) {
	if index.byEntity == nil {
		index.byEntity = map[schema.Entity][]replaced[string]{}
		index.byName = map[string][]replaced[schema.Entity]{}
	}
	index.end = position + 1
	index.byEntity[change.Entity] = append(index.byEntity[change.Entity], replaced[string]{position, change.Old})
	if change.Old != "" {
		index.byName[change.Old] = append(index.byName[change.Old], replaced[schema.Entity]{position, change.Entity})
	}
	if change.New != "" {
		index.byName[change.New] = append(index.byName[change.New], replaced[schema.Entity]{position, 0})
	}
}

// valueAt returns the value that was current at a position, unless nothing has replaced it since.
func valueAt[V any](changes []replaced[V], position int64) (v V, changed bool) {
	i := countBefore(changes, position, func(r replaced[V]) int64 { return r.position })
	if i == len(changes) {
		return v, false
	}
	return changes[i].old, true
}
