package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

func parseDescribe(p *parser) planner {
	if p.AtEnd() {
		return withoutArguments(describeSchema)(p)
	}
	name := p.Name("a component, a resource or a system")
	return withoutArguments(func(r *runner) error { return r.describeNamed(name) })(p)
}

// describeSchema gives every component and then every resource, as if one entity had them all with their defaults.
func describeSchema(r *runner) error {
	var components, resources []protocol.Component
	for _, t := range r.tx().Tables() {
		described := protocol.Component{Name: t.Name, Type: r.exportType(t.Type), Value: r.env.Export(t.Initial())}
		if t.Resource {
			resources = append(resources, described)
		} else {
			components = append(components, described)
		}
	}
	r.emit(protocol.Entity{Components: append(components, resources...)})
	return nil
}

// definitions returns the names of the components and resources, and then of the systems.
func (r *runner) definitions() []string {
	all := slices.Clone(r.tx().TableNames())
	for _, sys := range r.tx().Meta.Systems {
		all = append(all, sys.Name)
	}
	return all
}

// describeNamed shows all that has the name: a component and a system often share one.
func (r *runner) describeNamed(name syntax.Name) error {
	all, tables := r.definitions(), r.tx().Tables()
	found := names.Matches(name.Value, all)
	if found == nil {
		return name.Wrap(names.Unknown("component or system", name.Value, all))
	}
	var parts []string
	for i, candidate := range all {
		switch {
		case !slices.ContainsFunc(found, func(at int) bool { return all[at] == candidate }):
		case i < len(tables):
			parts = append(parts, r.tableSource(tables[i]))
		default:
			parts = append(parts, systemSource(r.tx().Meta.Systems[i-len(tables)]))
		}
	}
	r.emit(protocol.Text{Text: strings.Join(parts, "\n")})
	return nil
}

func (r *runner) tableSource(t *journal.Table) string {
	text := "define "
	if t.Resource {
		text += "resource "
	}
	text += names.Quote(t.Name)
	if !t.IsTag() {
		if typ := r.typeText(t); strings.HasPrefix(typ, "{") && strings.HasSuffix(typ, "}") && t.Default == nil {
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
			words = append(words, []string{"reads", "writes"}[i], strings.Join(mapStrings(access, names.Quote), ", "))
		}
	}
	return fmt.Sprintf("%s // in the game's code; %s", strings.Join(words, " "), cadence(sys))
}
