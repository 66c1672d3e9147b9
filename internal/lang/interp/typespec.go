package interp

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// maxFields limits the fields of a struct in a definition. Fields are found by a linear search.
const maxFields = 4096

// typeSpec is a type as written in a define command. Its default values are still expressions, which
// [compiler.buildType] evaluates.
type typeSpec struct {
	schema.Type // complete but for Elem, and for the Fields of a struct or an enum
	elem        *typeSpec
	fields      []fieldSpec
}

// fieldSpec is a field of a struct, or a whole component, as written.
type fieldSpec struct {
	name         syntax.Name
	typ          *typeSpec    // nil for a value of an enum that carries no data
	defaultValue *syntax.Expr // nil if there is none
	from         *syntax.Expr // computes the value during a migration; nil if there is none
}

// scalarTypes holds the types that are written as one word.
var scalarTypes = map[string]schema.Type{
	"any":     {Kind: schema.KindAny},
	"bool":    {Kind: schema.KindBool},
	"entity":  {Kind: schema.KindEntity},
	"string":  {Kind: schema.KindString},
	"float":   {Kind: schema.KindFloat, Bits: 64},
	"float32": {Kind: schema.KindFloat, Bits: 32},
	"float64": {Kind: schema.KindFloat, Bits: 64},
	"int":     {Kind: schema.KindInt, Bits: 64},
	"int8":    {Kind: schema.KindInt, Bits: 8},
	"int16":   {Kind: schema.KindInt, Bits: 16},
	"int32":   {Kind: schema.KindInt, Bits: 32},
	"int64":   {Kind: schema.KindInt, Bits: 64},
	"uint":    {Kind: schema.KindUint, Bits: 64},
	"uint8":   {Kind: schema.KindUint, Bits: 8},
	"uint16":  {Kind: schema.KindUint, Bits: 16},
	"uint32":  {Kind: schema.KindUint, Bits: 32},
	"uint64":  {Kind: schema.KindUint, Bits: 64},
}

// typeNames returns the words that can start a type.
func typeNames() []string { return append(slices.Sorted(maps.Keys(scalarTypes)), "enum", "map") }

// fieldSpec reads "TYPE [= E] [from E]". allowFrom is set for a component and its own fields, but not
// for the fields of a nested struct.
func (p *parser) fieldSpec(name syntax.Name, allowFrom bool) fieldSpec {
	f := fieldSpec{name: name, typ: p.typeSpec(false)}
	if p.Accept("=") {
		p.More()
		f.defaultValue = p.Expr()
	}
	if p.AtClause("from") && !p.atFieldOnNextLine() {
		at := p.Peek().Span
		p.Clause("from")
		if !allowFrom {
			p.Fail(at, "from can fill only a field of the component itself")
		}
		f.from = p.Expr()
	}
	return f
}

// atFieldOnNextLine reports whether a line break comes next, and then "NAME:". It tells a field that
// is named from apart from a from clause.
func (p *parser) atFieldOnNextLine() bool {
	t := p.Peek()
	if t.Kind != syntax.Newline {
		return false
	}
	for t.Kind == syntax.Newline {
		t = p.After(t)
	}
	return p.After(t).Is(":")
}

// typeSpec reads a type. If it is a struct, allowFrom says whether its fields may have from clauses.
func (p *parser) typeSpec(allowFrom bool) *typeSpec {
	t := &typeSpec{}
	switch start := p.Peek(); {
	case start.Is("{"):
		t.Kind = schema.KindStruct
		t.fields = p.structFields(allowFrom)
	case start.Is("["):
		t.Kind = schema.KindList
		p.Bracketed("[", "]", func() { t.elem = p.typeSpec(false) })
	case p.Accept("map"):
		t.Kind = schema.KindMap
		t.Key = &schema.Type{Kind: schema.KindString}
		p.Bracketed("(", ")", func() { t.elem = p.typeSpec(false) })
	case p.Accept("enum"):
		t.Kind = schema.KindEnum
		p.Bracketed("(", ")", func() { t.fields = p.enumMembers() })
	default:
		t.Type = p.scalarType()
	}
	if p.Accept("?") {
		return &typeSpec{Type: schema.Type{Kind: schema.KindOptional}, elem: t}
	}
	return t
}

