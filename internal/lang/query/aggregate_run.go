package query

import (
	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// aggregation is a compiled aggregate over entities, or a call of entities().
type aggregation struct {
	*search
	kind string
	// value is what sum, avg, min or max takes from each match.
	value *Program
	// empty is the result if there are no values.
	empty any
	// floats, if set, reads value without the VM, for a sum or avg of a vector of floats.
	floats *columnVector
	// byOuter, if set, holds the result for recent outer entities. Kernels ask for each field of
	// a vector separately.
	byOuter *entityCache[any]

	sums, buffer []float64
}

// eval returns the result of the aggregate.
func (a *aggregation) eval(...any) (any, error) {
	if a.byOuter == nil {
		return a.compute()
	}
	outer := a.env.current[a.level-1]
	slot, hit := a.byOuter.lookup(a.env, outer)
	if hit {
		return slot.value, nil
	}
	v, err := a.compute()
	if err == nil {
		slot.set(a.env, outer, v)
	}
	return v, err
}

func (a *aggregation) compute() (any, error) {
	switch a.kind {
	case "count":
		return a.count()
	case "entities":
		return a.entities()
	}

	matches, indexed, err := a.join.matches()
	switch {
	case err != nil:
		return nil, err
	case indexed && len(matches) == 0:
		return a.empty, nil
	case indexed && a.floats != nil:
		return a.foldFloats(matches), nil
	case indexed && len(matches) <= maxCandidates(0):
		return a.fold(matches)
	}
	return a.scan()
}

// entities returns the list of the matches.
func (s *search) entities() ([]any, error) {
	found := []any{}
	err := s.each(func(e schema.Entity) error {
		found = append(found, e)
		return nil
	})
	return found, err
}

// scan aggregates the matches a page at a time.
func (a *aggregation) scan() (any, error) {
	total := &accumulator{kind: a.kind}
	into := slotAccumulators{[]*accumulator{total}, &singleGroup}
	addPage := func(m *kernel.Machine, _ uint64, rows *column.Mask) (bool, error) {
		v := m.Eval(0, rows)
		if v == nil {
			return false, nil
		}
		_, err := into.fold(m, a.kind, v, *rows)
		return true, err
	}
	kernels := a.value.kernels()
	if IsVectorType(a.value.Type) {
		kernels = nil
	}
	err := a.batches(kernels, addPage, func(schema.Entity) error { return a.addCurrent(total) })
	return total.resultOr(a.empty), err
}

// singleGroup gives every slot the number 0, so that they all share one accumulator.
var singleGroup [column.PageSize]int32

func (a *aggregation) addCurrent(total *accumulator) error {
	v, err := a.value.Eval()
	if err != nil {
		return err
	}
	return total.add(v)
}

// fold aggregates a few matches on the VM.
func (a *aggregation) fold(matches []schema.Entity) (any, error) {
	total := accumulator{kind: a.kind}
	for _, e := range matches {
		a.env.current[a.level] = e
		if err := a.addCurrent(&total); err != nil {
			return nil, err
		}
	}
	return total.resultOr(a.empty), nil
}

// foldFloats is the fast path of fold. It adds the same floats in the same order.
func (a *aggregation) foldFloats(matches []schema.Entity) any {
	shape := a.floats.shape
	a.sums = append(a.sums[:0], make([]float64, len(shape.items))...)
	count := 0
	for _, e := range matches {
		var has bool
		a.buffer, has = a.floats.read(a.env.Tx, e, a.buffer[:0])
		if has {
			count++
			for i, f := range a.buffer {
				a.sums[i] += f
			}
		}
	}
	if count == 0 {
		return a.empty
	}

	result := vector{shape.keys, make([]any, len(a.sums))}
	for i, sum := range a.sums {
		if a.kind == "avg" {
			sum /= float64(count)
		}
		result.items[i] = sum
	}
	return result.value()
}

// addVector adds a vector to a sum or an average.
func (a *accumulator) addVector(v vector) (err error) {
	if a.kind == "avg" { // Integers could overflow.
		floats, _ := v.mapItems(func(i int) (any, error) { return v.float(i), nil })
		v, _ = asVector(floats)
	}
	if a.count == 1 {
		a.value, err = v.mapItems(func(i int) (any, error) { return Arithmetic("+", int64(0), v.items[i]) })
		return err
	}
	a.value, err = vectorArithmetic("+", a.value, v.value())
	return err
}

// emptyResult returns what an aggregate of values of type t gives if there are none. The sum of no
// vectors is the zero vector.
func emptyResult(kind string, t *schema.Type) any {
	if kind == "sum" && IsVectorType(t) {
		return vectorShape(t).value()
	}
	return (&accumulator{kind: kind}).result()
}

// resultOr is like [accumulator.result], but returns empty if no value has been added.
func (a *accumulator) resultOr(empty any) any {
	if a.count == 0 {
		return empty
	}
	return a.result()
}
