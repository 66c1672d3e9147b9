package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the commands that stop time and move it forward: pause, resume, step, tick and wait.

// These constants set how often wait looks at the world. Each look at a sampled game costs a sample.
const (
	waitPoll        = 5 * time.Millisecond
	sampledWaitPoll = 100 * time.Millisecond
)

func pause(r *runner) error {
	r.world.Pause(r.session.holder)
	if err := r.world.SyncPause(r.ctx); err != nil {
		return err
	}
	if reason := r.lacks(capability.StopSystems); reason != "" {
		r.note("paused %s; %s", r.world.State().PausedClock, reason)
		return nil
	}
	r.note("paused %s", r.position())
	return nil
}

func resume(r *runner) error {
	r.world.Resume()
	if err := r.world.SyncPause(r.ctx); err != nil {
		return err
	}
	if !r.can(capability.StopSystems) {
		r.note("resumed %s", r.world.State().PausedClock)
		return nil
	}
	r.warnUnloaded()
	r.note("resumed %s", r.position())
	return nil
}

// parseStep reads "step [NAME]".
func parseStep(p *parser) checker {
	if t := p.Peek(); t.Kind == syntax.Number {
		p.Fail(t.Span, "step runs one system; for more, write repeat %s { step }, or use tick", t.Text())
	}
	if p.AtEnd() {
		return fixedChecker(func(r *runner) error {
			r.warnUnloaded()
			return r.afterTx(func() error { return r.step("") })
		})
	}
	name := p.Name("a system")
	return fixedChecker(func(r *runner) error {
		if err := r.world.Capabilities().Require(capability.StepByName); err != nil {
			return err
		}
		system := name.Value
		if r.can(capability.ExactHistory) { // A sampled game has its own names for what it can step.
			sys, err := r.resolveSystem(name)
			if err != nil {
				return err
			}
			system = sys.Name
		}
		return r.afterTx(func() error { return r.step(system) })
	})
}

// step runs the named system, or with "" the next one that is due, and emits its changes.
// It releases the lock between ticks in which no system is due.
func (r *runner) step(system string) error {
	for {
		var entry *journal.Entry
		stopped, err := r.advance(func() (err error) {
			earlier := lastSystemEntry(r.world.History())
			entry, err = r.world.Step(r.ctx, system)
			if err != nil {
				return err
			}
			return r.view(func() error {
				r.emitStep(entry, earlier)
				return nil
			})
		})
		if entry != nil || stopped || err != nil || system != "" {
			return err
		}
	}
}

// lastSystemEntry returns the newest entry of history that a system made, or nil.
func lastSystemEntry(history *journal.History) *journal.Entry {
	for _, entry := range slices.Backward(history.Entries()) {
		if entry.IsSystem() {
			return entry
		}
	}
	return nil
}

// emitStep emits the changes of a step's run, which may be nil, and of the commands that an engine
// applied during the step. earlier is what lastSystemEntry returned before the step.
func (r *runner) emitStep(run, earlier *journal.Entry) {
	history := r.world.History()
	entries := history.Entries()
	start := len(entries)
	for start > 0 && entries[start-1] != earlier {
		start--
	}
	if run != nil && !slices.Contains(entries[start:], run) { // History is off, or too small for it.
		r.emit(r.changes(runTitle(run), r.tx().Net(run), r.changeLimit()))
	}
	for i := start; i < len(entries); i++ {
		switch entry := entries[i]; {
		case entry == run && i == len(entries)-1:
			r.emit(r.changes(runTitle(run), r.tx().Net(run), r.changeLimit()))
		case entry == run || entry.Role == journal.AsCommands:
			r.emit(r.changes(runTitle(entry), history.Net(r.tx(), i, i+1), r.changeLimit()))
		}
	}
}

// parseTick reads "tick [N]".
func parseTick(p *parser) checker {
	count := p.optionalExpr()
	return func(c *compiler) (executor, error) {
		r := c.runner
		return c.withCount(count, 1, func(n int64) error {
			r.world.Pause(r.session.holder)
			r.warnUnloaded()
			return r.afterTx(func() error { return r.tick(n) })
		})
	}
}

// tick finishes n ticks, unless a breakpoint stops the world first.
// It releases the lock between ticks, so that the game can draw.
func (r *runner) tick(n int64) error {
	for done := range n {
		stopped, err := r.advance(func() error {
			err := r.world.FinishTick(r.ctx)
			r.interp.lastTickEnd = lastRun(r.world.History())
			return err
		})
		if errors.Is(err, core.ErrEnded) && done > 0 {
			r.warn("the recording ended after %s", names.Count(done, "tick"))
			break
		}
		if stopped || err != nil {
			return err
		}
	}
	if r.summaryDepth > 0 {
		return nil // A loop does not report each of its pauses.
	}
	return r.lockAndView(func() error { return pause(r) })
}

