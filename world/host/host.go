package host

import (
	"reflect"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/engine/gameid"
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
	// systems caches what [Host.SystemOf] has found out about each type.
	systems map[reflect.Type]core.SystemCall
	// idle is the function that the running [Host.RunTick] calls during a pause, or nil.
	idle     func()
	lastIdle time.Time
	// pendingSwap is a swap that waits for a client's call of the game to end, or nil.
	pendingSwap func()
}

// New returns a host for w. It does not call w until a client needs the game's data.
func New(w World, options ...Option) *Host {
	cfg := newConfig(w, options)
	s := &source{
		config:    cfg,
		game:      w,
		syncPoint: newSyncPoint(cfg.lock),
		ids:       gameid.NewRegistry(cfg.idFormat),
		spawned:   map[uint64]bool{},
	}
	h := &Host{
		source:     s,
		syncPoint:  s.syncPoint,
		systems:    map[reflect.Type]core.SystemCall{},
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
	if cfg.snapshot != nil {
		coreWorld.SetStateHooks(h.stateHooks())
	}
	return h
}

// World returns the world to serve to clients. The game may call its Pause, Resume and
// Paused methods. The methods that read or write data are only for clients.
func (h *Host) World() *world.World { return h.world }
