package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// breakpoint is a break before, which has a system; a break on, which has a
// path; or else a break when.
type breakpoint struct {
	observer
	hits int64

	system string
	path   *query.Path
	cond   *query.Program
	// matched is the entities for which a break when held last time, in order.
	// The nil entity stands for the world.
	matched []schema.Entity
}

// hit is what a breakpoint found.
type hit struct {
	entity schema.Entity
	detail string
	more   int // other entities
}

func parseBreak(p *parser) planner {
	start := p.Peek()
	var system syntax.Name
	var path, cond *syntax.Expr
	switch {
	case p.Accept("when"):
		cond = p.Expr()
	case p.Accept("on"):
		path, cond = p.Expr(), p.optionalClause("where")
	case p.Accept("before"):
		system = p.Name("a system")
	default:
		p.Want("when, on or before")
	}
	text := p.Since(start.Span).Text()
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			b := &breakpoint{}
			b.observer = r.newObserver(text, func(c *compiler) error { return b.compileWith(c, path, cond) })
			if system.Src != nil {
				sys, err := r.resolveSystem(system)
				if err != nil {
					return err
				}
				b.system = sys.Name
			} else if _, err := b.check(r.ctx, r.tx(), &journal.Entry{}); err != nil {
				return err
			}
			if err := admitObserver(r, "breakpoint", &b.observer, r.interp.breaks); err != nil {
				return err
			}
			r.interp.lastBreak++
			b.number, r.interp.breaks = r.interp.lastBreak, append(slices.Clip(r.interp.breaks), b)
			r.note("breakpoint %d: %s", b.number, b.text)
			r.noteSampled()
			if len(b.matched) > 0 {
				r.warn("it is true already, and stops only where it becomes true anew")
			}
			return nil
		}, nil
	}
}

func (b *breakpoint) compileWith(c *compiler, path, cond *syntax.Expr) (err error) {
	if path != nil {
		if b.path, err = c.observedPath(path); err != nil {
			return err
		}
		c.ReadsAny = c.ReadsAny || b.path.Home == nil
		b.bind(c, nil, nil)
	}
	b.cond, err = c.where(cond)
	return err
}

func (b *breakpoint) bind(c *compiler, before, after any) {
	epoch := c.tx().Epoch()
	c.env.Scope.Let("old", query.Var{Value: before, Type: b.path.Type, Epoch: epoch})
	c.env.Scope.Let("new", query.Var{Value: after, Type: b.path.Type, Epoch: epoch})
	c.env.Forget()
}

// check returns the hit that e makes, if any.
func (b *breakpoint) check(ctx context.Context, tx *journal.Tx, e *journal.Entry) (found *hit, err error) {
	if b.system != "" || !b.affectedBy(e) {
		return nil, nil
	}
	err = b.evaluate(ctx, tx, func(c *compiler) (err error) {
		if b.path != nil {
			found, err = b.checkWrites(c, e)
		} else {
			found, err = b.checkCondition(c)
		}
		return err
	})
	return found, err
}

func (b *breakpoint) checkCondition(c *compiler) (*hit, error) {
	var matched, fresh []schema.Entity
	visit := func(e schema.Entity) error {
		if _, already := slices.BinarySearch(b.matched, e); !already {
			fresh = append(fresh, e)
		}
		matched = append(matched, e)
		return nil
	}
	var err error
	if b.cond.ReadsSelf() {
		err = c.env.Each(b.cond, visit)
	} else if ok, failure := b.cond.Holds(); ok {
		err = visit(0)
	} else {
		err = failure
	}
	b.matched = matched
	if err != nil || fresh == nil {
		return nil, err
	}
	found := &hit{entity: fresh[0], more: len(fresh) - 1}
	if found.entity != 0 {
		found.detail = c.tx().Label(found.entity)
	}
	return found, nil
}

