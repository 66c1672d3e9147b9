package sqldb

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// portion is the columns for some of a component's fields.
type portion struct {
	*table
	columns []field
}

func (t *table) whole() portion { return portion{t, t.fields} }

// portionFor returns what some expressions read of t, if they read it at all. Nil ones read the whole.
func (t *table) portionFor(output []*plan.Node) (p portion, read bool) {
	if output == nil {
		return t.whole(), true
	}
	var wanted []int
	for _, root := range output {
		for n := range root.All {
			switch ours := n.Component == t.layout; {
			case n.Op == plan.Opaque, ours && n.Op == plan.Column && (len(n.Path) == 0 || t.field(nil) != nil):
				return t.whole(), true
			case ours && n.Op == plan.Column:
				wanted, read = append(wanted, n.Path[0]), true
			case ours:
				read = true
			}
		}
	}
	return portion{t, slices.DeleteFunc(slices.Clone(t.fields), func(f field) bool { return f.path == nil || !slices.Contains(wanted, f.path[0]) })}, read
}

// has reports whether p has all of a field, as [backend.Sparse] numbers them.
func (p portion) has(i int) bool {
	return len(p.columns) == len(p.fields) || i == backend.NoField || slices.ContainsFunc(p.columns, func(f field) bool { return f.path[0] == i })
}

// take decodes a row in place and stores it in a dense page, which it makes if that is nil.
func (p portion) take(page **column.Page, e schema.Entity, row []any) (err error) {
	if p.layout.Resource && e != 0 {
		return fmt.Errorf("table %s is a resource, and has a row for entity %d", p.sqlName(), e)
	}
	for i := range row {
		if row[i], err = p.s.decode(&p.columns[i], row[i]); err != nil {
			return fmt.Errorf("table %s, entity %d, column %s: %w", p.sqlName(), e, quote(p.columns[i].name), err)
		}
	}
	n, slot := column.Locate(e)
	if *page == nil {
		*page = column.NewPage(p.layout, n)
		(*page).Expand()
	}
	into := *page
	switch {
	case len(row) == 0 && (p.layout.IsTag() || len(p.fields) > 0):
		into.Present.Add(slot)
	case len(row) == 1 && p.columns[0].path == nil:
		into.Set(slot, column.Whole, row[0])
	default:
		for i, f := range p.layout.Type.Fields {
			if p.has(i) {
				var v any
				v, row = assemble(f.Type, row)
				into.Set(slot, i, v)
			}
		}
	}
	return nil
}
