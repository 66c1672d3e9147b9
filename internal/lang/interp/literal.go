package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// literal is a component in spawn, ensure or add: health, health{hp: 3} or health(E).
type literal struct {
	name   syntax.Name
	whole  *syntax.Expr
	fields []syntax.Name
	values []*syntax.Expr
}

// literals reads components up to the end of the command or one of the clause words.
func (p *parser) literals(until ...string) (all []literal) {
	for !p.AtEnd() && (until == nil || !p.AtClause(until...)) {
		l := literal{name: p.Name("a component")}
		switch t := p.Peek(); {
		case t.Is("("):
			l.whole = p.Operand()
		case t.Is("{"):
			p.Bracketed("{", "}", func() {
				for ok := true; ok && !p.Peek().Is("}"); ok = p.Comma() {
					l.fields = append(l.fields, p.Name("a field"))
					p.Expect(":")
					l.values = append(l.values, p.Expr())
				}
			})
		}
		all = append(all, l)
		p.Comma()
	}
	return all
}

// parts is compiled literals.
type parts struct {
	env      *query.Env
	tables   []*journal.Table
	initials []any
	settings []setting
}

// setting gives a value to one field of a component, or to the whole.
type setting struct {
	*query.Program
	table *journal.Table
	field int
	typ   *schema.Type
	path  string
}

func (c *compiler) parts(literals []literal, self query.Self) (*parts, error) {
	ps := &parts{env: c.env}
	for _, l := range literals {
		t, err := c.component(l.name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(ps.tables, t) {
			return nil, l.name.Errorf("%s is given twice", names.Quote(t.Name))
		}
		ps.tables, ps.initials = append(ps.tables, t), append(ps.initials, t.Initial())
		if l.whole != nil {
			if err := ps.add(c, setting{table: t, field: column.Whole, typ: t.Type, path: value.Root(t.Name)}, l.whole, self); err != nil {
				return nil, err
			}
		}
		for i, name := range l.fields {
			s, err := ps.fieldSetting(t, name)
			if err == nil {
				err = ps.add(c, s, l.values[i], self)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return ps, nil
}

func (ps *parts) fieldSetting(t *journal.Table, name syntax.Name) (s setting, err error) {
	if t.Type.Kind != schema.KindStruct {
		return s, name.Errorf("%s has no fields; give its value as %[1]s(…)", names.Quote(t.Name))
	}
	i, err := t.Type.Field(name.Value)
	if err != nil {
		return s, name.Wrap(schema.At(names.Quote(t.Name), err))
	}
	f := t.Type.Fields[i]
	s = setting{table: t, field: i, typ: f.Type, path: value.Root(t.Name) + names.Member(f.Name)}
	switch {
	case f.ReadOnly:
		err = name.Errorf("%s: it is read-only", s.path)
	case slices.ContainsFunc(ps.settings, func(other setting) bool { return other.path == s.path }):
		err = name.Errorf("%s is given twice", s.path)
	}
	return s, err
}

func (ps *parts) add(c *compiler, s setting, e *syntax.Expr, self query.Self) (err error) {
	if s.Program, err = c.Value(e, self); err != nil {
		return err
	}
	ps.settings = append(ps.settings, s)
	return checkConstant(s.Program, s.typ, s.path)
}

// checkConstant validates a literal at once, so that it is refused even where no entity matches.
func checkConstant(p *query.Program, t *schema.Type, path string) (err error) {
	if v, ok := p.Constant(); ok && t != nil {
		_, err = t.Coerce(v)
		err = query.Unfit(err, t, v)
	}
	return p.Wrap(schema.At(path, err))
}

// eval appends the values of the settings, for the current entity.
func (ps *parts) eval(values []any) ([]any, error) {
	for _, s := range ps.settings {
		v, err := s.Eval()
		if err == nil {
			err = s.Wrap(ps.env.Exists(v))
		}
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// apply gives e the components that it lacks, and then the values.
func (ps *parts) apply(tx *journal.Tx, e schema.Entity, values []any) error {
	for i, t := range ps.tables {
		if !tx.Has(t, e) {
			tx.Set(t, e, column.Whole, ps.initials[i])
		}
	}
	for i, s := range ps.settings {
		var old any
		if s.typ.Required().Kind == schema.KindStruct {
			old = tx.Get(s.table, e, s.field)
		}
		v, err := s.typ.Assign(old, values[i])
		if err != nil {
			return s.Wrap(schema.At(s.path, query.Unfit(err, s.typ, values[i])))
		}
		tx.Set(s.table, e, s.field, v)
	}
	return nil
}
