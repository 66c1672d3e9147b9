package host

import (
	"context"
	"reflect"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/world"
)

// World is a game's own ECS. A component is known by its place in Types.
//
// An id may be any number, but a game that reuses ids must put a generation in
// them: see [Generations]. Only ids that Entities or Spawn gave are passed in,
// and apart from Alive, only while their entities live.
type World interface {
	// Types lists the component types. The list may grow, at its end.
	Types() []reflect.Type
	// Entities yields every living entity, in any order.
	Entities(yield func(id uint64) bool)
	Alive(id uint64) bool
	// Get returns a pointer to a component or to a copy, or nil if the entity lacks
	// it. It is read before the next call, and never written through.
	Get(id uint64, c int) any
	// Set copies in what ptr points to, adding the component if need be.
	Set(id uint64, c int, ptr any) error
	// Remove takes off a component that the entity has.
	Remove(id uint64, c int) error
	// Spawn makes an entity, which must be alive at once.
	Spawn() (uint64, error)
	Despawn(id uint64) error
}

// adapter is the [World] of [Maps] or [Structs].
type adapter interface {
	options() []Option
	traits(c int) traits
	// setPointer gives an entity another pointer, for a component that it holds by one.
	setPointer(id uint64, c int, to reflect.Value) error
}

// Host is a game's own ECS as ecsctl sees it. Its methods are for the goroutine of the game's loop.
type Host struct {
	world      *world.World
	hooks      core.FrameHooks
	syncPoint  *syncPoint
	backend    *external.Backend
	source     *source
	getLayouts map[reflect.Type]*column.Layout // for [Get]
}

// New returns the host of w. It does not call w until a client asks.
func New(w World, options ...Option) *Host {
	s := &source{game: w, spawned: map[uint64]bool{}, config: config{idFormat: backend.Numbers, traits: func(int) traits { return traits{} }}}
	if ready, ok := w.(adapter); ok {
		options, s.traits = append(ready.options(), options...), ready.traits
	}
	for _, o := range options {
		o.apply(&s.config)
	}
	h := &Host{source: s, syncPoint: newSyncPoint(s.lock), getLayouts: map[reflect.Type]*column.Layout{}}
	s.syncPoint, s.ids = h.syncPoint, external.NewRegistry(s.idFormat)
	var data external.InProcess = s
	if s.tables != nil {
		data = contiguousSource{s}
	}
	h.backend = external.NewInProcess("Go host", data, s.ids, pacer{h})
	inner, gates := core.NewExternal(h.backend, h.syncPoint)
	h.world, h.hooks = (*world.World)(inner), gates
	s.hasOverlay, s.warn = h.backend.HasOverlay, h.backend.Warn
	return h
}

// World returns the world to serve. Its Pause, Resume and Paused work for the game
// too; what reads or writes data is for clients.
func (h *Host) World() *world.World { return h.world }

// Frame starts a frame that simulates dt, after serving the clients that are
// waiting. Call it at a point where the game's data is consistent, in every
// frame, paused or not. With no client it allocates nothing.
//
// It reports whether time moves in this frame. A game that names no [Host.System]
// skips its update if not, and is then stepped by whole frames.
func (h *Host) Frame(dt time.Duration) bool {
	h.hooks.EndFrame()
	h.syncPoint.serve(h.world.Paused())
	return h.hooks.BeginFrame(dt)
}

// System calls fn, unless the system is disabled, or the game is paused and no
// client is stepping it. The first call gives it its place in the tick.
func (h *Host) System(name string, fn func()) { h.run(name, false, fn) }

// Always is [Host.System] for a system that goes on while the game is paused.
func (h *Host) Always(name string, fn func()) { h.run(name, true, fn) }

func (h *Host) run(name string, always bool, fn func()) {
	if h.source.inGameCall { // it is a part of a client's edit
		fn()
	} else if h.hooks.Enter(name, always) {
		defer h.hooks.Exit()
		fn()
	}
}

// pacer implements [external.Pacer].
type pacer struct{ *Host }

func (p pacer) IsBackground(ctx context.Context) bool { return core.IsBackground(ctx) }
func (p pacer) ShouldYield(ctx context.Context) bool {
	return core.IsBackground(ctx) && p.syncPoint.backgroundSliceUsed()
}

func (p pacer) Yield(ctx context.Context, fn func()) error { return p.hooks.Yield(ctx, fn) }
