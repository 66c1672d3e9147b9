package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// stepTimeout is how long a client waits for an external game to reach a system.
const stepTimeout = 3 * time.Second

// stepRequest asks a paused external game to run one system, or to finish a tick.
// The game acts on it when its loop next calls the frame hooks.
type stepRequest struct {
	initiator trigger
	// system is the one to run out of turn, or "".
	system string
	// tick and stopCount are the world's, when the request was made.
	tick      int64
	stopCount uint64

	// wakeups tells the client that the request has ended, or is about to.
	wakeups chan struct{}
	entry   *journal.Entry
	err     error
}

// wakeClient has the client ask for a lease. A tick completes only when the next frame begins, so
// the client is woken just before that, in order not to miss that frame's sync point.
func (r *stepRequest) wakeClient() {
	select {
	case r.wakeups <- struct{}{}:
	default:
	}
}

// timeMoves reports whether systems may take their turns.
func (g *externalGame) timeMoves() bool {
	return !g.w.Paused() || (g.request != nil && g.request.system == "")
}

// awaitsNamedSystem reports whether a client is waiting for one system to run out of turn.
func (g *externalGame) awaitsNamedSystem() bool { return g.request != nil && g.request.system != "" }

func (g *externalGame) trigger() trigger {
	if g.request == nil {
		return byGameLoop
	}
	return g.request.initiator
}

// checkRequest ends the client's request if it has been carried out, has failed or has met a
// breakpoint. entry and err are those of the run that has just ended, if there was one.
func (g *externalGame) checkRequest(entry *journal.Entry, err error) {
	request := g.request
	if request == nil {
		return
	}
	stopped := g.w.stopCount != request.stopCount
	stepped := request.initiator == byStepCommand && entry != nil
	ticked := request.initiator == byTickCommand && g.w.store.Meta.Tick != request.tick
	if err != nil || stopped || stepped || ticked {
		g.request = nil
		request.entry = entry
		request.err = err
		request.wakeClient()
	}
}

// requestStep releases the lock until the game has carried out a request. A request that
// times out is withdrawn, so that nothing runs later by surprise.
func (g *externalGame) requestStep(ctx context.Context, initiator trigger, system string) (*journal.Entry, error) {
	w := g.w
	if err := g.awaitFrameEnd(ctx); err != nil {
		return nil, err
	}
	if g.request != nil {
		return nil, errors.New("another client is stepping the game")
	}
	if held := g.frame.held; held != "" && system != "" && g.frame.mustHold() {
		return nil, fmt.Errorf("the game is waiting inside its frame, before %s; finish the tick, and then step %s",
			names.Quote(held), names.Quote(system))
	}
	request := &stepRequest{
		initiator: initiator,
		system:    system,
		tick:      w.store.Meta.Tick,
		stopCount: w.stopCount,
		wakeups:   make(chan struct{}, 1),
	}
	g.request = request
	w.stop = nil
	for g.request == request {
		if err := g.awaitRequest(ctx, request); err != nil {
			return nil, err
		}
	}
	return request.entry, cmp.Or(request.err, g.awaitFrameEnd(ctx))
}

// awaitFrameEnd waits briefly for a paused game to show whether its tick is over. A client that
// takes the game's own mutex can come in between the last system and the next frame.
func (g *externalGame) awaitFrameEnd(ctx context.Context) error {
	const (
		interval = 5 * time.Millisecond
		attempts = 40
	)
	for i := 0; i < attempts && g.frame.mayBeOver(); i++ {
		if err := g.Yield(ctx, func() { time.Sleep(interval) }); err != nil {
			return err
		}
	}
	return nil
}

// awaitRequest releases the lock until the client is woken, and then takes a new lease.
func (g *externalGame) awaitRequest(ctx context.Context, request *stepRequest) error {
	g.unlock()
	woken := false
	select {
	case <-request.wakeups:
		woken = true
	case <-ctx.Done():
	case <-time.After(stepTimeout):
	}

	g.w.acquire()
	if !woken && g.request == request {
		g.request = nil
		return cmp.Or(context.Cause(ctx), g.stepTimeoutError(request.system))
	}
	g.w.release()
	err := g.beginLease(ctx)
	if err == nil {
		return nil
	}
	if g.request == request {
		g.request = nil
	}
	return errors.Join(request.err, fmt.Errorf("time has moved, but then %w", err))
}

func (g *externalGame) stepTimeoutError(system string) error {
	awaited := "a system"
	switch {
	case g.frame.current.sys != nil:
		awaited = "the end of system " + names.Quote(g.frame.current.sys.Name)
	case system != "":
		return fmt.Errorf("the game has not come to system %s for %s; its frame may not call that system at present",
			names.Quote(system), stepTimeout)
	}
	return fmt.Errorf("the game has not come to %s for %s", awaited, stepTimeout)
}
