package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// bytesPerTraceRow is about the memory that a row of trace takes, apart from its value.
const bytesPerTraceRow = 128

// parseTrace reads "trace E [since TICK] [until TICK] [limit N]".
func parseTrace(p *parser) checker { return emitHistoryRows(p.traceQuery()) }

func (p *parser) traceQuery() historyQuery {
	p.requireNoTransaction("trace")
	e := p.Expr()
	clauses := rangeClauses{since: p.optionalClause("since"), until: p.optionalClause("until")}
	limitExpr := p.optionalClause("limit")

	return func(c *compiler) (func() (historyRows, error), error) {
		// The expression must make sense today, although it may not have at every tick.
		if _, err := c.Value(e, query.NoSelf); err != nil {
			return nil, err
		}
		evalRange, err := c.compileRange(clauses)
		if err != nil {
			return nil, err
		}
		limit, err := c.optionalValue(limitExpr)
		if err != nil {
			return nil, err
		}
		return func() (historyRows, error) {
			ticks, err := evalRange()
			if err != nil {
				return historyRows{}, err
			}
			ticks.until = min(ticks.until, c.runner.world.Clock().Tick) // A tick that is under way has no end yet.
			maxRows, err := query.Count(limit, ticks.until)
			if err != nil {
				return historyRows{}, err
			}
			ticks.since = max(ticks.since, ticks.until-maxRows)
			return c.runner.trace(c.runner.newWatch(e), ticks)
		}, nil
	}
}

// trace returns the value of a watch's expression at the end of each tick in a range.
func (r *runner) trace(w *watch, ticks tickRange) (historyRows, error) {
	rows := historyRows{columns: []string{"tick", "value"}}
	gap, err := r.replayWatch(w, ticks, func(tick int64, v any) error {
		rows.rows = append(rows.rows, []any{tick, v})
		meter := r.tx().Meter
		return meter.Borrow(bytesPerTraceRow + value.Size(v, meter.MemoryLeft()))
	})
	if unrecorded, ok := errors.AsType[core.UnrecordedError](err); ok && !ticks.hasSince && len(rows.rows) > 0 {
		r.note("%s", unrecorded)
		err = nil
	}
	r.noteGap("the value is nil", gap)
	r.noteSampled()
	slices.Reverse(rows.rows)
	return rows, err
}

// replayWatch evaluates a watch at the end of each tick in a range, newest first. The value is nil at
// a tick when the expression named a component or an entity that did not exist. gap has those ticks.
func (r *runner) replayWatch(w *watch, ticks tickRange, visit func(tick int64, v any) error) (gap compileGap, err error) {
	history := r.world.History()
	err = r.world.WithPast(r.tx(), func(past *journal.Past) error {
		past.OneWay = true
		for tick := ticks.until; tick > ticks.since; tick-- {
			if err := context.Cause(r.ctx); err != nil {
				return err
			}
			i, err := history.Since(tick, r.world.Clock())
			if err != nil {
				return err
			}
			v, err := w.valueIn(r.ctx, r.beginPast(past, i), &gap)
			if _, unrecorded := errors.AsType[core.UnrecordedError](err); err != nil && !unrecorded {
				err = fmt.Errorf("at tick %d: %s", tick, errorMessage(err))
			}
			if err != nil {
				return err
			}
			if err := visit(tick, withoutOpaqueValues(v)); err != nil {
				return err
			}
		}
		return nil
	})
	return gap, err
}

// valueIn evaluates the watch in a transaction on the past, and then ends that transaction. If the
// expression does not compile there, the value is nil and the tick joins gap.
func (w *watch) valueIn(ctx context.Context, tx *journal.Tx, gap *compileGap) (v any, err error) {
	defer tx.Close()
	compiled := false
	err = w.evaluate(ctx, tx, func(*compiler) (err error) {
		compiled = true
		v, err = w.program.Eval()
		return err
	})
	if _, unrecorded := errors.AsType[core.UnrecordedError](err); !compiled && !unrecorded {
		gap.add(tx.Meta.Tick, err)
		return nil, context.Cause(ctx)
	}
	return v, err
}

// withoutOpaqueValues returns a value from history with each opaque part given only by its type,
// because what that part points to is the present.
func withoutOpaqueValues(v any) any {
	return value.Map(v, func(leaf any) any {
		if o, isOpaque := leaf.(schema.Opaque); isOpaque {
			return schema.Opaque{Text: o.Text}
		}
		return leaf
	})
}
