package host

import (
	"reflect"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Get returns a component that a client has defined at run time, and reports whether the
// entity has it. For a resource, the id is ignored.
//
// Fields are matched to those of T by name, as in [schema.FromGo]. A field that is missing
// or does not fit keeps its default, and a reference to a dead entity is nil.
//
// Call Get from the game's loop, or from code that a method of the game's [World] calls.
func Get[T any](h *Host, id uint64, component string) (value T, ok bool) {
	// During a method of the World, a client already holds the lock and is waiting for the caller.
	if !h.source.inGameCall {
		w := (*core.World)(h.world)
		w.LockState()
		defer w.Unlock()
	}
	page, slot := h.backend.LocateOverlay(component, id)
	if !page.Has(slot) {
		return value, false
	}

	l := h.layoutFor(reflect.TypeFor[T]())
	converted, _ := schema.Field{Type: l.Type}.Migrate(page.Layout.Type, page.Get(slot, column.Whole))
	result := new(T)
	l.Store(reflect.ValueOf(result).Elem(), converted)
	return *result, true
}

// layoutFor returns the layout with which [Get] fills in a value of type t.
func (h *Host) layoutFor(t reflect.Type) *column.Layout {
	l := h.getLayouts[t]
	if l == nil {
		r := h.source.reachOf(t)
		r.interfaceDepth = maxInterfaceDepth // A run-time component has nothing to put in an interface.
		component := h.source.newLayout(layoutSpec{typ: t}, r).Component
		l = column.NewHostLayout(component, t, lenientReferences{references{h.source}})
		h.getLayouts[t] = l
	}
	return l
}
