package interp

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the clauses that why and changes share, and lists the changes that match them.

// bytesPerChangeRow is about the memory that a row of changes takes, apart from its values.
const bytesPerChangeRow = 256

var (
	changeClauses = []string{"since", "until", "by", "where", "limit"}
	changeColumns = []string{"tick", "by", "entity", "op", "path", "old", "new"}
)

// changeQuery is a parsed why or changes command. Each expression may be nil.
type changeQuery struct {
	// isWhy is set for why, which needs a path, covers all of history, and lists the newest change first.
	isWhy bool
	path  *syntax.Expr
	rangeClauses
	by    *syntax.Name
	where *syntax.Expr
	limit *syntax.Expr
}

// changeQuery reads what follows why or changes. The clauses may come in any order.
func (p *parser) changeQuery(isWhy bool) *changeQuery {
	q := &changeQuery{isWhy: isWhy}
	if isWhy || (!p.AtEnd() && !p.Peek().Is("{") && !p.AtClause(changeClauses...)) {
		q.path = p.Expr()
	}
	for {
		switch {
		case q.since == nil && p.Clause("since"):
			q.since = p.Expr()
		case q.until == nil && p.Clause("until"):
			q.until = p.Expr()
		case q.by == nil && p.Clause("by"):
			q.by = new(p.Name("a system"))
		case q.where == nil && p.Clause("where"):
			q.where = p.Expr()
		case q.limit == nil && p.Clause("limit"):
			q.limit = p.Expr()
		default:
			return q
		}
	}
}

// changeFilter is a changeQuery whose clauses have been evaluated.
type changeFilter struct {
	*changeQuery
	// place is the zero Place if there is no path. anyEntity is set if it stands for every entity's.
	place     query.Place
	anyEntity bool
	entries   entryRange
	// author is the name after by, or "".
	author string
	// condition evaluates the where clause, or is nil.
	condition *changeCondition
	maxRows   int
}

// compile returns a function that evaluates the clauses. defaultLimit applies if there is no limit clause.
func (q *changeQuery) compile(c *compiler, defaultLimit int64) (func() (*changeFilter, error), error) {
	var path *query.Path
	if q.path != nil {
		var err error
		if path, err = c.observedPath(q.path); err != nil {
			return nil, err
		}
	}
	evalRange, err := c.compileRange(q.rangeClauses)
	if err != nil {
		return nil, err
	}
	limit, err := c.optionalValue(q.limit)
	if err != nil {
		return nil, err
	}

	return func() (*changeFilter, error) {
		r := c.runner
		f := &changeFilter{changeQuery: q, anyEntity: path == nil || path.Own}
		maxRows, err := query.Count(limit, defaultLimit)
		if err != nil {
			return nil, err
		}
		f.maxRows = int(min(maxRows, math.MaxInt32-1))
		if path != nil {
			r.env.SetSelf(0)
			if f.place, err = resolveObserved(path); err != nil {
				return nil, err
			}
		}
		if f.entries, err = r.coveredEntries(q, evalRange); err != nil {
			return nil, err
		}
		if f.author, err = r.resolveAuthor(q.by); err != nil {
			return nil, err
		}
		f.condition, err = r.newChangeCondition(q.where)
		return f, err
	}, nil
}

// coveredEntries returns the entries that a query looks at.
func (r *runner) coveredEntries(q *changeQuery, evalRange func() (tickRange, error)) (entryRange, error) {
	if !q.isWhy {
		if err := r.requireSomethingRecorded(); err != nil {
			return entryRange{}, err
		}
		if q.since == nil && q.until == nil {
			return r.entriesOfLastStep()
		}
	}
	ticks, err := evalRange()
	if err != nil {
		return entryRange{}, err
	}
	return r.entriesIn(ticks), nil
}

// authorName returns the name by which a by clause selects an entry.
func authorName(entry *journal.Entry) string {
	switch entry.Cause {
	case journal.ByUser:
		return "edits"
	case journal.ByGame:
		return "game"
	}
	return entry.Name
}

// resolveAuthor returns the author that a by clause means. That may be a system that has been dropped.
func (r *runner) resolveAuthor(by *syntax.Name) (string, error) {
	if by == nil {
		return "", nil
	}
	known := []string{"edits", "game"}
	for _, sys := range r.tx().Meta.Systems {
		known = append(known, sys.Name)
	}
	if slices.Contains(known, by.Value) {
		return by.Value, nil
	}
	for _, entry := range r.world.History().Entries() {
		if entry.IsRun() && !slices.Contains(known, entry.Name) {
			known = append(known, entry.Name)
		}
	}
	i, err := names.Resolve("system", by.Value, known)
	if err != nil {
		return "", by.Wrap(err)
	}
	return known[i], nil
}

