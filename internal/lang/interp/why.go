package interp

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// defaultWrites is how many writes why lists, unless it is given a limit.
	defaultWrites = 20
	// editTextWidth is how much of an edit's text why shows, so that a row fits in 80 columns.
	editTextWidth = 34
)

// parseWhy reads "why PATH" and its clauses.
func parseWhy(p *parser) checker {
	q := p.changeQuery(true)
	return func(c *compiler) (executor, error) {
		evalFilter, err := q.compile(c, defaultWrites)
		return func(r *runner) error {
			f, err := evalFilter()
			if err != nil {
				return err
			}
			f.maxRows = min(f.maxRows, maxResults)
			if q.isFiltered() || q.since != nil || q.until != nil {
				return r.emitMatchingChanges(f)
			}
			return r.why(f.place, f.anyEntity, f.maxRows)
		}, err
	}
}

// why lists the writes to a place such as @1.health.hp or, for any entity, the writers of one such as health.hp.
func (r *runner) why(place query.Place, anyEntity bool, limit int) error {
	since, recorded := r.noteUnrecorded(place)
	hasOpaqueParts := r.noteOpaque(place)
	if anyEntity {
		return r.emitWriters(place)
	}
	if r.emitWrites(place, limit) > 0 || !recorded {
		return nil
	}
	switch earliest := r.world.History().EarliestTick(r.tx().Meta.Clock); {
	case hasOpaqueParts:
		r.note("no change to what is compared of %s was seen since tick %d", place, since)
	case since > earliest || !r.can(capability.FullHistory):
		r.note("not recorded before tick %d; no change to %s was seen since", since, place)
	default:
		r.note("%s has not changed in the history kept, which reaches back to tick %d", place, earliest)
	}
	return nil
}

// noteSources gives the file and line of each Go system that is named in a column of rows.
func (r *runner) noteSources(rows message.Rows, column int) {
	for _, sys := range r.tx().Meta.Systems {
		isListed := slices.ContainsFunc(rows.Rows, func(row []any) bool { return row[column] == sys.Name })
		if isListed && sys.Source != "" {
			r.note("%s is at %s", names.Quote(sys.Name), sys.Source)
		}
	}
}

// authorText says who made an entry of history: a user's edit, the game, or a system.
func authorText(entry *journal.Entry) string {
	switch entry.Cause {
	case journal.ByUser:
		return "edit: " + shorten(entry.Name, editTextWidth)
	case journal.ByGame:
		return cmp.Or(entry.Name, "the game")
	}
	return entry.Name
}

// pastWrite is a change to one value, as found in history.
type pastWrite struct {
	entryIndex    int
	path          string
	before, after any
	// source is the line of the game that made the change, or "".
	source string
	// isLeftover is true if the change is from before the component was last recorded.
	isLeftover bool
}

// emitWrites lists the changes to one place, or to a whole entity, newest first. It returns how
// many it found.
func (r *runner) emitWrites(place query.Place, limit int) int {
	tx := r.tx()
	history := r.world.History()

	tables := []*journal.Table{place.Table}
	if place.Table == nil { // a whole entity
		tables = append([]*journal.Table{tx.Entities()}, tx.Tables()...)
	}
	var writes []pastWrite
	for _, t := range tables {
		writes = append(writes, r.traceWrites(t, place, limit)...)
	}
	slices.SortStableFunc(writes, func(a, b pastWrite) int { return cmp.Compare(b.entryIndex, a.entryIndex) })

	rows := message.Rows{Columns: []string{"tick", "by", "path", "old", "new"}}
	listed := writes[:min(limit, len(writes))]
	hasSources := slices.ContainsFunc(listed, func(w pastWrite) bool { return w.source != "" })
	if hasSources {
		rows.Columns = append(rows.Columns, "source")
	}
	for _, w := range listed {
		entry := history.Entries()[w.entryIndex]
		row := []any{entry.Tick(), authorText(entry), w.path, exportPast(&r.env, w.before), exportPast(&r.env, w.after)}
		if hasSources {
			row = append(row, w.source)
		}
		rows.Rows = append(rows.Rows, row)
	}
	rows.Total = len(rows.Rows)
	r.emit(rows)
	r.noteSources(rows, 1)
	if slices.ContainsFunc(listed, func(w pastWrite) bool { return w.isLeftover }) {
		r.note("the game has run unrecorded, so some changes may be missing")
	}

	if len(writes) > limit {
		r.note("there are earlier changes; add limit %d to see more", max(5*limit, 1))
	}
	return len(writes)
}

