package repl

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/lang/message"
)

func TestEveryResultTypeConverts(t *testing.T) {
	results := []message.Result{
		message.Value{}, message.Rows{}, message.Entity{}, message.Changes{}, message.Stop{},
		message.Note{}, message.Text{}, message.Snapshot{}, message.Export{}, message.Include{},
	}
	var tested []string
	for _, result := range results {
		name := reflect.TypeOf(result).Name()
		tested = append(tested, name)
		if got := publicResult(result); reflect.TypeOf(got).Name() != name {
			t.Errorf("%T converts to %#v", result, got)
		}
	}
	slices.Sort(tested)
	if declared := declaredResultTypes(t); !slices.Equal(tested, declared) {
		t.Errorf("this test covers %v, but package message declares %v", tested, declared)
	}
}

// declaredResultTypes returns the sorted names of the types in package message that have a result
// method. It reads the source, because reflection cannot list the types of a package.
func declaredResultTypes(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("../internal/lang/message/*.go")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil && fn.Name.Name == "result" {
				names = append(names, types.ExprString(fn.Recv.List[0].Type))
			}
		}
	}
	slices.Sort(names)
	return names
}

// TestConversionsKeepEveryField covers the types that are converted field by field.
// The compiler checks the others, which are converted whole.
func TestConversionsKeepEveryField(t *testing.T) {
	checkConversion(t, internalRequest)
	checkConversion(t, publicStatus)
	checkConversion(t, func(e message.Entity) Result { return publicResult(e) })
	checkConversion(t, func(c message.Changes) Result { return publicResult(c) })
	checkConversion(t, func(s message.Snapshot) Result { return publicResult(s) })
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
