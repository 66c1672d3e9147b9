package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Run implements [engine.Stepper]. It returns nil if the game hangs up, and the next Pull waits for it.
func (s *Session) Run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	err := s.ready()
	if err == nil {
		err = s.check(s.run(ctx, plan, yield))
	}
	if errors.Is(err, errReloading) {
		return nil
	}
	return err
}

func (s *Session) run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	c := s.conn
	if err := c.send(s.runRequest(plan)); err != nil {
		return err
	}
	for more := true; more; {
		select {
		case <-ctx.Done():
			more = false
		case r, ok := <-c.replies:
			if !ok {
				return c.err
			}
			wanted, err := s.deliver(r, plan, yield)
			more = wanted && ctx.Err() == nil
			if err == nil && more && r.Waiting {
				err = c.send(&request{Type: "continue"})
			}
			if err != nil {
				return err
			}
		}
	}
	return s.hold(plan, yield)
}

func (s *Session) runRequest(plan engine.Plan) *request {
	r := &request{
		Type:     "run",
		Watch:    watchOf(plan.Watch),
		Lockstep: plan.Lockstep,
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

// hold stops the game, and yields what it has run in the meantime.
func (s *Session) hold(plan engine.Plan, yield func(*engine.Delta) bool) error {
	if err := s.conn.send(&request{Type: "hold"}); err != nil {
		return err
	}
	for {
		r, err := s.conn.receive(replyTimeout)
		if err != nil || r.Type == "held" {
			return err
		}
		if _, err := s.deliver(r, plan, yield); err != nil {
			return err
		}
	}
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