// traceWrites returns the changes to place that lie in the table t, newest first. It goes one change
// past the limit, so that the caller can tell whether there are more.
func (r *runner) traceWrites(t *journal.Table, place query.Place, limit int) []pastWrite {
	wholeEntity := place.Table == nil
	place.Table = t

	var writes []pastWrite
	changes := 0
	visit := func(entryIndex int, before, after any, isLeftover bool) bool {
		add := func(path string, before, after any) {
			source := r.world.History().Entries()[entryIndex].SourceOf(t.Name, place.Entity)
			writes = append(writes, pastWrite{entryIndex, path, before, after, source, isLeftover})
		}
		before = place.In(before)
		after = place.In(after)
		switch {
		case schema.Equal(before, after): // another part of the component changed
			return true
		case t.Layout == backend.Alive:
			add("alive", before, after)
		case wholeEntity:
			value.Diff(value.Root(t.Name), before, after, add)
		default:
			add(place.Path(), before, after)
		}
		changes++
		return changes <= limit
	}
	r.world.History().Trace(r.tx(), t, place.Entity, func(entryIndex int, before, after any) bool {
		return visit(entryIndex, before, after, false)
	})
	if changes <= limit {
		r.world.History().TraceLeftovers(t, place.Entity, func(entryIndex int, before, after any) bool {
			return visit(entryIndex, before, after, true)
		})
	}
	return writes
}

// writerTally counts the writes of one author.
type writerTally struct {
	name     string
	mayWrite bool
	writes   int64
	lastTick any // nil if there are no writes
}

// emitWriters lists the systems that declare that they write a field, and every author that history
// shows to have written it in any entity.
func (r *runner) emitWriters(place query.Place) error {
	var tallies []*writerTally
	tallyFor := func(name string, mayWrite bool) *writerTally {
		if i := slices.IndexFunc(tallies, func(t *writerTally) bool { return t.name == name }); i >= 0 {
			return tallies[i]
		}
		tally := &writerTally{name: name, mayWrite: mayWrite}
		tallies = append(tallies, tally)
		return tally
	}

	for _, sys := range r.tx().Meta.Systems {
		if slices.Contains(sys.Writes, place.Table.Name) {
			tallyFor(sys.Name, true)
		}
	}
	err := r.world.History().Writers(r.tx(), place.Table, place.In, func(entry *journal.Entry) {
		name := authorText(entry)
		if entry.Cause == journal.ByUser {
			name = "edits"
		}
		// Users and games declare nothing, and may write anything. A system that does not declare the
		// component can still remove it, by despawning the entity.
		mayWrite := entry.Cause == journal.ByUser || entry.Cause == journal.ByGame || !r.can(capability.DeclaredAccess)
		tally := tallyFor(name, mayWrite || hasUnboundedAccess(&r.tx().Meta, entry))
		tally.writes++
		if tally.lastTick == nil { // the newest entry comes first
			tally.lastTick = entry.Tick()
		}
	})
	if err != nil {
		return err
	}

	rows := message.Rows{Columns: []string{"by", "may write", "wrote", "last tick"}, Total: len(tallies)}
	for _, t := range tallies {
		rows.Rows = append(rows.Rows, []any{t.name, t.mayWrite, t.writes, t.lastTick})
	}
	r.emit(rows)
	r.noteSources(rows, 0)
	return nil
}

// hasUnboundedAccess reports whether an engine's system could write anything in this entry, because
// it used commands or takes the whole world.
func hasUnboundedAccess(meta *journal.Meta, entry *journal.Entry) bool {
	i := meta.Index(entry.Name)
	if i < 0 || meta.Systems[i].Schedule == "" {
		return false
	}
	return entry.Role == journal.AsCommands || !meta.Systems[i].Declared
}
