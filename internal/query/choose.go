package query

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/kernel"
	"github.com/ecsctl/ecsctl/internal/plan"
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
		err = s.search.batches(s.kernels, r.addPage, func(e schema.Entity) error { return r.add(row{entity: e, place: uint64(e)}) })
	}
	if err != nil {
		return nil, 0, err
	}
	return r.between(first, end), r.seen, nil
}

// offer returns what the backend will do of a selection of entities.
func (s *Selection) offer() backend.Answer {
	if s.group != nil || random(s.order...) {
		return backend.Answer{}
	}
	keys := make([]plan.Key, len(s.order))
	for i, p := range s.order {
		keys[i] = plan.Key{Node: p.plan(), Descending: s.query.OrderBy[i].Descending}
	}
	return s.search.offer(keys...)
}

func window(answer backend.Answer, first, end, enough int64) (rows []row, seen int64, err error) {
	entities, err := answer.Window(first, end)
	for _, e := range entities {
		rows = append(rows, row{entity: e})
	}
	seen = first + int64(len(rows))
	if err == nil && (len(rows) == 0 && first > 0 || seen == end && end < enough) {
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
			if seen++; seen > first && seen <= end {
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

// ranking keeps the first rows of an order, without sorting the others.
type ranking struct {
	*Selection
	keep, seen int64
	rows       []row
	// bound, once it is set, is the first key of a row that has enough others before it.
	bound *kernel.Vector
}

func (r *ranking) addGroups() error {
	groups, err := r.group.collect(r.Selection)
	for i := 0; i < len(groups) && err == nil; i++ {
		next, keep := row{group: groups[i], place: uint64(i)}, true
		if r.enter(next); r.having != nil {
			keep, err = r.having.Holds()
		}
		if keep {
			err = r.add(next)
		}
	}
	return err
}

func (r *ranking) add(next row) (err error) {
	if next.keys, err = evalAll(r.order); err != nil {
		return r.env.Blame(err, next.entity)
	}
	r.seen++
	r.push(next)
	return nil
}

func (r *ranking) addPage(m *kernel.Machine, n uint64, rows *column.Mask) (done bool, err error) {
	keys := m.EvalAll(rows)
	if keys == nil {
		return false, nil
	}
	r.seen += int64(rows.Count())
	var used *kernel.Vector
	for slot := -1; ; {
		if r.bound != used {
			used = r.bound
			m.Prune(rows, keys[0], used, r.query.OrderBy[0].Descending, len(keys) == 1)
		}
		if slot = rows.Next(slot + 1); slot == column.PageSize {
			return true, nil
		}
		e := column.EntityAt(n, slot)
		r.push(row{entity: e, place: uint64(e), keys: valuesAt(keys, uint16(slot))})
	}
}

func (r *ranking) push(next row) {
	const slack = 32
	if r.rows = append(r.rows, next); int64(len(r.rows))/2 < r.keep+slack {
		return
	}
	r.partition(r.rows, int(r.keep))
	if keys := r.rows[r.keep].keys; len(keys) > 0 {
		r.bound = kernel.Scalar(keys[0])
	}
	r.rows = r.rows[:r.keep]
}

// between returns the rows from first up to end, in order.
func (r *ranking) between(first, end int64) []row {
	end = min(end, int64(len(r.rows)))
	first = min(first, end)
	r.partition(r.rows, int(end))
	r.partition(r.rows[:end], int(first))
	slices.SortFunc(r.rows[first:end], r.compare)
	return r.rows[first:end]
}

// partition puts the row that belongs at k there, with those that sort before it in front.
func (r *ranking) partition(rows []row, k int) {
	for k < len(rows) && len(rows) > 1 {
		last, before := len(rows)-1, 0
		pivot := rand.N(len(rows)) //nolint:gosec // the order is total, so the choice changes only the time taken
		rows[pivot], rows[last] = rows[last], rows[pivot]
		for i := range rows[:last] {
			if r.compare(rows[i], rows[last]) < 0 {
				rows[i], rows[before] = rows[before], rows[i]
				before++
			}
		}
		if rows[last], rows[before] = rows[before], rows[last]; k <= before {
			rows = rows[:before]
		} else {
			rows, k = rows[before+1:], k-before-1
		}
	}
}

func (r *ranking) compare(a, b row) int {
	r.env.pace()
	for i, key := range r.query.OrderBy {
		if order := compareKeys(a.keys[i], b.keys[i], key.Descending); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.place, b.place)
}
