package infer

import (
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// Value converts n to a value of the shape's type. The node must be one of those that s was inferred
// from.
func (src Source) Value(s *Shape, n jsondoc.Node) any {
	switch {
	case s.is(schema.KindEntity):
		if e, _ := src.ParseEntity(n); e != 0 {
			return e
		}
		return nil
	case n.Is(jsondoc.Bool):
		return n.Raw()[0] == 't'
	case n.Is(jsondoc.String):
		return n.Text()
	case n.Is(jsondoc.Number):
		v := parseNumber(n.Raw())
		if s.is(schema.KindFloat) || (s != nil && s.exact) {
			v, _ = s.Type.Coerce(v) // Inference has shown that the number fits.
		}
		return v
	case n.Is(jsondoc.Object):
		return src.objectValue(s, n)
	case !n.Is(jsondoc.Array):
		return nil
	}

	items := make([]any, 0, n.Len())
	for child := range n.All {
		items = append(items, src.Value(s.childShape(""), child))
	}
	return items
}

func (src Source) objectValue(s *Shape, n jsondoc.Node) *schema.Object {
	if s.is(schema.KindStruct) {
		fields := s.Type.Required().Fields
		o := &schema.Object{Keys: make([]any, len(fields)), Values: make([]any, len(fields))}
		for i, f := range fields {
			o.Keys[i] = f.Name
		}
		for child := range n.All {
			if key := child.Key(); !s.skips(key) {
				o.Values[o.Index(key)] = src.Value(s.fields[key], child)
			}
		}
		return o
	}

	o := &schema.Object{}
	for child := range n.All {
		o.Keys = append(o.Keys, child.Key())
		o.Values = append(o.Values, src.Value(s.childShape(child.Key()), child))
	}
	if s.is(schema.KindMap) {
		return o.Sorted()
	}
	return o
}
