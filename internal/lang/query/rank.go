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

// ranking is a top-k selection: it keeps the first rows of an order without sorting the others.
type ranking struct {
	*Selection
	keep   int64       // how many rows are wanted
	seen   int64       // how many rows have been offered
	rows   []rankedRow // the candidates, in no order
	groups []*group    // set if the rows are groups

	// cutoff, once it is set, is the first sort key of a row that has keep others before it. Any
	// row that sorts after it can be dropped.
	cutoff *kernel.Vector
}

// rankedRow is a row with its sort keys. Most orders are by one number, which is stored without
// allocating.
type rankedRow struct {
	id    uint64 // the entity, or the index of the group; it breaks ties
	first ordinal
	keys  *[]any // all the keys, or nil if first holds the only one
}

// ordinal is a sort key encoded as an integer, which has the same order among keys of the same
// kind.
type ordinal struct {
	bits int64
	kind kernel.Kind // Int, Float, Entity or Nil; Mixed for any other key
}

// flipNegative turns the bits of a float into an integer that sorts as the float does. It is its
// own inverse.
func flipNegative(bits int64) int64 { return bits ^ (bits >> 63 & math.MaxInt64) }

// ordinalAt encodes the sort key in a slot of v. NaN sorts after every other float.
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

// key returns sort key i as a schema value.
func (row rankedRow) key(i int) any {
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

func (r *ranking) row(id uint64) row {
	if r.group != nil {
		return row{group: r.groups[id]}
	}
	return row{entity: schema.Entity(id)}
}

// addGroups collects the groups, and adds those that pass the having clause.
func (r *ranking) addGroups() (err error) {
	r.groups, err = r.group.collect(r.Selection)
	for i := uint64(0); i < uint64(len(r.groups)) && err == nil; i++ {
		keep := true
		r.setCurrent(r.row(i))
		if r.having != nil {
			keep, err = r.having.Holds()
		}
		if keep {
			err = r.add(i)
		}
	}
	return err
}

// add adds the current row, using the VM to evaluate its sort keys.
func (r *ranking) add(id uint64) error {
	keys, err := evalAll(r.order)
	if err != nil {
		return r.env.WrapEntityError(err, r.row(id).entity)
	}
	r.seen++
	r.push(rankedRow{id, ordinal{kind: kernel.Mixed}, &keys})
	return nil
}

// addPage adds the given rows of page n, using the kernels to evaluate their sort keys.
func (r *ranking) addPage(m *kernel.Machine, n uint64, rows *column.Mask) (done bool, err error) {
	keys := m.EvalAll(rows)
	if keys == nil {
		return false, nil
	}
	r.seen += int64(rows.Count())
	if r.cutoff != nil {
		m.Prune(rows, keys[0], r.cutoff, r.query.OrderBy[0].Descending, len(keys) == 1)
	}
	for _, slot := range m.List(rows) {
		next := rankedRow{id: uint64(column.EntityAt(n, int(slot))), first: ordinalAt(keys[0], slot)}
		if len(keys) > 1 || next.first.kind == kernel.Mixed {
			next.keys = new(valuesAt(keys, slot))
		}
		r.push(next)
	}
	return true, nil
}

// push adds a candidate. Once there are about twice as many as are wanted, it drops the surplus.
func (r *ranking) push(next rankedRow) {
	const slack = 32
	if len(r.rows) == cap(r.rows) {
		r.rows = slices.Grow(r.rows, len(r.rows)) // doubling copies far less than append's gradual growth
	}
	r.rows = append(r.rows, next)
	if int64(len(r.rows))/2 < r.keep+slack {
		return
	}

	r.partition(r.rows, int(r.keep))
	if len(r.order) > 0 {
		r.cutoff = kernel.Scalar(r.rows[r.keep].key(0))
	}
	r.rows = r.rows[:r.keep]
}

// between returns the rows with indexes from first up to end, in order.
func (r *ranking) between(first, end int64) []row {
	end = min(end, int64(len(r.rows)))
	first = min(first, end)
	r.partition(r.rows, int(end))
	r.partition(r.rows[:end], int(first))
	slices.SortFunc(r.rows[first:end], r.compare)
	rows := make([]row, end-first)
	for i, chosen := range r.rows[first:end] {
		rows[i] = r.row(chosen.id)
	}
	return rows
}

// partition is quickselect. It moves the row that belongs at index k there, with the rows that sort
// before it in front.
func (r *ranking) partition(rows []rankedRow, k int) {
	for k < len(rows) && len(rows) > 1 {
		last := len(rows) - 1
		before := 0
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
			rows = rows[before+1:]
			k -= before + 1
		}
	}
}

// compare orders two rows by their keys, and then by id. A nil key sorts last in both directions.
func (r *ranking) compare(a, b rankedRow) int {
	r.env.checkCanceled()
	for i := range r.query.OrderBy {
		var order int
		x, y := a.first, b.first
		descending := r.query.OrderBy[i].Descending
		switch {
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
	return cmp.Compare(a.id, b.id)
}
