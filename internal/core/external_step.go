package core

import (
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

	// done is closed once entry and err are set.
	done  chan struct{}
	entry *journal.Entry
	err   error
}

// timeMoves reports whether systems may take their turns.
func (g *externalGame) timeMoves() bool {
	return !g.w.Paused() || (g.request != nil && g.request.system == "")
}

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
		close(request.done)
	}
}

// requestStep releases the lock until the game has carried out a request. A request that
// times out is withdrawn, so that nothing runs later by surprise.
func (g *externalGame) requestStep(ctx context.Context, initiator trigger, system string) (*journal.Entry, error) {
	w := g.w
	if g.request != nil {
		return nil, errors.New("another client is stepping the game")
	}
	request := &stepRequest{
		initiator: initiator,
		system:    system,
		tick:      w.store.Meta.Tick,
		stopCount: w.stopCount,
		done:      make(chan struct{}),
	}
	g.request = request
	w.stop = nil
	g.unlock()

	select {
	case <-request.done:
	case <-ctx.Done():
	case <-time.After(stepTimeout):
	}

	w.acquire()
	if g.request == request {
		g.request = nil
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		return nil, g.stepTimeoutError(system)
	}
	w.release()
	if err := g.beginLease(ctx); err != nil {
		return nil, errors.Join(request.err, fmt.Errorf("time has moved, but then %w", err))
	}
	return request.entry, request.err
}

func (g *externalGame) stepTimeoutError(system string) error {
	awaited := "a system"
	switch {
	case g.frame.current.sys != nil:
		awaited = "the end of system " + names.Quote(g.frame.current.sys.Name)
	case system != "":
		awaited = "system " + names.Quote(system)
	}
	return fmt.Errorf("the game has not come to %s for %s", awaited, stepTimeout)
}
