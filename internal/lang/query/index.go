package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file builds and caches the temporary indexes that joins use. An index holds only columns, so
// it serves every search in a request or a system's run, until one of those columns is written.

const (
	// scansBeforeIndex is how many searches scan the same data before an index is built. Building
	// costs as much as several scans, so it would not pay for a search that runs once.
	scansBeforeIndex = 3
	// maxIndexes limits the indexes that one environment keeps.
	maxIndexes = 32
	// bytesPerEntry estimates the memory of an index for each entity, apart from its coordinates.
	bytesPerEntry = 64
)

// indexKey says what an index holds. Exactly one of vector and part is set.
type indexKey struct {
	vector *columnVector // the position, for a grid

	table *journal.Table // the component and its part, for a hash table
	part  *column.Part
	path  []int

	// tags lists tags that every indexed entity must have.
	tags []*journal.Table
	// cached is the entry that the key last used.
	cached *indexEntry
}

// indexEntry holds the indexes of one key, for one state of its tables.
type indexEntry struct {
	key       *indexKey
	revisions []journal.Revision // of the key's component, and then of each tag
	scans     int                // how many searches have asked for an index in this state

	grids     []*grid
	hashTable map[any][]schema.Entity
}

func tagsAmong(tables []*journal.Table) []*journal.Table {
	return slices.DeleteFunc(slices.Clone(tables), func(t *journal.Table) bool { return !t.IsTag() })
}

func (k *indexKey) component() *journal.Table {
	if k.vector != nil {
		return k.vector.table
	}
	return k.table
}

func (k *indexKey) equal(other *indexKey) bool {
	switch {
	case k.component() != other.component(), !slices.Equal(k.tags, other.tags):
		return false
	case k.vector != nil && other.vector != nil:
		return k.vector.name == other.vector.name
	}
	return k.vector == other.vector && slices.Equal(k.path, other.path)
}

// each calls visit for each entity that belongs in the index.
func (k *indexKey) each(env *Env, visit func(schema.Entity)) error {
	return env.Tx.Scan(include(k.tags, k.component()), nil, nil, func(b *backend.Batch) error {
		for slot := range b.Rows.Slots() {
			env.checkCanceled()
			visit(column.EntityAt(b.N, slot))
		}
		return nil
	})
}

// DropIndexes frees the temporary indexes.
func (env *Env) DropIndexes() {
	for _, entry := range env.indexes {
		*entry = indexEntry{}
	}
	env.indexes = nil
}

// indexFor returns the up-to-date entry for a key, or nil if the search should scan this time.
func (env *Env) indexFor(key *indexKey) *indexEntry {
	if key.cached == nil || key.cached.key == nil {
		key.cached = env.findIndex(key)
	}
	entry := key.cached
	tx := env.Tx
	stale := entry.revisions == nil || entry.revisions[0] != tx.Revision(key.component())
	for i, tag := range key.tags {
		stale = stale || entry.revisions[i+1] != tx.Revision(tag)
	}
	if stale {
		*entry = indexEntry{key: entry.key, revisions: append(entry.revisions[:0], tx.Revision(key.component()))}
		for _, tag := range key.tags {
			entry.revisions = append(entry.revisions, tx.Revision(tag))
		}
	}
	entry.scans++
	if entry.scans <= scansBeforeIndex {
		return nil
	}
	return entry
}

func (env *Env) findIndex(key *indexKey) *indexEntry {
	if i := slices.IndexFunc(env.indexes, func(entry *indexEntry) bool { return entry.key.equal(key) }); i >= 0 {
		return env.indexes[i]
	}
	if len(env.indexes) == maxIndexes {
		env.DropIndexes()
	}
	entry := &indexEntry{key: key}
	env.indexes = append(env.indexes, entry)
	return entry
}

// reserveIndex charges a new index to the memory budget. It returns false if the index would take
// more than half of what is left, in which case searches go on scanning.
func (env *Env) reserveIndex(key *indexKey, dimensions int) bool {
	meter := budget.From(env.Ctx)
	bytes := budget.Product(env.Tx.Len(key.component()), bytesPerEntry+16*dimensions)
	return bytes <= meter.MemoryLeft()/2 && meter.Reserve(bytes) == nil
}

// gridFor returns a grid for searches of the given radius, or nil if the search should scan.
func (env *Env) gridFor(key *indexKey, radius float64) (*grid, error) {
	entry := env.indexFor(key)
	if entry == nil {
		return nil, nil
	}
	const maxGrids = 4
	for _, g := range entry.grids {
		if radius == anyRadius || (radius >= g.cellSize/4 && radius <= g.cellSize*2) {
			return g, nil
		}
	}
	if len(entry.grids) == maxGrids {
		misfit := func(g *grid) float64 { return math.Abs(math.Log(radius / g.cellSize)) }
		return slices.MinFunc(entry.grids, func(a, b *grid) int { return cmp.Compare(misfit(a), misfit(b)) }), nil
	}

	dimensions := len(key.vector.shape.items)
	if !env.reserveIndex(key, dimensions) {
		return nil, nil
	}
	count := env.Tx.Len(key.component())
	entities := make([]schema.Entity, 0, count)
	coordinates := make([]float64, 0, count*dimensions)
	err := key.each(env, func(e schema.Entity) {
		// A point that is not finite is within no finite distance of anything.
		if more, ok := key.vector.read(env.Tx, e, coordinates); ok && allFinite(more[len(coordinates):]) {
			entities = append(entities, e)
			coordinates = more
		}
	})
	if err != nil {
		return nil, err
	}
	g := newGrid(entities, coordinates, dimensions, radius)
	entry.grids = append(entry.grids, g)
	return g, nil
}

// hashTableFor returns the entities for each value of the key, or nil if the search should scan.
func (env *Env) hashTableFor(key *indexKey) (map[any][]schema.Entity, error) {
	entry := env.indexFor(key)
	switch {
	case entry == nil:
		return nil, nil
	case entry.hashTable != nil:
		return entry.hashTable, nil
	case !env.reserveIndex(key, 0):
		return nil, nil
	}
	table := map[any][]schema.Entity{}
	err := key.each(env, func(e schema.Entity) {
		n, slot := column.Locate(e)
		if v := env.Tx.Page(key.table, n).GetPart(slot, key.part); v != nil {
			hashed := env.mapKey(v)
			table[hashed] = append(table[hashed], e)
		}
	})
	if err != nil {
		return nil, err
	}
	entry.hashTable = table
	return table, nil
}
