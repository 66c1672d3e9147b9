package query

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// This file computes with vectors at run time. vector_operators.go checks their types, and
// vector_plan.go turns vector expressions into scalar ones for kernels and databases.

const aVector class = "a vector, which is a struct or list of numbers"

// vector is a struct or list whose members are all numbers.
type vector struct {
	keys  []any // the names of the fields; nil for a list
	items []any
}

// asVector returns v as a vector, and reports whether it is one.
func asVector(v any) (vector, bool) {
	var out vector
	switch v := v.(type) {
	case *schema.Object:
		out = vector{v.Keys, v.Values}
	case []any:
		out = vector{items: v}
	}
	notNumber := func(item any) bool { return classOfValue(item) != aNumber }
	return out, len(out.items) > 0 && !slices.ContainsFunc(out.items, notNumber)
}

func isVector(v any) bool {
	_, ok := asVector(v)
	return ok
}

// toVector is like asVector, but returns an error.
func toVector(v any) (vector, error) {
	out, ok := asVector(v)
	if !ok {
		return out, fmt.Errorf("want %s, got %s", aVector, schema.Brief(v))
	}
	return out, nil
}

// value returns v as a schema value.
func (v vector) value() any {
	if v.keys == nil {
		return v.items
	}
	return &schema.Object{Keys: v.keys, Values: v.items}
}

// mapItems returns a value of the same shape as v, whose item i is compute(i).
func (v vector) mapItems(compute func(i int) (any, error)) (any, error) {
	out := vector{v.keys, make([]any, len(v.items))}
	for i := range out.items {
		var err error
		out.items[i], err = compute(i)
		if err != nil {
			return nil, err
		}
	}
	return out.value(), nil
}

// float returns item i of v as a float.
func (v vector) float(i int) float64 {
	f, _ := Float(v.items[i])
	return f
}

// shapeText describes the shape of v, as in "{x, y}" or "3 numbers".
func (v vector) shapeText() string {
	if v.keys == nil {
		return fmt.Sprintf("a list of %d", len(v.items))
	}
	fields := make([]string, len(v.keys))
	for i, key := range v.keys {
		fields[i] = fmt.Sprint(key)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// align returns other with its items in the order of v's. The fields of two structs are matched by
// name, in any letter case. A list is matched by position.
func (v vector) align(other vector) (vector, error) {
	mismatch := func() (vector, error) {
		return vector{}, fmt.Errorf("the vectors differ in shape: %s and %s", v.shapeText(), other.shapeText())
	}
	switch {
	case len(v.items) != len(other.items):
		return mismatch()
	case v.keys == nil, other.keys == nil, slices.EqualFunc(v.keys, other.keys, sameField):
		return other, nil
	}
	aligned := vector{v.keys, make([]any, len(v.items))}
	for i, key := range other.keys {
		at := slices.IndexFunc(v.keys, func(k any) bool { return sameField(k, key) })
		if at < 0 || aligned.items[at] != nil {
			return mismatch()
		}
		aligned.items[at] = other.items[i]
	}
	return aligned, nil
}

func sameField(a, b any) bool {
	x, xIsName := a.(string)
	y, yIsName := b.(string)
	return xIsName && yIsName && (x == y || strings.EqualFold(x, y))
}

// vectorPair converts two values to vectors whose items are in the same order. The first result has
// field names if either value does.
func vectorPair(a, b any) (left, right vector, err error) {
	left, err = toVector(a)
	if err != nil {
		return left, right, err
	}
	right, err = toVector(b)
	if err != nil {
		return left, right, err
	}
	right, err = left.align(right)
	if left.keys == nil {
		left.keys = right.keys
	}
	return left, right, err
}

// vectorArithmetic adds or subtracts two vectors, or multiplies or divides a vector by a number.
func vectorArithmetic(operator string, a, b any) (any, error) {
	if operator == "+" || operator == "-" {
		left, right, err := vectorPair(a, b)
		if err != nil {
			return nil, err
		}
		return left.mapItems(func(i int) (any, error) { return Arithmetic(operator, left.items[i], right.items[i]) })
	}

	if operator == "*" && classOfValue(a) == aNumber {
		a, b = b, a
	}
	v, err := toVector(a)
	switch {
	case err != nil:
		return nil, err
	case classOfValue(b) != aNumber || (operator != "*" && operator != "/"):
		return nil, fmt.Errorf("cannot compute %s %s %s; a vector can be multiplied or divided by a number",
			schema.Brief(a), operator, schema.Brief(b))
	}
	return v.mapItems(func(i int) (any, error) { return Arithmetic(operator, v.items[i], b) })
}

// sumOfProducts returns the sum of a(i) * b(i). Each product is rounded before it is added, on every
// processor, so that kernels and indexes get exactly the same result.
func sumOfProducts(n int, a, b func(i int) float64) float64 {
	sum := float64(a(0) * b(0))
	for i := 1; i < n; i++ {
		sum += float64(a(i) * b(i))
	}
	return sum
}

func (v vector) length() float64 { return math.Sqrt(sumOfProducts(len(v.items), v.float, v.float)) }

func vectorLength(_ *Env, args []any) (any, error) {
	v, err := toVector(args[0])
	if err != nil {
		return nil, err
	}
	return v.length(), nil
}

func distance(_ *Env, args []any) (any, error) {
	a, b, err := vectorPair(args[0], args[1])
	if err != nil {
		return nil, err
	}
	difference := func(i int) float64 { return a.float(i) - b.float(i) }
	return math.Sqrt(sumOfProducts(len(a.items), difference, difference)), nil
}

func dot(_ *Env, args []any) (any, error) {
	a, b, err := vectorPair(args[0], args[1])
	if err != nil {
		return nil, err
	}
	return sumOfProducts(len(a.items), a.float, b.float), nil
}

func normalize(_ *Env, args []any) (any, error) {
	v, err := toVector(args[0])
	if err != nil {
		return nil, err
	}
	length := v.length()
	return v.mapItems(func(i int) (any, error) {
		if length == 0 {
			return 0.0, nil
		}
		return v.float(i) / length, nil
	})
}

// lerp interpolates between two numbers or two vectors. It gives exactly a for 0, and b for 1.
func lerp(_ *Env, args []any) (any, error) {
	t, err := Float(args[2])
	if err != nil {
		return nil, err
	}
	between := func(a, b float64) float64 { return float64(a*(1-t)) + float64(b*t) }
	if from, err := Float(args[0]); err == nil {
		to, err := Float(args[1])
		return between(from, to), err
	}
	a, b, err := vectorPair(args[0], args[1])
	if err != nil {
		return nil, err
	}
	return a.mapItems(func(i int) (any, error) { return between(a.float(i), b.float(i)), nil })
}
