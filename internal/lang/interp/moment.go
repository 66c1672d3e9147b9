package interp

import (
	"fmt"
	"sync"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file reads "TICK [step N]", and finds the world as it was at that moment.

// momentSpec is a parsed "TICK [step N]". steps may be nil.
type momentSpec struct {
	tick, steps *syntax.Expr
}

func (p *parser) moment() momentSpec {
	spec := momentSpec{tick: p.Expr()}
	if p.Peek().Is("step") && !p.atCommandEnd(p.After(p.Peek())) {
		p.Next()
		spec.steps = p.Operand()
	}
	return spec
}

// compileMoment returns a function that evaluates spec.
func (c *compiler) compileMoment(spec momentSpec) (func() (journal.Moment, error), error) {
	tick, err := c.optionalValue(spec.tick)
	if err != nil {
		return nil, err
	}
	steps, err := c.optionalValue(spec.steps)
	if err != nil {
		return nil, err
	}
	return func() (journal.Moment, error) { return c.runner.evalMoment(tick, steps) }, nil
}

// evalMoment evaluates a TICK and a step, which may be nil. A step is one of that tick's own system
// runs, so that the tick is the one that why and timeline give for the run.
func (r *runner) evalMoment(tick, step *query.Program) (moment journal.Moment, err error) {
	moment.Tick, err = r.evalTick(tick)
	if err != nil || step == nil {
		return moment, err
	}
	moment.Steps, err = query.Count(step, 0)
	if err == nil && moment.Steps == 0 {
		err = step.Wrap(fmt.Errorf("steps count from 1; tick %d began where tick %d ended", moment.Tick, moment.Tick-1))
	}
	moment.Tick--
	return moment, err
}

// evalTick evaluates a TICK. A negative one counts back from now.
func (r *runner) evalTick(p *query.Program) (int64, error) {
	v, err := p.Eval()
	if err != nil {
		return 0, p.Wrap(err)
	}
	tick, err := query.Integer(v)
	if err != nil || tick >= 0 {
		return tick, p.Wrap(err)
	}
	now := r.world.Clock()
	if now.Tick+tick < 0 {
		earliest := r.world.History().EarliestTick(now)
		return 0, p.Wrap(fmt.Errorf("that is before tick 0; history holds ticks %d to %d", min(earliest, now.Tick), now.Tick))
	}
	return now.Tick + tick, nil
}

// historyPoint is a place in the history of a world.
type historyPoint struct {
	world *core.World
	// index is that of the first entry after the place.
	index int
}

// findMoment calls fn with the place of a moment in history. If a recording has the moment and its
// history does not, the place is in the recording's preview. The caller holds the lock.
func (r *runner) findMoment(moment journal.Moment, fn func(historyPoint) error) error {
	visit := func(w *core.World) error {
		index, err := w.History().IndexAt(moment, w.Clock())
		if err != nil {
			return err
		}
		return fn(historyPoint{w, index})
	}

	seeker := r.world.Seeker()
	if seeker == nil || r.holdsWholeTick(moment) {
		return visit(r.world)
	}
	first, last := seeker.Span()
	if err := core.CheckSpan(moment, first, last); err != nil {
		return err
	}
	return seeker.Preview(r.ctx, moment.Tick, visit)
}

// holdsWholeTick reports whether the history of a recording holds a moment, and all that the
// recording has of the tick that leads up to it.
func (r *runner) holdsWholeTick(moment journal.Moment) bool {
	history := r.world.History()
	now := r.world.Clock()
	if _, err := history.IndexAt(moment, now); err != nil {
		return false
	}
	entries := history.Entries()
	reachesStart := len(entries) == 0 || entries[0].Before.Replayed == 0
	return reachesStart || moment.Steps > 0 || moment.Tick > history.EarliestTick(now)
}

// viewWorld calls fn with a read-only transaction on the present or, inside at, on the past. The
// caller holds the lock.
func (r *runner) viewWorld(fn func(*journal.Tx) error) error {
	if r.moment == nil {
		return r.world.View(r.ctx, fn)
	}
	return r.findMoment(*r.moment, func(point historyPoint) error {
		return point.world.View(r.ctx, func(present *journal.Tx) error { return r.viewPoint(point.world, present, fn) })
	})
}

// viewPoint calls fn with a read-only transaction on w as it was at r.moment.
func (r *runner) viewPoint(w *core.World, present *journal.Tx, fn func(*journal.Tx) error) error {
	present.Meter = budget.From(r.ctx)
	return w.WithPast(present, func(past *journal.Past) error {
		// Opening the transaction may have brought a game's latest changes into history.
		index, err := w.History().IndexAt(*r.moment, present.Meta.Clock)
		if err != nil {
			return err
		}
		isNow := w == r.world && index == len(w.History().Entries()) && r.moment.Tick == present.Meta.Tick
		if isNow {
			return fn(present)
		}

		r.past = &historyPoint{w, index}
		r.env.RecordedTables = sync.OnceValue(r.recordedTables)
		defer func() {
			r.past = nil
			r.env.RecordedTables = nil
		}()
		tx := past.Begin(r.ctx, index)
		defer tx.Close()
		return fn(tx)
	})
}

// withHistoryOf calls fn with the world whose history holds a moment as the runner's world. fn gets
// the index of the first entry after the moment. A transaction must be open.
func (r *runner) withHistoryOf(moment journal.Moment, fn func(index int) error) error {
	return r.findMoment(moment, func(point historyPoint) error {
		if point.world == r.world {
			return fn(point.index)
		}
		world, tx := r.world, r.tx()
		defer func() {
			r.world = world
			r.env.Tx = tx
		}()
		r.world = point.world
		return r.world.View(r.ctx, func(preview *journal.Tx) error {
			preview.Meter = tx.Meter
			r.env.Tx = preview
			return fn(point.index)
		})
	})
}

// turnovers returns how many entities each system had spawned and despawned, at the time that the
// open transaction shows.
func (r *runner) turnovers() core.Turnovers {
	if r.past == nil {
		return r.world.Turnovers()
	}
	return r.past.world.TurnoversBefore(r.past.index)
}

// recordedTables returns the tables that the open transaction can read. Inside at, it names the others in a note.
func (r *runner) recordedTables() (tables []*journal.Table) {
	if r.past == nil {
		return r.tx().Tables()
	}
	var unrecorded []*journal.Table
	for _, t := range r.tx().Tables() {
		if r.past.world.CheckRecorded(t.Layout, r.tx().Meta.Tick) == nil {
			tables = append(tables, t)
		} else {
			unrecorded = append(unrecorded, t)
		}
	}
	if unrecorded != nil {
		r.note("not recorded at that tick, and left out: %s", journal.ListTables(unrecorded))
	}
	return tables
}
