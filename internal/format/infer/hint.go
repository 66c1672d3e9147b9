package infer

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// Hint is what is known of a place apart from its values. The hint of a list or a map applies to its
// items. A nil *Hint says nothing.
type Hint struct {
	// Type is the exact type of a scalar. It is ignored if some value does not fit it.
	Type *schema.Type
	// Len is the fixed length of an array, or 0. It is ignored if some value has another length.
	Len int
	// Skip is the key of a member that is not part of the value, such as the name of its type.
	Skip string
	// Fields has the hints of the fields, by their names in lower case.
	Fields map[string]*Hint
	// Applied is set once inference has used Type.
	Applied bool
}

// HintOf returns the hint for values of the type t. It says nothing of the parts whose type is any.
func HintOf(t *schema.Type) *Hint {
	h := &Hint{}
	switch t.Kind {
	case schema.KindAny:
	case schema.KindArray:
		h = HintOf(t.Elem)
		h.Len = t.Len
	case schema.KindStruct:
		for _, field := range t.Fields {
			*h.Field(field.Name) = *HintOf(field.Type)
		}
	default:
		h.Type = t
	}
	return h
}

// Field returns the hint of a field, and adds it if it is new.
func (h *Hint) Field(name string) *Hint {
	name = strings.ToLower(name)
	if h.Fields == nil {
		h.Fields = map[string]*Hint{}
	}
	if h.Fields[name] == nil {
		h.Fields[name] = &Hint{}
	}
	return h.Fields[name]
}

// Child returns the hint of a field, or nil.
func (h *Hint) Child(key string) *Hint {
	if h == nil {
		return nil
	}
	return h.Fields[strings.ToLower(key)]
}

// IsReference reports whether the place holds references to entities.
func (h *Hint) IsReference() bool {
	return h != nil && h.Type != nil && h.Type.Kind == schema.KindEntity
}

// VisitReferences calls visit for each scalar in n that the hint marks as a reference.
func (h *Hint) VisitReferences(n jsondoc.Node, visit func(jsondoc.Node)) {
	switch {
	case h == nil:
	case n.Is(jsondoc.Array | jsondoc.Object):
		for child := range n.All {
			if field := h.Child(child.Key()); field != nil {
				field.VisitReferences(child, visit)
			} else if n.Is(jsondoc.Array) || allIntegers([]string{child.Key()}) {
				h.VisitReferences(child, visit)
			}
		}
	case h.IsReference():
		visit(n)
	}
}

// applyHint gives s the hint's exact type, and reports whether all the values fit that type.
func (src Source) applyHint(s *Shape, h *Hint, values []jsondoc.Ref) bool {
	if h == nil || h.Type == nil || s.Kinds&(jsondoc.Array|jsondoc.Object) != 0 {
		return false
	}
	var noEntity jsondoc.Node
	for n := range src.nodes(values) {
		if !src.fits(n, h.Type) {
			return false
		}
		if h.IsReference() && src.isNoEntity(n) {
			noEntity = n
		}
	}

	exact := *h.Type // Widening finds a type by its address, so places must not share one.
	s.Type = &exact
	s.exact = true
	if noEntity.Exists() {
		s.NoEntity = string(noEntity.Raw())
	}
	h.Applied = true
	return true
}

// fits reports whether the scalar n is a value of the type t.
func (src Source) fits(n jsondoc.Node, t *schema.Type) bool {
	if t.Kind == schema.KindEntity {
		_, ok := src.ParseEntity(n)
		return ok
	}
	_, err := t.Coerce(src.Value(nil, n))
	return err == nil || (t.Kind == schema.KindString && n.Is(jsondoc.Null))
}

func (src Source) isNoEntity(n jsondoc.Node) bool {
	e, _ := src.ParseEntity(n)
	return e == 0
}

// hasFixedLength reports whether the hint gives a length that all the arrays have.
func (src Source) hasFixedLength(h *Hint, arrays []jsondoc.Ref) bool {
	if h == nil || h.Len == 0 {
		return false
	}
	for n := range src.nodes(arrays) {
		if n.Len() != h.Len {
			return false
		}
	}
	return true
}
