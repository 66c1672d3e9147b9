package query

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// selectRows returns the rows with indexes from first up to end, and the total number of rows. It
// need not count beyond countLimit.
func (s *Selection) selectRows(first, end, countLimit int64) (rows []row, seen int64, err error) {
	if pushdown := s.pushdown(); pushdown.Window != nil && pushdown.Count != nil {
		return pushedDownWindow(pushdown, first, end, countLimit)
	}
	if s.order == nil && s.group == nil {
		return s.selectInIDOrder(first, end)
	}

	r := &ranking{Selection: s, keep: end}
	if s.group != nil {
		err = r.addGroups()
	} else {
		err = s.search.batches(s.kernels, r.addPage, func(e schema.Entity) error { return r.add(uint64(e)) })
	}
	if err != nil {
		return nil, 0, err
	}
	return r.between(first, end), r.seen, nil
}

// pushdown asks the backend which parts of the selection it can do itself. Groups and random orders
// are never pushed down.
func (s *Selection) pushdown() backend.Pushdown {
	if s.group != nil || anyVolatile(s.order...) {
		return backend.Pushdown{}
	}
	keys := make([]plan.Key, len(s.order))
	for i, p := range s.order {
		keys[i] = plan.Key{Node: p.plan(), Descending: s.query.OrderBy[i].Descending}
	}
	var output []*plan.Node
	for _, p := range s.columns {
		output = append(output, p.plan())
	}
	return s.search.pushdownWith(keys, output)
}

// pushedDownWindow is selectRows for a backend that can filter, sort and slice the rows itself.
func pushedDownWindow(pushdown backend.Pushdown, first, end, countLimit int64) (rows []row, seen int64, err error) {
	entities, err := pushdown.Window(first, end)
	for _, e := range entities {
		rows = append(rows, row{entity: e})
	}
	seen = first + int64(len(rows))

	// The window itself gives the total, unless it lies past the last row or more rows may follow.
	pastEnd := len(rows) == 0 && first > 0
	mayHaveMore := seen == end && end < countLimit
	if err == nil && (pastEnd || mayHaveMore) {
		seen, err = pushdown.Count()
	}
	return rows, seen, err
}

// errEnough stops a scan that has found all the rows that it needs.
var errEnough = errors.New("enough rows")

// selectInIDOrder is selectRows for a query with no order by. It only counts the matches in a page
// that lies outside the window.
func (s *Selection) selectInIDOrder(first, end int64) (rows []row, seen int64, err error) {
	tx := s.env.Tx
	unfiltered := len(s.search.Any) == 0 && (s.where == nil || s.where.term.value == true)
	// If every entity matches, the total is known without scanning past the window.
	matchesAll := unfiltered && tx.Horizon() == tx.Meta.NextID

	err = s.search.pages(s.search.pushdown(), func(found *pageMatch) error {
		if matchesAll && seen >= end {
			return errEnough
		}
		if n := int64(found.rows.Count()); found.exact && (seen+n <= first || seen >= end) {
			seen += n
			return nil
		}
		return s.search.visit(found, func(e schema.Entity) error {
			seen++
			if seen > first && seen <= end {
				rows = append(rows, row{entity: e})
			}
			return nil
		})
	})
	if errors.Is(err, errEnough) {
		return rows, int64(tx.Len(tx.Entities())), nil
	}
	return rows, seen, err
}
