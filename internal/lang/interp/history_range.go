package interp

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// rangeClauses holds the since and until clauses of a command. Either may be nil.
type rangeClauses struct {
	since, until *syntax.Expr
}

// tickRange is the ticks after since, up to and including until.
type tickRange struct {
	since, until int64
	// hasSince and hasUntil are set if the command gave that end. Otherwise it is the end of history.
	hasSince, hasUntil bool
}

// compileRange returns a function that evaluates the clauses, and checks them against history.
func (c *compiler) compileRange(clauses rangeClauses) (func() (tickRange, error), error) {
	since, err := c.optionalValue(clauses.since)
	if err != nil {
		return nil, err
	}
	until, err := c.optionalValue(clauses.until)
	if err != nil {
		return nil, err
	}
	return func() (tickRange, error) { return c.runner.evalRange(since, until) }, nil
}

func (r *runner) evalRange(since, until *query.Program) (ticks tickRange, err error) {
	now := r.tx().Meta.Clock
	ticks = tickRange{
		since:    r.world.History().EarliestTick(now),
		until:    now.Tick,
		hasSince: since != nil,
		hasUntil: until != nil,
	}
	if since != nil {
		if ticks.since, err = r.evalTickInHistory(since); err != nil {
			return ticks, err
		}
	}
	if until != nil {
		if ticks.until, err = r.evalTickInHistory(until); err != nil {
			return ticks, err
		}
		if ticks.hasSince && ticks.until == ticks.since && ticks.until > 0 {
			r.note("since %d starts after tick %[1]d; for that tick, write since %d until %[1]d", ticks.until, ticks.until-1)
		}
		if ticks.until < ticks.since {
			return ticks, until.Wrap(fmt.Errorf("until %d is before since %d", ticks.until, ticks.since))
		}
	}
	return ticks, nil
}

// evalTickInHistory is like evalTick, but fails if history does not hold the tick. A tick that is under
// way counts as held.
func (r *runner) evalTickInHistory(p *query.Program) (int64, error) {
	tick, err := r.evalTick(p)
	if err != nil {
		return 0, err
	}
	now := r.tx().Meta.Clock
	if tick == now.TickUnderWay() {
		return tick, nil
	}
	return tick, p.Wrap(r.suggestSeek(tick, r.world.History().CheckTick(tick, now)))
}

// entriesIn returns the entries of history that lie in a range of ticks.
func (r *runner) entriesIn(ticks tickRange) entryRange {
	history := r.world.History()
	span := entryRange{title: fmt.Sprintf("since tick %d", ticks.since), to: len(history.Entries())}
	if ticks.hasSince {
		span.from, _ = history.Since(ticks.since, r.tx().Meta.Clock) // evalRange has checked the tick.
	}
	if ticks.hasUntil {
		span.to = history.IndexAfterTick(ticks.until)
		span.title += fmt.Sprintf(" until tick %d", ticks.until)
	}
	return span
}
