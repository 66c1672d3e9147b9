package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// defaultChanges is how many changes are listed, unless the request or the command sets a limit. If
// there are more, a summary of them all follows.
const defaultChanges = 50

// changeLimit returns how many changes to list for the current request.
func (r *runner) changeLimit() int { return r.maxRowsOr(defaultChanges) }

// entryRange is a range of the entries of history, from an index up to but not including another.
type entryRange struct {
	title    string
	from, to int
}

func parseChanges(p *parser) checker {
	since := p.optionalClause("since")
	limit := p.optionalClause("limit")

	return func(c *compiler) (executor, error) {
		tick, err := c.optionalValue(since)
		if err != nil {
			return nil, err
		}
		return c.withCount(limit, int64(c.runner.changeLimit()), func(limit int64) error {
			return c.runner.emitChanges(tick, int(min(limit, maxResults)))
		})
	}
}

// emitChanges emits the net changes since a tick or, if since is nil, those of the last step.
func (r *runner) emitChanges(since *query.Program, limit int) error {
	span, err := r.changeRange(since)
	if err != nil {
		return err
	}
	history := r.world.History()
	for _, entry := range history.Entries()[span.from:] {
		if name := entry.Redefines(); name != "" && entry.Cause == journal.ByUser {
			r.warn("%s was defined or changed at tick %d; only what came after is listed for it", names.Quote(name), entry.Tick())
		}
	}

	title := span.title
	isPartial := func(entry *journal.Entry) bool { return entry.Coverage != journal.CoversAll }
	net := history.Net(r.tx(), span.from, span.to)
	switch {
	case !slices.ContainsFunc(history.Entries()[span.from:span.to], isPartial):
		r.emit(r.changes(title, net, limit))
	case len(net.Patches) == 0 && net.Touched() == 0:
		r.emit(message.Changes{Title: title + ": not everything was recorded, and no change was seen in the rest"})
	default:
		r.emit(r.changes(title+", in what was recorded", net, limit))
	}
	return nil
}

// changeRange returns the entries that the changes command covers.
func (r *runner) changeRange(since *query.Program) (entryRange, error) {
	recorded, recordsAll := r.interp.Recorded()
	recordsNothing := recorded == nil && !recordsAll
	if !r.can(capability.ExactHistory) && recordsNothing && r.world.History().RunCount() == 0 {
		return entryRange{}, errors.New("this game's changes are found by sampling; first say of what, with record NAME, watch or break")
	}
	if since == nil {
		return r.entriesOfLastStep()
	}
	span, err := r.entriesSince(since)
	return span, since.Wrap(err)
}

// entriesSince returns the entries after the tick that since evaluates to.
func (r *runner) entriesSince(since *query.Program) (entryRange, error) {
	tick, err := query.Count(since, 0)
	if err != nil {
		return entryRange{}, err
	}
	clock := r.tx().Meta.Clock
	if tick > clock.Tick {
		return entryRange{}, fmt.Errorf("the world is only at tick %d", clock.Tick)
	}
	history := r.world.History()
	from, err := history.Since(tick, clock)
	if err != nil {
		return entryRange{}, err
	}
	return entryRange{fmt.Sprintf("since tick %d", tick), from, len(history.Entries())}, nil
}

// entriesOfLastStep returns the last system run. If the tick command ended a tick with that run, it
// returns the whole tick.
func (r *runner) entriesOfLastStep() (entryRange, error) {
	history := r.world.History()
	i, err := history.IndexOfRun(1)
	if err != nil {
		return entryRange{}, errors.New("history holds no system run yet; step or tick first")
	}
	last := history.Entries()[i]
	if last != r.interp.lastTickEnd || last.Cause != journal.ByTick {
		return entryRange{runTitle(last), i, i + 1}, nil
	}
	first := slices.IndexFunc(history.Entries(), func(entry *journal.Entry) bool {
		return entry.Cause == journal.ByTick && entry.Before.Tick == last.Before.Tick
	})
	return entryRange{fmt.Sprintf("tick %d", last.Tick()), first, i + 1}, nil
}

// runTitle names a system run, as in "movement in tick 3".
func runTitle(entry *journal.Entry) string {
	if entry.Cause == journal.ByTick {
		return fmt.Sprintf("%s in tick %d", names.Quote(entry.Name), entry.Tick())
	}
	return names.Quote(entry.Name)
}

// lastRun returns the newest system run in history, or nil if there is none.
func lastRun(history *journal.History) *journal.Entry {
	i, err := history.IndexOfRun(1)
	if err != nil {
		return nil
	}
	return history.Entries()[i]
}

// changes returns the result that lists net changes, up to a limit.
func (r *runner) changes(title string, net journal.Net, limit int) message.Changes {
	var out message.Changes
	for change := range net.Changes {
		if len(out.Changes) == limit {
			out.Summary = summarizeTallies(net.Tallies())
			break
		}
		entity := refOrZero(r.tx(), change.Entity)
		entity.Dead = false // the listing is about the time of the change, and not about now
		out.Changes = append(out.Changes, message.Change{
			Op:     string(change.Op),
			Entity: entity,
			Path:   change.Path,
			Old:    exportPast(&r.env, change.Old),
			New:    exportPast(&r.env, change.New),
		})
	}

	if !r.can(capability.ExactHistory) {
		title += " (sampled)"
	}
	switch touched := net.Touched(); {
	case touched > 0:
		out.Title = title + ": " + names.Count(touched, "entity") + " changed"
	case len(net.Patches) > 0:
		out.Title = title + ": only resources changed"
	default:
		out.Title = title + ": " + r.describeNoChange()
	}
	return out
}

// describeNoChange words the absence of changes, which is certain only if everything was compared.
func (r *runner) describeNoChange() string {
	if paths := r.opaquePathsInUse(); paths != nil {
		return describeOpaque(paths) + "; no change was seen in the rest"
	}
	return "nothing changed"
}

// summarizeTallies returns a line such as "in all: spawned 2, health changed in 90".
func summarizeTallies(tallies []journal.Tally) string {
	var parts []string
	add := func(what string, n int) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", what, n))
		}
	}
	for _, t := range tallies {
		if t.Component == "" { // the tally of the entities themselves
			add("spawned", t.Added)
			add("despawned", t.Removed)
			continue
		}
		name := names.Quote(t.Component)
		add(name+" added to", t.Added)
		add(name+" removed from", t.Removed)
		add(name+" changed in", t.Changed)
	}
	return "in all: " + strings.Join(parts, ", ")
}
