package external

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// Plan implements [backend.Planner]. Where it can, it evaluates a condition on the game's data
// without first copying that data into pages. It returns nil to decline.
func (b *Backend) Plan(q backend.QuerySpec) *backend.Pushdown {
	contiguous, isContiguous := b.game.(Contiguous)
	gatherer, isGatherer := b.game.(Gatherer)
	if (!isContiguous && !isGatherer) || !b.canPushDown(q) {
		return nil
	}
	kernels := kernel.Compile(q.Where...)
	if !kernels.Concurrent() {
		return nil
	}

	if isContiguous && !slices.ContainsFunc(q.Where, needsHandles) {
		s := &chunkScan{backend: b, source: contiguous, QuerySpec: q, kernels: kernels}
		return &backend.Pushdown{
			Scan:    s.scan,
			Exact:   true,
			Count:   s.count,
			Explain: explain("kernels on the game's tables: ", q.Where),
		}
	}

	// Gathering caches nothing, so a second scan of the same frame is better off reading pages.
	alreadyGathered := b.cache != nil && b.cache.gathered
	if isGatherer && !alreadyGathered {
		g := &gatherScan{backend: b, source: gatherer, QuerySpec: q, kernels: kernels}
		return &backend.Pushdown{
			Scan:    g.scan,
			Exact:   true,
			Explain: explain("kernels on gathered fields: ", q.Where),
		}
	}
	return nil
}

// canPushDown reports whether q has a condition that the game's own data is enough to evaluate.
func (b *Backend) canPushDown(q backend.QuerySpec) bool {
	hasStagedChanges := len(b.edits)+len(b.spawned) > 0
	if q.Where == nil || hasStagedChanges || q.Below < b.ids.NextHandle() {
		return false
	}
	for _, t := range slices.Concat(q.All, q.Read) {
		gameTable, ok := t.(*table)
		if !ok || gameTable.layout.Go.Size() > column.MaxRowBytes {
			return false
		}
	}
	return true
}

// explain returns a [backend.Pushdown.Explain] that lists each conjunct after the prefix.
func explain(prefix string, where []*plan.Node) func(backend.Use, int64, int64) []string {
	return func(backend.Use, int64, int64) (lines []string) {
		for _, n := range where {
			lines = append(lines, prefix+n.Text())
		}
		return lines
	}
}

// needsHandles reports whether n reads an entity or a reference to one. The game's tables hold the
// game's ids instead of handles, so such a condition cannot be evaluated in place.
func needsHandles(n *plan.Node) bool {
	readsReference := n.Op == plan.Column && value.MayRefer(n.Component.Part(n.Path).Type)
	return n.Op == plan.Self || readsReference || slices.ContainsFunc(n.Args, needsHandles)
}

// markID adds the living entity that has the id to masks, which has one mask for each page.
func (b *Backend) markID(masks []column.Mask, id uint64) {
	if n, slot := column.Locate(b.ids.Living(id)); n < uint64(len(masks)) {
		masks[n].Add(slot)
	}
}

// yieldMatches yields a batch for each page of living entities. found has each page's matches.
func (b *Backend) yieldMatches(cache *readCache, found []column.Mask, yield func(*backend.Batch) error) error {
	for n := range uint64(len(found)) {
		rows := cache.rowsOf(n)
		if rows == nil {
			continue
		}
		found[n].And(&rows.Mask)
		b.yieldIfDue()
		if err := yield(&backend.Batch{N: n, Rows: found[n]}); err != nil {
			return err
		}
	}
	return nil
}
