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
	// hasOverlay reports whether a component that was defined at run time has the name.
	hasOverlay func(name string) bool
	// warn tells the client about a side effect of its edit.
	warn func(text string)

	// layouts describes the resources and components that are known so far, by the backend's numbers.
	layouts []*column.Layout
	// spawned holds the ids that were spawned for a client since the entities were last listed.
	spawned map[uint64]bool
	// inGameCall is set while the game's code runs on behalf of a client. That code may call back
	// into this package, which must not then wait for access that the client already has.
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
