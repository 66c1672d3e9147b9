package sqldb

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// projection is a subset of a table's columns. For each top-level field of the component, it has
// either all of the field's columns or none.
type projection struct {
	table   *table
	columns []sqlColumn
}

func (t *table) fullProjection() projection { return projection{table: t, columns: t.columns} }

// projectionFor returns the columns of t that the output expressions read, and whether they use t
// at all. A nil output stands for unknown expressions, which may read every column.
func (t *table) projectionFor(output []*plan.Node) (p projection, used bool) {
	if output == nil {
		return t.fullProjection(), true
	}
	var fields []int
	for _, root := range output {
		for n := range root.All {
			if n.Op == plan.Opaque {
				return t.fullProjection(), true
			}
			if n.Component != t.layout {
				continue
			}
			used = true
			if n.Op != plan.Column {
				continue
			}
			storedWhole := t.columnAt(nil) != nil
			if len(n.Path) == 0 || storedWhole {
				return t.fullProjection(), true
			}
			fields = append(fields, n.Path[0])
		}
	}

	p.table = t
	for _, col := range t.columns {
		if col.path != nil && slices.Contains(fields, col.path[0]) {
			p.columns = append(p.columns, col)
		}
	}
	return p, used
}

// hasField reports whether p covers a top-level field, numbered as for [backend.Sparse].
func (p projection) hasField(field int) bool {
	if len(p.columns) == len(p.table.columns) || field == backend.NoField {
		return true
	}
	return slices.ContainsFunc(p.columns, func(col sqlColumn) bool { return col.path[0] == field })
}

// decodeRow decodes the SQL row of entity e into an expanded page, and returns that page. It
// allocates the page if it is nil, and overwrites row.
func (p projection) decodeRow(page *column.Page, e schema.Entity, row []any) (*column.Page, error) {
	t := p.table
	if t.layout.Resource && e != 0 {
		return nil, fmt.Errorf("table %s is a resource, and has a row for entity %d", t.sqlName(), e)
	}
	for i, raw := range row {
		v, err := t.store.decode(&p.columns[i], raw)
		if err != nil {
			return nil, fmt.Errorf("table %s, entity %d, column %s: %w", t.sqlName(), e, quote(p.columns[i].name), err)
		}
		row[i] = v
	}

	n, slot := column.Locate(e)
	if page == nil {
		page = column.NewPage(t.layout, n)
		page.Expand()
	}
	switch {
	case len(row) == 0 && (t.layout.IsTag() || len(t.columns) > 0):
		// The component is a tag, or the projection records only that the entity has it.
		page.Present.Add(slot)
	case len(row) == 1 && p.columns[0].path == nil:
		page.Set(slot, column.Whole, row[0])
	default:
		for i, f := range t.layout.Type.Fields {
			if p.hasField(i) {
				var v any
				v, row = unflatten(f.Type, row)
				page.Set(slot, i, v)
			}
		}
	}
	return page, nil
}
