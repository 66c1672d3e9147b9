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

// equal is the == operator, under which NaN equals nothing.
func equal(a, b any) bool { return !isNaN(a) && schema.Compare(a, b) == 0 }

// compareOrdered applies < <= > or >= to two numbers, two strings or two entities.
func compareOrdered(operator string, a, b any) (bool, error) {
	class := classOfValue(a)
	hasOrder := class == aNumber || class == aString || class == anEntity
	if !hasOrder || class != classOfValue(b) {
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
	if fields, ok := asVector(v); ok {
		return fields.mapItems(func(i int) (any, error) { return negate(fields.items[i]) })
	}
	return Arithmetic("-", int64(0), v)
}

// Arithmetic applies + - * / % or ** to two values that are not nil. A result of integers is exact,
// or else an error. The operators / and ** always give a float, and + also joins strings and lists.
func Arithmetic(operator string, a, b any) (any, error) {
	if classOfValue(a) != aNumber || classOfValue(b) != aNumber {
		joinsLists := operator == "+" && classOfValue(a) != anObject && classOfValue(b) != anObject
		if !joinsLists && (isVector(a) || isVector(b)) {
			return vectorArithmetic(operator, a, b)
		}
	}
	if operator == "+" && classOfValue(a) != aNumber {
		return concatenate(a, b)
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
		return integerArithmetic(operator, a, b)
	case operator == "+":
		return x + y, nil
	case operator == "-":
		return x - y, nil
	case operator == "*":
		return x * y, nil
	}
	return math.Mod(x, y), nil
}

// integerArithmetic applies + - * or % to two integers, each an int64 or a uint64. It fails if the
// result fits in neither type.
func integerArithmetic(operator string, a, b any) (any, error) {
	x, xSmall := smallInteger(a)
	y, ySmall := smallInteger(b)
	if xSmall && ySmall {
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

	switch z := bigOperators[operator](new(big.Int), bigInt(a), bigInt(b)); {
	case z.IsInt64():
		return z.Int64(), nil
	case z.IsUint64():
		return z.Uint64(), nil
	}
	return nil, fmt.Errorf("%v %s %v overflows 64 bits", a, operator, b)
}

// smallInteger returns v if it is an integer so small that no operation on two such can overflow.
func smallInteger(v any) (int64, bool) {
	n, ok := v.(int64)
	return n, ok && isSmall(n)
}

func isSmall(n int64) bool {
	const limit = 1 << 31
	return -limit < n && n < limit
}

var bigOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add,
	"-": (*big.Int).Sub,
	"*": (*big.Int).Mul,
	"%": (*big.Int).Rem,
}

func bigInt(v any) *big.Int {
	if n, ok := v.(int64); ok {
		return big.NewInt(n)
	}
	return new(big.Int).SetUint64(v.(uint64))
}

// concatenate is + for two strings or two lists.
func concatenate(a, b any) (any, error) {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok {
			if len(a)+len(b) > value.MaxText {
				return nil, value.ErrTooLarge
			}
			return a + b, nil
		}
	case []any:
		if b, ok := b.([]any); ok {
			joined := append(slices.Clip(a), b...)
			return joined, value.CheckLimits(joined)
		}
	}
	return nil, fmt.Errorf("cannot add %s to %s", schema.Brief(b), schema.Brief(a))
}

// accumulate applies the operator of += -= *= or /= to old, the value in the place. Besides
// arithmetic, += appends to a list or merges into a map, and -= removes items or keys.
func (at Place) accumulate(operator string, old, operand any) (any, error) {
	env := at.env
	items, isList := old.([]any)
	o, isMap := old.(*schema.Object)
	if (!isList && !isMap) || (operator != "-" && operator != "+") {
		return env.arithmetic(operator, old, operand)
	}
	if more, ok := operand.(*schema.Object); ok && isMap && operator == "+" {
		return merge(env, []any{o, more})
	}
	others, err := as[[]any](operand, "a list, such as [x]")
	switch {
	case err != nil:
		return nil, err
	case operator == "+":
		return env.arithmetic(operator, old, operand)
	case isList:
		return removeKeys(env, items, items, others), nil
	}
	return &schema.Object{
		Keys:   removeKeys(env, o.Keys, o.Keys, others),
		Values: removeKeys(env, o.Values, o.Keys, others),
	}, nil
}
