package query

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// columnVector reads a vector straight from the pages of a component, without the VM.
type columnVector struct {
	table *journal.Table
	shape vector
	// parts holds each field of a struct, or a whole fixed array.
	parts []*column.Part
	// name is the same for two values only if they read the same parts of their tables.
	name string
}

// columnVectorOf returns the reader of t, or nil unless t is a vector in a component of the entity
// that is being scanned.
func columnVectorOf(t term) *columnVector {
	if t.shape.op != plan.Column || t.shape.table == nil || !IsVectorType(t.typ) {
		return nil
	}
	return newColumnVector(t.shape.table, t.shape.path, t.typ)
}

// newColumnVector returns the reader of the vector of type t at a path in a component.
func newColumnVector(table *journal.Table, path []int, t *schema.Type) *columnVector {
	paths := [][]int{path}
	if isStructVector(t) {
		paths = nil
		for i := range t.Required().Fields {
			paths = append(paths, append(slices.Clip(path), i))
		}
	}
	return columnVectorAt(table, paths, vectorShape(t))
}

func columnVectorAt(table *journal.Table, paths [][]int, shape vector) *columnVector {
	v := &columnVector{table: table, shape: shape, name: fmt.Sprint(paths)}
	for _, path := range paths {
		v.parts = append(v.parts, table.Part(path))
	}
	return v
}

// read appends the numbers of e's vector to out. It reports whether e has the vector.
func (v *columnVector) read(tx *journal.Tx, e schema.Entity, out []float64) ([]float64, bool) {
	n, slot := column.Locate(e)
	page := tx.Page(v.table, n)
	if !page.Has(slot) {
		return out, false
	}
	for _, part := range v.parts {
		if part.Kind == reflect.Float64 && page.Dense() {
			out = append(out, *column.At[float64](page.Strided(part), uint16(slot)))
			continue
		}
		member := page.GetPart(slot, part)
		items, isArray := member.([]any)
		if !isArray {
			items = []any{member}
		}
		for _, item := range items {
			f, err := Float(item)
			if err != nil { // An optional vector is nil.
				return out, false
			}
			out = append(out, f)
		}
	}
	return out, true
}

// coordinates appends the numbers of point to out, in the order of v's fields. It returns false if
// point has another shape, or is not finite.
func (v *columnVector) coordinates(point any, out []float64) ([]float64, bool) {
	given, ok := asVector(point)
	if !ok {
		return out, false
	}
	aligned, err := v.shape.align(given)
	if err != nil {
		return out, false
	}
	for i := range aligned.items {
		out = append(out, aligned.float(i))
	}
	return out, allFinite(out)
}

// holdsFloats reports whether every number of the vector is stored as a float.
func (v *columnVector) holdsFloats() bool {
	return !slices.ContainsFunc(v.parts, func(part *column.Part) bool { return part.Type.Kind != schema.KindFloat })
}

func allFinite(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(f float64) bool { return math.IsNaN(f) || math.IsInf(f, 0) })
}
