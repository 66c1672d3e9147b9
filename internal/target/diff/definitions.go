package diff

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

func (c *comparison) compareDefinitions() {
	for _, name := range c.tableNames {
		before := describeTable(c.before, name)
		after := describeTable(c.after, name)
		c.compareDescriptions(repl.OpDefine, names.Quote(name), before, after)
	}
	for _, kind := range journal.DefinitionKinds {
		for _, name := range sortedUnion(c.before.Meta.Definitions.Names(kind), c.after.Meta.Definitions.Names(kind)) {
			before := describeScript(c.before.Meta.Definitions.Get(kind, name))
			after := describeScript(c.after.Meta.Definitions.Get(kind, name))
			c.compareDescriptions(repl.OpDefine, string(kind)+" "+names.Quote(name), before, after)
		}
	}
}

// describeScript returns the source of a function, procedure or prefab, or nil if def is nil.
func describeScript(def *journal.Definition) any {
	if def == nil {
		return nil
	}
	text := strings.TrimSpace(def.Source)
	if len(def.Vars.Keys) > 0 {
		text += " with " + schema.Format(def.Vars)
	}
	return text
}

// compareSystems compares each system, and then the order of the systems that both worlds have.
func (c *comparison) compareSystems() {
	for _, name := range sortedUnion(systemNames(c.before), systemNames(c.after)) {
		before := describeSystem(c.before, name)
		after := describeSystem(c.after, name)
		c.compareDescriptions(repl.OpSystem, names.Quote(name), before, after)
	}
	orderBefore := sharedSystemOrder(c.before, c.after)
	orderAfter := sharedSystemOrder(c.after, c.before)
	c.compareDescriptions(repl.OpSystem, "order", orderBefore, orderAfter)
}

// compareDescriptions records a difference between two descriptions of one thing. A description
// is a string, or nil if that world lacks the thing.
func (c *comparison) compareDescriptions(op, path string, before, after any) {
	if !schema.Equal(before, after) {
		c.record(op, entityPair{}, path, before, after)
	}
}

// describeTable returns the definition of a component or resource, or nil if tx has none.
func describeTable(tx *journal.Tx, name string) any {
	table := tx.Table(name)
	if table == nil {
		return nil
	}
	text := table.Type.String()
	if table.Default != nil {
		text += " = " + schema.Format(table.Default)
	}
	if table.Resource {
		text = "resource " + text
	}
	return text
}

// describeSystem returns the source and state of a system, or nil if tx has none.
func describeSystem(tx *journal.Tx, name string) any {
	index := tx.Meta.Index(name)
	if index < 0 {
		return nil
	}
	text := "in Go"
	if script := tx.Meta.Systems[index].Script; script != nil {
		text = script.Source
		if len(script.Vars.Keys) > 0 {
			text += " with " + schema.Format(script.Vars)
		}
	}
	if tx.Meta.Disabled[name] {
		text += " (disabled)"
	}
	return text
}

func systemNames(tx *journal.Tx) []string {
	var all []string
	for _, system := range tx.Meta.Systems {
		all = append(all, system.Name)
	}
	return all
}

// sharedSystemOrder lists the systems of tx that the other world has too, in the order of tx.
func sharedSystemOrder(tx, other *journal.Tx) string {
	shared := slices.DeleteFunc(systemNames(tx), func(name string) bool {
		return other.Meta.Index(name) < 0
	})
	return strings.Join(shared, ", ")
}