// selectsAuthor reports whether the by clause, if any, selects the entry.
func (f *changeFilter) selectsAuthor(entry *journal.Entry) bool {
	// The entries that several systems made during a pause are merged, and list all of them.
	return f.author == "" || slices.Contains(strings.Split(authorName(entry), ", "), f.author) || authorName(entry) == f.author
}

// changeCondition is the where clause of a changeQuery.
type changeCondition struct {
	observer
	program *query.Program
	// gap has the ticks at which the condition made no sense.
	gap compileGap
}

// newChangeCondition compiles a where clause. It returns nil if e is nil.
func (r *runner) newChangeCondition(e *syntax.Expr) (*changeCondition, error) {
	if e == nil {
		return nil, nil
	}
	cond := &changeCondition{}
	cond.observer = r.newObserver(e.Text(), func(c *compiler) (err error) {
		cond.program, err = c.where(e)
		return err
	})
	cond.bind(r.tx(), journal.Change{})
	return cond, cond.evaluate(r.ctx, r.tx(), func(*compiler) error { return nil })
}

func (cond *changeCondition) bind(tx *journal.Tx, change journal.Change) {
	scope := cond.runner.env.Scope
	scope.Let("old", query.Var{Value: change.Old, Epoch: tx.Epoch()})
	scope.Let("new", query.Var{Value: change.New, Epoch: tx.Epoch()})
}

// holds evaluates the condition for a change, in a transaction on the world as that change left it. It
// is false if it names a component or an entity that did not yet exist.
func (cond *changeCondition) holds(ctx context.Context, tx *journal.Tx, change journal.Change) (holds bool, err error) {
	cond.bind(tx, change)
	compiled := false
	err = cond.evaluate(ctx, tx, func(c *compiler) (err error) {
		compiled = true
		c.env.SetSelf(change.Entity)
		holds, err = cond.program.Holds()
		return err
	})
	if !compiled {
		cond.gap.add(tx.Meta.TickUnderWay(), err)
		return false, context.Cause(ctx)
	}
	return holds, err
}

// rows implements [historyQuery]. As a value, the rows have no limit unless the query sets one.
func (q *changeQuery) rows(c *compiler) (func() (historyRows, error), error) {
	evalFilter, err := q.compile(c, math.MaxInt32)
	return func() (historyRows, error) {
		f, err := evalFilter()
		if err != nil {
			return historyRows{}, err
		}
		c.runner.noteBlindSpots(f)
		rows, _, err := c.runner.matchingChanges(f)
		return rows, err
	}, err
}

// noteBlindSpots tells the user what history cannot see of the changes that f selects.
func (r *runner) noteBlindSpots(f *changeFilter) {
	if f.path != nil {
		r.noteUnrecorded(f.place)
		r.noteOpaque(f.place)
		r.noteRenamed(f)
		return
	}
	r.noteSampled()
	if slices.ContainsFunc(r.world.History().Entries()[f.entries.from:f.entries.to], isPartial) {
		r.note("not everything was recorded")
	}
}

// noteRenamed tells the user if the filter's component had another name in some of its entries.
func (r *runner) noteRenamed(f *changeFilter) {
	if f.place.Table == nil {
		return
	}
	for _, entry := range r.world.History().Entries()[f.entries.from:] {
		for _, record := range entry.Records {
			rename, ok := record.(*journal.Redefinition)
			if !ok || rename.From == nil || rename.To == nil {
				continue
			}
			if rename.To.Name == f.place.Table.Name && rename.From.Name != rename.To.Name {
				r.note("%s was called %s until tick %d, and its earlier changes are left out",
					names.Quote(rename.To.Name), names.Quote(rename.From.Name), entry.Tick())
			}
		}
	}
}

func isPartial(entry *journal.Entry) bool { return entry.Coverage != journal.CoversAll }

var errEnoughRows = errors.New("the limit has been reached")

// matchingChanges returns a row for each change that f selects, and whether the limit left any out.
func (r *runner) matchingChanges(f *changeFilter) (rows historyRows, more bool, err error) {
	rows.columns = changeColumns
	meter := r.tx().Meter
	err = r.eachChange(f, func(entry *journal.Entry, c journal.Change) error {
		if len(rows.rows) == f.maxRows {
			return errEnoughRows
		}
		var entity any
		if c.Entity != 0 {
			entity = c.Entity
		}
		row := []any{entry.Tick(), authorText(entry), entity, string(c.Op), c.Path, withoutOpaqueValues(c.Old), withoutOpaqueValues(c.New)}
		rows.rows = append(rows.rows, row)
		return meter.Borrow(bytesPerChangeRow + value.Size(row, meter.MemoryLeft()))
	})
	if f.condition != nil {
		r.noteGap("the condition counts as false", f.condition.gap)
	}
	if errors.Is(err, errEnoughRows) {
		return rows, true, nil
	}
	return rows, false, err
}

