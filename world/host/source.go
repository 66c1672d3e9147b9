package host

import (
	"sync"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// source presents a [World] to the storage backend. It implements [external.InProcess].
//
// The backend has numbers of its own for the components and resources, which last when the game swaps
// its world.
type source struct {
	config
	// refsMu guards config.refs against a swap, because the feed converts references on its own goroutine.
	refsMu    sync.RWMutex
	game      World
	syncPoint *syncPoint
	ids       *gameid.Registry
	// hasOverlay reports whether name belongs to an overlay component. That is a component that a
	// client defined at run time, and that ecsctl stores because the game does not know it.
	hasOverlay func(name string) bool
	// warn tells the client about a side effect of its edit.
	warn func(text string)

	// layouts describes the resources and components that are known so far, by the backend's numbers.
	layouts []*column.Layout
	// bindings says where each of those is in the game's present world.
	bindings []binding
	// boundResources and boundTypes count the resources and types of that world that have a binding.
	boundResources, boundTypes int
	// applying is set while edits that have already been checked are being written to the game.
	applying bool
	// overwritten holds the old targets of the pointers that the last commit wrote through.
	overwritten []column.PointerWrite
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
