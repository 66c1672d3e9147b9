package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func parseRename(p *parser) checker {
	name := p.Name("a component")
	var field *syntax.Name
	if p.Accept(".") {
		field = new(p.Name("a field"))
	}
	if !p.Clause("to") {
		p.Want("to and the new name")
	}
	to := p.Name("the new name")

	return func(c *compiler) (executor, error) {
		t, err := c.tx().Resolve(name.Value)
		if err != nil {
			return nil, name.Wrap(err)
		}
		if err := checkRedefinable(t); err != nil {
			return nil, name.Wrap(err)
		}
		return func(r *runner) error {
			if field != nil {
				return to.Wrap(r.renameField(t, name.Span, *field, to.Value))
			}
			return to.Wrap(r.renameTable(t, name.Span, to.Value))
		}, nil
	}
}

// renameTable renames a component or a resource. The span at is its old name in the command.
func (r *runner) renameTable(t *journal.Table, at syntax.Span, to string) error {
	def := *t.Component
	def.Name = to
	r.confirm("renamed %s to %s", names.Quote(t.Name), names.Quote(to))
	return r.applyRename(t, at, &def, nil)
}

// renameField renames a field of t. The span at is the name of t in the command.
func (r *runner) renameField(t *journal.Table, at syntax.Span, field syntax.Name, to string) error {
	if t.Type.Kind != schema.KindStruct {
		return field.Errorf("%s has no fields", names.Quote(t.Name))
	}
	i, err := t.Type.Field(field.Value)
	if err != nil {
		return field.Wrap(err)
	}
	oldName := t.Type.Fields[i].Name

	def := *t.Component
	def.Type = &schema.Type{Kind: schema.KindStruct, Fields: slices.Clone(t.Type.Fields)}
	def.Type.Fields[i].Name = to
	if oldDefault, ok := def.Default.(*schema.Object); ok {
		newKeys := def.Type.Zero().(*schema.Object).Keys
		def.Default = &schema.Object{Keys: newKeys, Values: oldDefault.Values}
	}
	r.confirm("renamed %s%s to %s", names.Quote(t.Name), names.Member(oldName), names.Quote(to))
	return r.applyRename(t, at, &def, map[string]string{to: oldName})
}

// applyRename gives t the definition def, which differs only in a name. If a field was renamed,
// oldFieldNames maps its new name to its old one.
func (r *runner) applyRename(t *journal.Table, at syntax.Span, def *schema.Component, oldFieldNames map[string]string) error {
	if err := def.Check(); err != nil {
		return err
	}
	layout := column.NewLayout(def)
	layout.Inferred = t.Inferred
	layout.MayBeBool = t.MayBeBool

	var removed *journal.Table // the table whose name goes away, if any
	if oldFieldNames == nil {
		removed = t
	}
	// Fields are stored by position, so the values need no conversion.
	keepValue := func(_ schema.Entity, v any) (any, error) { return v, nil }
	brokenSystem, err := r.changeSchema(removed, func() error {
		return r.tx().Replace(t, layout, oldFieldNames, keepValue)
	})
	if brokenSystem != nil {
		return at.Errorf("%w; change the system first", brokenSystem)
	}
	return err
}