// eachChange calls visit for each change that f selects, until visit returns an error.
func (r *runner) eachChange(f *changeFilter, visit func(*journal.Entry, journal.Change) error) error {
	entries := r.world.History().Entries()[f.entries.from:f.entries.to]
	inOrder := slices.All(entries)
	if f.isWhy {
		inOrder = slices.Backward(entries)
	}
	return r.world.WithPast(r.tx(), func(past *journal.Past) error {
		for offset, entry := range inOrder {
			if err := context.Cause(r.ctx); err != nil {
				return err
			}
			if !f.selectsAuthor(entry) {
				continue
			}
			changes, err := r.changesOfEntry(f, past, f.entries.from+offset)
			if err != nil {
				return err
			}
			for _, change := range changes {
				if err := visit(entry, change); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// changesOfEntry returns the changes that f selects from the entry with index i.
func (r *runner) changesOfEntry(f *changeFilter, past *journal.Past, i int) (kept []journal.Change, err error) {
	var tx *journal.Tx
	for change := range f.changesIn(past.Net(i, i+1, f.wantsPage)) {
		holds := true
		if f.condition != nil {
			if tx == nil {
				tx = r.beginPast(past, i+1)
			}
			holds, err = f.condition.holds(r.ctx, tx, change)
		}
		if holds {
			kept = append(kept, change)
		}
		if err != nil || len(kept) > f.maxRows {
			break
		}
	}
	return kept, err
}

// wantsPage reports whether a page can hold changes that f selects.
func (f *changeFilter) wantsPage(l *column.Layout, n uint64) bool {
	if page, _ := column.Locate(f.place.Entity); !f.anyEntity && n != page {
		return false
	}
	return f.place.Table == nil || l == backend.Alive || l.Name == f.place.Table.Name
}

// changesIn yields the changes of net that lie in the filter's place.
func (f *changeFilter) changesIn(net journal.Net) func(yield func(journal.Change) bool) {
	if !f.anyEntity {
		net = net.Of(f.place.Entity)
	}
	if f.place.Table == nil {
		return net.Changes
	}
	return func(yield func(journal.Change) bool) {
		for patch := range slices.Values(net.Patches) {
			if patch.Old.Layout == backend.Alive {
				continue
			}
			for slot := range patch.Rows.Slots() {
				for _, change := range f.changesInRow(net, &patch, slot) {
					if !yield(change) {
						return
					}
				}
			}
		}
	}
}

// changesInRow returns the changes that a patch made to the filter's place in one entity. As in its
// table, why gives one change for the whole place, while changes gives one for each field.
func (f *changeFilter) changesInRow(net journal.Net, patch *journal.Patch, slot int) (changes []journal.Change) {
	change := journal.Change{
		Op:     net.OpOfRow(patch, slot),
		Entity: column.EntityAt(patch.Old.N, slot),
		Path:   f.place.Path(),
		Old:    f.place.In(patch.Old.Get(slot, column.Whole)),
		New:    f.place.In(patch.New.Get(slot, column.Whole)),
	}
	switch {
	case schema.Equal(change.Old, change.New):
		return nil
	case f.isWhy || change.Op != journal.OpSet:
		return []journal.Change{change}
	}
	value.Diff(change.Path, change.Old, change.New, func(path string, before, after any) {
		changes = append(changes, journal.Change{Op: journal.OpSet, Entity: change.Entity, Path: path, Old: before, New: after})
	})
	return changes
}

// isFiltered reports whether the query selects among the changes of its ticks.
func (q *changeQuery) isFiltered() bool { return q.by != nil || q.where != nil }

// emitMatchingChanges shows a table of the changes that f selects.
func (r *runner) emitMatchingChanges(f *changeFilter) error {
	r.noteBlindSpots(f)
	rows, more, err := r.matchingChanges(f)
	if err != nil {
		return err
	}
	if err := r.emitRows(rows); err != nil {
		return err
	}
	switch {
	case more:
		r.note("there are more; add limit %d to see them", max(5*f.maxRows, 1))
	case !f.isWhy && f.since == nil && f.until == nil:
		r.note("this covers only %s; add since TICK for more", f.entries.title)
	case len(rows.rows) == 0 && f.since == nil:
		r.note("nothing matches %s", f.entries.title)
	case len(rows.rows) == 0:
		r.note("nothing matches %s; since leaves out the system runs of the tick that it names", f.entries.title)
	}
	return nil
}
