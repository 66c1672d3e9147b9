package interp

import (
	"cmp"
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// archetype is a combination of components. It extends its parent by the last of them.
type archetype struct {
	parent   *archetype // nil for the combination of no components
	last     *journal.Table
	entities int
}

// componentNames returns the names of a's components, sorted.
func (a *archetype) componentNames() []string {
	var tables []*journal.Table
	for ; a.parent != nil; a = a.parent {
		tables = append(tables, a.last)
	}
	return sortedTableNames(tables, nil)
}

// census sorts the entities into archetypes. It reads which components they have, but no values.
type census struct {
	*runner
	archetypes []*archetype
	// pages holds the archetype of each entity, for the components that have been counted so far.
	pages map[uint64]*[column.PageSize]*archetype
}

// censusPageBytes is the size of one item of [census.pages], and archetypeBytes that of an archetype.
const (
	censusPageBytes = 8 * column.PageSize
	archetypeBytes  = 64
)

func listArchetypes(r *runner) error {
	c := &census{runner: r, pages: map[uint64]*[column.PageSize]*archetype{}}
	if err := c.addEntities(); err != nil {
		return err
	}
	for _, t := range r.tx().Tables() {
		if t.Resource || r.tx().Len(t) == 0 {
			continue
		}
		if err := c.addComponent(t); err != nil {
			return err
		}
	}
	return c.report()
}

// addEntities gives every entity the archetype that has no components.
func (c *census) addEntities() error {
	empty := &archetype{}
	c.archetypes = append(c.archetypes, empty)
	return c.tx().Scan(nil, nil, nil, func(b *backend.Batch) error {
		page := new([column.PageSize]*archetype)
		c.pages[b.N] = page
		for slot := range b.Rows.Slots() {
			page[slot] = empty
			empty.entities++
		}
		return cmp.Or(context.Cause(c.ctx), c.tx().Meter.Reserve(censusPageBytes))
	})
}

// addComponent moves each entity that has t to the archetype that also has t.
func (c *census) addComponent(t *journal.Table) error {
	extended := map[*archetype]*archetype{}
	return c.tx().Scan([]*journal.Table{t}, nil, nil, func(b *backend.Batch) error {
		known := len(c.archetypes)
		page := c.pages[b.N]
		for slot := range b.Rows.Slots() {
			if page == nil || page[slot] == nil {
				continue // A game in another process has spawned the entity since addEntities.
			}
			from := page[slot]
			to := extended[from]
			if to == nil {
				to = &archetype{parent: from, last: t}
				extended[from] = to
				c.archetypes = append(c.archetypes, to)
			}
			page[slot] = to
			from.entities--
			to.entities++
		}
		return cmp.Or(context.Cause(c.ctx), c.tx().Meter.Reserve((len(c.archetypes)-known)*archetypeBytes))
	})
}

// report emits a row for each archetype that has entities, the most common first.
func (c *census) report() error {
	type entry struct {
		entities   int
		components []string
	}
	var entries []entry
	for _, a := range c.archetypes {
		if a.entities > 0 {
			entries = append(entries, entry{a.entities, a.componentNames()})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.entities, a.entities), slices.Compare(a.components, b.components))
	})

	rows := message.Rows{Columns: []string{"entities", "components"}, Total: len(entries)}
	for _, e := range entries {
		row := []any{int64(e.entities), stringValues(e.components)}
		if err := c.charge(row); err != nil {
			return err
		}
		rows.Rows = append(rows.Rows, row)
	}
	c.emit(rows)
	return nil
}
