package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// SwapObserver is a [Debugger] that carries its state over when a game swaps its world.
type SwapObserver interface {
	// BeforeSwap is called while the old entities are still there.
	BeforeSwap(tx *journal.Tx)
	// AfterSwap is called once the new entities are there. tx is nil if they cannot be read.
	AfterSwap(tx *journal.Tx)
}

// Swap is for a game that has replaced all its entities, as at a new level or a restart. replace
// makes the change, which must give every new entity a new handle. Clients, definitions and the
// clock stay, and the change itself hits no breakpoint. The caller holds the lock.
func (w *World) Swap(ctx context.Context, replace func() error) error {
	observer, ok := w.debugger.(SwapObserver)
	if !ok {
		return replace()
	}
	var viewErr error
	view := func(fn func(*journal.Tx)) {
		defer recoverAsError(&viewErr)
		viewErr = w.View(ctx, func(tx *journal.Tx) error {
			fn(tx)
			return nil
		})
	}
	view(observer.BeforeSwap)
	err := replace()
	view(observer.AfterSwap)
	if viewErr != nil {
		observer.AfterSwap(nil)
	}
	return err
}

// Swap implements [FrameHooks].
func (g *externalGame) Swap(replace func(), locked bool) {
	if !locked {
		g.lockForGame()
		defer g.unlock()
	}
	ctx := context.Background()
	// An error has already dropped history, and the next command meets it again.
	_ = g.w.Swap(ctx, func() error {
		replace()
		g.invalidate()
		if len(g.shadow) == 0 {
			return nil
		}
		return g.catchUp(ctx, nil)
	})
}
