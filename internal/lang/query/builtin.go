package query

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/expr-lang/expr/builtin"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// dateFunctions lists the functions of expr that are disabled. A world has no dates, and reading
// the time of day would make a run unrepeatable.
var dateFunctions = []string{"now", "date", "timezone"}

// builtinResultTypes holds the result types of those of expr's functions for which knowing it
// helps.
var builtinResultTypes = map[string]*schema.Type{
	"split":      stringsType,
	"splitAfter": stringsType,
	"concat":     listType,
	"flatten":    listType,
	"take":       listType,
	"reverse":    listType,
	"hasPrefix":  boolType,
	"hasSuffix":  boolType,
}

// goTypeError matches those of expr's errors that mention Go types, which mean nothing to users.
var goTypeError = regexp.MustCompile(`\(type |^cannot (use|concat|flatten|reverse|take|transform)`)

// adaptBuiltin wraps one of expr's built-in functions so that it takes and returns schema values.
func adaptBuiltin(f *builtin.Function) func(*Env, []any) (any, error) {
	return func(_ *Env, args []any) (out any, err error) {
		badArguments := func() error {
			return fmt.Errorf("%s cannot take (%s)", f.Name, strings.TrimSuffix(schema.Brief(args)[1:], "]"))
		}
		// The built-ins panic on a wrong type. They rely on expr's type checker, which is not used.
		defer func() {
			if recover() != nil {
				out = nil
				err = badArguments()
			}
		}()
		if (f.Name == "replace" || f.Name == "join") && expansionBytes(f.Name, args) > value.MaxText {
			return nil, value.ErrTooLarge
		}

		out, err = callBuiltin(f, toExpr(args))
		if err != nil {
			if goTypeError.MatchString(err.Error()) {
				return nil, badArguments()
			}
			return nil, err
		}
		out = fromExpr(out)
		return out, value.CheckLimits(out)
	}
}

// callBuiltin calls f by whichever of expr's calling conventions it has.
func callBuiltin(f *builtin.Function, args []any) (any, error) {
	const shortSet = 16
	switch {
	case f.Name == "trim" && len(args) == 2 && len(args[1].(string)) > shortSet:
		return trimSet(args[0].(string), args[1].(string)), nil
	case f.Fast != nil && len(args) != 1:
		return nil, fmt.Errorf("%s takes 1 argument", f.Name)
	case f.Fast != nil:
		return f.Fast(args[0]), nil
	case f.Safe != nil:
		out, _, err := f.Safe(value.MaxParts, args...)
		return out, err
	}
	return f.Func(args...)
}

// trimSet is trim(text, characters). The standard library searches the characters once for each
// character of the text, which takes quadratic time.
func trimSet(text, characters string) string {
	set := map[rune]bool{}
	for _, r := range characters {
		set[r] = true
	}
	return strings.TrimFunc(text, func(r rune) bool { return set[r] })
}

// toExpr converts schema values to those that expr's functions take, in which an integer is an int.
func toExpr(args []any) []any {
	return value.Map(args, func(leaf any) any {
		if n, ok := leaf.(int64); ok {
			return int(n)
		}
		return leaf
	}).([]any)
}

// fromExpr converts a result of one of expr's functions to a schema value.
func fromExpr(v any) any {
	switch v := v.(type) {
	case int:
		return int64(v)
	case time.Duration:
		return int64(v)
	case schema.Object:
		return fromExpr(&v)
	case *schema.Object:
		return &schema.Object{Keys: fromExpr(v.Keys).([]any), Values: fromExpr(v.Values).([]any)}
	}
	switch r := reflect.ValueOf(v); r.Kind() {
	case reflect.Slice, reflect.Array:
		items := make([]any, r.Len())
		for i := range items {
			items[i] = fromExpr(r.Index(i).Interface())
		}
		return items
	case reflect.Map:
		o := &schema.Object{}
		for it := r.MapRange(); it.Next(); {
			o.Keys = append(o.Keys, fromExpr(it.Key().Interface()))
			o.Values = append(o.Values, fromExpr(it.Value().Interface()))
		}
		return o.Sorted()
	}
	return v
}
