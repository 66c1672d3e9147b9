package repl

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
)

// TestConversionsKeepEveryField covers the types that are converted field by field.
// The compiler checks the others, which are converted whole.
func TestConversionsKeepEveryField(t *testing.T) {
	checkConversion(t, internalRequest)
	checkConversion(t, publicStatus)
	checkConversion(t, func(e protocol.Entity) Result { return publicResult(e) })
	checkConversion(t, func(c protocol.Changes) Result { return publicResult(c) })
	checkConversion(t, func(s protocol.Snapshot) Result { return publicResult(s) })
}

// checkConversion sets each exported field of From in turn, and checks that the field of the same
// name, and no other, is set after the conversion.
func checkConversion[From, To any](t *testing.T, convert func(From) To) {
	t.Helper()
	var zero From
	fromType := reflect.TypeOf(zero)
	toType := reflect.TypeOf(convert(zero))
	if fromType.NumField() != toType.NumField() {
		t.Errorf("%v has %d fields, but %v has %d", fromType, fromType.NumField(), toType, toType.NumField())
	}
	for field := range fromType.Fields() {
		var from From
		if !field.IsExported() || !setNonZero(reflect.ValueOf(&from).Elem().FieldByIndex(field.Index)) {
			continue
		}
		for got, value := range reflect.ValueOf(convert(from)).Fields() {
			if want := strings.EqualFold(got.Name, field.Name); value.IsZero() == want {
				t.Errorf("with only %v.%s set, %v.%s is %v", fromType, field.Name, toType, got.Name, value)
			}
		}
	}
}

// setNonZero gives v a value other than zero, and reports whether it could. It cannot for an interface.
func setNonZero(v reflect.Value) bool {
	if v.Kind() == reflect.Struct {
		return setNonZero(v.Field(0))
	}
	for _, text := range []string{`true`, `1`, `"x"`, `[{}]`, `{}`} {
		if json.Unmarshal([]byte(text), v.Addr().Interface()) == nil {
			return true
		}
	}
	return false
}
