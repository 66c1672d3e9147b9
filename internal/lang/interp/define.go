package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func parseDefine(p *parser) planner {
	next := p.After(p.Peek())
	named := next.Kind == syntax.Word || next.Kind == syntax.String
	resource := named && p.Accept("resource")
	if named && !resource && !next.Is("force") {
		p.Accept("component")
	}
	spec := fieldSpec{name: p.Name("a name for the component"), typ: &typeSpec{Type: schema.Type{Kind: schema.KindStruct}}}
	if p.Accept(":") {
		spec = p.fieldSpec(spec.name, true)
	} else if p.Peek().Is("{") {
		spec.typ = p.typeSpec(true)
	}
	force := p.Clause("force")
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			f, err := c.buildField(spec)
			if err != nil {
				return err
			}
			def := &schema.Component{Name: f.Name, Type: f.Type, Default: f.Default, Resource: resource}
			if err := def.Check(); err != nil {
				return spec.name.Wrap(err)
			}
			if old := r.tx().Table(def.Name); old != nil {
				return spec.name.Wrap(c.redefine(old, def, spec, force))
			}
			if i := slices.IndexFunc(r.tx().Tables(), func(t *journal.Table) bool { return strings.EqualFold(t.Name, def.Name) }); i >= 0 {
				r.warn("%s differs from %s only in letter case", names.Quote(def.Name), names.Quote(r.tx().Tables()[i].Name))
			}
			r.confirm("defined %s", names.Quote(def.Name))
			if r.interp.sampledBackend != "" {
				r.confirm("defined %s; it lives in ecsctl until you leave, and the game does not see it", names.Quote(def.Name))
			}
			return r.tx().Define(column.NewLayout(def))
		}, nil
	}
}

func kindOf(c *schema.Component) string {
	if c.Resource {
		return "resource"
	}
	return "component"
}

// changeable refuses to change the definition of what a game's code depends on.
func changeable(t *journal.Table) error {
	if t.Go != nil {
		return fmt.Errorf("%s is the game's Go type %s, and can be changed only there", names.Quote(t.Name), t.Go)
	} else if t.External {
		return fmt.Errorf("%s is the game's own type, and can be changed only there", names.Quote(t.Name))
	}
	return nil
}

// forceableError is a refusal that force overrules.
type forceableError struct {
	reason error
	advice string
}

func (f forceableError) Error() string { return f.reason.Error() + "; " + f.advice }

func (c *compiler) redefine(old *journal.Table, def *schema.Component, spec fieldSpec, force bool) error {
	if err := changeable(old); err != nil {
		return err
	}
	if old.Resource != def.Resource {
		return fmt.Errorf("%s is a %s; drop it first", names.Quote(old.Name), kindOf(old.Component))
	}
	same := !old.Inferred && old.Type.String() == def.Type.String() && schema.Equal(old.Default, def.Default)
	m, err := c.migration(old, def, spec, force)
	if same && (err != nil || len(m.fills) == 0) {
		// A script that has migrated once can run again, though its from no longer compiles.
		c.runner.confirm("%s is unchanged", names.Quote(def.Name))
		if err != nil {
			c.runner.warn("from was left out: %s", errorMessage(err))
		}
		return nil
	} else if err != nil {
		return err
	}
	c.runner.confirm("redefined %s", names.Quote(def.Name))
	if !old.Resource {
		c.runner.confirm("redefined %s in %s", names.Quote(def.Name), names.Count(c.tx().Len(old), "entity"))
	}
	broken, err := c.runner.changeSchema(nil, func() error { return c.tx().Replace(old, column.NewLayout(def), nil, m.convert) })
	switch {
	case err != nil:
		return err
	case broken != nil && !force:
		return forceableError{broken, "change the system first, or add force"}
	case broken != nil:
		c.runner.warn("%v", broken)
	}
	if m.losses > 0 {
		c.runner.warn("data was lost in %s", names.Count(m.losses, "entity"))
	}
	return nil
}

