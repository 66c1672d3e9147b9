package host

import (
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// source presents a [World] to the storage backend. It implements [external.InProcess].
//
// The backend numbers the resources first and the game's components after them, so its number for
// a component is len(resources) more than the game's.
type source struct {
	config
	game      World
	syncPoint *syncPoint
	ids       *external.Registry
	// hasOverlay reports whether name belongs to an overlay component. That is a component that a
	// client defined at run time, and that ecsctl stores because the game does not know it.
	hasOverlay func(name string) bool
	// warn tells the client about a side effect of its edit.
	warn func(text string)

	// layouts describes the resources and components that are known so far, by the backend's numbers.
	layouts []*column.Layout
	// spawned holds the ids that were spawned for a client since the entities were last listed.
	spawned map[uint64]bool
	// inGameCall is true while the game's code is running for a client, which already has access to
	// the game's data. If that code calls back into this package, waiting for access again would
	// deadlock, so such calls skip the wait.
	inGameCall bool
}

// call runs fn, which calls the game's code, through the sync point. Calls may nest.
func (s *source) call(fn func() error) error {
	if s.inGameCall {
		return fn()
	}
	s.inGameCall = true
	defer func() { s.inGameCall = false }()
	return s.syncPoint.call(fn)
}
