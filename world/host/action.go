package host

import (
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Action lets clients run fn with `call name(…)`, such as a spawner that knows the right sprite. It
// replaces any action of that name.
//
// The arguments are checked against fn's Go types, and may be references to entities. fn may return a
// value, an error, or both. It is called under the same rules as the methods of the [World]. What it
// changes is not rolled back if it fails, and undo does not take it back.
//
// Action panics if fn is not such a function, or if name is not a word.
func (h *Host) Action(name string, fn any) {
	action, err := h.newAction(name, fn)
	if err != nil {
		panic(fmt.Errorf("host: adding action %q: %w", name, err))
	}
	(*core.World)(h.world).AddAction(action)
}

func (h *Host) newAction(name string, fn any) (*core.Action, error) {
	s := h.source
	f, err := core.NewGoFunc(fn, 0, func(t reflect.Type) *column.Layout {
		r := reach{component: t, refs: s.refTypes(), interfaceDepth: maxInterfaceDepth}
		return s.newLayout(layoutSpec{typ: t}, r)
	})
	if err != nil {
		return nil, err
	}
	action, err := f.Action(name)
	if err != nil {
		return nil, err
	}
	action.Direct = true
	action.Run = func(_ *journal.Tx, args []any) (any, error) {
		var result reflect.Value
		err := s.call(func() error {
			return journal.Catch(func() (err error) {
				result, err = f.Call(nil, args)
				return err
			})
		})
		h.finishSwap(true)
		if err != nil {
			return nil, err
		}
		// The result may be an entity that fn has spawned, so the entities are listed first.
		h.backend.Invalidate()
		h.backend.Entities().Len()
		return f.Result(result), nil
	}
	return action, nil
}
