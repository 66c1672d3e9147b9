package column

import (
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// This file converts, copies and compares Go interfaces whose contents are described at run time,
// by [schema.HeldTypes].

// TypeKey returns the member that names the Go type of a struct in an interface. Without it, a
// change from one empty struct to another could not be seen.
func TypeKey(t *schema.Type) string {
	key := "type"
	for slices.ContainsFunc(t.Required().Fields, func(f schema.Field) bool { return f.Name == key }) {
		key = "_" + key
	}
	return key
}

// heldValue returns an addressable copy of what the non-nil interface v holds, and its type.
func heldValue(t *schema.Type, v reflect.Value) (*schema.Type, reflect.Value) {
	held := addressableCopy(v.Elem())
	return t.Held.TypeOf(held), held
}

func (c converter) interfaceFromGo(t *schema.Type, v reflect.Value) any {
	if v.IsNil() {
		return nil
	}
	heldType, held := heldValue(t, v)
	converted := c.fromGo(heldType, held)
	fields, isObject := converted.(*schema.Object)
	if !isObject || heldType.Required().Kind != schema.KindStruct {
		return converted
	}
	return &schema.Object{
		Keys:   slices.Insert(fields.Keys, 0, any(TypeKey(heldType))),
		Values: slices.Insert(fields.Values, 0, any(held.Type().String())),
	}
}

func (c converter) interfaceToGo(t *schema.Type, v reflect.Value, value any) {
	if surelyEqual(value, c.interfaceFromGo(t, v)) {
		return
	}
	if o, isOpaque := value.(schema.Opaque); isOpaque {
		opaqueToGo(v, o)
		return
	}
	if value == nil {
		v.SetZero()
		return
	}
	goType, heldType, coerced := t.Held.Choose(v.Elem(), value)
	held := reflect.New(goType).Elem()
	if !v.IsNil() && v.Elem().Type() == goType {
		held.Set(v.Elem())
	}
	c.toGo(heldType, held, coerced)
	v.Set(held)
}

func unshareInterface(t *schema.Type, v reflect.Value) {
	if v.IsNil() {
		return
	}
	if heldType, held := heldValue(t, v); hasReferences(heldType) {
		unshare(heldType, held)
		v.Set(held)
	}
}

func equalInterfaces(t *schema.Type, a, b reflect.Value) bool {
	if a.IsNil() || b.IsNil() {
		return a.IsNil() == b.IsNil()
	}
	if a.Elem().Type() != b.Elem().Type() {
		return false
	}
	heldType, held := heldValue(t, a)
	return equalGo(heldType, held, addressableCopy(b.Elem()))
}
