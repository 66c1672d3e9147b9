package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file checks breakpoints. The world calls Before ahead of each system, and After at the end
// of each transaction.

// hit describes what triggered a breakpoint.
type hit struct {
	entity schema.Entity
	detail string
	// more counts the other entities that triggered it too.
	more int
}

// HasBreakpoints implements [core.Debugger].
func (in *interpreter) HasBreakpoints() bool { return len(in.breaks) > 0 }

// BreaksBefore implements [core.Debugger].
func (in *interpreter) BreaksBefore() (systems []string) {
	for _, b := range in.breaks {
		if b.system != "" {
			systems = append(systems, b.system)
		}
	}
	return systems
}

// Before implements [core.Debugger]. It checks each "break before".
func (in *interpreter) Before(sys *journal.System, tick int64) *core.Stop {
	var stop *core.Stop
	for _, b := range in.breaks {
		if b.system == sys.Name {
			stop = b.addToStop(stop, sys.Name, hit{}, fmt.Sprintf("in tick %d", tick))
		}
	}
	return stop
}

// After implements [core.Debugger]. It samples the watches, and checks each "break when" and
// "break on". A user's own edit never stops the world, but breakpoints still see it, so that they
// know what is true already.
func (in *interpreter) After(tx *journal.Tx, e *journal.Entry) *core.Stop {
	in.chargeHistory(e)
	in.sampleWatches(tx, e)
	if len(in.breaks) == 0 {
		return nil
	}
	bySystem := e.Cause == journal.ByTick || e.Cause == journal.ByStep
	mayStop := bySystem || (e.Cause == journal.ByGame && !in.world.Paused() && !in.swapping())
	var stop *core.Stop
	for _, b := range in.breaks {
		if b.system != "" || b.suspended || !b.affectedBy(e) {
			continue
		}
		workedBefore := b.err == nil
		var found *hit
		in.runObserver(tx.Context(), b, e, func(ctx context.Context) { found = b.check(ctx, tx, e) })
		// Running out of time does not stop a running game. The clients hear of a suspension.
		outOfTime := b.suspended || (errors.Is(b.err, errOverrun) && in.outputTo == nil)
		if b.err != nil && workedBefore && found == nil && !outOfTime {
			// A breakpoint that starts to fail stops the world once, so that the user finds out.
			found = &hit{detail: "it cannot be checked: " + errorMessage(b.err)}
		}
		if found != nil && mayStop {
			stop = b.addToStop(stop, e.Name, *found, describeWhen(e))
		}
	}
	return stop
}

// describeWhen says when e happened, for the message of a stop.
func describeWhen(e *journal.Entry) string {
	switch {
	case e.Cause == journal.ByGame:
		return fmt.Sprintf("after the game's own write at tick %d", e.Tick())
	case e.Name == "":
		return fmt.Sprintf("at tick %d", e.Tick())
	}
	return "after " + runTitle(e)
}

// addToStop counts a hit, and adds its message to the stop of an earlier breakpoint.
// If earlier is nil, it returns a new stop.
func (b *breakpoint) addToStop(earlier *core.Stop, system string, found hit, when string) *core.Stop {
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

// check returns the hit that e causes, or nil. If the check fails, it leaves the error in b.err.
func (b *breakpoint) check(ctx context.Context, tx *journal.Tx, e *journal.Entry) *hit {
	var found *hit
	_ = b.evaluate(ctx, tx, func(c *compiler) (err error) {
		if b.path != nil {
			found, err = b.checkWrites(c, e)
		} else {
			found, err = b.checkCondition(c)
		}
		return err
	})
	return found
}

// checkCondition checks a "break when", which is hit if its condition has newly become true.
func (b *breakpoint) checkCondition(c *compiler) (*hit, error) {
	matched, err := b.matches(c)
	if err != nil {
		return nil, err
	}
	previous := b.matched
	b.matched = matched

	var found *hit
	for _, e := range b.matched {
		if _, already := slices.BinarySearch(previous, e); already {
			continue
		}
		if found == nil {
			found = &hit{entity: e}
		} else {
			found.more++
		}
	}
	if found != nil && found.entity != 0 {
		found.detail = c.tx().Label(found.entity)
	}
	return found, nil
}

// matches returns the entities for which the condition holds. If the condition is about the whole
// world and holds, that is the nil entity.
func (b *breakpoint) matches(c *compiler) ([]schema.Entity, error) {
	if !b.cond.ReadsSelf() {
		holds, err := b.cond.Holds()
		if !holds {
			return nil, err
		}
		return []schema.Entity{0}, nil
	}
	var matched []schema.Entity
	err := c.env.Each(b.cond, func(e schema.Entity) error {
		matched = append(matched, e)
		return nil
	})
	return matched, err
}

// checkWrites checks a "break on" against the rows that e wrote.
func (b *breakpoint) checkWrites(c *compiler, e *journal.Entry) (*hit, error) {
	c.env.SetSelf(0)
	place, err := resolveObserved(b.path)
	if _, absent := errors.AsType[query.Absent](err); absent {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var first *hit
	for patch := range e.Patches() {
		if err := context.Cause(c.env.Ctx); err != nil {
			return first, err
		}
		t := c.tx().Table(patch.Old.Layout.Name)
		if t == nil || t.Layout != patch.Old.Layout || (place.Table != nil && t != place.Table) {
			continue
		}
		for slot := range patch.Rows.Slots() {
			entity := column.EntityAt(patch.Old.N, slot)
			if !b.covers(place, e, entity) {
				continue
			}
			found, err := b.checkWrite(c, place, t, entity, patch.Old.Get(slot, column.Whole))
			switch {
			case err != nil:
				return first, err
			case first == nil:
				first = found
			case found != nil && entity != first.entity:
				first.more++
			}
		}
	}
	return first, nil
}

// covers reports whether a "break on" applies to entity. A path such as health.hp applies to every
// entity that existed before e, and any other path to the one entity of place.
func (b *breakpoint) covers(place query.Place, e *journal.Entry, entity schema.Entity) bool {
	if b.path.Own {
		return !e.Spawned(entity)
	}
	return entity == place.Entity
}

// checkWrite checks one written row of t, whose value used to be old.
func (b *breakpoint) checkWrite(c *compiler, place query.Place, t *journal.Table, e schema.Entity, old any) (*hit, error) {
	place.Table = t
	place.Entity = e
	before := place.In(old)
	after := place.In(c.tx().Get(t, e, column.Whole))
	if schema.Equal(before, after) {
		return nil, nil
	}
	if b.cond != nil {
		b.bindOldAndNew(c, before, after)
		c.env.SetSelf(e)
		if holds, err := b.cond.Holds(); !holds {
			return nil, err
		}
	}

	// The detail shows only the first difference.
	found := &hit{entity: e}
	value.Diff(place.String(), before, after, func(path string, from, to any) {
		if found.detail == "" {
			found.detail = fmt.Sprintf("%s %s -> %s", path, schema.Brief(exportPast(c.env, from)), schema.Brief(exportPast(c.env, to)))
		}
	})
	return found, nil
}