// enumMembers reads one or more of "NAME [: TYPE]" up to a closing parenthesis. A trailing comma is allowed.
func (p *parser) enumMembers() []fieldSpec {
	var members []fieldSpec
	for {
		member := fieldSpec{name: p.Name("a value for the enum")}
		if p.Accept(":") {
			member.typ = p.typeSpec(false)
		}
		members = append(members, member)
		if !p.Comma() || p.Peek().Is(")") {
			return members
		}
	}
}

// scalarType reads the name of a type. A number may also have a range, as in int(0..100).
func (p *parser) scalarType() schema.Type {
	name := p.Name("a type")
	t, ok := scalarTypes[name.Value]
	if !ok {
		p.Fail(name.Span, "%w", names.Types.Unknown(name.Value, typeNames()))
	}
	if isNumber := t.Bits > 0; isNumber && p.Peek().Is("(") {
		unbounded := t
		p.Bracketed("(", ")", func() {
			t.Min = p.rangeBound(unbounded)
			p.Expect("..")
			t.Max = p.rangeBound(unbounded)
		})
	}
	return t
}

// rangeBound reads one end of a range, as a value of type t. It returns nil if that end is open.
func (p *parser) rangeBound(t schema.Type) any {
	start := p.Peek()
	if start.Is("..") || start.Is(")") {
		return nil
	}
	p.Accept("-")
	if p.Peek().Kind != syntax.Number {
		p.Want("a number")
	}
	p.Next()
	at := p.Since(start.Span)

	number, err := query.ParseNumber(at.Text())
	if err != nil {
		p.Fail(at, "%w", err)
	}
	bound, err := t.Coerce(number)
	if err != nil {
		p.Fail(at, "%w", err)
	}
	return bound
}

// structFields reads fields in braces, separated by commas or line breaks.
func (p *parser) structFields(allowFrom bool) []fieldSpec {
	var fields []fieldSpec
	seen := map[string]bool{}
	p.Expect("{")
	p.Nested(func() {
		p.SkipLines()
		for !p.Accept("}") {
			name := p.Name("a field, or }")
			if seen[name.Value] {
				p.Fail(name.Span, "%s is listed twice", name.Text())
			}
			if len(fields) == maxFields {
				p.Fail(name.Span, "a struct can have at most %d fields; use a list or a map", maxFields)
			}
			seen[name.Value] = true
			if !p.Accept(":") {
				p.Want(": and a type")
			}
			fields = append(fields, p.fieldSpec(name, allowFrom))
			if next := p.Peek(); !p.Accept(",") && !next.Is("}") && next.Kind != syntax.Newline {
				p.Want(", or }")
			}
			p.SkipLines()
		}
	})
	return fields
}

// buildField turns spec into a field of the schema, by evaluating the default values in it.
func (c *compiler) buildField(spec fieldSpec) (schema.Field, error) {
	if spec.typ == nil {
		return schema.Field{Name: spec.name.Value}, nil
	}
	typ, err := c.buildType(spec.typ)
	if err != nil {
		return schema.Field{}, err
	}
	field := schema.Field{Name: spec.name.Value, Type: typ}
	if err := field.Check(); err != nil {
		return schema.Field{}, spec.name.Wrap(err)
	}
	if spec.defaultValue != nil {
		field.Default, err = c.evalDefault(spec.defaultValue, typ)
	}
	return field, err
}

// evalDefault evaluates a default value, and converts it to the type t.
func (c *compiler) evalDefault(e *syntax.Expr, t *schema.Type) (any, error) {
	program, err := c.Value(e, query.NoSelf)
	if err != nil {
		return nil, err
	}
	v, err := program.Eval()
	if err != nil {
		return nil, program.Wrap(err)
	}
	v, err = t.Coerce(v)
	return v, program.Wrap(err)
}

// buildType turns spec into a type of the schema, by evaluating the default values in it.
func (c *compiler) buildType(spec *typeSpec) (*schema.Type, error) {
	t := spec.Type
	if spec.elem != nil {
		elem, err := c.buildType(spec.elem)
		if err != nil {
			return nil, err
		}
		t.Elem = elem
	}
	for _, f := range spec.fields {
		field, err := c.buildField(f)
		if err != nil {
			return nil, err
		}
		t.Fields = append(t.Fields, field)
	}
	return &t, nil
}