func parseRename(p *parser) planner {
	name := p.Name("a component")
	var field *syntax.Name
	if p.Accept(".") {
		field = new(p.Name("a field"))
	}
	if !p.Clause("to") {
		p.Want("to and the new name")
	}
	to := p.Name("the new name")
	return func(c *compiler) (plan, error) {
		t, err := c.tx().Resolve(name.Value)
		if err == nil {
			err = changeable(t)
		}
		return func(r *runner) error { return to.Wrap(r.rename(t, name, field, to.Value)) }, name.Wrap(err)
	}
}

func (r *runner) rename(t *journal.Table, at syntax.Name, field *syntax.Name, to string) error {
	def, leaving := *t.Component, t
	var renamed map[string]string
	convert := func(_ schema.Entity, v any) (any, error) { return v, nil } // fields are stored by position
	if field == nil {
		def.Name = to
		r.confirm("renamed %s to %s", names.Quote(t.Name), names.Quote(to))
	} else {
		if t.Type.Kind != schema.KindStruct {
			return field.Errorf("%s has no fields", names.Quote(t.Name))
		}
		i, err := t.Type.Field(field.Value)
		if err != nil {
			return field.Wrap(err)
		}
		def.Type = &schema.Type{Kind: schema.KindStruct, Fields: slices.Clone(t.Type.Fields)}
		def.Type.Fields[i].Name = to
		if o, ok := def.Default.(*schema.Object); ok {
			def.Default = &schema.Object{Keys: def.Type.Zero().(*schema.Object).Keys, Values: o.Values}
		}
		renamed, leaving = map[string]string{to: t.Type.Fields[i].Name}, nil
		r.confirm("renamed %s%s to %s", names.Quote(t.Name), names.Member(renamed[to]), names.Quote(to))
	}
	if err := def.Check(); err != nil {
		return err
	}
	layout := column.NewLayout(&def)
	layout.Inferred = t.Inferred
	broken, err := r.changeSchema(leaving, func() error { return r.tx().Replace(t, layout, renamed, convert) })
	if broken != nil {
		return at.Errorf("%w; change the system first", broken)
	}
	return err
}

var droppable = []string{"component", "resource", "system", "index", "break", "watch", "record", "variable"}

func parseDrop(p *parser) planner {
	if !slices.ContainsFunc(droppable, p.Peek().Is) {
		p.Want("component, resource, system, index, break, watch, record or variable")
	}
	kind := strings.ToLower(p.Next().Text())
	if kind == "index" {
		return parseIndexed(p, false)
	}
	if kind == "variable" {
		return parseDropVariable(p)
	}
	if kind == "record" {
		return parseDropRecord(p)
	}
	if kind == "break" || kind == "watch" {
		return parseDropObserver(p, kind)
	}
	name, force := p.Name("the "+kind), p.Clause("force")
	return func(c *compiler) (plan, error) {
		c.edits = true
		return func(r *runner) error {
			if kind == "system" {
				return name.Wrap(r.dropSystem(name))
			}
			return name.Wrap(r.dropTable(kind, name.Value, force))
		}, nil
	}
}

func (r *runner) dropTable(kind, name string, force bool) error {
	tx := r.tx()
	t, err := tx.Resolve(name)
	if err != nil {
		return err
	}
	if err := changeable(t); err != nil {
		return err
	}
	if kindOf(t.Component) != kind {
		return fmt.Errorf("%s is a %s", names.Quote(t.Name), kindOf(t.Component))
	}
	var loss error
	r.confirm("dropped %s", names.Quote(t.Name))
	if t.Resource && !schema.Equal(tx.Get(t, 0, column.Whole), t.Initial()) {
		loss = fmt.Errorf("the value of %s would be lost", names.Quote(t.Name))
	} else if n := tx.Len(t); !t.Resource && n > 0 {
		loss = fmt.Errorf("%s would lose %s", names.Count(n, "entity"), names.Quote(t.Name))
		r.confirm("dropped %s from %s", names.Quote(t.Name), names.Count(n, "entity"))
	}
	broken, err := r.changeSchema(t, func() error { return tx.Drop(t) })
	switch {
	case broken != nil:
		return fmt.Errorf("%w; change the system first", broken)
	case err == nil && loss != nil && !force:
		return forceableError{loss, "add force to drop it all the same"}
	}
	return err
}
