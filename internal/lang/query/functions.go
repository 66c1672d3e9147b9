package query

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const many = math.MaxInt

// function is one of ours, or one of expr's that does not suit our values as it is.
type function struct {
	least, most int
	takes       class // of every argument, if set
	result      *schema.Type
	resultOf    func(first *schema.Type) *schema.Type
	seesNil     bool // otherwise a nil argument gives nil
	random      bool
	readsAll    bool
	run         func(env *Env, args []any) (any, error)
}

func same(t *schema.Type) *schema.Type { return t }

var functions = map[string]function{
	"sqrt":  onFloat(math.Sqrt),
	"sin":   onFloat(math.Sin),
	"cos":   onFloat(math.Cos),
	"log2":  onFloat(math.Log2),
	"floor": rounding(math.Floor),
	"ceil":  rounding(math.Ceil),
	"round": rounding(math.Round),
	"atan2": {least: 2, most: 2, takes: aNumber, result: numberType, run: atan2},
	"abs":   {least: 1, most: 1, takes: aNumber, result: numberType, run: abs},
	"clamp": {least: 3, most: 3, takes: aNumber, result: numberType, run: clamp},
	"int":   {least: 1, most: 1, result: IntType, run: toInt},
	"float": {least: 1, most: 1, result: numberType, run: toFloat},
	"min":   folding("min", many),
	"max":   folding("max", many),
	"sum":   folding("sum", 1),
	"avg":   folding("avg", 1),
	"mean":  folding("avg", many),

	"rand":    {result: numberType, random: true, run: func(env *Env, _ []any) (any, error) { return env.Tx.Rand().Float64(), nil }},
	"randInt": {least: 2, most: 2, takes: aNumber, result: IntType, random: true, run: randInt},

	"entity": {least: 1, most: 1, result: EntityType, run: toEntity},
	"id":     onEntity(IntType, id),
	"name":   onEntity(stringType, (*Env).NameOf),
	"alive": {least: 1, most: 1, takes: anEntity, result: boolType, seesNil: true, run: func(env *Env, args []any) (any, error) {
		if args[0] == nil {
			return false, nil
		}
		e, err := as[schema.Entity](args[0], anEntity)
		return env.Tx.Alive(e), err
	}},
	"refs":       readingAll(onEntity(EntitiesType, refs)),
	"components": readingAll(onEntity(stringsType, (*Env).ComponentNames)),

	"len":    {least: 1, most: 1, result: IntType, run: length},
	"type":   {least: 1, most: 1, result: stringType, seesNil: true, run: typeName},
	"string": {least: 1, most: 1, result: stringType, run: func(env *Env, args []any) (any, error) { return env.Text(args[0]), nil }},
	"toJSON": {least: 1, most: 1, result: stringType, run: func(env *Env, args []any) (any, error) {
		return string(codec.Encoder{IDs: env.Tx.IDs(), Plain: true}.Append(nil, nil, args[0])), nil
	}},
	"get":   {least: 2, most: 2, run: func(env *Env, args []any) (any, error) { return env.member(args[0], args[1]) }},
	"first": {least: 1, most: 1, resultOf: ElemType, run: func(env *Env, args []any) (any, error) { return env.member(args[0], int64(0)) }},
	"last":  {least: 1, most: 1, resultOf: ElemType, run: func(env *Env, args []any) (any, error) { return env.member(args[0], int64(-1)) }},
	"sort":  {least: 1, most: 2, resultOf: same, run: func(env *Env, args []any) (any, error) { return sortBy(env, args[0], args[0], args[1:]) }},
	"uniq":  {least: 1, most: 1, takes: aList, resultOf: same, run: uniq},

	"keys":    onObject(func(o *schema.Object) []any { return o.Keys }),
	"values":  onObject(func(o *schema.Object) []any { return o.Values }),
	"toPairs": onObject(pairs),
	"merge":   {least: 1, most: many, takes: anObject, result: mapType, run: merge},
}

func onFloat(fn func(float64) float64) function {
	return function{least: 1, most: 1, takes: aNumber, result: numberType, run: func(_ *Env, args []any) (any, error) {
		f, err := Float(args[0])
		return fn(f), err
	}}
}

// rounding leaves an integer as it is, since a float may not hold it.
func rounding(fn func(float64) float64) function {
	return function{least: 1, most: 1, takes: aNumber, result: numberType, run: func(_ *Env, args []any) (any, error) {
		if f, ok := args[0].(float64); ok {
			return fn(f), nil
		}
		_, err := Float(args[0])
		return args[0], err
	}}
}

func onEntity(result *schema.Type, fn func(*Env, schema.Entity) any) function {
	return function{least: 1, most: 1, takes: anEntity, result: result, run: func(env *Env, args []any) (any, error) {
		e, err := as[schema.Entity](args[0], anEntity)
		return fn(env, e), err
	}}
}

func readingAll(f function) function {
	f.readsAll = true
	return f
}

