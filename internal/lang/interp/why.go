package interp

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// defaultWrites is how many writes why lists.
const defaultWrites = 20

func parseWhy(p *parser) planner {
	e, limit := p.Expr(), p.optionalClause("limit")
	return func(c *compiler) (plan, error) {
		path, err := c.observedPath(e)
		if err != nil {
			return nil, err
		}
		return c.withCount(limit, defaultWrites, func(limit int64) error {
			c.env.SetSelf(0)
			place, err := resolveObserved(path)
			if err == nil {
				defer c.runner.noteUnrecorded(place.Table)
			}
			switch {
			case err != nil:
				return err
			case path.Own:
				return c.runner.whoWrites(place)
			}
			c.runner.whoWrote(place, int(min(limit, maxResults)))
			return nil
		})
	}
}

// author words who made an entry.
func author(e *journal.Entry) string {
	switch e.Cause {
	case journal.ByUser:
		return "edit: " + shorten(e.Name, 34) // so that a row fits in 80 columns
	case journal.ByGame:
		return "the game"
	}
	return e.Name
}

// whoWrote lists the changes to one place, or to one entity, newest first.
func (r *runner) whoWrote(place query.Place, limit int) {
	type write struct {
		entry    int
		path     string
		old, new any
	}
	var writes []write
	tx, h := r.tx(), r.world.History()
	tables := []*journal.Table{place.Table}
	if place.Table == nil {
		tables = append([]*journal.Table{tx.Entities()}, tx.Tables()...)
	}
	for _, t := range tables {
		found, part := 0, place
		part.Table = t
		h.Trace(tx, t, place.Entity, func(i int, before, after any) bool {
			before, after = part.In(before), part.In(after)
			switch {
			case schema.Equal(before, after):
				return true
			case t.Layout == backend.Alive:
				writes = append(writes, write{i, "alive", before, after})
			case place.Table != nil:
				writes = append(writes, write{i, place.Path(), before, after})
			default:
				value.Diff(value.Root(t.Name), before, after, func(path string, a, b any) { writes = append(writes, write{i, path, a, b}) })
			}
			found++
			return found <= limit
		})
	}
	slices.SortStableFunc(writes, func(a, b write) int { return cmp.Compare(b.entry, a.entry) })

	rows := protocol.Rows{Columns: []string{"tick", "by", "path", "old", "new"}}
	for _, w := range writes[:min(limit, len(writes))] {
		e := h.Entries()[w.entry]
		rows.Rows = append(rows.Rows, []any{e.Tick(), author(e), w.path, r.env.Export(w.old), r.env.Export(w.new)})
	}
	rows.Total = len(rows.Rows)
	r.emit(rows)
	if len(writes) > limit {
		r.note("there are earlier changes; add limit %d to see more", max(5*limit, 1))
	} else if len(writes) == 0 {
		r.note("%s has not changed in the history kept, which reaches back to tick %d", place, h.EarliestTick(tx.Meta.Clock))
	}
}

// whoWrites lists the systems that may write a field of any entity, and all who did.
func (r *runner) whoWrites(place query.Place) error {
	rows := protocol.Rows{Columns: []string{"by", "may write", "wrote", "last tick"}}
	row := func(name string, may any) []any {
		i := slices.IndexFunc(rows.Rows, func(row []any) bool { return row[0] == name })
		if i < 0 {
			i, rows.Rows = len(rows.Rows), append(rows.Rows, []any{name, may, int64(0), nil})
		}
		return rows.Rows[i]
	}
	for _, sys := range r.tx().Meta.Systems {
		if slices.Contains(sys.Writes, place.Table.Name) {
			row(sys.Name, true)
		}
	}
	err := r.world.History().Writers(r.tx(), place.Table, place.In, func(e *journal.Entry) {
		name, may := author(e), any(false) // a despawn needs no declaration
		if e.Cause == journal.ByUser {
			name = "edits"
		}
		if e.Cause == journal.ByUser || e.Cause == journal.ByGame || r.interp.external {
			may = true
		}
		r := row(name, may)
		r[2], r[3] = r[2].(int64)+1, cmp.Or[any](r[3], e.Tick())
	})
	rows.Total = len(rows.Rows)
	if err == nil {
		r.emit(rows)
	}
	return err
}
