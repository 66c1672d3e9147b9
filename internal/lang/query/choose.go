package query

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// choose returns the rows from first up to end, and how many there are in all. It need not count beyond enough.
func (s *Selection) choose(first, end, enough int64) (rows []row, seen int64, err error) {
	if answer := s.offer(); answer.Window != nil && answer.Count != nil {
		return window(answer, first, end, enough)
	}
	if s.order == nil && s.group == nil {
		return s.byID(first, end)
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

// offer returns what the backend will do of a selection of entities.
func (s *Selection) offer() backend.Pushdown {
	if s.group != nil || random(s.order...) {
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
	return s.search.offerFor(keys, output)
}

func window(answer backend.Pushdown, first, end, enough int64) (rows []row, seen int64, err error) {
	entities, err := answer.Window(first, end)
	for _, e := range entities {
		rows = append(rows, row{entity: e})
	}
	seen = first + int64(len(rows))
	if err == nil && ((len(rows) == 0 && first > 0) || (seen == end && end < enough)) {
		seen, err = answer.Count()
	}
	return rows, seen, err
}

var errEnough = errors.New("enough rows")

// byID is choose for entities in no other order. It passes over whole pages by their counts.
func (s *Selection) byID(first, end int64) (rows []row, seen int64, err error) {
	tx := s.env.Tx
	all := len(s.search.Any) == 0 && (s.where == nil || s.where.term.value == true) && tx.Horizon() == tx.Meta.NextID
	err = s.search.pages(s.search.offer(), func(found *match) error {
		if all && seen >= end {
			return errEnough
		}
		if n := int64(found.rows.Count()); found.sure && (seen+n <= first || seen >= end) {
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
