package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// maxSpareIDs limits how many entities are spawned in advance by one request.
const maxSpareIDs = 1024

// NewOutOfProcess returns the backend for a game in another process.
func NewOutOfProcess(traits backend.Traits, game OutOfProcess, ids *Registry) *Backend {
	b := newBackend(traits, game, ids)
	b.outOfProcess = game
	return b
}

// planOutOfProcess returns a scan that finds a query's entities and fetches all that the query
// will read in a single request.
func (b *Backend) planOutOfProcess(q backend.QuerySpec) *backend.Pushdown {
	return &backend.Pushdown{Scan: func(yield func(*backend.Batch) error) error {
		return b.scanOutOfProcess(q.Scan, func(batch *backend.Batch) error {
			batch.Rows.KeepBelow(batch.N, q.Below)
			return yield(batch)
		})
	}}
}

// scanOutOfProcess has the game filter the entities by which components they have, and send only
// the values that the scan reads.
func (b *Backend) scanOutOfProcess(scan backend.Scan, yield func(*backend.Batch) error) error {
	cache := b.ensureCache()
	required := componentNumbers(scan.All)
	if len(b.edits) > 0 {
		required = nil // The game cannot filter, because it has not seen the staged edits.
	}
	read := componentNumbers(scan.Read)
	b.reads.addScan(read)
	ids, asked, err := b.outOfProcess.Select(b.ctx, required, read)
	must(err)
	selected := make([]column.Mask, len(cache.rows))
	for _, id := range ids {
		b.markID(selected, id)
	}

	batch := backend.Batch{Pages: make([]*column.Page, len(scan.Read))}
	living := b.Entities()
	for page := living.Seek(0); page != nil; page = living.Seek(batch.N + 1) {
		batch.N = page.N
		batch.Rows = page.Present
		if asked && len(b.edits) == 0 {
			batch.Rows.And(&selected[page.N])
			if required == nil {
				// Nothing was filtered out, so an entity that is missing has died since the listing.
				page.Present = batch.Rows
			}
		}
		filterByPresence(scan, &batch)
		if batch.Rows.Empty() {
			continue
		}

		for i, t := range scan.Read {
			if lazy, ok := t.(lazyTable); ok {
				batch.Pages[i] = lazy.fetch(batch.N, batch.Rows)
			} else {
				batch.Pages[i] = t.Page(batch.N)
			}
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}

// componentNumbers returns the numbers of the game's components among the tables.
func componentNumbers(tables []backend.Table) (numbers []int) {
	for _, t := range tables {
		if lazy, ok := t.(lazyTable); ok {
			numbers = append(numbers, lazy.component)
		}
	}
	return numbers
}

// filterByPresence narrows the batch to the entities that have the components that scan requires.
func filterByPresence(scan backend.Scan, batch *backend.Batch) {
	present := func(t backend.Table) *column.Mask {
		if lazy, ok := t.(lazyTable); ok {
			return new(lazy.present(batch.N, batch.Rows))
		}
		return t.Page(batch.N).Rows()
	}
	for _, t := range scan.All {
		batch.Rows.And(present(t))
	}
	if len(scan.Any) > 0 {
		var hasAny column.Mask
		for _, t := range scan.Any {
			hasAny.Or(present(t))
		}
		batch.Rows.And(&hasAny)
	}
}

// takeSpareID returns the id of a new entity. Entities are spawned in advance, in batches that
// double in size, so that n spawns take about log n round trips.
func (b *Backend) takeSpareID() (id uint64, err error) {
	if len(b.spareIDs) == 0 {
		count := min(max(len(b.spawned), 1), maxSpareIDs)
		b.spareIDs, err = b.outOfProcess.Spawn(context.WithoutCancel(b.ctx), count)
		if err != nil {
			return 0, err
		}
		slices.SortFunc(b.spareIDs, b.ids.format.Compare)
	}
	id = b.spareIDs[0]
	b.spareIDs = b.spareIDs[1:]
	return id, nil
}
