package ark

import (
	"fmt"
	"math"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// checkRepresentable returns an error if the world has an entity name or a component type that a
// save cannot hold.
func (w *writer) checkRepresentable() error {
	for _, name := range w.tx.AllNames() {
		if w.tx.Alive(w.tx.Named(name)) {
			return fmt.Errorf("Ark has no names for entities, such as @%s", names.Quote(name)) //nolint:staticcheck // Ark is a name
		}
	}
	for _, t := range w.tx.Tables() {
		if !t.Resource && w.types[t.Name] == nil {
			return fmt.Errorf("the game has no type %s, and a save cannot add one", names.Quote(t.Name))
		}
		if !t.Inferred {
			w.Warn(names.Quote(t.Name) + " was defined again; Ark ignores any field that its Go type lacks")
		}
	}
	return nil
}

// validate returns an error if v cannot fit the game's Go type. The save does not name that type,
// so validate goes by s, the shape of the values that the game wrote in the same place.
func (w *writer) validate(s *infer.Shape, v any) error {
	if s == nil || s.Type.Kind == schema.KindAny {
		return nil
	}
	kind := jsondoc.Null
	switch v.(type) {
	case nil:
		if s.Type.Nilable() || s.Kinds&jsondoc.Array != 0 { // Go writes a nil slice as null.
			return nil
		}
	case bool:
		kind = jsondoc.Bool
	case string:
		kind = jsondoc.String
	case []any, schema.Entity:
		kind = jsondoc.Array
	case *schema.Object:
		kind = jsondoc.Object
	default:
		kind = jsondoc.Number
	}
	if s.Kinds&kind == 0 || (kind == jsondoc.Number && !w.validateNumber(s, v)) {
		return fmt.Errorf("the game has %s there, and could not load %s", s.Type, schema.Brief(v))
	}
	return nil
}

// validateNumber reports whether the number v may fit the game's Go type. It warns if the values in
// the save are not enough to be sure.
func (w *writer) validateNumber(s *infer.Shape, v any) bool {
	_, coerceErr := s.Type.Coerce(v)
	f, isFloat := v.(float64)
	switch kind := s.Type.Required().Kind; {
	case kind != schema.KindInt:
		return coerceErr == nil || kind != schema.KindUint
	case isFloat && f != math.Trunc(f):
		w.Warn("a fraction went where the save had only whole numbers; Ark loads it only if the Go field is a float")
	case coerceErr != nil:
		w.Warn("a number went beyond int64; Ark loads it only if the Go field has room for it")
	case !s.Negative && schema.Compare(v, int64(0)) < 0:
		w.Warn("a negative number went where the save had none; Ark loads it only if the Go field is signed")
	}
	return true
}
