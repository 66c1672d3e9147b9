package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// parseTimeline reads "timeline [events]" and "timeline TICK".
func parseTimeline(p *parser) checker {
	var tickExpr *syntax.Expr
	if !p.Accept("events") {
		tickExpr = p.optionalExpr()
	}
	return func(c *compiler) (executor, error) {
		program, err := c.optionalValue(tickExpr)
		return func(r *runner) error {
			if program == nil {
				return r.emitRows(r.timelineEvents())
			}
			tick, err := r.evalTick(program)
			if err != nil {
				return err
			}
			// The runs of a tick are there if history holds the moment before them.
			if err := r.world.History().CheckTick(max(tick-1, 0), r.tx().Meta.Clock); err != nil {
				return tickExpr.Wrap(err)
			}
			return r.emitRows(r.runsOfTick(tick))
		}, err
	}
}

// timelineEvents returns the tick where history starts, then the ticks that have edits, and then those
// in which the world stopped.
func (r *runner) timelineEvents() historyRows {
	rows := historyRows{columns: []string{"tick", "event"}}
	lastTick := map[string]int64{}
	add := func(tick int64, event string) {
		if last, seen := lastTick[event]; !seen || last != tick {
			lastTick[event] = tick
			rows.rows = append(rows.rows, []any{tick, event})
		}
	}
	history := r.world.History()
	earliest := history.EarliestTick(r.tx().Meta.Clock)
	add(earliest, message.TimelineStart)
	for _, entry := range history.Entries() {
		if entry.Cause == journal.ByUser {
			add(entry.Tick(), message.TimelineEdit)
		}
	}
	for _, tick := range r.world.StopTicks() {
		if tick >= earliest {
			add(tick, message.TimelineStop)
		}
	}
	return rows
}

// runsOfTick returns the system runs of a tick, numbered as the step clause of at counts them.
func (r *runner) runsOfTick(tick int64) historyRows {
	rows := historyRows{columns: []string{"step", "system", "touched"}}
	history := r.world.History()
	for _, entry := range history.Entries()[history.IndexAfterTick(tick-1):history.IndexAfterTick(tick)] {
		if entry.IsRun() {
			rows.rows = append(rows.rows, []any{int64(len(rows.rows) + 1), entry.Name, int64(entry.Touched())})
		}
	}
	return rows
}
