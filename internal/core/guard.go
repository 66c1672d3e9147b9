package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Guarder is a [Debugger] that can tell in advance where its breakpoints may stop the world.
type Guarder interface {
	// Guard returns the changes that may trigger a "break on" or a "break when".
	Guard(tx *journal.Tx) plan.Guard
}

// Guard is [Guarder.Guard] for the world's debugger. It returns false if any event may stop the world.
func (s Scheduler) Guard(ctx context.Context) (guard plan.Guard, ok bool) {
	guarder, ok := s.w.debugger.(Guarder)
	if !ok || !s.HasBreakpoints() {
		return nil, !s.HasBreakpoints()
	}
	err := s.w.View(ctx, func(tx *journal.Tx) error {
		guard = guarder.Guard(tx)
		return nil
	})
	return guard, err == nil
}
