package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// minMessageCharge is the least that one message takes of the time in which an agent must hold its game.
// It bounds the number of events that may come first.
const minMessageCharge = time.Millisecond

// gameState is what the agent was last told about time.
type gameState uint8

const (
	// held means that no system runs, for a short while.
	held gameState = iota
	// paused means that no system runs until a user says so.
	paused
	// loose means that the game runs on, and that the agent keeps its events for the next Run.
	loose
)

// Run implements [engine.Stepper]. It returns nil if the game hangs up, and the next Pull waits for it.
func (s *Session) Run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	err := s.ready()
	if err == nil {
		err = s.check(s.run(ctx, plan, yield))
	}
	switch {
	case errors.Is(err, errReloading):
		return nil
	case err == nil && s.state == loose:
		return engine.ErrStillRunning
	}
	return err
}

func (s *Session) run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	c := s.conn
	if s.state == loose && ctx.Err() != nil {
		return s.hold(stateAfter(ctx), plan, yield)
	}
	if err := c.send(s.runRequest(plan)); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return s.hold(stateAfter(ctx), plan, yield)
		case r, ok := <-c.replies:
			if !ok {
				return c.err
			}
			if r.Type == "refused" {
				return cmp.Or(s.hold(held, plan, yield), error(engine.RefusedError{Reason: errors.New(r.Error)}))
			}
			more, err := s.deliver(r, plan, yield)
			if err != nil {
				return err
			}
			if !more {
				return s.hold(held, plan, yield)
			}
			if r.Waiting {
				if err := c.send(&request{Type: "continue"}); err != nil {
					return err
				}
			}
		}
	}
}

// stateAfter returns how to hold a game whose run was cancelled.
func stateAfter(ctx context.Context) gameState {
	if errors.Is(context.Cause(ctx), engine.ErrBackgroundRead) {
		return loose
	}
	return held
}

// NotePause implements [engine.QueueingStepper].
func (s *Session) NotePause() {
	if s.state == held && s.ready() == nil {
		s.state = paused
		_, _ = s.ask(&request{Type: "hold", Paused: true}, "held") // The next request reports a broken connection.
	}
}

func (s *Session) runRequest(plan engine.Plan) *request {
	r := &request{
		Type:     "run",
		Watch:    s.watchOf(plan.Watch),
		Lockstep: plan.Lockstep,
		Guard:    s.guard(plan.Guard),
		Replay:   !plan.Free,
		System:   plan.System,
	}
	for name, disabled := range plan.Disabled {
		if disabled {
			r.Disabled = append(r.Disabled, name)
		}
	}
	slices.Sort(r.Disabled)
	if from := plan.From; from != nil {
		r.From = &position{TicksBack: max(s.tick-from.Tick, 0), After: from.LastSystem}
		s.tick = from.Tick
		s.lastSystem = from.LastSystem
	}
	return r
}

// hold puts the game in a state, and yields what it has run in the meantime.
func (s *Session) hold(state gameState, plan engine.Plan, yield func(*engine.Delta) bool) error {
	s.state = state
	if err := s.conn.send(&request{Type: "hold", Loose: state == loose}); err != nil {
		return err
	}
	more := true
	for left := replyTimeout; left > 0; {
		start := time.Now()
		r, err := s.conn.receive(left)
		left -= max(time.Since(start), minMessageCharge)
		switch {
		case err != nil:
			return err
		case r.Type == "held" && state == loose && !more:
			return s.hold(held, plan, yield)
		case r.Type == "held":
			return nil
		case r.Type != "refused":
			wanted, err := s.deliver(r, plan, yield)
			if err != nil {
				return err
			}
			more = more && wanted
		}
	}
	return errors.New("the agent goes on sending events, although it was asked to hold the game")
}

// deliver yields every event of a message, and reports whether yield wanted more after each.
func (s *Session) deliver(r *reply, plan engine.Plan, yield func(*engine.Delta) bool) (more bool, err error) {
	if err := r.expect("events"); err != nil {
		return false, err
	}
	more = true
	for i := range r.Events {
		e := &r.Events[i]
		d, err := s.report(&e.Changes, s.advance(e, plan))
		if err != nil {
			return false, err
		}
		d.DT = e.DT
		d.Took = time.Duration(e.Seconds * float64(time.Second))
		more = yield(&d) && more
	}
	return more, nil
}

// advance moves the session's clock past an event, and returns the event's author.
func (s *Session) advance(e *event, plan engine.Plan) journal.Author {
	switch {
	case e.System == "" && !e.EndsTick:
		return journal.Author{Cause: journal.ByGame}
	case plan.System != "":
		return journal.Author{Cause: journal.ByStep, Name: e.System}
	case e.EndsTick:
		s.tick++
		s.lastSystem = ""
	default:
		s.lastSystem = e.System
	}
	return journal.Author{Cause: journal.ByTick, Name: e.System}
}
