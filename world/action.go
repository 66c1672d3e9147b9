package world

import (
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Action lets clients run fn with `call name(…)`. It replaces any action of that name.
//
// If fn's first parameter is a *[Tx], it gets the command's transaction. Its changes are then rolled
// back if it fails, and undo takes them back. The other arguments are checked against their Go
// types. fn may return a value, an error, or both.
//
// Action panics if fn is not such a function, or if name is not a word.
func (w *World) Action(name string, fn any) {
	action, err := w.newAction(name, fn)
	if err != nil {
		panic(fmt.Errorf("world: adding action %q: %w", name, err))
	}
	w.core().AddAction(action)
}

func (w *World) newAction(name string, fn any) (*core.Action, error) {
	t := reflect.TypeOf(fn)
	takesTx := t != nil && t.Kind() == reflect.Func && t.NumIn() > 0 && t.In(0) == reflect.TypeFor[*Tx]()
	skip := 0
	if takesTx {
		skip = 1
	}
	f, err := core.NewGoFunc(fn, skip, describeArgument)
	if err != nil {
		return nil, err
	}
	action, err := f.Action(name)
	if err != nil {
		return nil, err
	}
	action.Run = func(tx *journal.Tx, args []any) (result any, err error) {
		var leading []reflect.Value
		if takesTx {
			leading = append(leading, reflect.ValueOf(&Tx{tx}))
		}
		err = w.core().CallGame(func() error {
			v, err := f.Call(leading, args)
			result = f.Result(v)
			return err
		})
		return result, err
	}
	return action, nil
}

func describeArgument(t reflect.Type) *column.Layout {
	c, err := schema.FromGo(t)
	if err != nil {
		c.Type = &schema.Type{Kind: schema.KindOpaque, Name: t.String()}
	}
	return column.NewGoLayout(c, t)
}
