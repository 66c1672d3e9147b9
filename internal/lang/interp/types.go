package interp

import (
	"maps"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// typeSpec is a type as written. Its defaults have yet to be evaluated.
type typeSpec struct {
	schema.Type // without Elem, or the Fields of a struct
	elem        *typeSpec
	fields      []fieldSpec
}

type fieldSpec struct {
	name           syntax.Name
	typ            *typeSpec
	fallback, from *syntax.Expr
}

var scalarTypes = func() map[string]schema.Type {
	all := map[string]schema.Type{
		"bool": {Kind: schema.KindBool}, "string": {Kind: schema.KindString},
		"entity": {Kind: schema.KindEntity}, "any": {Kind: schema.KindAny},
	}
	for kind, widths := range map[schema.Kind][]int{
		schema.KindInt: {8, 16, 32, 64}, schema.KindUint: {8, 16, 32, 64}, schema.KindFloat: {32, 64},
	} {
		all[kind.String()] = schema.Type{Kind: kind, Bits: 64}
		for _, bits := range widths {
			all[kind.String()+strconv.Itoa(bits)] = schema.Type{Kind: kind, Bits: bits}
		}
	}
	return all
}()

func typeNames() []string { return append(slices.Sorted(maps.Keys(scalarTypes)), "enum", "map") }

// fieldSpec reads "TYPE [= E] [from E]". Only a component's own fields may have from.
func (p *parser) fieldSpec(name syntax.Name, top bool) fieldSpec {
	f := fieldSpec{name: name, typ: p.typeSpec(false)}
	if p.Accept("=") {
		p.More()
		f.fallback = p.Expr()
	}
	// On a new line, "from:" starts the next field.
	if t := p.Peek(); p.AtClause("from") && (t.Kind != syntax.Newline || !p.fieldAfter(t)) {
		p.Clause("from")
		if !top {
			p.Fail(t.Span, "from can fill only a field of the component itself")
		}
		f.from = p.Expr()
	}
	return f
}

func (p *parser) fieldAfter(t syntax.Token) bool {
	for t.Kind == syntax.Newline {
		t = p.After(t)
	}
	return p.After(t).Is(":")
}

func (p *parser) typeSpec(top bool) *typeSpec {
	t := &typeSpec{}
	switch start := p.Peek(); {
	case start.Is("{"):
		t.Kind, t.fields = schema.KindStruct, p.fieldSpecs(top)
	case start.Is("["):
		p.Bracketed("[", "]", func() { t.Kind, t.elem = schema.KindList, p.typeSpec(false) })
	case p.Accept("map"):
		t.Kind, t.Key = schema.KindMap, &schema.Type{Kind: schema.KindString}
		p.Bracketed("(", ")", func() { t.elem = p.typeSpec(false) })
	case p.Accept("enum"):
		t.Kind = schema.KindEnum
		p.Bracketed("(", ")", func() {
			for ok := true; ok && (t.Fields == nil || !p.Peek().Is(")")); ok = p.Comma() {
				t.Fields = append(t.Fields, schema.Field{Name: p.Name("a value for the enum").Value})
			}
		})
	default:
		name := p.Name("a type")
		var known bool
		t.Type, known = scalarTypes[name.Value]
		if !known {
			p.Fail(name.Span, "%w", names.Unknown("type", name.Value, typeNames()))
		}
		if t.Bits > 0 && p.Peek().Is("(") {
			p.Bracketed("(", ")", func() {
				least := p.bound(t.Type)
				p.Expect("..")
				t.Min, t.Max = least, p.bound(t.Type)
			})
		}
	}
	if p.Accept("?") {
		return &typeSpec{Type: schema.Type{Kind: schema.KindOptional}, elem: t}
	}
	return t
}

// fieldSpecs reads fields between braces, with commas or line ends between them.
func (p *parser) fieldSpecs(top bool) (fields []fieldSpec) {
	p.Expect("{")
	p.Nested(func() {
		p.SkipLines()
		for ; !p.Accept("}"); p.SkipLines() {
			name := p.Name("a field, or }")
			if slices.ContainsFunc(fields, func(f fieldSpec) bool { return f.name.Value == name.Value }) {
				p.Fail(name.Span, "%s is listed twice", name.Text())
			}
			if !p.Accept(":") {
				p.Want(": and a type")
			}
			fields = append(fields, p.fieldSpec(name, top))
			if next := p.Peek(); !p.Accept(",") && !next.Is("}") && next.Kind != syntax.Newline {
				p.Want(", or }")
			}
		}
	})
	return fields
}

// bound reads one end of a range of t, which may be left open.
func (p *parser) bound(t schema.Type) any {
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
	v, err := query.ParseNumber(at.Text())
	if err == nil {
		v, err = t.Coerce(v)
	}
	if err != nil {
		p.Fail(at, "%w", err)
	}
	return v
}

// buildField evaluates the defaults in f.
func (c *compiler) buildField(f fieldSpec) (out schema.Field, err error) {
	out.Name = f.name.Value
	if out.Type, err = c.buildType(f.typ); err != nil {
		return out, err
	}
	if err := out.Check(); err != nil {
		return out, f.name.Wrap(err)
	}
	if f.fallback == nil {
		return out, nil
	}
	p, err := c.Value(f.fallback, query.NoSelf)
	if err != nil {
		return out, err
	}
	if out.Default, err = p.Eval(); err == nil {
		out.Default, err = out.Type.Coerce(out.Default)
	}
	return out, p.Wrap(err)
}

func (c *compiler) buildType(spec *typeSpec) (*schema.Type, error) {
	t := spec.Type
	if spec.elem != nil {
		var err error
		if t.Elem, err = c.buildType(spec.elem); err != nil {
			return nil, err
		}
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
