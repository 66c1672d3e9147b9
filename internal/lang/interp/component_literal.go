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

// componentLiteral is a component as spawn, ensure and add take it: health, health{hp: 3} or
// health(E).
type componentLiteral struct {
	name   syntax.Name
	whole  *syntax.Expr   // the value in parentheses, if any
	fields []fieldLiteral // the values in braces, if any
}

type fieldLiteral struct {
	name  syntax.Name
	value *syntax.Expr
}

// componentLiterals reads components up to the end of the command, or to one of the clause words.
func (p *parser) componentLiterals(until ...string) []componentLiteral {
	var all []componentLiteral
	for !p.AtEnd() && (until == nil || !p.AtClause(until...)) {
		literal := componentLiteral{name: p.componentName("a component")}
		switch t := p.Peek(); {
		case t.Is("("):
			literal.whole = p.Operand()
		case t.Is("{"):
			p.Bracketed("{", "}", func() { literal.fields = p.fieldLiterals() })
		}
		all = append(all, literal)
		p.Comma()
	}
	return all
}

// fieldLiterals reads "name: E" pairs up to a closing brace. A trailing comma is allowed.
func (p *parser) fieldLiterals() []fieldLiteral {
	var fields []fieldLiteral
	for !p.Peek().Is("}") {
		name := p.Name("a field")
		p.Expect(":")
		fields = append(fields, fieldLiteral{name, p.Expr()})
		if !p.Comma() {
			break
		}
	}
	return fields
}

// componentValues is a compiled list of component literals. A command evaluates it with
// appendValues, and writes the results with apply.
type componentValues struct {
	env          *query.Env
	tables       []*journal.Table
	defaults     []any // the initial value of each of the tables
	initializers []initializer
}

// initializer computes the value of one field of a component, or of a whole component.
type initializer struct {
	program *query.Program
	table   *journal.Table
	field   int // the index of the field, or column.Whole
	typ     *schema.Type
	path    string // such as health.hp, for errors
}

func (c *compiler) compileComponents(literals []componentLiteral, self query.Self) (*componentValues, error) {
	cv := &componentValues{env: c.env}
	for _, literal := range literals {
		if err := cv.addComponent(c, literal, self); err != nil {
			return nil, err
		}
	}
	return cv, nil
}

func (cv *componentValues) addComponent(c *compiler, literal componentLiteral, self query.Self) error {
	t, err := c.component(literal.name)
	if err != nil {
		return err
	}
	if slices.Contains(cv.tables, t) {
		return literal.name.Errorf("%s is given twice", names.Quote(t.Name))
	}
	cv.tables = append(cv.tables, t)
	cv.defaults = append(cv.defaults, t.Initial())

	if literal.whole != nil {
		whole := initializer{table: t, field: column.Whole, typ: t.Type, path: value.Root(t.Name)}
		return cv.addInitializer(c, whole, literal.whole, self)
	}
	for _, field := range literal.fields {
		in, err := cv.resolveField(t, field.name)
		if err != nil {
			return err
		}
		if err := cv.addInitializer(c, in, field.value, self); err != nil {
			return err
		}
	}
	return nil
}

// resolveField returns the initializer for a field of t, as yet without its program.
func (cv *componentValues) resolveField(t *journal.Table, name syntax.Name) (initializer, error) {
	if t.Type.Kind != schema.KindStruct {
		return initializer{}, name.Errorf("%s has no fields; give its value as %[1]s(…)", names.Quote(t.Name))
	}
	i, err := t.Type.Field(name.Value)
	if err != nil {
		return initializer{}, name.Wrap(schema.At(names.Quote(t.Name), err))
	}
	field := t.Type.Fields[i]
	path := value.Root(t.Name) + names.Member(field.Name)
	if field.ReadOnly {
		return initializer{}, name.Errorf("%s: it is read-only", path)
	}
	if slices.ContainsFunc(cv.initializers, func(other initializer) bool { return other.path == path }) {
		return initializer{}, name.Errorf("%s is given twice", path)
	}
	return initializer{table: t, field: i, typ: field.Type, path: path}, nil
}

// addInitializer compiles e as the program of in, and adds in to the list.
func (cv *componentValues) addInitializer(c *compiler, in initializer, e *syntax.Expr, self query.Self) error {
	program, err := c.Value(e, self)
	if err != nil {
		return err
	}
	in.program = program
	cv.initializers = append(cv.initializers, in)
	return checkConstant(program, in.typ, in.path)
}

// checkConstant returns an error if p is a constant that does not fit the type t. Checking at
// compile time reports the mistake even if no entity matches the command.
func checkConstant(p *query.Program, t *schema.Type, path string) error {
	v, isConstant := p.Constant()
	if !isConstant || t == nil {
		return nil
	}
	_, err := t.Coerce(v)
	return p.Wrap(schema.At(path, query.WrapTypeMismatch(err, t, v)))
}

// appendValues evaluates each initializer for the current entity, and appends the results.
func (cv *componentValues) appendValues(values []any) ([]any, error) {
	for _, in := range cv.initializers {
		v, err := in.program.Eval()
		if err != nil {
			return nil, err
		}
		if err := cv.env.Exists(v); err != nil {
			return nil, in.program.Wrap(err)
		}
		values = append(values, v)
	}
	return values, nil
}

// apply adds the components that e lacks, with their defaults. It then writes the values, which
// come from appendValues.
func (cv *componentValues) apply(tx *journal.Tx, e schema.Entity, values []any) error {
	for i, t := range cv.tables {
		if !tx.Has(t, e) {
			tx.Set(t, e, column.Whole, cv.defaults[i])
		}
	}
	for i, in := range cv.initializers {
		var old any // a struct keeps the fields that the new value leaves out
		if in.typ.Required().Kind == schema.KindStruct {
			old = tx.Get(in.table, e, in.field)
		}
		v, err := in.typ.Assign(old, values[i])
		if err != nil {
			return in.program.Wrap(schema.At(in.path, query.WrapTypeMismatch(err, in.typ, values[i])))
		}
		tx.Set(in.table, e, in.field, v)
	}
	return nil
}
