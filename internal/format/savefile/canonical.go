package savefile

// A file without a schema cannot keep every distinction that a world makes. This file gives two
// values the same canonical text if they mean the same to the game: 2, 2.0 and the id "2", a nil
// field and a missing one, a tag and true, and an entity and its id.

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/schema"
)

// values returns the values that the file stores of e, sorted by name. It leaves out those that are nil.
func (w savedWorld) values(e schema.Entity) []gamesave.Value {
	values := slices.DeleteFunc(w.save.Record(w.tx, e), func(v gamesave.Value) bool { return v.Value == nil })
	slices.SortStableFunc(values, func(a, b gamesave.Value) int { return cmp.Compare(a.Name, b.Name) })
	return values
}

// appendComponent appends the canonical text of a whole component.
func (w savedWorld) appendComponent(text []byte, v gamesave.Value) []byte {
	start := len(text)
	text = w.appendCanonical(text, v.Type, v.Value)
	if string(text[start:]) == "{}" {
		return append(text[:start], "true"...)
	}
	return text
}

// appendCanonical appends the canonical text of v. Its type t may be nil.
func (w savedWorld) appendCanonical(text []byte, t *schema.Type, v any) []byte {
	switch v := w.withoutEntity(t, v).(type) {
	case bool:
		return strconv.AppendBool(text, v)
	case int64:
		return strconv.AppendInt(text, v, 10)
	case uint64:
		return strconv.AppendUint(text, v, 10)
	case float64:
		if v == math.Trunc(v) {
			return strconv.AppendFloat(text, v, 'f', 0, 64)
		}
		return strconv.AppendFloat(text, v, 'g', -1, 64)
	case string:
		if v != "" && strings.Trim(v, "0123456789") == "" {
			return append(text, v...)
		}
		return strconv.AppendQuote(text, v)
	case []any:
		text = append(text, '[')
		for i, item := range v {
			if i > 0 {
				text = append(text, ',')
			}
			text = w.appendCanonical(text, childType(t, ""), item)
		}
		return append(text, ']')
	case *schema.Object:
		return w.appendObject(text, t, v.Sorted())
	}
	return append(text, "nil"...)
}

func (w savedWorld) appendObject(text []byte, t *schema.Type, sorted *schema.Object) []byte {
	text = append(text, '{')
	start := len(text)
	for i, v := range sorted.Values {
		key, _ := sorted.Keys[i].(string) // A write refuses any other kind of key.
		fieldType := childType(t, key)
		if w.withoutEntity(fieldType, v) == nil {
			continue
		}
		if len(text) > start {
			text = append(text, ',')
		}
		text = w.appendCanonical(appendKey(text, key), fieldType, v)
	}
	return append(text, '}')
}

func appendKey(text []byte, key string) []byte { return append(append(text, key...), ':') }

// withoutEntity returns the file's value for v if v is a reference, and otherwise v.
func (w savedWorld) withoutEntity(t *schema.Type, v any) any {
	if e, ok := v.(schema.Entity); ok {
		return w.save.Reference(w.tx, e)
	}
	if v == nil && t != nil && t.Kind == schema.KindEntity {
		return w.save.Reference(w.tx, 0)
	}
	return v
}

// childType returns the type of a field or an item of t, or nil if that is unknown.
func childType(t *schema.Type, key string) *schema.Type {
	if t == nil {
		return nil
	}
	t = t.Required()
	for _, field := range t.Fields {
		if field.Name == key {
			return field.Type
		}
	}
	return t.Elem
}
