package interp

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file carries the interpreter's state over to a game's new world. Breakpoints and watches
// look names up each time that they run, so they need nothing. Undo refers to entities, and
// follows each named one to the new entity of that name.

// BeforeSwap implements [core.SwapObserver].
func (in *interpreter) BeforeSwap(tx *journal.Tx) {
	in.namesBeforeSwap = map[string]schema.Entity{}
	eachNamed(tx, func(name string, e schema.Entity) { in.namesBeforeSwap[name] = e })
}

// AfterSwap implements [core.SwapObserver].
func (in *interpreter) AfterSwap(tx *journal.Tx) {
	in.swaps++
	before := in.namesBeforeSwap
	in.namesBeforeSwap = nil
	if tx == nil || len(before) == 0 {
		return
	}
	eachNamed(tx, func(name string, e schema.Entity) {
		if old := before[name]; old != 0 && old != e {
			in.respawns[old] = e
		}
	})
}

// swapping reports whether the game is in the middle of swapping its world.
func (in *interpreter) swapping() bool { return in.namesBeforeSwap != nil }

func eachNamed(tx *journal.Tx, visit func(name string, e schema.Entity)) {
	entities := tx.Entities()
	for n, ok := tx.Seek(entities, 0); ok; n, ok = tx.Seek(entities, n+1) {
		for slot := range tx.Page(entities, n).Rows().Slots() {
			e := column.EntityAt(n, slot)
			if name := tx.Name(e); name != "" {
				visit(name, e)
			}
		}
	}
}
