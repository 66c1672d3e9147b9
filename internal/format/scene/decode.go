package scene

import (
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/schema"
)

// decode converts n to a value of the shape's type. The node must be one of those that s was
// inferred from.
func (f *File) decode(s *shape, n *ron.Node) any {
	switch s.form {
	case opaqueForm:
		return schema.Opaque{Text: f.doc.Compact(n)}
	case entityForm:
		if e := f.ids.entity(n); e != 0 {
			return e
		}
		return nil
	case optionForm:
		if isNone(n) {
			return nil
		}
		return f.decode(s.children[0], withoutSome(n))
	case newtypeForm:
		return f.decode(s.children[0], n.Children[0])
	case hashedNameForm:
		return n.Field("name").Value
	case tupleForm, structForm:
		return f.decodeFields(s, n)
	case affineForm:
		numbers := f.decodeItems(s.children[0], n)
		return unflatten(s.Type, &numbers)
	case arrayForm, listForm:
		return f.decodeItems(s.children[0], n)
	case enumForm:
		if data := s.children[fieldIndex(s.Type, n.Name)]; data != nil {
			return &schema.Object{Keys: []any{n.Name}, Values: []any{f.decode(data, n)}}
		}
		return n.Name
	case mapForm:
		entries := &schema.Object{Values: f.decodeItems(s.children[1], n)}
		for _, entry := range n.Children {
			entries.Keys = append(entries.Keys, f.decode(s.children[0], entry.Key))
		}
		return entries.Sorted()
	}
	if v, err := s.Coerce(n.Value); err == nil {
		return v // An integer among floats has become a float.
	}
	return n.Value // The user has declared a narrower type than the scene's.
}

func (f *File) decodeItems(item *shape, n *ron.Node) []any {
	items := make([]any, len(n.Children))
	for i, child := range n.Children {
		items[i] = f.decode(item, child)
	}
	return items
}

func (f *File) decodeFields(s *shape, n *ron.Node) *schema.Object {
	o := &schema.Object{Keys: make([]any, len(s.Fields)), Values: make([]any, len(s.Fields))}
	for i, field := range s.Fields {
		o.Keys[i] = field.Name
		if child := s.fieldNode(n, i); child != nil {
			o.Values[i] = f.decode(s.children[i], child)
		}
	}
	return o
}

// fieldNode returns the node of a field in the struct or tuple n, or nil if n lacks it.
func (s *shape) fieldNode(n *ron.Node, i int) *ron.Node {
	isInPlace := i < len(n.Children) && (s.form == tupleForm || n.Children[i].Key.Name == s.Fields[i].Name)
	if isInPlace {
		return n.Children[i]
	}
	return n.Field(s.Fields[i].Name)
}

// unflatten builds nested structs of type t from the numbers at the front of a list, and removes those.
func unflatten(t *schema.Type, numbers *[]any) any {
	if t.Kind != schema.KindStruct {
		first := (*numbers)[0]
		*numbers = (*numbers)[1:]
		return first
	}
	o := &schema.Object{}
	for _, field := range t.Fields {
		o.Keys = append(o.Keys, field.Name)
		o.Values = append(o.Values, unflatten(field.Type, numbers))
	}
	return o
}

// flatten is the inverse of unflatten.
func flatten(v any) (numbers []any) {
	o, isStruct := v.(*schema.Object)
	if !isStruct {
		return []any{v}
	}
	for _, field := range o.Values {
		numbers = append(numbers, flatten(field)...)
	}
	return numbers
}
