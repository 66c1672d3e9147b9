package host

import (
	"reflect"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Get returns a component that a client has defined at run time, and whether the
// entity has it. For a resource, the id is not used. Fields go into those of T by
// name, as in [schema.FromGo]; one that is missing or does not fit is left at its
// default, and a dead reference is nil. Get is for the game's loop, and for what its [World] calls.
func Get[T any](h *Host, id uint64, component string) (value T, ok bool) {
	if !h.source.inGameCall { // or else a client has the lock, and is waiting for the caller
		c := (*core.World)(h.world)
		c.LockState()
		defer c.Unlock()
	}
	page, slot := h.backend.LocateOverlay(component, id)
	if !page.Has(slot) {
		return value, false
	}
	t := reflect.TypeFor[T]()
	l := h.getLayouts[t]
	if l == nil {
		l = column.NewHostLayout(h.source.newLayout("", t, false, traits{}, reflect.Value{}).Component, t, livingOnly{references{h.source}})
		h.getLayouts[t] = l
	}
	fitted, _ := schema.Field{Type: l.Type}.Migrate(page.Layout.Type, page.Get(slot, column.Whole))
	read := new(T)
	l.Store(reflect.ValueOf(read).Elem(), fitted)
	return *read, true
}

// livingOnly leaves a reference to a dead entity nil.
type livingOnly struct{ references }

func (r livingOnly) Refer(ref reflect.Value, e schema.Entity) { _ = r.refer(ref, e) }
