package interp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// migration carries a component's values over to its new definition.
type migration struct {
	env    *query.Env
	from   *journal.Table
	to     schema.Field
	force  bool
	losses int

	// fills are the new fields, or the whole, that do not come from their namesakes.
	fills []fill
	// kept is the old type without the fields that the fills account for; nil if nothing is left.
	kept *schema.Type
	// overwritten is an old field that a fill replaces without reading.
	overwritten string
}

type fill struct {
	schema.Field
	index   int
	program *query.Program // nil for the default
}

func (c *compiler) migration(old *journal.Table, def *schema.Component, spec fieldSpec, force bool) (*migration, error) {
	m := &migration{env: c.env, from: old, to: schema.Field{Type: def.Type, Default: def.Default}, force: force}
	c.Fields = old
	defer func() { c.Fields = nil }()
	add := func(f schema.Field, index int, spec fieldSpec, was *schema.Field) (err error) {
		var p *query.Program
		if spec.from != nil {
			p, err = c.Value(spec.from, query.Self(!old.Resource))
		}
		if p != nil || (old.Resource && was != nil && schema.Compare(was.Default, f.Default) != 0) {
			m.fills = append(m.fills, fill{f, index, p})
		}
		return err
	}
	if err := add(m.to, column.Whole, spec, &schema.Field{Default: old.Default}); err != nil {
		return nil, err
	}
	for i, f := range spec.typ.fields {
		if err := add(def.Type.Fields[i], i, f, fieldNamed(old.Type, f.name.Value)); err != nil {
			return nil, err
		}
	}
	m.sortOut(c.ReadsField)
	return m, nil
}

func fieldNamed(t *schema.Type, name string) *schema.Field {
	i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
	if i < 0 || t.Kind != schema.KindStruct {
		return nil
	}
	return &t.Fields[i]
}

// sortOut decides which of the old data still has to find a place by its name.
func (m *migration) sortOut(read func(field int) bool) {
	filled := func(name string) int {
		return slices.IndexFunc(m.fills, func(f fill) bool { return f.index == column.Whole || f.Name == name })
	}
	if m.from.Type.Kind != schema.KindStruct {
		if at := filled(""); !read(column.Whole) && at >= 0 && m.fills[at].program != nil {
			m.overwritten = "the value"
		} else if !read(column.Whole) && at < 0 {
			m.kept = m.from.Type
		}
		return
	}
	kept := &schema.Type{Kind: schema.KindStruct}
	for i, f := range m.from.Type.Fields {
		switch at := filled(f.Name); {
		case at >= 0 && m.fills[at].program != nil && !read(i):
			m.overwritten = names.Quote(f.Name)
		case at < 0 && (!read(i) || fieldNamed(m.to.Type, f.Name) != nil):
			kept.Fields = append(kept.Fields, f)
		}
	}
	if kept.Fields != nil {
		m.kept = kept
	}
}

func (m *migration) convert(e schema.Entity, old any) (any, error) {
	out, loss := m.carry(old)
	m.env.SetSelf(e)
	for _, f := range m.fills {
		v := f.Initial()
		if f.program != nil {
			computed, err := f.program.Eval()
			if err == nil {
				v, err = f.Type.Coerce(computed)
			}
			if err != nil {
				return nil, m.env.Blame(f.program.Wrap(err), e)
			}
		}
		if f.index == column.Whole {
			out = v
		} else {
			out = out.(*schema.Object).With(f.Name, v)
		}
	}
	if loss == nil {
		return out, nil
	}
	m.losses++
	if m.force {
		return out, nil
	}
	where := names.Quote(m.from.Name)
	if e != 0 {
		where = m.env.Tx.Label(e) + " " + where
	}
	return nil, forceableError{fmt.Errorf("data would be lost: %w", schema.At(where, loss)), "keep it with from, or add force"}
}

func (m *migration) carry(old any) (out any, loss error) {
	if m.overwritten != "" {
		loss = errors.New(m.overwritten + " would be overwritten")
	}
	if m.kept == nil {
		return m.to.Initial(), loss
	}
	if o, ok := old.(*schema.Object); ok && m.kept.Kind == schema.KindStruct {
		part := &schema.Object{}
		for _, f := range m.kept.Fields {
			part.Keys, part.Values = append(part.Keys, f.Name), append(part.Values, o.Get(f.Name))
		}
		old = part
	}
	out, unfit := m.to.Migrate(m.kept, old)
	return out, cmp.Or(loss, unfit)
}