func onObject(fn func(*schema.Object) []any) function {
	return function{least: 1, most: 1, takes: anObject, result: listType, run: func(_ *Env, args []any) (any, error) {
		o, err := as[*schema.Object](args[0], anObject)
		if err != nil {
			return nil, err
		}
		return append([]any{}, fn(o)...), nil
	}}
}

// folding is an aggregate applied to its arguments, or to the items of those that are lists.
func folding(kind string, most int) function {
	return function{least: 1, most: most, run: func(_ *Env, args []any) (any, error) {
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
	if empty, err := ordered(">", lo, hi); err != nil || empty {
		return nil, fmt.Errorf("cannot clamp between %s and %s", schema.Brief(lo), schema.Brief(hi))
	}
	if below, err := ordered("<", v, lo); err != nil || below {
		return lo, err
	}
	if above, _ := ordered(">", v, hi); above {
		return hi, nil
	}
	return v, nil
}

func toInt(_ *Env, args []any) (any, error) {
	switch v := args[0].(type) {
	case string:
		n, err := strconv.ParseInt(strings.TrimSpace(v), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not an integer", schema.Brief(v))
		}
		return n, nil
	case float64:
		if math.IsNaN(v) {
			return nil, errors.New("NaN has no integer value")
		}
		return IntType.Coerce(math.Trunc(v))
	}
	_, err := Float(args[0])
	return args[0], err
}

// ParseNumber reads a decimal number, as an integer if it is written as one.
func ParseNumber(text string) (any, error) {
	digits := strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
		return n, nil
	}
	return toFloat(nil, []any{digits})
}

func toFloat(_ *Env, args []any) (any, error) {
	text, ok := args[0].(string)
	if !ok {
		return Float(args[0])
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return nil, fmt.Errorf("%s is not a number", schema.Brief(text))
	}
	return f, nil
}

func randInt(env *Env, args []any) (any, error) {
	lo, hi, err := bounds(args[0], args[1])
	switch span := uint64(hi-lo) + 1; {
	case err != nil:
		return nil, err
	case hi < lo:
		return nil, fmt.Errorf("there is no integer from %d to %d", lo, hi)
	case span == 0:
		return int64(env.Tx.Rand().Uint64()), nil
	default:
		return lo + int64(env.Tx.Rand().Uint64N(span)), nil
	}
}

func toEntity(env *Env, args []any) (any, error) {
	if text, ok := args[0].(string); ok {
		return env.Entity("@" + strings.TrimPrefix(text, "@"))
	}
	n, err := Integer(args[0])
	if err != nil {
		return nil, err
	}
	return env.Entity("@" + strconv.FormatInt(n, 10))
}

// id returns the number that an entity's id starts with.
func id(env *Env, e schema.Entity) any {
	text := env.Tx.IDs().Format(e)[len("@"):]
	n, _ := strconv.ParseUint(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))], 10, 64)
	if n > math.MaxInt64 {
		return n
	}
	return int64(n)
}

// NameOf returns the name of e, or nil.
func (env *Env) NameOf(e schema.Entity) any {
	if name := env.Tx.Name(e); name != "" {
		return name
	}
	return nil
}

func refs(env *Env, e schema.Entity) any {
	if !env.Tx.Alive(e) {
		return nil
	}
	found := []any{}
	for _, t := range env.Tx.Tables() {
		if value.MayRefer(t.Type) {
			value.Entities(env.Tx.Get(t, e, column.Whole), func(to schema.Entity, _ func() string) { found = append(found, to) })
		}
	}
	slices.SortFunc(found, schema.Compare)
	return slices.Compact(found)
}

// ComponentNames returns the list of e's components, or nil if it is dead.
func (env *Env) ComponentNames(e schema.Entity) any {
	if !env.Tx.Alive(e) {
		return nil
	}
	found := []any{}
	for _, t := range env.Tx.Components(e) {
		found = append(found, t.Name)
	}
	return found
}

func length(_ *Env, args []any) (any, error) {
	switch v := args[0].(type) {
	case string:
		return int64(utf8.RuneCountInString(v)), nil
	case *schema.Object:
		return int64(len(v.Keys)), nil
	}
	items, err := as[[]any](args[0], "a list, map or string")
	return int64(len(items)), err
}

func typeName(_ *Env, args []any) (any, error) {
	if _, ok := args[0].(float64); ok {
		return "float", nil
	}
	return map[class]string{
		unknown: "nil", aBool: "bool", aNumber: "int", aString: "string",
		anEntity: "entity", aList: "array", anObject: "map", anOpaque: "opaque",
	}[classOfValue(args[0])], nil
}

// Export returns v as a client sees it, with Refs for entities and no Go values.
func (env *Env) Export(v any) any {
	return value.Map(v, func(leaf any) any {
		switch leaf := leaf.(type) {
		case schema.Entity:
			return env.Tx.Ref(leaf)
		case schema.Opaque:
			return column.Describe(leaf)
		}
		return leaf
	})
}

// Text returns a string as it is, and any other value as it would be typed.
func (env *Env) Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case schema.Entity:
		return env.Tx.Ref(v).String()
	}
	return schema.Format(env.Export(v))
}
