package engine

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// This file scans the world of a [Fetcher].

// Plan implements [backend.Planner]. For a [Fetcher], it returns a scan that finds a query's entities
// and fetches all that the query will read, in a single request.
func (s *store) Plan(q backend.QuerySpec) *backend.Pushdown {
	if s.driver.fetcher == nil {
		return nil
	}
	return &backend.Pushdown{Scan: func(yield func(*backend.Batch) error) error {
		return s.scanSelected(q.Scan, func(batch *backend.Batch) error {
			batch.Rows.KeepBelow(batch.N, q.Below)
			return yield(batch)
		})
	}}
}

// scanSelected has the game filter the entities by which components they have, and send only the
// values that the scan reads.
func (s *store) scanSelected(scan backend.Scan, yield func(*backend.Batch) error) error {
	// A snapshot cannot filter by edits that were made after it began.
	canFilter := len(s.staged.pages) == 0 && !s.driver.snapshot.outdated
	var required []*column.Layout
	if canFilter {
		required = fetchedLayouts(scan.All)
	}
	read := fetchedLayouts(scan.Read)
	s.reads.addScan(read)
	entities, asked, err := s.driver.fetcher.Select(s.ctx, required, read)
	must(err)
	selected := map[uint64]*column.Mask{}
	for _, e := range entities {
		n, slot := column.Locate(e)
		if selected[n] == nil {
			selected[n] = new(column.Mask)
		}
		selected[n].Add(slot)
	}

	batch := backend.Batch{Pages: make([]*column.Page, len(scan.Read))}
	living := s.entities.rows
	for page := living.Seek(0); page != nil; page = living.Seek(batch.N + 1) {
		batch.N = page.N
		batch.Rows = page.Present
		if asked && canFilter {
			batch.Rows = column.Mask{}
			if found := selected[page.N]; found != nil {
				batch.Rows = *found
				batch.Rows.And(&page.Present)
			}
			if required == nil {
				// Nothing was filtered out, so an entity that is missing has died since the last pull.
				s.keepOnly(page, batch.Rows)
			}
		}
		filterByPresence(scan, &batch)
		if batch.Rows.Empty() {
			continue
		}

		for i, t := range scan.Read {
			if rows, ok := asFetched(t); ok {
				batch.Pages[i] = rows.fetch(batch.N, batch.Rows)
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

// keepOnly removes from the mirror all the entities of a page but the survivors. It leaves them to the
// next pull if history must show their deaths, or if the answer may have come from a screen's cache.
func (s *store) keepOnly(alive *column.Page, survivors column.Mask) {
	if alive.Present == survivors || s.driver.history.has(backend.Alive) || core.InVisit(s.ctx) {
		return
	}
	s.entities.rows.Edit(alive.N).Present = survivors
	for _, t := range s.tables {
		if !t.layout.Resource && t.rows.Page(alive.N) != nil {
			t.rows.Edit(alive.N).Present.And(&survivors)
		}
	}
}

// asFetched returns the rows of t if it is a component that is fetched.
func asFetched(t backend.Table) (fetchedRows, bool) {
	lazy, ok := t.(lazyTable)
	return fetchedRows(lazy), ok && lazy.isFetched()
}

// fetchedLayouts returns the layouts of the fetched components among the tables.
func fetchedLayouts(tables []backend.Table) (layouts []*column.Layout) {
	for _, t := range tables {
		if rows, ok := asFetched(t); ok {
			layouts = append(layouts, rows.layout)
		}
	}
	return layouts
}

// filterByPresence narrows the batch to the entities that have the components that scan requires.
func filterByPresence(scan backend.Scan, batch *backend.Batch) {
	present := func(t backend.Table) *column.Mask {
		if rows, ok := asFetched(t); ok {
			return new(rows.present(batch.N, batch.Rows))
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
