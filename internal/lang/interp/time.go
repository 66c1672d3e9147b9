package interp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// How often wait looks at the world. Each look at a sampled game is a sample.
const (
	waitPoll        = 5 * time.Millisecond
	sampledWaitPoll = 100 * time.Millisecond
)

// afterTxLocked has fn run afterwards, with the lock held and no transaction open.
func (r *runner) afterTxLocked(fn func() error) error {
	return r.afterTx(func() error { return r.locked(fn) })
}

// advance takes the lock, pauses the world and calls fn to move time by at most a
// tick, showing what systems print. It reports whether the world stopped at a
// breakpoint. Script systems have a budget of their own, and the game's need none.
func (r *runner) advance(fn func() error) (stopped bool, err error) {
	err = r.session.locked(r.ctx, func() error {
		r.world.Pause(r.session.holder)
		stops := r.world.State().Stops
		r.interp.outputTo = r
		err := fn()
		r.interp.outputTo = nil
		if err != nil || r.world.State().Stops == stops {
			return err
		}
		stopped, r.interp.lastTickEnd = true, nil
		return r.view(r.reportStop)
	})
	return stopped, err
}

func (r *runner) reportStop() error {
	if stop := describeStop(r.env.Tx, r.world.State()); stop != nil {
		r.emit(*stop)
	} else {
		r.note("paused %s", r.position())
	}
	return nil
}

// position says where the world is in time.
func (r *runner) position() string {
	m := &r.env.Tx.Meta
	if m.Done == "" {
		return fmt.Sprintf("at tick %d", m.Tick)
	}
	return fmt.Sprintf("in tick %d, after %s", m.Tick+1, names.Quote(m.Done))
}

func pause(r *runner) error {
	r.world.Pause(r.session.holder)
	if r.interp.sampledBackend != "" {
		return r.syncPause("paused the game's virtual time; its systems still run each frame, with a time step of zero")
	}
	r.note("paused %s", r.position())
	return nil
}

func resume(r *runner) error {
	r.world.Resume()
	if r.interp.sampledBackend != "" {
		return r.syncPause("resumed the game's virtual time")
	}
	r.warnUnloaded()
	r.note("resumed %s", r.position())
	return nil
}

// syncPause has a sampled game follow a pause or a resumption, and then says so.
func (r *runner) syncPause(done string) error {
	err := r.world.SyncPause(r.ctx)
	if err == nil {
		r.note("%s", done)
	}
	return err
}

// noteSampled says what following means on a sampled game.
func (r *runner) noteSampled() {
	if r.interp.sampledBackend != "" {
		r.note("this is sampled: a tick here is one look at the game, which misses what comes and goes between two")
	}
}

// warnUnloaded names the Go systems that time passes by, in a world opened without its game.
func (r *runner) warnUnloaded() {
	var skipped []string
	for _, sys := range r.tx().Meta.Systems {
		if !sys.Native() && sys.Script == nil && !r.tx().Meta.Disabled[sys.Name] {
			skipped = append(skipped, names.Quote(sys.Name))
		}
	}
	if skipped != nil {
		r.warn("Go systems are not loaded, and do not run without the game: %s", strings.Join(skipped, ", "))
	}
}

func parseStep(p *parser) planner {
	var name *syntax.Name
	if t := p.Peek(); t.Kind == syntax.Number {
		p.Fail(t.Span, "step runs one system; for more, write repeat %s { step }, or use tick", t.Text())
	} else if !p.AtEnd() {
		name = new(p.Name("a system"))
	}
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			var system string
			if name == nil {
				r.warnUnloaded()
			} else if r.interp.sampledBackend != "" {
				system = name.Value // only the game knows its systems
			} else if sys, err := r.resolveSystem(*name); err == nil {
				system = sys.Name
			} else {
				return err
			}
			return r.afterTx(func() error { return r.step(system) })
		}, nil
	}
}

