package query

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// accumulator folds values into one, skipping nil.
type accumulator struct {
	kind  string // count, sum, avg, min or max
	n     int64
	value any

	// While held is Int or Float, i or f stands in for value.
	held kernel.Kind
	i    int64
	f    float64
}

func (a *accumulator) box() {
	switch a.held {
	case kernel.Int:
		a.value = a.i
	case kernel.Float:
		a.value = a.f
	}
	a.held = kernel.Nil
}

func (a *accumulator) unbox() {
	switch v := a.value.(type) {
	case int64:
		a.held, a.i = kernel.Int, v
	case float64:
		a.held, a.f = kernel.Float, v
	}
}

func (a *accumulator) add(v any) (err error) {
	if v == nil || (a.kind == "count" && v != true) {
		return nil
	}
	a.box()
	a.n++
	switch {
	case a.kind == "count":
	case a.kind == "avg":
		f, err := Float(v)
		total, _ := a.value.(float64)
		a.value = total + f
		return err
	case a.kind == "sum" && a.n == 1:
		a.value, err = Arithmetic("+", int64(0), v)
	case a.kind == "sum":
		a.value, err = Arithmetic("+", a.value, v)
	case a.n == 1:
		a.value = v
	default:
		operator := "<"
		if a.kind == "max" {
			operator = ">"
		}
		var better bool
		if better, err = ordered(operator, v, a.value); better || isNaN(v) {
			a.value = v
		}
	}
	return err
}

func (a *accumulator) result() any {
	a.box()
	switch {
	case a.kind == "count", a.kind == "sum" && a.n == 0:
		return a.n
	case a.kind == "avg" && a.n > 0:
		return a.value.(float64) / float64(a.n)
	}
	return a.value
}

// totals is an accumulator for each slot of a page: the one of the slot's number.
type totals struct {
	all     []*accumulator
	numbers *[column.PageSize]int32
}

func (t totals) of(slot uint16) *accumulator { return t.all[t.numbers[slot%column.PageSize]] }

// fold adds the rows of v, in order, so that floats round as they do on the VM. It stops at an error.
func (t totals) fold(m *kernel.Machine, kind string, v *kernel.Vector, rows column.Mask) (slot uint16, err error) {
	rows.And(&v.Known)
	if kind == "count" {
		rows.And(&v.True)
	}
	for slots := m.List(&rows); len(slots) > 0; slots = slots[1:] {
		slots = slots[t.foldUnboxed(kind, v, slots):]
		if len(slots) == 0 {
			break
		}
		a := t.of(slots[0])
		if err := a.add(v.Value(slots[0])); err != nil {
			return slots[0], err
		}
		a.unbox()
	}
	return 0, nil
}

// foldUnboxed adds slots until one needs more than a step of plain arithmetic, and returns how many it added.
func (t totals) foldUnboxed(kind string, v *kernel.Vector, slots []uint16) int {
	sums, greatest := kind == "sum" || kind == "avg", kind == "max"
	switch {
	case kind == "count" && v.Kind == kernel.Bool:
		for _, slot := range slots {
			t.of(slot).n++
		}
		return len(slots)
	case v.Kind == kernel.Float:
		return foldFloats[float64](t, v.Strided, slots, sums, greatest)
	case v.Kind == kernel.Int && kind == "avg":
		return foldFloats[int64](t, v.Strided, slots, sums, greatest)
	case v.Kind == kernel.Int:
		return foldInts(t, v.Strided, slots, sums, greatest)
	case v.Kind == kernel.String && !sums:
		return foldStrings(t, v.Strided, slots, greatest)
	}
	return 0
}

func foldFloats[T int64 | float64](t totals, values column.Strided, slots []uint16, sums, greatest bool) int {
	for i, slot := range slots {
		a, f := t.of(slot), float64(*column.At[T](values, slot))
		switch {
		case a.held != kernel.Float, math.IsNaN(f):
			return i
		case sums:
			a.f += f
		case greatest && f > a.f, !greatest && f < a.f:
			a.f = f
		}
		a.n++
	}
	return len(slots)
}

func foldInts(t totals, values column.Strided, slots []uint16, sums, greatest bool) int {
	for i, slot := range slots {
		a, n := t.of(slot), *column.At[int64](values, slot)
		switch sum := a.i + n; {
		case a.held != kernel.Int, sums && (sum^a.i)&(sum^n) < 0:
			return i
		case sums:
			a.i = sum
		case greatest:
			a.i = max(a.i, n)
		default:
			a.i = min(a.i, n)
		}
		a.n++
	}
	return len(slots)
}

func foldStrings(t totals, values column.Strided, slots []uint16, greatest bool) int {
	for i, slot := range slots {
		a, text := t.of(slot), *column.At[string](values, slot)
		if best, ok := a.value.(string); !ok || (text != best && text > best == greatest) {
			return i
		}
		a.n++
	}
	return len(slots)
}
