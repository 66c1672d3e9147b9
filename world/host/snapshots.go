package host

import "github.com/ecsctl/ecsctl/internal/core"

// Snapshots lets ecsctl take the whole game back in time: its entities, its random state, and whatever
// else the snapshot holds. The checkpoint and restore commands then use the hooks, and rewind can
// cross spawns and despawns.
//
// snapshot returns a deep copy of the game's state. restore makes the game equal to such a copy, with
// the same entity ids. It may get one copy many times, so it must not keep or change any part of it.
// Both are called under the same rules as the methods of the [World]. While the whole game is being
// recorded, snapshot is called after each tick, and the last 600 results are kept.
func Snapshots[S any](snapshot func() S, restore func(S)) Option {
	return Option{func(c *config) {
		c.snapshot = func() any { return snapshot() }
		c.restore = func(state any) {
			typed, _ := state.(S) // This fails only for a nil interface, which is the zero S.
			restore(typed)
		}
	}}
}

// stateHooks returns the hooks that [Snapshots] gave, as the world calls them.
func (h *Host) stateHooks() core.StateHooks {
	s := h.source
	return core.StateHooks{
		Snapshot: func() (state any, err error) {
			err = s.call(func() error {
				state = s.snapshot()
				return nil
			})
			return state, err
		},
		Restore: func(state any) error {
			defer h.finishSwap(true)
			return s.call(func() error {
				s.restore(state)
				return nil
			})
		},
	}
}
