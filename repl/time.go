package repl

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

// directing has fn run afterwards, with the lock held and no transaction open.
func (r *runner) directing(fn func() error) error {
	return r.afterwards(func() error { return r.locked(fn) })
}

// moving takes the lock, pauses the world and calls fn to move time by at most a
// tick, showing what systems print. It reports whether the world stopped at a
// breakpoint. Script systems have a budget of their own, and the game's need none.
func (r *runner) moving(fn func() error) (stopped bool, err error) {
	err = r.session.locked(r.ctx, func() error {
		r.control.Pause(r.session.holder)
		stops := r.control.State().Stops
		r.audience = r
		err := fn()
		r.audience = nil
		if err != nil || r.control.State().Stops == stops {
			return err
		}
		stopped, r.ticked = true, nil
		return r.view(r.reportStop)
	})
	return stopped, err
}

func (r *runner) reportStop() error {
	if stop := describeStop(r.env.Tx, r.control.State()); stop != nil {
		r.emit(*stop)
	} else {
		r.note("paused %s", r.moment())
	}
	return nil
}

// moment says where the world is in time.
func (r *runner) moment() string {
	m := &r.env.Tx.Meta
	if m.Done == "" {
		return fmt.Sprintf("at tick %d", m.Tick)
	}
	return fmt.Sprintf("in tick %d, after %s", m.Tick+1, names.Quote(m.Done))
}

func pause(c *compiler) error {
	c.control.Pause(c.session.holder)
	if c.sampled != "" {
		return c.settle("paused the game's virtual time; its systems still run each frame, with a time step of zero")
	}
	c.note("paused %s", c.moment())
	return nil
}

func resume(c *compiler) error {
	c.control.Resume()
	if c.sampled != "" {
		return c.settle("resumed the game's virtual time")
	}
	c.warnUnloaded()
	c.note("resumed %s", c.moment())
	return nil
}

// settle has a sampled game follow a pause or a resumption, and then says so.
func (c *compiler) settle(done string) error {
	err := c.control.SyncPause(c.ctx)
	if err == nil {
		c.note("%s", done)
	}
	return err
}

// noteSampled says what following means on a sampled game.
func (c *compiler) noteSampled() {
	if c.sampled != "" {
		c.note("this is sampled: a tick here is one look at the game, which misses what comes and goes between two")
	}
}

// warnUnloaded names the Go systems that time passes by, in a world opened without its game.
func (c *compiler) warnUnloaded() {
	var skipped []string
	for _, sys := range c.tx().Meta.Systems {
		if !sys.Native() && sys.Script == nil && !c.tx().Meta.Disabled[sys.Name] {
			skipped = append(skipped, names.Quote(sys.Name))
		}
	}
	if skipped != nil {
		c.warn("Go systems are not loaded, and do not run without the game: %s", strings.Join(skipped, ", "))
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
		return func() error {
			var system string
			if name == nil {
				c.warnUnloaded()
			} else if c.sampled != "" {
				system = name.Value // only the game knows its systems
			} else if sys, err := c.system(*name); err == nil {
				system = sys.Name
			} else {
				return err
			}
			return c.afterwards(func() error { return c.step(system) })
		}, nil
	}
}

// step lets go of the lock between the ticks in which no system is due.
func (c *compiler) step(system string) error {
	for {
		var e *journal.Entry
		stopped, err := c.moving(func() (err error) {
			if e, err = c.control.Step(c.ctx, system); e == nil || err != nil {
				return err
			}
			return c.view(func() error {
				c.emit(c.changes(runTitle(e), c.tx().Net(e), c.changeLimit()))
				return nil
			})
		})
		if e != nil || stopped || err != nil || system != "" {
			return err
		}
	}
}

// maybeExpr reads an expression unless the command ends.
func (p *parser) maybeExpr() *syntax.Expr {
	if p.AtEnd() {
		return nil
	}
	return p.Expr()
}

func parseTick(p *parser) planner {
	count := p.maybeExpr()
	return func(c *compiler) (plan, error) {
		return c.counted(count, 1, func(n int64) error {
			c.control.Pause(c.session.holder)
			c.warnUnloaded()
			return c.afterwards(func() error { return c.tick(n) })
		})
	}
}

// tick lets go of the lock between ticks, so that the game can draw.
func (c *compiler) tick(n int64) (err error) {
	stopped := false
	for ; n > 0 && !stopped && err == nil; n-- {
		stopped, err = c.moving(func() error {
			err := c.control.FinishTick(c.ctx)
			c.ticked = lastRun(c.control.History())
			return err
		})
	}
	if stopped || err != nil || c.quiet > 0 {
		return err
	}
	return c.look(func() error { return pause(c) })
}

func parseWait(p *parser) planner {
	var limit journal.Interval
	if !p.AtEnd() {
		limit = p.interval()
	}
	return func(c *compiler) (plan, error) {
		return func() error {
			start := c.tx().Meta.Tick
			return c.afterwards(func() error { return c.wait(limit, start) })
		}, nil
	}
}

func (c *compiler) wait(limit journal.Interval, startTick int64) error {
	poll := time.NewTicker(waitPoll)
	defer poll.Stop()
	if c.sampled != "" {
		poll.Reset(sampledWaitPoll)
	}
	start := time.Now()
	for {
		paused := false
		err := c.look(func() error {
			state := c.control.State()
			paused = state.Paused
			switch {
			case paused && state.Stop != nil && state.Stop.Err != nil:
				return state.Stop.Err
			case paused:
				return c.reportStop()
			case limit.Ticks > 0 && c.tx().Meta.Tick-startTick >= limit.Ticks, limit.Duration > 0 && time.Since(start) >= limit.Duration:
				return fmt.Errorf("the world did not pause within %s", limit)
			}
			return nil
		})
		if paused || err != nil {
			return err
		}
		select {
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		case <-poll.C:
		}
	}
}

func parseBack(p *parser) planner {
	return parseTakeBack(p.maybeExpr(), func(h *journal.History, _ journal.Clock, n int64) (int, error) { return h.Runs(n) })
}

func parseRewind(p *parser) planner {
	return parseTakeBack(p.maybeExpr(), (*journal.History).Ticks)
}

// parseTakeBack plans back or rewind, which differ in how they find the first entry to take back.
func parseTakeBack(count *syntax.Expr, find func(*journal.History, journal.Clock, int64) (int, error)) planner {
	return func(c *compiler) (plan, error) {
		return c.counted(count, 1, func(n int64) error {
			if n == 0 {
				return count.Errorf("want a number above 0")
			}
			return c.directing(func() error {
				var first int
				err := c.view(func() (err error) {
					first, err = find(c.control.History(), c.tx().Meta.Clock, n)
					return err
				})
				if err != nil {
					return err
				}
				return c.takeBack(first)
			})
		})
	}
}

func (c *compiler) takeBack(first int) error {
	runs, edits, partial := 0, 0, false
	entries := c.control.History().Entries()[first:]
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
	if _, err := c.control.Revert(c.ctx, first); err != nil {
		return err
	}
	c.control.Pause(c.session.holder)
	return c.view(func() error {
		c.note("took back %s; paused %s", what, c.moment())
		if c.foreign {
			c.note("only component data went back; whatever else the game keeps stays as it is")
		}
		if partial {
			c.warn("the game ran freely, so only the components that were being recorded went back")
		}
		return nil
	})
}
