package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// definition is a parsed define command.
type definition struct {
	spec     fieldSpec // the name, type, default and from clause of the whole component
	resource bool
	force    bool
}

func parseDefine(p *parser) checker {
	var d definition

	// The words "resource" and "component" are keywords only if a name follows them.
	second := p.After(p.Peek())
	nameFollows := second.Kind == syntax.Word || second.Kind == syntax.String
	d.resource = nameFollows && p.Accept("resource")
	if nameFollows && !d.resource && !second.Is("force") {
		p.Accept("component")
	}

	name := p.Name("a name for the component")
	switch {
	case p.Accept(":"):
		d.spec = p.fieldSpec(name, true)
	case p.Peek().Is("{"):
		d.spec = fieldSpec{name: name, typ: p.typeSpec(true)}
	default: // a tag, which is a struct with no fields
		d.spec = fieldSpec{name: name, typ: &typeSpec{Type: schema.Type{Kind: schema.KindStruct}}}
	}
	d.force = p.Clause("force")

	return func(c *compiler) (executor, error) {
		return func(*runner) error { return c.define(d) }, nil
	}
}

// define creates a component or resource, or redefines the one that has its name.
func (c *compiler) define(d definition) error {
	field, err := c.buildField(d.spec)
	if err != nil {
		return err
	}
	def := &schema.Component{Name: field.Name, Type: field.Type, Default: field.Default, Resource: d.resource}
	if err := def.Check(); err != nil {
		return d.spec.name.Wrap(err)
	}
	if old := c.tx().Table(def.Name); old != nil {
		return d.spec.name.Wrap(c.redefine(old, def, d))
	}
	return c.runner.defineNew(def)
}

func (r *runner) defineNew(def *schema.Component) error {
	name := names.Quote(def.Name)
	for _, t := range r.tx().Tables() {
		if strings.EqualFold(t.Name, def.Name) {
			r.warn("%s differs from %s only in letter case", name, names.Quote(t.Name))
			break
		}
	}
	if reason := r.lacks(capability.ShareComponents); reason != "" {
		r.confirm("defined %s; %s", name, reason)
	} else {
		r.confirm("defined %s", name)
	}
	return r.tx().Define(column.NewLayout(def))
}

// redefine replaces the definition of a table, and migrates its values.
func (c *compiler) redefine(old *journal.Table, def *schema.Component, d definition) error {
	if err := checkRedefinable(old); err != nil {
		return err
	}
	if old.Resource != def.Resource {
		return fmt.Errorf("%s is a %s; drop it first", names.Quote(old.Name), componentKind(old.Component))
	}

	same := !old.Inferred && old.Type.String() == def.Type.String() && schema.Equal(old.Default, def.Default)
	m, err := c.compileMigration(old, def, d)
	if same && (err != nil || len(m.fills) == 0) {
		// After a migration, its from clause may name a field that is gone. That is only a warning,
		// so that the script can run again.
		c.runner.confirm("%s is unchanged", names.Quote(def.Name))
		if err != nil {
			c.runner.warn("from was left out: %s", errorMessage(err))
		}
		return nil
	}
	if err != nil {
		return err
	}
	return c.runner.migrateTable(m, def)
}

// migrateTable gives the migration's table the definition def. Unless the migration is forced, it
// fails if data would be lost or a script system would no longer compile.
func (r *runner) migrateTable(m *migration, def *schema.Component) error {
	if def.Resource {
		r.confirm("redefined %s", names.Quote(def.Name))
	} else {
		r.confirm("redefined %s in %s", names.Quote(def.Name), names.Count(r.tx().Len(m.from), "entity"))
	}
	brokenSystem, err := r.changeSchema(nil, func() error {
		return r.tx().Replace(m.from, column.NewLayout(def), nil, m.convert)
	})
	switch {
	case err != nil:
		return err
	case brokenSystem != nil && !m.force:
		return forceableError{brokenSystem, "change the system first, or add force"}
	case brokenSystem != nil:
		r.warn("%v", brokenSystem)
	}
	if m.losses > 0 {
		r.warn("data was lost in %s", names.Count(m.losses, "entity"))
	}
	return nil
}

// componentKind returns "resource" or "component".
func componentKind(c *schema.Component) string {
	if c.Resource {
		return "resource"
	}
	return "component"
}

// checkRedefinable returns an error if the game's code defines t, in which case no command may
// redefine, rename or drop it.
func checkRedefinable(t *journal.Table) error {
	switch {
	case t.Go != nil:
		return fmt.Errorf("%s is the game's Go type %s, and can be changed only there", names.Quote(t.Name), t.Go)
	case t.External:
		return fmt.Errorf("%s is the game's own type, and can be changed only there", names.Quote(t.Name))
	}
	return nil
}

// forceableError is an error that the user can override by adding force to the command.
type forceableError struct {
	reason error
	advice string
}

func (f forceableError) Error() string { return f.reason.Error() + "; " + f.advice }