// step lets go of the lock between the ticks in which no system is due.
func (r *runner) step(system string) error {
	for {
		var e *journal.Entry
		stopped, err := r.advance(func() (err error) {
			if e, err = r.world.Step(r.ctx, system); e == nil || err != nil {
				return err
			}
			return r.view(func() error {
				r.emit(r.changes(runTitle(e), r.tx().Net(e), r.changeLimit()))
				return nil
			})
		})
		if e != nil || stopped || err != nil || system != "" {
			return err
		}
	}
}

// optionalExpr reads an expression unless the command ends.
func (p *parser) optionalExpr() *syntax.Expr {
	if p.AtEnd() {
		return nil
	}
	return p.Expr()
}

func parseTick(p *parser) planner {
	count := p.optionalExpr()
	return func(c *compiler) (plan, error) {
		return c.withCount(count, 1, func(n int64) error {
			c.runner.world.Pause(c.runner.session.holder)
			c.runner.warnUnloaded()
			return c.runner.afterTx(func() error { return c.runner.tick(n) })
		})
	}
}

// tick lets go of the lock between ticks, so that the game can draw.
func (r *runner) tick(n int64) (err error) {
	stopped := false
	for ; n > 0 && !stopped && err == nil; n-- {
		stopped, err = r.advance(func() error {
			err := r.world.FinishTick(r.ctx)
			r.interp.lastTickEnd = lastRun(r.world.History())
			return err
		})
	}
	if stopped || err != nil || r.summaryDepth > 0 {
		return err
	}
	return r.lockAndView(func() error { return pause(r) })
}

func parseWait(p *parser) planner {
	var limit journal.Interval
	if !p.AtEnd() {
		limit = p.interval()
	}
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			start := r.tx().Meta.Tick
			return r.afterTx(func() error { return r.wait(limit, start) })
		}, nil
	}
}

func (r *runner) wait(limit journal.Interval, startTick int64) error {
	poll := time.NewTicker(waitPoll)
	defer poll.Stop()
	if r.interp.sampledBackend != "" {
		poll.Reset(sampledWaitPoll)
	}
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
			case limit.Ticks > 0 && r.tx().Meta.Tick-startTick >= limit.Ticks, limit.Duration > 0 && time.Since(start) >= limit.Duration:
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

func parseBack(p *parser) planner {
	return parseTakeBack(p.optionalExpr(), func(h *journal.History, _ journal.Clock, n int64) (int, error) { return h.Runs(n) })
}

func parseRewind(p *parser) planner {
	return parseTakeBack(p.optionalExpr(), (*journal.History).Ticks)
}

// parseTakeBack plans back or rewind, which differ in how they find the first entry to take back.
func parseTakeBack(count *syntax.Expr, find func(*journal.History, journal.Clock, int64) (int, error)) planner {
	return func(c *compiler) (plan, error) {
		return c.withCount(count, 1, func(n int64) error {
			if n == 0 {
				return count.Errorf("want a number above 0")
			}
			return c.runner.afterTxLocked(func() error {
				var first int
				err := c.runner.view(func() (err error) {
					first, err = find(c.runner.world.History(), c.tx().Meta.Clock, n)
					return err
				})
				if err != nil {
					return err
				}
				return c.runner.takeBack(first)
			})
		})
	}
}

func (r *runner) takeBack(first int) error {
	runs, edits, partial := 0, 0, false
	entries := r.world.History().Entries()[first:]
	for _, e := range entries {
		partial = partial || e.Coverage != journal.CoversAll
		if e.IsRun() {
			runs++
		} else if e.Cause == journal.ByUser && len(e.Records) > 0 && e.Redefines() == "" {
			edits++
		}
	}
	what := names.Count(runs, "system run")
	if runs == 1 && entries[0].IsRun() {
		what = runTitle(entries[0])
	}
	if edits > 0 {
		what += " and " + names.Count(edits, "edit")
	}
	if _, err := r.world.Revert(r.ctx, first); err != nil {
		return err
	}
	r.world.Pause(r.session.holder)
	return r.view(func() error {
		r.note("took back %s; paused %s", what, r.position())
		if r.interp.external {
			r.note("only component data went back; whatever else the game keeps stays as it is")
		}
		if partial {
			r.warn("the game ran freely, so only the components that were being recorded went back")
		}
		return nil
	})
}
