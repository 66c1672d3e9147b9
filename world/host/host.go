package host

import (
	"reflect"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/world"
)

// Host connects a game's own ECS to ecsctl. Call its methods on the goroutine of the game's loop.
type Host struct {
	world     *world.World
	hooks     core.FrameHooks
	syncPoint *syncPoint
	backend   *external.Backend
	source    *source
	// getLayouts caches the layout of each type that [Get] has been called with.
	getLayouts map[reflect.Type]*column.Layout
}

// New returns a host for w. It does not call w until a client needs the game's data.
func New(w World, options ...Option) *Host {
	cfg := newConfig(w, options)
	s := &source{
		config:    cfg,
		game:      w,
		syncPoint: newSyncPoint(cfg.lock),
		ids:       external.NewRegistry(cfg.idFormat),
		spawned:   map[uint64]bool{},
	}
	h := &Host{
		source:     s,
		syncPoint:  s.syncPoint,
		getLayouts: map[reflect.Type]*column.Layout{},
	}

	var game external.InProcess = s
	if cfg.tables != nil {
		game = contiguousSource{s}
	}
	h.backend = external.NewInProcess("Go host", game, s.ids, pacer{h})
	s.hasOverlay = h.backend.HasOverlay
	s.warn = h.backend.Warn

	coreWorld, hooks := core.NewExternal(h.backend, h.syncPoint)
	h.world = (*world.World)(coreWorld)
	h.hooks = hooks
	return h
}

// World returns the world to serve to clients. The game may call its Pause, Resume and
// Paused methods. The methods that read or write data are only for clients.
func (h *Host) World() *world.World { return h.world }

// Frame serves the clients that are waiting, and then starts a frame that simulates dt.
// Call it in every frame, paused or not, at a point where the game's data is consistent.
// It allocates nothing while there is no client.
//
// Frame reports whether time moves in this frame. A game that does not use [Host.System]
// should skip its update when Frame returns false. Clients then step it by whole frames.
func (h *Host) Frame(dt time.Duration) bool {
	h.hooks.EndFrame()
	h.syncPoint.serve(h.world.Paused())
	return h.hooks.BeginFrame(dt)
}

// System calls fn, unless the system is disabled, or the game is paused and no client is
// stepping it. The first call with a name sets that system's position in the tick.
func (h *Host) System(name string, fn func()) { h.run(name, false, fn) }

// Always is like [Host.System], for a system that keeps running while the game is paused.
func (h *Host) Always(name string, fn func()) { h.run(name, true, fn) }

func (h *Host) run(name string, always bool, fn func()) {
	if h.source.inGameCall {
		// A method of the World has called the system, so fn is part of a client's edit.
		fn()
		return
	}
	if h.hooks.Enter(name, always) {
		defer h.hooks.Exit()
		fn()
	}
}
