package query

import (
	"errors"
	"fmt"
	"math"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/schema"
)

// unlimited is the maxArgs of a function that takes any number of arguments.
const unlimited = math.MaxInt

// function describes a function that this package implements. It is either new, or replaces one of
// expr's that does not suit schema values.
type function struct {
	minArgs  int
	maxArgs  int
	argClass class // if set, the class of every argument

	// vectors is how many of the first arguments are vectors of one shape.
	vectors int

	result   *schema.Type
	resultOf func(first *schema.Type) *schema.Type // if set, derives the result from the first argument

	acceptsNil bool // otherwise a nil argument gives nil, without a call of run
	random     bool // the function draws random numbers
	readsAll   bool // the function may read any component

	run func(env *Env, args []any) (any, error)
}

func sameType(t *schema.Type) *schema.Type { return t }

// functions holds the functions that this package implements, by name. [Compiler.function] handles
// the few that need more than the values of their arguments.
var functions = map[string]function{
	"sqrt":  onFloat(math.Sqrt),
	"sin":   onFloat(math.Sin),
	"cos":   onFloat(math.Cos),
	"log2":  onFloat(math.Log2),
	"floor": rounding(math.Floor),
	"ceil":  rounding(math.Ceil),
	"round": {minArgs: 1, maxArgs: 2, argClass: aNumber, result: numberType, run: round},
	"tan":   onFloat(math.Tan),
	"asin":  onFloat(math.Asin),
	"acos":  onFloat(math.Acos),
	"atan":  onFloat(math.Atan),
	"exp":   onFloat(math.Exp),
	"log":   onFloat(math.Log),
	"sign":  {minArgs: 1, maxArgs: 1, argClass: aNumber, result: IntType, run: sign},
	"atan2": {minArgs: 2, maxArgs: 2, argClass: aNumber, result: numberType, run: atan2},
	"abs":   {minArgs: 1, maxArgs: 1, argClass: aNumber, result: numberType, run: abs},
	"clamp": {minArgs: 3, maxArgs: 3, argClass: aNumber, result: numberType, run: clamp},
	"int":   {minArgs: 1, maxArgs: 1, result: IntType, run: toInt},
	"float": {minArgs: 1, maxArgs: 1, result: numberType, run: toFloat},
	"min":   listAggregate("min", unlimited),
	"max":   listAggregate("max", unlimited),
	"sum":   listAggregate("sum", 1),
	"avg":   listAggregate("avg", 1),
	"mean":  listAggregate("avg", unlimited),

	"length":    {minArgs: 1, maxArgs: 1, vectors: 1, result: numberType, run: vectorLength},
	"distance":  {minArgs: 2, maxArgs: 2, vectors: 2, result: numberType, run: distance},
	"dot":       {minArgs: 2, maxArgs: 2, vectors: 2, result: numberType, run: dot},
	"normalize": {minArgs: 1, maxArgs: 1, vectors: 1, resultOf: computedType, run: normalize},
	"lerp":      {minArgs: 3, maxArgs: 3, resultOf: interpolatedType, run: lerp},

	"rand":    {result: numberType, random: true, run: randFloat},
	"randInt": {minArgs: 2, maxArgs: 2, argClass: aNumber, result: IntType, random: true, run: randInt},

	"entity":     {minArgs: 1, maxArgs: 1, result: EntityType, run: toEntity},
	"named":      {minArgs: 1, maxArgs: 1, argClass: aString, result: EntityType, run: named},
	"id":         onEntity(IntType, entityID),
	"name":       onEntity(stringType, (*Env).NameOf),
	"alive":      {minArgs: 1, maxArgs: 1, argClass: anEntity, result: boolType, acceptsNil: true, run: alive},
	"refs":       readingAll(onEntity(EntitiesType, refs)),
	"components": readingAll(onEntity(stringsType, (*Env).ComponentNames)),

	"len":    {minArgs: 1, maxArgs: 1, result: IntType, run: length},
	"type":   {minArgs: 1, maxArgs: 1, result: stringType, acceptsNil: true, run: typeName},
	"string": {minArgs: 1, maxArgs: 1, result: stringType, run: toString},
	"toJSON": {minArgs: 1, maxArgs: 1, result: stringType, run: toJSON},

	"get":   {minArgs: 2, maxArgs: 2, run: getMember},
	"first": {minArgs: 1, maxArgs: 1, resultOf: ElemType, run: firstItem},
	"last":  {minArgs: 1, maxArgs: 1, resultOf: ElemType, run: lastItem},
	"sort":  {minArgs: 1, maxArgs: 2, resultOf: sameType, run: sortItems},
	"uniq":  {minArgs: 1, maxArgs: 1, argClass: aList, resultOf: sameType, run: uniq},

	"keys":    onObject(func(o *schema.Object) []any { return o.Keys }),
	"values":  onObject(func(o *schema.Object) []any { return o.Values }),
	"toPairs": onObject(pairs),
	"merge":   {minArgs: 1, maxArgs: unlimited, argClass: anObject, result: mapType, run: merge},
}

