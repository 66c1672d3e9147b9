package core

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// ErrDisconnected is in the error of every call once the connection to a game is lost.
var ErrDisconnected = errors.New("the connection to the game is lost")

// SyncPoint gives clients access to an external game's data, at moments when that is safe.
// The time from Enter to Leave is called a lease.
type SyncPoint interface {
	// Enter waits until the game allows access. gameRan reports that the game may have
	// run since the last Leave.
	Enter(ctx context.Context) (gameRan bool, err error)
	Leave()
}

// externalGame is the part of a world that exists only if the data and the main loop
// are a game's own.
type externalGame struct {
	w         *World
	syncPoint SyncPoint

	// accessible is set while the holder of the lock may touch the game's data.
	accessible bool
	// leased is set if that holder is a client, which came in through the sync point.
	leased bool

	// shadow is a copy of the tables that have history: all of them while a client steps,
	// and otherwise the recorded ones.
	shadow journal.Shadow
	// shadowedAt holds the tick at which each table last got its shadow.
	shadowedAt map[*column.Layout]int64
	// discovered is set if the game's components have been listed since the game last ran.
	discovered bool
	// compared is set if the shadow has been compared with the game since the game last ran.
	compared bool
	// ranUncompared is set if a system has run since then, and was not compared by itself.
	ranUncompared bool
	// readFailure is an error that a read of the game has met while no command was waiting for it. The
	// next command gets it, so that a fault in the game's glue does not go unnoticed.
	readFailure error

	frame frameState
	auto  autoRecording
	// request is the step or tick that a client is waiting for, or nil.
	request *stepRequest
}

// NewExternal returns a world over a game's own storage, and the hooks that the game's loop calls.
func NewExternal(b backend.External, syncPoint SyncPoint) (*World, FrameHooks) {
	w := New(DefaultOptions())
	w.store = journal.NewStore(b)
	g := &externalGame{w: w, syncPoint: syncPoint, shadow: journal.Shadow{}, shadowedAt: map[*column.Layout]int64{}}
	w.control = g
	return w, g
}

// hostedGame returns the game that calls this world's frame hooks, or nil if there is none.
func (w *World) hostedGame() *externalGame {
	g, _ := w.control.(*externalGame)
	return g
}

// invalidate notes that the game has run, and so may have changed anything.
func (g *externalGame) invalidate() {
	g.w.store.External.Invalidate()
	g.discovered = false
	g.compared = false
	g.w.version++
}

// enter takes the lock for a client, with access to the game's data. If it fails, the client holds
// the lock all the same, but without that access. gameRan is as for [SyncPoint].
func (g *externalGame) enter(ctx context.Context) (gameRan bool, err error) {
	gameRan, err = g.syncPoint.Enter(ctx)
	g.w.acquire()
	g.accessible = err == nil
	g.leased = err == nil
	if err != nil {
		return false, err
	}
	g.w.beginHold(ctx)
	if gameRan {
		g.invalidate()
	}
	return gameRan, nil
}

// beginLease is enter, followed by recording what the game has changed outside its systems.
func (g *externalGame) beginLease(ctx context.Context) error {
	if _, err := g.enter(ctx); err != nil {
		return err
	}

	g.endFrameIfOver()
	if IsBackground(ctx) {
		return g.discover(context.WithoutCancel(ctx))
	}
	g.reviewAutoRecording()
	if err := g.readFailure; err != nil {
		g.readFailure = nil
		return err
	}
	if g.autoDetail() == NoDetail {
		return g.catchUp(ctx, nil)
	}
	if err := g.discover(ctx); err != nil {
		return err
	}
	return g.catchUp(ctx, g.allTables())
}

// unlock releases the world's lock, and ends the lease if there is one.
func (g *externalGame) unlock() {
	leased := g.leased
	g.accessible = false
	g.leased = false
	g.w.release()
	if leased {
		g.syncPoint.Leave()
	}
}

// Yield implements [FrameHooks].
func (g *externalGame) Yield(ctx context.Context, fn func()) error {
	g.unlock()
	fn()
	return g.beginLease(ctx)
}