func (b *breakpoint) checkWrites(c *compiler, e *journal.Entry) (*hit, error) {
	c.env.SetSelf(0)
	place, err := resolveObserved(b.path)
	if _, absent := errors.AsType[query.Absent](err); absent {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var first *hit
	for p := range e.Patches() {
		t := c.tx().Table(p.Old.Layout.Name)
		if t == nil || t.Layout != p.Old.Layout || (place.Table != nil && t != place.Table) {
			continue
		}
		for slot := range p.Rows.Slots() {
			entity := column.EntityAt(p.Old.N, slot)
			if (b.path.Own && !e.Spawned(entity)) || (!b.path.Own && entity == place.Entity) {
				switch found, err := b.checkWrite(c, place, t, entity, p.Old.Get(slot, column.Whole)); {
				case err != nil:
					return first, err
				case first == nil:
					first = found
				case found != nil && entity != first.entity:
					first.more++
				}
			}
		}
	}
	return first, nil
}

func (b *breakpoint) checkWrite(c *compiler, place query.Place, t *journal.Table, e schema.Entity, old any) (*hit, error) {
	place.Table, place.Entity = t, e
	before, after := place.In(old), place.In(c.tx().Get(t, e, column.Whole))
	if schema.Equal(before, after) {
		return nil, nil
	}
	if b.cond != nil {
		b.bind(c, before, after)
		c.env.SetSelf(e)
		if ok, err := b.cond.Holds(); !ok {
			return nil, err
		}
	}
	found := &hit{entity: e}
	value.Diff(place.String(), before, after, func(path string, a, z any) {
		if found.detail == "" {
			found.detail = fmt.Sprintf("%s %s -> %s", path, schema.Brief(c.env.Export(a)), schema.Brief(c.env.Export(z)))
		}
	})
	return found, nil
}

// stop counts a hit, and adds it to the stop of any earlier breakpoint.
func (b *breakpoint) stop(earlier *core.Stop, system string, found hit, when string) *core.Stop {
	b.hits++
	message := fmt.Sprintf("breakpoint %d (%s) %s", b.number, b.text, when)
	if found.detail != "" {
		message += ": " + found.detail
	}
	if found.more > 0 {
		message += fmt.Sprintf(" and %d more", found.more)
	}
	if earlier != nil {
		earlier.Message += "; " + message
		return earlier
	}
	return &core.Stop{Holder: b.holder(), Break: b.number, System: system, Entity: found.entity, Message: message}
}

// HasBreakpoints implements [core.Debugger].
func (in *interpreter) HasBreakpoints() bool { return len(in.breaks) > 0 }

// Before implements [core.Debugger].
func (in *interpreter) Before(sys *journal.System, tick int64) (stop *core.Stop) {
	for _, b := range in.breaks {
		if b.system == sys.Name {
			stop = b.stop(stop, sys.Name, hit{}, fmt.Sprintf("in tick %d", tick))
		}
	}
	return stop
}

// After implements [core.Debugger]. Every breakpoint sees every entry, to know
// what is true already, but a user's own doing stops nothing.
func (in *interpreter) After(tx *journal.Tx, e *journal.Entry) (stop *core.Stop) {
	in.sampleWatches(tx, e)
	if len(in.breaks) == 0 {
		return nil
	}
	ctx, cancel := observerContext(tx.Context(), in.budget)
	defer cancel()
	mayStop := e.Cause == journal.ByTick || e.Cause == journal.ByStep || (e.Cause == journal.ByGame && !in.world.Paused())
	for _, b := range in.breaks {
		wasSound := b.err == nil
		found, err := b.check(ctx, tx, e)
		if err != nil && wasSound && found == nil {
			found = &hit{detail: "it cannot be checked: " + errorMessage(err)}
		}
		if found != nil && mayStop {
			stop = b.stop(stop, e.Name, *found, occasion(e))
		}
	}
	return stop
}

func occasion(e *journal.Entry) string {
	switch {
	case e.Cause == journal.ByGame:
		return fmt.Sprintf("after the game's own write at tick %d", e.Tick())
	case e.Name == "":
		return fmt.Sprintf("at tick %d", e.Tick())
	}
	return "after " + runTitle(e)
}

func listBreaks(r *runner) protocol.Rows {
	rows := protocol.Rows{Columns: []string{"break", "stops", "hits", "state"}}
	for _, b := range r.interp.breaks {
		state := b.state()
		if b.system != "" && r.tx().Meta.Index(b.system) < 0 {
			state = "there is no system " + names.Quote(b.system)
		}
		rows.Rows = append(rows.Rows, []any{int64(b.number), b.text, b.hits, state})
	}
	return rows
}