// onFloat returns a function of one number that gives a float.
func onFloat(fn func(float64) float64) function {
	return function{minArgs: 1, maxArgs: 1, argClass: aNumber, result: numberType, run: func(_ *Env, args []any) (any, error) {
		f, err := Float(args[0])
		return fn(f), err
	}}
}

// rounding returns a function that applies fn to a float. It leaves an integer as it is, since a
// float might not hold it exactly.
func rounding(fn func(float64) float64) function {
	return function{minArgs: 1, maxArgs: 1, argClass: aNumber, result: numberType, run: func(_ *Env, args []any) (any, error) {
		if f, ok := args[0].(float64); ok {
			return fn(f), nil
		}
		_, err := Float(args[0])
		return args[0], err
	}}
}

// onEntity returns a function of one entity.
func onEntity(result *schema.Type, fn func(*Env, schema.Entity) any) function {
	return function{minArgs: 1, maxArgs: 1, argClass: anEntity, result: result, run: func(env *Env, args []any) (any, error) {
		e, err := as[schema.Entity](args[0], anEntity)
		return fn(env, e), err
	}}
}

// readingAll marks f as a function that may read any component.
func readingAll(f function) function {
	f.readsAll = true
	return f
}

// onObject returns a function of one struct or map that gives a list.
func onObject(fn func(*schema.Object) []any) function {
	return function{minArgs: 1, maxArgs: 1, argClass: anObject, result: listType, run: func(_ *Env, args []any) (any, error) {
		o, err := as[*schema.Object](args[0], anObject)
		if err != nil {
			return nil, err
		}
		return append([]any{}, fn(o)...), nil
	}}
}

// listAggregate returns a function that aggregates its arguments, or the items of those that are
// lists.
func listAggregate(kind string, maxArgs int) function {
	return function{minArgs: 1, maxArgs: maxArgs, run: func(_ *Env, args []any) (any, error) {
		total := accumulator{kind: kind}
		for _, arg := range args {
			items, ok := arg.([]any)
			if !ok {
				items = []any{arg}
			}
			for _, item := range items {
				if err := total.add(item); err != nil {
					return nil, err
				}
			}
		}
		return total.result(), nil
	}}
}

func atan2(_ *Env, args []any) (any, error) {
	y, errY := Float(args[0])
	x, errX := Float(args[1])
	return math.Atan2(y, x), errors.Join(errY, errX)
}

func abs(_ *Env, args []any) (any, error) {
	f, err := Float(args[0])
	if err != nil || !math.Signbit(f) {
		return args[0], err
	}
	return negate(args[0])
}

func clamp(_ *Env, args []any) (any, error) {
	v, lo, hi := args[0], args[1], args[2]
	if empty, err := compareOrdered(">", lo, hi); err != nil || empty {
		return nil, fmt.Errorf("cannot clamp between %s and %s", schema.Brief(lo), schema.Brief(hi))
	}
	if below, err := compareOrdered("<", v, lo); err != nil || below {
		return lo, err
	}
	if above, _ := compareOrdered(">", v, hi); above {
		return hi, nil
	}
	return v, nil
}

func randInt(env *Env, args []any) (any, error) {
	lo, hi, err := integerBounds(args[0], args[1])
	if err != nil {
		return nil, err
	}
	if hi < lo {
		return nil, fmt.Errorf("there is no integer from %d to %d", lo, hi)
	}
	return kernel.RandInt(env.Tx.Rand(), lo, hi), nil
}

func randFloat(env *Env, _ []any) (any, error) { return env.Tx.Rand().Float64(), nil }
