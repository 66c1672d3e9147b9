package interp

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

func parseDescribe(p *parser) checker {
	if p.AtEnd() {
		return withoutArguments(describeSchema)(p)
	}
	name := p.componentName("a component, a resource or a system")
	return withoutArguments(func(r *runner) error { return r.describeNamed(name) })(p)
}

// describeSchema emits the whole schema as one imaginary entity, which has every component and then
// every resource, each with its default value.
func describeSchema(r *runner) error {
	var components, resources []message.Component
	for _, t := range r.tx().Tables() {
		described := message.Component{
			Name:    t.Name,
			Type:    r.exportType(t.Type),
			Value:   r.env.Export(t.Initial()),
			Builtin: t.Builtin,
		}
		if t.Resource {
			resources = append(resources, described)
		} else {
			components = append(components, described)
		}
	}
	r.emit(message.Entity{Components: append(components, resources...)})
	return nil
}

// definedNames returns the names of the components and resources, and then of the systems and other
// definitions.
func (r *runner) definedNames() []string {
	all := slices.Clone(r.tx().TableNames())
	for _, sys := range r.tx().Meta.Systems {
		all = append(all, sys.Name)
	}
	for _, def := range r.tx().Meta.Definitions.All() {
		all = append(all, def.Name)
	}
	return all
}

// describeNamed emits the source of everything that has the name. A component and a system often
// share one.
func (r *runner) describeNamed(name syntax.Name) error {
	all := r.definedNames()
	var matches []string
	for _, i := range names.Matches(name.Value, all) {
		matches = append(matches, all[i])
	}
	if matches == nil {
		return name.Wrap(names.Unknown("component or system", name.Value, all))
	}

	var sources []string
	for _, t := range r.tx().Tables() {
		if slices.Contains(matches, t.Name) {
			sources = append(sources, r.tableSource(t))
		}
	}
	for _, sys := range r.tx().Meta.Systems {
		if slices.Contains(matches, sys.Name) {
			sources = append(sources, systemSource(sys))
		}
	}
	for _, def := range r.tx().Meta.Definitions.All() {
		if slices.Contains(matches, def.Name) {
			sources = append(sources, r.definitionSource(def))
		}
	}
	r.emit(message.Text{Text: strings.Join(sources, "\n")})
	return nil
}

// tableSource returns the define command that would create t.
func (r *runner) tableSource(t *journal.Table) string {
	text := "define "
	if t.Resource {
		text += "resource "
	}
	text += names.Quote(t.Name)

	typ := r.typeText(t)
	switch {
	case t.IsTag():
	case strings.HasPrefix(typ, "{") && strings.HasSuffix(typ, "}") && t.Default == nil:
		text += " " + typ
	default:
		text += ": " + typ
	}

	if t.Go != nil {
		text += " // in Go"
	} else if t.External {
		text += " // in the game"
	}
	return text
}

// systemSource returns the source of a script system, or a one-line summary of any other system.
func systemSource(sys *journal.System) string {
	if sys.Script != nil {
		return strings.TrimSpace(sys.Script.Source)
	}
	text := "system " + names.Quote(sys.Name)
	if len(sys.Reads) > 0 {
		text += " reads " + quotedList(sys.Reads)
	}
	if len(sys.Writes) > 0 {
		text += " writes " + quotedList(sys.Writes)
	}
	return text + " // in the game's code; " + scheduleText(sys)
}

// quotedList joins names with commas, and quotes those that need it.
func quotedList(list []string) string { return strings.Join(mapStrings(list, names.Quote), ", ") }

// typeText returns the type of t, and its default if it has one, as define would take them. For a
// tag it returns "tag".
func (r *runner) typeText(t *journal.Table) string {
	if t.IsTag() {
		return "tag"
	}
	text := r.exportType(t.Type).String()
	if t.Default != nil {
		text += " = " + schema.Format(r.env.Export(t.Default))
	}
	return text
}

// exportType returns t in the form that clients see, in which an entity in a default value is a
// [schema.Ref].
func (r *runner) exportType(t *schema.Type) *schema.Type {
	if !value.MayRefer(t) {
		return t
	}
	out := *t
	out.Key = r.exportType(t.Key)
	out.Elem = r.exportType(t.Elem)
	out.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		out.Fields[i].Type = r.exportType(f.Type)
		out.Fields[i].Default = r.env.Export(f.Default)
	}
	return &out
}
