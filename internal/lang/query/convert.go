package query

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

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

func toString(env *Env, args []any) (any, error) { return env.Text(args[0]), nil }

func toJSON(env *Env, args []any) (any, error) {
	encoder := codec.Encoder{IDs: env.Tx.IDs(), Plain: true}
	return string(encoder.Append(nil, nil, args[0])), nil
}

// typeNames holds what type() returns for each class of value, apart from floats.
var typeNames = map[class]string{
	unknown:  "nil",
	aBool:    "bool",
	aNumber:  "int",
	aString:  "string",
	anEntity: "entity",
	aList:    "array",
	anObject: "map",
	anOpaque: "opaque",
}

func typeName(_ *Env, args []any) (any, error) {
	if _, ok := args[0].(float64); ok {
		return "float", nil
	}
	return typeNames[classOfValue(args[0])], nil
}

// Export returns v as a client sees it: each entity becomes a Ref, and each opaque Go value a
// description.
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
