package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// droppable lists the words that may follow drop.
var droppable = []string{"component", "resource", "system", "fn", "proc", "prefab", "index", "break", "watch", "record", "variable", "checkpoint"}

func parseDrop(p *parser) checker {
	if !slices.ContainsFunc(droppable, p.Peek().Is) {
		p.Want("component, resource, system, fn, proc, prefab, index, break, watch, record, variable or checkpoint")
	}
	kind := strings.ToLower(p.Next().Text())
	switch kind {
	case "index":
		return parseIndexChange(p, false)
	case "fn", "proc", "prefab":
		return parseDropDefinition(p, journal.DefinitionKind(kind))
	case "variable":
		return parseDropVariable(p)
	case "checkpoint":
		return parseDropCheckpoint(p)
	case "record":
		return parseDropRecord(p)
	case "break", "watch":
		return parseDropObserver(p, kind)
	}

	name := p.Name("the " + kind)
	force := p.Clause("force")
	return func(c *compiler) (executor, error) {
		c.edits = true
		return func(r *runner) error {
			if kind == "system" {
				return name.Wrap(r.dropSystem(name))
			}
			return name.Wrap(r.dropTable(kind, name.Value, force))
		}, nil
	}
}

// dropTable drops a component or a resource; kind says which the user asked for. Force allows data
// to be lost, but never allows a script system to break.
func (r *runner) dropTable(kind, name string, force bool) error {
	tx := r.tx()
	t, err := tx.Resolve(name)
	if err != nil {
		return err
	}
	if err := checkRedefinable(t); err != nil {
		return err
	}
	name = names.Quote(t.Name)
	if actual := componentKind(t.Component); actual != kind {
		return fmt.Errorf("%s is a %s", name, actual)
	}

	var loss error
	r.confirm("dropped %s", name)
	if t.Resource {
		if !schema.Equal(tx.Get(t, 0, column.Whole), t.Initial()) {
			loss = fmt.Errorf("the value of %s would be lost", name)
		}
	} else if n := tx.Len(t); n > 0 {
		loss = fmt.Errorf("%s would lose %s", names.Count(n, "entity"), name)
		r.confirm("dropped %s from %s", name, names.Count(n, "entity"))
	}

	brokenSystem, err := r.changeSchema(t, func() error { return tx.Drop(t) })
	switch {
	case brokenSystem != nil:
		return fmt.Errorf("%w; change the system first", brokenSystem)
	case err != nil:
		return err
	case loss != nil && !force:
		return forceableError{loss, "add force to drop it anyway"}
	}
	return nil
}
