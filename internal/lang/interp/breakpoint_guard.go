package interp

import (
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Guard implements [core.Guarder].
func (in *interpreter) Guard(tx *journal.Tx) plan.Guard {
	var guard plan.Guard
	for _, b := range in.breaks {
		if b.system == "" && !b.suspended {
			guard = append(guard, b.guard(tx)...)
		}
	}
	return guard
}

// guard returns the events that may trigger a "break on" or a "break when".
func (b *breakpoint) guard(tx *journal.Tx) plan.Guard {
	// A breakpoint that does not compile now may do so after any change.
	guard := plan.Guard{{On: plan.SpawnOrDespawn}, {On: plan.FieldChanged}}
	b.runner.ctx = tx.Context()
	_ = b.compileAndRun(tx, func(c *compiler) error {
		if b.spec.path != nil {
			guard = c.GuardOn(b.spec.path, b.spec.cond)
		} else {
			guard = c.GuardWhen(b.spec.cond)
		}
		return nil
	})
	return guard
}
