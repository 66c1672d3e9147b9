package core

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// GoFunc is a Go function whose arguments and result are converted from and to schema values.
type GoFunc struct {
	fn reflect.Value
	// params has a layout for each parameter that a client gives, and result one for the value that
	// the function returns. Each describes a list of the Go type, which has the rules of a field.
	params []*column.Layout
	result *column.Layout
}

// NewGoFunc describes fn, apart from its first skip parameters, which the caller supplies itself.
// fn may return a value, an error, or both. describe returns the layout of a Go type.
func NewGoFunc(fn any, skip int, describe func(reflect.Type) *column.Layout) (*GoFunc, error) {
	f := &GoFunc{fn: reflect.ValueOf(fn)}
	if f.fn.Kind() != reflect.Func || f.fn.IsNil() {
		return nil, fmt.Errorf("want a function, got a %T", fn)
	}
	t := f.fn.Type()
	for i := skip; i < t.NumIn(); i++ {
		param := t.In(i)
		if t.IsVariadic() && i == t.NumIn()-1 {
			param = param.Elem()
		}
		l := describe(reflect.SliceOf(param))
		if l.Type.Kind != schema.KindList || l.Type.Elem.Kind == schema.KindOpaque {
			return nil, fmt.Errorf("a command cannot give a %s; wrap the function in one that supplies it", param)
		}
		f.params = append(f.params, l)
	}

	values := slices.Collect(t.Outs())
	if n := len(values); n > 0 && values[n-1] == reflect.TypeFor[error]() {
		values = values[:n-1]
	}
	switch {
	case len(values) > 1:
		return nil, errors.New("it may return only a value, an error, or both")
	case len(values) == 1:
		f.result = describe(reflect.SliceOf(values[0]))
	}
	return f, nil
}

// Action returns an action for f, which has yet to be given its Run. It fails if commands could not
// write the name.
func (f *GoFunc) Action(name string) (*Action, error) {
	if !names.Bare(name) {
		return nil, errors.New("its name must be a word of letters, digits and _")
	}
	action := &Action{Name: name, Variadic: f.fn.Type().IsVariadic(), Source: SourceOf(f.fn.Pointer())}
	for _, l := range f.params {
		action.Params = append(action.Params, l.Type.Elem)
	}
	return action, nil
}

// Call calls the function with the leading arguments and then args, which must fit its parameters.
// It returns a panic as an error. [GoFunc.Result] converts the value that it returns.
func (f *GoFunc) Call(leading []reflect.Value, args []any) (result reflect.Value, err error) {
	in := leading
	for i, arg := range args {
		l := f.params[min(i, len(f.params)-1)]
		list := reflect.New(l.Go).Elem()
		l.Store(list, []any{arg})
		in = append(in, list.Index(0))
	}

	defer func() {
		if panicValue := recover(); panicValue != nil {
			if err = journal.Misuse(panicValue); err == nil {
				err = PanicError(panicValue, "reflect.")
			}
		}
	}()
	out := f.fn.Call(in)
	if f.result != nil {
		result = out[0]
		out = out[1:]
	}
	if len(out) > 0 && !out[0].IsNil() {
		err = out[0].Interface().(error)
	}
	return result, err
}

// Result returns the schema value for what [GoFunc.Call] returned, or nil.
func (f *GoFunc) Result(v reflect.Value) any {
	if !v.IsValid() || f.result.Type.Kind != schema.KindList {
		return nil
	}
	list := reflect.New(f.result.Go).Elem()
	list.Set(reflect.Append(list, v))
	return f.result.Load(list).([]any)[0]
}
