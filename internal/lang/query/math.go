package query

import (
	"fmt"
	"math"

	"github.com/ecsctl/ecsctl/schema"
)

// sign returns -1, 0 or 1. The sign of NaN is NaN.
func sign(_ *Env, args []any) (any, error) {
	f, err := Float(args[0])
	switch {
	case f > 0:
		return int64(1), nil
	case f < 0:
		return int64(-1), nil
	case math.IsNaN(f):
		return f, nil
	}
	return int64(0), err
}

// round rounds half away from zero, to a whole number or to the given number of decimal places.
func round(env *Env, args []any) (any, error) {
	if len(args) == 1 {
		return rounding(math.Round).run(env, args)
	}
	f, err := Float(args[0])
	if err != nil {
		return nil, err
	}
	const maxDigits = 18
	digits, err := Integer(args[1])
	if err != nil || digits < -maxDigits || digits > maxDigits {
		return nil, fmt.Errorf("want a number of digits from -%d to %[1]d, got %s", maxDigits, schema.Brief(args[1]))
	}

	_, isFloat := args[0].(float64)
	scale := math.Pow10(int(max(digits, -digits)))
	switch {
	case digits < 0 && isFloat:
		return math.Round(f/scale) * scale, nil
	case digits < 0:
		return Arithmetic("*", int64(math.Round(f/scale)), int64(scale))
	case !isFloat, math.Abs(f*scale) >= 1<<53: // The number has no digits beyond those places.
		return args[0], nil
	}
	return math.Round(f*scale) / scale, nil
}
