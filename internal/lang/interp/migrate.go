package interp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// migration converts the values of a component or resource when define changes its type.
//
// A new field normally takes the value of the old field with the same name. A [fill] overrides that.
// Old data is lost if it fits nowhere in the new type, and no from clause reads it.
type migration struct {
	env    *query.Env
	from   *journal.Table
	to     schema.Field // the new type and default
	force  bool         // data may be lost
	losses int          // how many entities have lost data so far

	fills []fill
	// keptType is the part of the old type that is carried over by name, or nil if none is.
	keptType *schema.Type
	// overwritten names an old field that a from clause replaces and none reads, if there is one.
	overwritten string
}

// fill gives a new field, or the whole new value, something other than its old value.
type fill struct {
	schema.Field
	index   int            // the position of the field, or column.Whole
	program *query.Program // the from clause, or nil to use the field's default
}

// compileMigration compiles the from clauses of d, which redefines old as def.
func (c *compiler) compileMigration(old *journal.Table, def *schema.Component, d definition) (*migration, error) {
	m := &migration{
		env:   c.env,
		from:  old,
		to:    schema.Field{Type: def.Type, Default: def.Default},
		force: d.force,
	}

	// In a from clause, a bare name can refer to a field of the old definition.
	c.Fields = old
	defer func() { c.Fields = nil }()

	whole := fill{Field: m.to, index: column.Whole}
	if err := m.addFill(c, whole, d.spec.from, &schema.Field{Default: old.Default}); err != nil {
		return nil, err
	}
	for i, spec := range d.spec.typ.fields {
		f := fill{Field: def.Type.Fields[i], index: i}
		if err := m.addFill(c, f, spec.from, fieldNamed(old.Type, spec.name.Value)); err != nil {
			return nil, err
		}
	}

	if old.Type.Kind == schema.KindStruct {
		m.classifyOldFields(c.ReadsField)
	} else if !c.ReadsField(column.Whole) {
		m.classifyUnreadValue()
	}
	return m, nil
}

// addFill adds f if it has a from clause, or if it belongs to a resource and its default has
// changed. oldField is the old field of the same name, or nil.
func (m *migration) addFill(c *compiler, f fill, from *syntax.Expr, oldField *schema.Field) error {
	if from != nil {
		program, err := c.Value(from, query.Self(!m.from.Resource))
		if err != nil {
			return err
		}
		f.program = program
	}
	resetsToDefault := m.from.Resource && oldField != nil && schema.Compare(oldField.Default, f.Default) != 0
	if from != nil || resetsToDefault {
		m.fills = append(m.fills, f)
	}
	return nil
}

// fieldNamed returns the field of t with exactly that name, or nil if t is not a struct that has one.
func fieldNamed(t *schema.Type, name string) *schema.Field {
	i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
	if i < 0 || t.Kind != schema.KindStruct {
		return nil
	}
	return &t.Fields[i]
}

// fillFor returns the fill that replaces the named field or the whole value, or nil if none does.
func (m *migration) fillFor(name string) *fill {
	for i, f := range m.fills {
		if f.index == column.Whole || f.Name == name {
			return &m.fills[i]
		}
	}
	return nil
}

// classifyOldFields sets keptType and overwritten for an old type that is a struct. isRead reports
// whether a from clause reads a field.
func (m *migration) classifyOldFields(isRead func(field int) bool) {
	var kept []schema.Field
	for i, old := range m.from.Type.Fields {
		switch f := m.fillFor(old.Name); {
		case f == nil:
			// A field that a from clause reads has been used, so the new type need not have it.
			if !isRead(i) || fieldNamed(m.to.Type, old.Name) != nil {
				kept = append(kept, old)
			}
		case f.program != nil && !isRead(i):
			m.overwritten = names.Quote(old.Name)
		}
	}
	if kept != nil {
		m.keptType = &schema.Type{Kind: schema.KindStruct, Fields: kept}
	}
}

// classifyUnreadValue sets keptType or overwritten for an old value that is not a struct, and that
// no from clause reads.
func (m *migration) classifyUnreadValue() {
	switch f := m.fillFor(""); {
	case f == nil:
		m.keptType = m.from.Type
	case f.program != nil:
		m.overwritten = "the value"
	}
}

// convert returns the new value for e, which is 0 for a resource.
func (m *migration) convert(e schema.Entity, old any) (any, error) {
	out, loss := m.carryOver(old)
	m.env.SetSelf(e)
	for _, f := range m.fills {
		v, err := f.value()
		if err != nil {
			return nil, m.env.WrapEntityError(err, e)
		}
		if f.index == column.Whole {
			out = v
		} else {
			out = out.(*schema.Object).With(f.Name, v)
		}
	}

	if loss != nil {
		m.losses++
		if !m.force {
			return nil, m.lossError(e, loss)
		}
	}
	return out, nil
}

// value returns the value of f for the current entity.
func (f fill) value() (any, error) {
	if f.program == nil {
		return f.Initial(), nil
	}
	v, err := f.program.Eval()
	if err != nil {
		return nil, f.program.Wrap(err)
	}
	v, err = f.Type.Coerce(v)
	return v, f.program.Wrap(err)
}

func (m *migration) lossError(e schema.Entity, loss error) error {
	where := names.Quote(m.from.Name)
	if e != 0 {
		where = m.env.Tx.Label(e) + " " + where
	}
	return forceableError{
		reason: fmt.Errorf("data would be lost: %w", schema.At(where, loss)),
		advice: "keep it with FIELD: TYPE from E, or add force to discard it",
	}
}

// carryOver converts the kept part of an old value to the new type. The result is usable even if
// loss is not nil.
func (m *migration) carryOver(old any) (out any, loss error) {
	if m.overwritten != "" {
		loss = errors.New(m.overwritten + " would be overwritten")
	}
	if m.keptType == nil {
		return m.to.Initial(), loss
	}
	if object, ok := old.(*schema.Object); ok && m.keptType.Kind == schema.KindStruct {
		kept := &schema.Object{}
		for _, f := range m.keptType.Fields {
			kept.Keys = append(kept.Keys, f.Name)
			kept.Values = append(kept.Values, object.Get(f.Name))
		}
		old = kept
	}
	out, conversionLoss := m.to.Migrate(m.keptType, old)
	return out, cmp.Or(loss, conversionLoss)
}