// advance takes the lock, pauses the world and calls move, which moves time by at most one tick.
// What systems print meanwhile joins the results. It reports whether a breakpoint stopped the world.
//
// The client's budget does not apply: script systems have their own, and the game's need none.
func (r *runner) advance(move func() error) (stopped bool, err error) {
	err = r.session.locked(r.ctx, func() error {
		r.world.Pause(r.session.holder)
		stopsBefore := r.world.State().Stops
		r.interp.outputTo = r
		err := move()
		r.interp.outputTo = nil
		if err != nil || r.world.State().Stops == stopsBefore {
			return err
		}
		stopped = true
		r.interp.lastTickEnd = nil
		return r.view(r.reportStop)
	})
	return stopped, err
}

// parseWait reads "wait [DURATION]".
func parseWait(p *parser) checker {
	var limit journal.Interval
	if !p.AtEnd() {
		limit = p.interval()
	}
	return fixedChecker(func(r *runner) error {
		startTick := r.tx().Meta.Tick
		return r.afterTx(func() error { return r.wait(limit, startTick) })
	})
}

// wait polls the world until it pauses. It fails if that takes longer than a limit that is not zero.
func (r *runner) wait(limit journal.Interval, startTick int64) error {
	poll := time.NewTicker(waitPoll)
	defer poll.Stop()
	if !r.can(capability.ExactHistory) {
		poll.Reset(sampledWaitPoll)
	}
	defer func(outer context.Context) { r.ctx = outer }(r.ctx)
	r.ctx = core.Polling(r.ctx)
	start := time.Now()
	for {
		paused := false
		err := r.lockAndView(func() error {
			state := r.world.State()
			paused = state.Paused
			switch {
			case paused && state.Stop != nil && state.Stop.Err != nil:
				return state.Stop.Err
			case paused:
				return r.reportStop()
			case limit.Ticks > 0 && r.tx().Meta.Tick-startTick >= limit.Ticks,
				limit.Duration > 0 && time.Since(start) >= limit.Duration:
				return fmt.Errorf("the world did not pause within %s", limit)
			}
			return nil
		})
		if paused || err != nil {
			return err
		}
		select {
		case <-r.ctx.Done():
			return context.Cause(r.ctx)
		case <-poll.C:
		}
	}
}

// reportStop emits why the world stopped or, if it was simply paused, where.
func (r *runner) reportStop() error {
	if stop := describeStop(r.tx(), r.world.State()); stop != nil {
		r.emit(*stop)
	} else {
		r.note("paused %s", r.position())
	}
	return nil
}

// describeStop returns why the world paused by itself, or nil if it did not.
func describeStop(tx *journal.Tx, state core.State) *message.Stop {
	if state.Stop == nil {
		return nil
	}
	return &message.Stop{
		Serial:  state.Stops,
		Break:   state.Stop.Break,
		System:  state.Stop.System,
		Entity:  refOrZero(tx, state.Stop.Entity),
		Message: state.Stop.Message,
	}
}

// position describes where the world is in time, such as "at tick 3".
func (r *runner) position() string {
	meta := &r.tx().Meta
	if meta.LastSystem == "" {
		return fmt.Sprintf("at tick %d", meta.Tick)
	}
	return fmt.Sprintf("in tick %d, after %s", meta.Tick+1, names.Quote(cmp.Or(meta.LastCall, meta.LastSystem)))
}

// noteSampled tells the user of a sampled game that changes between two samples are missed.
func (r *runner) noteSampled() {
	if reason := r.lacks(capability.ExactHistory); reason != "" {
		r.note("this is sampled: %s", reason)
	}
}

// warnUnloaded warns of the Go systems that cannot run, because the world was opened without its game.
func (r *runner) warnUnloaded() {
	meta := &r.tx().Meta
	var skipped []string
	for _, sys := range meta.Systems {
		if !sys.Native() && sys.Script == nil && !sys.Builtin && !meta.Disabled[sys.Name] {
			skipped = append(skipped, names.Quote(sys.Name))
		}
	}
	if skipped != nil {
		r.warn("Go systems are not loaded, and do not run without the game: %s", strings.Join(skipped, ", "))
	}
}
