package engine

import (
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// validate checks a delta against the schema that it will leave. It returns the values of d.Rows,
// each coerced to its type.
func validate(current []*column.Layout, d *Delta) ([]any, error) {
	layouts, err := schemaAfter(current, d)
	if err != nil {
		return nil, err
	}
	checkLayout := func(l *column.Layout) error {
		if l != backend.Alive && layouts[l.Name] != l {
			return fmt.Errorf("the engine sent data for %s in a layout that it has not defined", names.Quote(l.Name))
		}
		return nil
	}
	for _, l := range d.Complete {
		if err := checkLayout(l); err != nil {
			return nil, err
		}
	}
	for i := range d.Chunks {
		if err := checkLayout(d.Chunks[i].Page.Layout); err != nil {
			return nil, err
		}
	}
	for _, e := range d.Spawns {
		if e == 0 || e >= backend.Unissued {
			return nil, errors.New("the engine spawned an entity with an invalid handle")
		}
	}

	values := make([]any, len(d.Rows))
	for i, row := range d.Rows {
		values[i], err = coerceRow(layouts[row.Component], row)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// schemaAfter returns the layouts that exist once d has been applied, by name.
func schemaAfter(current []*column.Layout, d *Delta) (map[string]*column.Layout, error) {
	layouts := make(map[string]*column.Layout, len(current))
	for _, l := range current {
		layouts[l.Name] = l
	}
	if d.Reset {
		clear(layouts)
	}
	for _, name := range d.Renamed {
		delete(layouts, name)
	}
	for _, name := range d.Drop {
		delete(layouts, name)
	}
	for _, l := range d.Define {
		if layouts[l.Name] == l {
			continue
		}
		if err := l.Check(); err != nil {
			return nil, fmt.Errorf("the engine sent an invalid definition of %s: %w", names.Quote(l.Name), err)
		}
		layouts[l.Name] = l
	}
	return layouts, nil
}

// coerceRow returns the row's value in the type of l, which is nil if there is no such component.
func coerceRow(l *column.Layout, row Row) (any, error) {
	switch {
	case l == nil:
		return nil, fmt.Errorf("the engine sent a value of %s, which it has not defined", names.Quote(row.Component))
	case l.Resource && row.Entity != 0:
		return nil, fmt.Errorf("the engine sent the resource %s as a component", names.Quote(l.Name))
	case row.Removed:
		return nil, nil
	}
	value, err := l.Type.Coerce(row.Value)
	if err != nil {
		return nil, fmt.Errorf("the engine sent a value that does not fit its type: %w", schema.At(names.Quote(l.Name), err))
	}
	return value, nil
}
