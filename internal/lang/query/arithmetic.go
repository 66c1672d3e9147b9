package query

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// as returns v as a T, or an error that says what was wanted.
func as[T any](v any, want class) (T, error) {
	t, ok := v.(T)
	if !ok {
		return t, fmt.Errorf("want %s, got %s", want, schema.Brief(v))
	}
	return t, nil
}

// Float returns a number as a float.
func Float(v any) (float64, error) {
	switch v := v.(type) {
	case int64:
		return float64(v), nil
	case uint64:
		return float64(v), nil
	}
	return as[float64](v, aNumber)
}

// Integer returns v if it is a whole number.
func Integer(v any) (int64, error) {
	if n, ok := v.(int64); ok {
		return n, nil
	}
	n, err := IntType.Coerce(v)
	if err != nil {
		return 0, err
	}
	return n.(int64), nil
}

func isNaN(v any) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

func equal(a, b any) bool { return !isNaN(a) && schema.Compare(a, b) == 0 }

func ordered(operator string, a, b any) (bool, error) {
	if class := classOfValue(a); class != classOfValue(b) || (class != aNumber && class != aString && class != anEntity) {
		return false, fmt.Errorf("cannot compare %s with %s", schema.Brief(a), schema.Brief(b))
	}
	if isNaN(a) || isNaN(b) {
		return false, nil
	}
	order := schema.Compare(a, b)
	switch operator {
	case "<":
		return order < 0, nil
	case "<=":
		return order <= 0, nil
	case ">":
		return order > 0, nil
	default:
		return order >= 0, nil
	}
}

func negate(v any) (any, error) {
	if f, ok := v.(float64); ok {
		return -f, nil
	}
	return Arithmetic("-", int64(0), v)
}

// Arithmetic applies + - * / % or ** to two values that are not nil. Integers
// stay exact or fail; / and ** always give a float.
func Arithmetic(operator string, a, b any) (any, error) {
	if operator == "+" && classOfValue(a) != aNumber {
		return join(a, b)
	}
	x, err := Float(a)
	if err != nil {
		return nil, err
	}
	y, err := Float(b)
	if err != nil {
		return nil, err
	}
	_, aFloat := a.(float64)
	_, bFloat := b.(float64)
	switch {
	case operator == "/":
		return x / y, nil
	case operator == "**" || operator == "^":
		return math.Pow(x, y), nil
	case operator == "%" && y == 0:
		return nil, errors.New("the remainder of a division by zero")
	case !aFloat && !bFloat:
		return exact(operator, a, b)
	case operator == "+":
		return x + y, nil
	case operator == "-":
		return x - y, nil
	case operator == "*":
		return x * y, nil
	}
	return math.Mod(x, y), nil
}

func exact(operator string, a, b any) (any, error) {
	const safe = 1 << 31
	x, xSmall := a.(int64)
	y, ySmall := b.(int64)
	if xSmall && ySmall && -safe < x && x < safe && -safe < y && y < safe {
		switch operator {
		case "+":
			return x + y, nil
		case "-":
			return x - y, nil
		case "*":
			return x * y, nil
		}
		return x % y, nil
	}
	wide := map[string]func(z, x, y *big.Int) *big.Int{"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "%": (*big.Int).Rem}
	switch z := wide[operator](new(big.Int), bigInt(a), bigInt(b)); {
	case z.IsInt64():
		return z.Int64(), nil
	case z.IsUint64():
		return z.Uint64(), nil
	}
	return nil, fmt.Errorf("%v %s %v overflows 64 bits", a, operator, b)
}

func bigInt(v any) *big.Int {
	if n, ok := v.(int64); ok {
		return big.NewInt(n)
	}
	return new(big.Int).SetUint64(v.(uint64))
}

func join(a, b any) (any, error) {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok && len(a)+len(b) > value.MaxText {
			return nil, value.ErrTooLarge
		} else if ok {
			return a + b, nil
		}
	case []any:
		if b, ok := b.([]any); ok {
			joined := append(slices.Clip(a), b...)
			return joined, value.Bound(joined)
		}
	}
	return nil, fmt.Errorf("cannot add %s to %s", schema.Brief(b), schema.Brief(a))
}

// Accumulate applies the operator of += -= *= or /= to old, the value in the place.
func (at Place) Accumulate(operator string, old, operand any) (any, error) {
	env := at.env
	items, isList := old.([]any)
	o, isMap := old.(*schema.Object)
	if (!isList && !isMap) || (operator != "-" && operator != "+") {
		return Arithmetic(operator, old, operand)
	}
	if more, ok := operand.(*schema.Object); ok && isMap && operator == "+" {
		return merge(env, []any{o, more})
	}
	others, err := as[[]any](operand, "a list, such as [x]")
	switch {
	case err != nil:
		return nil, err
	case operator == "+":
		return join(old, operand)
	case isList:
		return without(env, items, items, others), nil
	}
	return &schema.Object{Keys: without(env, o.Keys, o.Keys, others), Values: without(env, o.Values, o.Keys, others)}, nil
}
