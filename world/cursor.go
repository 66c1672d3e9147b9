package world

import (
	"math/bits"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// cursor walks the matching entities, page by page.
type cursor struct {
	tx *journal.Tx
	// required has the components that an entity must have. The first one drives the search.
	required []*journal.Table
	filters  []Filter
	// horizon is the first entity that the iteration does not see, as it was spawned later.
	horizon Entity

	// page is the number of the current page, and rows its matching slots.
	page uint64
	rows column.Mask
	// nextFrom is where the search for the next page starts.
	nextFrom uint64
	// prefetch has the values of each required component in the next page.
	prefetch [3]column.Strided
	// matchedAt is the transaction's structure version when rows was worked out.
	matchedAt uint64
}

func newCursor(tx *Tx, filters []Filter, required ...*journal.Table) *cursor {
	c := &cursor{tx: tx.journal, required: required, filters: filters, horizon: tx.journal.Horizon()}
	c.match() // An undeclared component is an error, even while no entity would match.
	return c
}

func (c *cursor) entity(slot int) Entity { return column.EntityAt(c.page, slot) }

// slotOf returns the first slot in word i of a mask. Masking the result lets the compiler
// drop its callers' bounds checks.
func slotOf(i int, word uint64) int {
	return (i<<6 + bits.TrailingZeros64(word)) & (column.PageSize - 1)
}

// nextPage moves to the next page that has a match, and reports whether there is one.
func (c *cursor) nextPage() bool {
	last, _ := column.Locate(c.horizon)
	for {
		var ok bool
		if c.page, ok = c.tx.Seek(c.required[0], c.nextFrom); !ok || c.page > last {
			return false
		}
		c.nextFrom = c.page + 1
		c.match()
		if !c.rows.Empty() {
			for i, t := range c.required {
				c.prefetch[i] = c.tx.Page(t, c.page).ReadRowsAhead()
			}
			return true
		}
	}
}

// firstRows returns the matching rows in word i of the mask. If there are many, it also
// prefetches the same rows of the next page.
func (c *cursor) firstRows(i int) uint64 {
	if bits.OnesCount64(c.rows[i]) >= 8 {
		for _, values := range c.prefetch[:len(c.required)] {
			values.Prefetch(i*64, 64)
		}
	}
	return c.rows[i]
}

// remainingRows returns the rows of word i that come after the first one in word, and still
// match now that the loop's body has run. It must stay small enough to be inlined.
func (c *cursor) remainingRows(i int, word uint64) uint64 {
	if c.matchedAt != c.tx.StructureVersion() {
		c.match()
	}
	return c.rows[i] & (word ^ -word)
}

// match works out which rows of the current page match.
func (c *cursor) match() {
	c.matchedAt = c.tx.StructureVersion()
	c.rows = *c.present(c.required[0])
	c.rows.KeepBelow(c.page, c.horizon)
	for _, t := range c.required[1:] {
		c.rows.And(c.present(t))
	}
	for _, f := range c.filters {
		var some column.Mask
		for _, h := range f.handles {
			if f.kind == hasAll {
				c.rows.And(c.present(h.table()))
			} else {
				some.Or(c.present(h.table()))
			}
		}
		if f.kind == hasAny {
			c.rows.And(&some)
		} else {
			c.rows.AndNot(&some)
		}
	}
}

func (c *cursor) present(t *journal.Table) *column.Mask { return c.tx.Page(t, c.page).Rows() }
