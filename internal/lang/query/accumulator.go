package query

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// accumulator computes one aggregate from the values that are added to it. It skips nil.
type accumulator struct {
	kind  string // count, sum, avg, min or max
	count int64  // how many values have been added
	value any    // the sum so far, or the least or greatest value

	// While unboxed is Int, Float or Entity, the field of that type replaces value. The loops over a
	// page update those fields without allocating.
	unboxed     kernel.Kind
	intValue    int64
	floatValue  float64
	entityValue schema.Entity
}

// box moves an unboxed value back into a.value.
func (a *accumulator) box() {
	switch a.unboxed {
	case kernel.Int:
		a.value = a.intValue
	case kernel.Float:
		a.value = a.floatValue
	case kernel.Entity:
		a.value = a.entityValue
	}
	a.unboxed = kernel.Nil
}

// unbox copies a.value into the field of its type, if there is one.
func (a *accumulator) unbox() {
	switch v := a.value.(type) {
	case int64:
		a.unboxed = kernel.Int
		a.intValue = v
	case float64:
		a.unboxed = kernel.Float
		a.floatValue = v
	case schema.Entity:
		a.unboxed = kernel.Entity
		a.entityValue = v
	}
}

func (a *accumulator) add(v any) (err error) {
	if v == nil || (a.kind == "count" && v != true) {
		return nil
	}
	a.box()
	a.count++
	if fields, ok := asVector(v); ok && (a.kind == "sum" || a.kind == "avg") {
		return a.addVector(fields)
	}
	switch {
	case isVector(a.value) && (a.kind == "sum" || a.kind == "avg"):
		_, err = toVector(v)
	case a.kind == "count":
	case a.kind == "avg":
		f, err := Float(v)
		total, _ := a.value.(float64)
		a.value = total + f
		return err
	case a.kind == "sum" && a.count == 1:
		a.value, err = Arithmetic("+", int64(0), v)
	case a.kind == "sum":
		a.value, err = Arithmetic("+", a.value, v)
	case a.count == 1:
		a.value = v
	default:
		operator := "<"
		if a.kind == "max" {
			operator = ">"
		}
		var better bool
		if better, err = compareOrdered(operator, v, a.value); better || isNaN(v) {
			a.value = v
		}
	}
	return err
}

func (a *accumulator) result() any {
	a.box()
	switch {
	case a.kind == "count", a.kind == "sum" && a.count == 0:
		return a.count
	case a.kind == "avg" && a.count > 0:
		mean, _ := Arithmetic("/", a.value, a.count)
		return mean
	}
	return a.value
}

// slotAccumulators maps each slot of a page to the accumulator of its group.
type slotAccumulators struct {
	all     []*accumulator
	numbers *[column.PageSize]int32 // for each slot, its index in all
}

func (t slotAccumulators) of(slot uint16) *accumulator { return t.all[t.numbers[slot%column.PageSize]] }

// fold adds the given rows of v in order, so that floats round as they do on the VM. It stops at
// the first error, and returns that error's slot.
func (t slotAccumulators) fold(m *kernel.Machine, kind string, v *kernel.Vector, rows column.Mask) (slot uint16, err error) {
	rows.And(&v.Known)
	if kind == "count" {
		rows.And(&v.True)
	}
	for slots := m.List(&rows); len(slots) > 0; slots = slots[1:] {
		slots = slots[t.foldUnboxed(kind, v, slots):]
		if len(slots) == 0 {
			break
		}
		// The fast path stopped at this slot, so add it the general way.
		a := t.of(slots[0])
		if err := a.add(v.Value(slots[0])); err != nil {
			return slots[0], err
		}
		a.unbox()
	}
	return 0, nil
}

// foldUnboxed is the fast path of fold. It adds slots until one needs more than plain arithmetic,
// such as a group's first value, a NaN or an overflow. It returns how many slots it added.
func (t slotAccumulators) foldUnboxed(kind string, v *kernel.Vector, slots []uint16) int {
	sums := kind == "sum" || kind == "avg"
	greatest := kind == "max"
	switch {
	case kind == "count" && v.Kind == kernel.Bool:
		for _, slot := range slots {
			t.of(slot).count++
		}
		return len(slots)
	case v.Kind == kernel.Float:
		return foldFloats[float64](t, v.Strided, slots, sums, greatest)
	case v.Kind == kernel.Int && kind == "avg":
		return foldFloats[int64](t, v.Strided, slots, sums, greatest)
	case v.Kind == kernel.Int:
		return foldInts(t, v.Strided, slots, sums, greatest)
	case v.Kind == kernel.Entity && !sums:
		return foldEntities(t, v, slots, greatest)
	case v.Kind == kernel.String && !sums:
		return foldStrings(t, v.Strided, slots, greatest)
	}
	return 0
}

func foldFloats[T int64 | float64](t slotAccumulators, values column.Strided, slots []uint16, sums, greatest bool) int {
	for i, slot := range slots {
		a := t.of(slot)
		f := float64(*column.At[T](values, slot))
		switch {
		case a.unboxed != kernel.Float, math.IsNaN(f):
			return i
		case sums:
			a.floatValue += f
		case greatest && f > a.floatValue, !greatest && f < a.floatValue:
			a.floatValue = f
		}
		a.count++
	}
	return len(slots)
}

func foldInts(t slotAccumulators, values column.Strided, slots []uint16, sums, greatest bool) int {
	for i, slot := range slots {
		a := t.of(slot)
		n := *column.At[int64](values, slot)
		sum := a.intValue + n
		switch {
		case a.unboxed != kernel.Int:
			return i
		case sums && (sum^a.intValue)&(sum^n) < 0: // the sum overflows
			return i
		case sums:
			a.intValue = sum
		case greatest:
			a.intValue = max(a.intValue, n)
		default:
			a.intValue = min(a.intValue, n)
		}
		a.count++
	}
	return len(slots)
}

func foldEntities(t slotAccumulators, v *kernel.Vector, slots []uint16, greatest bool) int {
	for i, slot := range slots {
		a := t.of(slot)
		switch {
		case a.unboxed != kernel.Entity:
			return i
		case greatest:
			a.entityValue = max(a.entityValue, v.Entity(slot))
		default:
			a.entityValue = min(a.entityValue, v.Entity(slot))
		}
		a.count++
	}
	return len(slots)
}

// foldStrings counts the slots up to the first whose string is a new minimum or maximum.
func foldStrings(t slotAccumulators, values column.Strided, slots []uint16, greatest bool) int {
	for i, slot := range slots {
		a := t.of(slot)
		text := *column.At[string](values, slot)
		if best, ok := a.value.(string); !ok || (text != best && (text > best) == greatest) {
			return i
		}
		a.count++
	}
	return len(slots)
}
