package repl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

func parseDescribe(p *parser) planner {
	if p.AtEnd() {
		return plain(describeSchema)(p)
	}
	name := p.Name("a component, a resource or a system")
	return plain(func(c *compiler) error { return c.describeNamed(name) })(p)
}

// describeSchema gives every component and then every resource, as if one entity had them all with their defaults.
func describeSchema(c *compiler) error {
	var components, resources []Component
	for _, t := range c.tx().Tables() {
		described := Component{Name: t.Name, Type: c.exportType(t.Type), Value: c.env.Export(t.Initial())}
		if t.Resource {
			resources = append(resources, described)
		} else {
			components = append(components, described)
		}
	}
	c.emit(Entity{Components: append(components, resources...)})
	return nil
}

// definitions returns the names of the components and resources, and then of the systems.
func (c *compiler) definitions() []string {
	all := slices.Clone(c.tx().TableNames())
	for _, sys := range c.tx().Meta.Systems {
		all = append(all, sys.Name)
	}
	return all
}

// describeNamed shows all that has the name: a component and a system often share one.
func (c *compiler) describeNamed(name syntax.Name) error {
	all, tables := c.definitions(), c.tx().Tables()
	found := names.Matches(name.Value, all)
	if found == nil {
		return name.Wrap(names.Unknown("component or system", name.Value, all))
	}
	var parts []string
	for i, candidate := range all {
		switch {
		case !slices.ContainsFunc(found, func(at int) bool { return all[at] == candidate }):
		case i < len(tables):
			parts = append(parts, c.tableSource(tables[i]))
		default:
			parts = append(parts, systemSource(c.tx().Meta.Systems[i-len(tables)]))
		}
	}
	c.emit(Text{strings.Join(parts, "\n")})
	return nil
}

func (c *compiler) tableSource(t *journal.Table) string {
	text := "define "
	if t.Resource {
		text += "resource "
	}
	text += names.Quote(t.Name)
	if !t.IsTag() {
		if typ := c.typeText(t); strings.HasPrefix(typ, "{") && strings.HasSuffix(typ, "}") && t.Default == nil {
			text += " " + typ
		} else {
			text += ": " + typ
		}
	}
	if t.Go != nil {
		text += " // in Go"
	} else if t.External {
		text += " // in the game"
	}
	return text
}

func systemSource(sys *journal.System) string {
	if sys.Script != nil {
		return strings.TrimSpace(sys.Script.Source)
	}
	words := []string{"system", names.Quote(sys.Name)}
	for i, access := range [][]string{sys.Reads, sys.Writes} {
		if len(access) > 0 {
			words = append(words, []string{"reads", "writes"}[i], strings.Join(spellAll(access, names.Quote), ", "))
		}
	}
	return fmt.Sprintf("%s // in the game's code; %s", strings.Join(words, " "), cadence(sys))
}
