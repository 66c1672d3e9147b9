package query

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// ranking keeps the first rows of an order, without sorting the others.
type ranking struct {
	*Selection
	keep, seen int64
	rows       []ranked
	groups     []*group
	// bound, once it is set, is the first key of a row that has enough others before it.
	bound *kernel.Vector
}

// ranked is a row with its sort keys. Most orders are by one number, which takes no allocation.
type ranked struct {
	place uint64 // the entity, or the index of the group; it breaks ties
	first ordinal
	keys  *[]any // nil if first is the only one
}

// ordinal is a key as an integer that sorts as it does among those of its kind.
type ordinal struct {
	bits int64
	kind kernel.Kind // Int, Float, Entity or Nil; Mixed for any other key
}

// flipNegative turns the bits of a float into an integer with its order, and back.
func flipNegative(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }

func ordinalAt(v *kernel.Vector, slot uint16) ordinal {
	switch {
	case !v.Known.Has(int(slot)):
		return ordinal{kind: kernel.Nil}
	case v.Kind == kernel.Int, v.Kind == kernel.Entity:
		return ordinal{*column.At[int64](v.Strided, slot), v.Kind}
	case v.Kind != kernel.Float:
		return ordinal{kind: kernel.Mixed}
	}
	f := *column.At[float64](v.Strided, slot)
	if math.IsNaN(f) {
		return ordinal{math.MaxInt64, kernel.Float}
	}
	return ordinal{flipNegative(int64(math.Float64bits(f + 0))), kernel.Float} // adding 0 clears the sign of -0
}

func (row ranked) key(i int) any {
	switch first := row.first; {
	case row.keys != nil:
		return (*row.keys)[i]
	case first.kind == kernel.Int:
		return first.bits
	case first.kind == kernel.Float:
		return math.Float64frombits(uint64(flipNegative(first.bits)))
	case first.kind == kernel.Entity:
		return schema.Entity(first.bits ^ math.MinInt64)
	}
	return nil
}

func (r *ranking) row(place uint64) row {
	if r.group != nil {
		return row{group: r.groups[place]}
	}
	return row{entity: schema.Entity(place)}
}

func (r *ranking) addGroups() (err error) {
	r.groups, err = r.group.collect(r.Selection)
	for i := uint64(0); i < uint64(len(r.groups)) && err == nil; i++ {
		keep := true
		r.enter(r.row(i))
		if r.having != nil {
			keep, err = r.having.Holds()
		}
		if keep {
			err = r.add(i)
		}
	}
	return err
}

// add adds the current row.
func (r *ranking) add(place uint64) error {
	keys, err := evalAll(r.order)
	if err != nil {
		return r.env.Blame(err, r.row(place).entity)
	}
	r.seen++
	r.push(ranked{place, ordinal{kind: kernel.Mixed}, &keys})
	return nil
}

func (r *ranking) addPage(m *kernel.Machine, n uint64, rows *column.Mask) (done bool, err error) {
	keys := m.EvalAll(rows)
	if keys == nil {
		return false, nil
	}
	r.seen += int64(rows.Count())
	if r.bound != nil {
		m.Prune(rows, keys[0], r.bound, r.query.OrderBy[0].Descending, len(keys) == 1)
	}
	for _, slot := range m.List(rows) {
		next := ranked{place: uint64(column.EntityAt(n, int(slot))), first: ordinalAt(keys[0], slot)}
		if len(keys) > 1 || next.first.kind == kernel.Mixed {
			next.keys = new(valuesAt(keys, slot))
		}
		r.push(next)
	}
	return true, nil
}

func (r *ranking) push(next ranked) {
	const slack = 32
	if len(r.rows) == cap(r.rows) {
		r.rows = slices.Grow(r.rows, len(r.rows)) // append would copy a long list five times over
	}
	r.rows = append(r.rows, next)
	if int64(len(r.rows))/2 < r.keep+slack {
		return
	}
	r.partition(r.rows, int(r.keep))
	if len(r.order) > 0 {
		r.bound = kernel.Scalar(r.rows[r.keep].key(0))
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
	rows := make([]row, end-first)
	for i, chosen := range r.rows[first:end] {
		rows[i] = r.row(chosen.place)
	}
	return rows
}

// partition puts the row that belongs at k there, with those that sort before it in front.
func (r *ranking) partition(rows []ranked, k int) {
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
		rows[last], rows[before] = rows[before], rows[last]
		if k <= before {
			rows = rows[:before]
		} else {
			rows, k = rows[before+1:], k-before-1
		}
	}
}

func (r *ranking) compare(a, b ranked) int {
	r.env.pace()
	for i := range r.query.OrderBy {
		var order int
		switch x, y, descending := a.first, b.first, r.query.OrderBy[i].Descending; {
		case i > 0 || x.kind == kernel.Mixed || y.kind == kernel.Mixed:
			order = compareKeys(a.key(i), b.key(i), descending)
		case x.kind == y.kind && descending:
			order = cmp.Compare(y.bits, x.bits)
		case x.kind == y.kind:
			order = cmp.Compare(x.bits, y.bits)
		case x.kind == kernel.Nil:
			order = 1
		case y.kind == kernel.Nil:
			order = -1
		default:
			order = compareKeys(a.key(i), b.key(i), descending)
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(a.place, b.place)
}
