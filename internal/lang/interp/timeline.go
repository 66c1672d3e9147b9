package interp

import (
	"slices"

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
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			if program == nil {
				return r.emitRows(r.timelineEvents())
			}
			tick, err := r.evalTick(program)
			if err != nil {
				return err
			}
			return tickExpr.Wrap(r.emitRunsOfTick(tick))
		}, nil
	}
}

// timelineEvents returns the first tick that at can show, then the ticks that have edits, and then
// those in which the world stopped. A recording also has a last tick.
func (r *runner) timelineEvents() historyRows {
	history := r.world.History()
	first := history.EarliestTick(r.tx().Meta.Clock)
	stops := slices.Clone(r.world.StopTicks())
	var edits, end []int64
	if seeker := r.world.Seeker(); seeker != nil {
		var last int64
		first, last = seeker.Span()
		end = []int64{last}
		edits = seeker.EditTicks()
		stops = append(stops, seeker.Archive().Stops()...)
	} else {
		for _, entry := range history.Entries() {
			if entry.Cause == journal.ByUser {
				edits = append(edits, entry.Tick())
			}
		}
	}

	rows := historyRows{columns: []string{"tick", "event"}}
	add := func(event string, ticks []int64) {
		slices.Sort(ticks)
		for _, tick := range slices.Compact(ticks) {
			rows.rows = append(rows.rows, []any{tick, event})
		}
	}
	add(message.TimelineStart, []int64{first})
	add(message.TimelineEdit, edits)
	add(message.TimelineStop, slices.DeleteFunc(stops, func(tick int64) bool { return tick < first }))
	add(message.TimelineEnd, end)
	return rows
}

// emitRunsOfTick lists the system runs of a tick, numbered as the step clause of at counts them.
func (r *runner) emitRunsOfTick(tick int64) error {
	emit := func(int) error {
		history := r.world.History()
		if err := history.CheckRuns(tick, r.tx().Meta.Clock); err != nil {
			return err
		}
		rows := historyRows{columns: []string{"step", "system", "touched"}}
		for _, entry := range history.Entries()[history.IndexAfterTick(tick-1):history.IndexAfterTick(tick)] {
			if !entry.IsRun() {
				continue
			}
			var touched any
			if !isPartial(entry) {
				touched = int64(entry.Touched())
			}
			rows.rows = append(rows.rows, []any{int64(len(rows.rows) + 1), entry.Name, touched})
		}
		return r.emitRows(rows)
	}

	seeker := r.world.Seeker()
	if seeker == nil {
		return emit(0)
	}
	moment := journal.Moment{Tick: tick}
	if first, last := seeker.Span(); tick <= first || tick > last {
		// The recording has no more of this tick than its first steps, if it has those.
		moment = journal.Moment{Tick: tick - 1, Steps: 1}
	}
	return r.withHistoryOf(moment, emit)
}
