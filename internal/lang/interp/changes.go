package interp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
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
	// hasGaps is set if history lacks some of the changes in the time that the title names.
	hasGaps bool
}

// parseChanges reads "changes [PATH]" and its clauses.
func parseChanges(p *parser) checker {
	// A component may be called at, so the word starts a moment only if it cannot be the path.
	isQuery := p.Lookahead(func() {
		p.changeQuery(false)
		p.End()
	}) == nil
	if p.Peek().Is("at") && (!isQuery || p.After(p.Peek()).Is("-")) {
		p.Next()
		return changesAtChecker(p.moment())
	}
	q := p.changeQuery(false)
	return func(c *compiler) (executor, error) {
		evalFilter, err := q.compile(c, int64(c.runner.changeLimit()))
		return func(r *runner) error {
			f, err := evalFilter()
			if err != nil {
				return err
			}
			f.maxRows = min(f.maxRows, maxResults)
			if q.path != nil || q.isFiltered() {
				return r.emitMatchingChanges(f)
			}
			return r.emitChanges(f.entries, f.maxRows)
		}, err
	}
}

// emitChanges emits the net changes of some entries.
func (r *runner) emitChanges(span entryRange, limit int) error {
	changes, err := r.netChanges(span, limit)
	if err == nil {
		r.emit(changes)
	}
	return err
}

// netChanges returns the result that lists the net changes of some entries.
func (r *runner) netChanges(span entryRange, limit int) (message.Changes, error) {
	history := r.world.History()
	for _, entry := range history.Entries()[span.from:span.to] {
		if name := entry.Redefines(); name != "" && entry.Cause == journal.ByUser {
			r.warn("%s was defined or changed at tick %d; only what came after is listed for it", names.Quote(name), entry.Tick())
		}
	}

	title := span.title
	net, err := r.netOf(span)
	switch {
	case err != nil:
		return message.Changes{}, err
	case !span.hasGaps && !slices.ContainsFunc(history.Entries()[span.from:span.to], isPartial):
		return r.changes(title, net, limit), nil
	case len(net.Patches) == 0 && net.Touched() == 0:
		return message.Changes{Title: title + ": not everything was recorded, and no change was seen in the rest"}, nil
	}
	return r.changes(title+", in what was recorded", net, limit), nil
}

// netOf returns the combined effect of some entries.
func (r *runner) netOf(span entryRange) (net journal.Net, err error) {
	history := r.world.History()
	// History.Net reverts everything after the entries, which the view of the past can avoid.
	const fewEntries = 64
	if len(history.Entries())-span.to <= fewEntries {
		return history.Net(r.tx(), span.from, span.to), nil
	}
	err = r.world.WithPast(r.tx(), func(past *journal.Past) error {
		net = past.Net(span.from, span.to, func(*column.Layout, uint64) bool { return true })
		return nil
	})
	return net, err
}

// requireSomethingRecorded fails for a sampled game of which nothing has been recorded.
func (r *runner) requireSomethingRecorded() error {
	recorded, recordsAll := r.interp.Recorded()
	recordsNothing := recorded == nil && !recordsAll
	if !r.can(capability.ExactHistory) && recordsNothing && r.world.History().RunCount() == 0 {
		return errors.New("this game's changes are found by sampling; first say of what, with record NAME, watch or break")
	}
	return nil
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
		span := entryRange{title: runTitle(last), from: i, to: i + 1}
		for later := i + 1; later < len(history.Entries()); later++ {
			if history.Entries()[later].Role == journal.AsCommands {
				span = entryRange{title: runTitle(last) + ", and the commands after it", from: i, to: later + 1}
			}
		}
		return span, nil
	}
	isInTick := func(entry *journal.Entry) bool {
		return entry.Cause == journal.ByTick && entry.Before.Tick == last.Before.Tick
	}
	first := slices.IndexFunc(history.Entries(), isInTick)
	end := i + 1
	for later := end; later < len(history.Entries()); later++ {
		if entry := history.Entries()[later]; entry.IsSystem() && isInTick(entry) {
			end = later + 1 // An engine's own systems and commands follow the last run.
		}
	}
	return entryRange{title: fmt.Sprintf("tick %d", last.Tick()), from: first, to: end}, nil
}

// runTitle names a system run, as in "movement in tick 3".
func runTitle(entry *journal.Entry) string {
	title := names.Quote(entry.Name)
	if entry.Role == journal.AsCommands {
		title = "the commands of " + title
	}
	if entry.Cause == journal.ByTick {
		return fmt.Sprintf("%s in tick %d", title, entry.Tick())
	}
	return title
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
	out.Title = title + ": " + r.describeChanges(net)
	return out
}

// describeChanges says how much has changed, after naming what was not compared.
func (r *runner) describeChanges(net journal.Net) string {
	amount := ""
	if touched := net.Touched(); touched > 0 {
		amount = names.Count(touched, "entity") + " changed"
	} else if len(net.Patches) > 0 {
		amount = "only resources changed"
	}

	paths := r.opaquePathsInUse()
	switch {
	case paths == nil:
		return cmp.Or(amount, "nothing changed")
	case amount == "":
		return describeOpaque(paths) + "; no change was seen in the rest"
	}
	return describeOpaque(paths) + "; in the rest, " + amount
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
