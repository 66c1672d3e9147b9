package interp

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// changesAtChecker returns the checker of "changes at TICK [step N]".
func changesAtChecker(spec momentSpec) checker {
	return func(c *compiler) (executor, error) {
		evalMoment, err := c.compileMoment(spec)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			moment, err := evalMoment()
			if err != nil {
				return err
			}
			err = r.withHistoryOf(moment, func(end int) error { return r.emitChangesAt(moment, end) })
			return spec.tick.Wrap(err)
		}, nil
	}
}

// emitChangesAt lists the changes of the tick or the system run that led up to a moment. end is the
// index of the first entry after that moment.
func (r *runner) emitChangesAt(moment journal.Moment, end int) error {
	history := r.world.History()
	span := entryRange{
		title:   fmt.Sprintf("tick %d", moment.Tick),
		from:    history.IndexAfterTick(moment.Tick - 1),
		to:      end,
		hasGaps: !r.recordsWholeTick(moment.Tick),
	}
	if moment.Steps > 0 {
		span = entryRange{title: runTitle(history.Entries()[end-1]), from: end - 1, to: end}
	}
	changes, err := r.netChanges(span, r.changeLimit())
	if err != nil {
		return err
	}
	for i := range changes.Changes {
		change := &changes.Changes[i]
		change.Old = withoutDeadMarks(change.Old)
		change.New = withoutDeadMarks(change.New)
	}
	r.emit(changes)
	return nil
}

// recordsWholeTick reports whether the world was being recorded when a tick began. Tick 0 has only
// edits, which are always recorded.
func (r *runner) recordsWholeTick(tick int64) bool {
	if tick == 0 {
		return true
	}
	isInHistory := r.world.History().CheckRuns(tick, r.world.Clock()) == nil
	return isInHistory && r.world.CheckRecorded(backend.Alive, tick-1) == nil
}

// withoutDeadMarks returns an exported value that does not say which entities are dead now.
func withoutDeadMarks(v any) any {
	return value.Map(v, func(leaf any) any {
		if ref, ok := leaf.(schema.Ref); ok {
			ref.Dead = false
			return ref
		}
		return leaf
	})
}
