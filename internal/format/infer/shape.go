// Package infer finds the types of JSON that has no schema, and carries values
// between such JSON and a world.
package infer

import (
	"bytes"
	"math"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxDepth is the level from which every part is of type any.
	maxDepth = 12
	// maxFields is the most keys that make a struct, and not a map.
	maxFields = 256
)

// Source is a document, and the way in which it refers to entities.
type Source struct {
	*jsondoc.Doc
	// Ref, if set, reads a value that could be a reference. The entity may be nil.
	Ref func(*jsondoc.Node) (schema.Entity, bool)
}

// Shape sums up the values in one place of all rows. A nil Shape has seen nothing.
type Shape struct {
	Type *schema.Type
	// Kinds has those that were seen.
	Kinds jsondoc.Kind
	// Negative is set if an integer below zero was seen.
	Negative bool

	sometimesMissing bool // some rows lack it
	writesPointZero  bool // whole floats are written as 2.0, and never as 2
	elem             *Shape
	fields           map[string]*Shape
}

// Infer returns the shape of some values.
func (src Source) Infer(values []*jsondoc.Node) *Shape { return src.infer(values, 0) }

func (src Source) infer(values []*jsondoc.Node, depth int) *Shape {
	s := &Shape{Type: &schema.Type{}}
	for _, n := range values {
		s.Kinds |= n.Kind
	}
	switch kind := s.Kinds &^ jsondoc.Null; {
	case kind == jsondoc.Bool:
		s.Type.Kind = schema.KindBool
	case kind == jsondoc.String:
		s.Type.Kind = schema.KindString
	case kind == jsondoc.Number:
		src.inferNumber(s, values)
	case depth >= maxDepth:
	case kind == jsondoc.Array && src.areReferences(values):
		s.Type.Kind = schema.KindEntity
	case kind == jsondoc.Array:
		s.elem = src.infer(allChildren(values), depth+1)
		s.Type = &schema.Type{Kind: schema.KindList, Elem: s.elem.Type}
	case kind == jsondoc.Object:
		src.inferObject(s, values, depth)
	}
	if s.Kinds&jsondoc.Null != 0 {
		s.Type = optional(s.Type)
	}
	return s
}

func optional(t *schema.Type) *schema.Type {
	if t.Nilable() {
		return t
	}
	return &schema.Type{Kind: schema.KindOptional, Elem: t}
}

func allChildren(values []*jsondoc.Node) (all []*jsondoc.Node) {
	for _, n := range values {
		for child := range n.All {
			all = append(all, child)
		}
	}
	return all
}

// inferNumber chooses the type that holds them all exactly.
func (src Source) inferNumber(s *Shape, values []*jsondoc.Node) {
	var float, integer, unsigned, wide, long bool
	for _, n := range values {
		if n.Is(jsondoc.Null) {
			continue
		}
		switch v := parseNumber(src.Raw(n)).(type) {
		case int64:
			integer, s.Negative, wide = true, s.Negative || v < 0, wide || schema.Compare(v, float64(v)) != 0
		case uint64:
			integer, unsigned, wide = true, true, wide || schema.Compare(v, float64(v)) != 0
		case string:
			long = true
		default:
			float, s.writesPointZero = true, s.writesPointZero || bytes.HasSuffix(src.Raw(n), []byte(".0"))
		}
	}
	s.writesPointZero = s.writesPointZero && !integer
	switch {
	case long, float && wide, !float && unsigned && s.Negative:
	case float:
		s.Type = &schema.Type{Kind: schema.KindFloat, Bits: 64}
	case unsigned:
		s.Type = &schema.Type{Kind: schema.KindUint, Bits: 64}
	default:
		s.Type = &schema.Type{Kind: schema.KindInt, Bits: 64}
	}
}

// parseNumber returns the value of a JSON number, or its digits as a string if it is [tooLong].
func parseNumber(raw []byte) any {
	if !bytes.ContainsAny(raw, ".eE") && string(raw) != "-0" {
		if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(string(raw), 10, 64); err == nil {
			return n
		}
		if isBigInt(raw) {
			return string(raw)
		}
	}
	f, err := strconv.ParseFloat(string(raw), 64)
	if err != nil && !math.IsInf(f, 0) {
		return math.NaN() // as C prints it, with a sign
	}
	return f
}

// isBigInt reports whether raw is an integer that 64 bits cannot hold, and that is not how a float prints.
func isBigInt(raw []byte) bool {
	digits := bytes.TrimPrefix(raw, []byte("-"))
	if len(digits) < 19 || len(bytes.Trim(digits, "0123456789")) > 0 {
		return false
	}
	text := string(raw)
	_, signed := strconv.ParseInt(text, 10, 64)
	_, unsigned := strconv.ParseUint(text, 10, 64)
	f, _ := strconv.ParseFloat(text, 64)
	return signed != nil && unsigned != nil && text != strconv.FormatFloat(f, 'f', -1, 64) && text != strconv.FormatFloat(f, 'f', 0, 64)
}

// areReferences reports whether all the values could be references, and one is not nil.
func (src Source) areReferences(values []*jsondoc.Node) (some bool) {
	for _, n := range values {
		if src.Ref == nil {
			return false
		}
		e, ok := src.Ref(n)
		some = some || e != 0
		if !ok {
			return false
		}
	}
	return some
}

func (src Source) inferObject(s *Shape, values []*jsondoc.Node, depth int) {
	var keys []string
	byKey, rows, numbered := map[string][]*jsondoc.Node{}, 0, true
	for _, n := range values {
		if n.Is(jsondoc.Object) {
			rows++
		}
		for child := range n.All {
			if byKey[child.Key] == nil {
				_, err := strconv.Atoi(child.Key)
				keys, numbered = append(keys, child.Key), numbered && err == nil
			}
			byKey[child.Key] = append(byKey[child.Key], child)
		}
	}
	if len(keys) > maxFields || (numbered && (keys != nil || depth > 0)) {
		s.elem = src.infer(allChildren(values), depth+1)
		s.Type = &schema.Type{Kind: schema.KindMap, Key: &schema.Type{Kind: schema.KindString}, Elem: s.elem.Type}
		return
	}
	s.Type.Kind, s.fields = schema.KindStruct, map[string]*Shape{}
	for _, key := range keys {
		f := src.infer(byKey[key], depth+1)
		f.sometimesMissing = len(byKey[key]) < rows
		if f.sometimesMissing {
			f.Type = optional(f.Type)
		}
		s.fields[key], s.Type.Fields = f, append(s.Type.Fields, schema.Field{Name: key, Type: f.Type})
	}
}

func (s *Shape) is(kind schema.Kind) bool { return s != nil && s.Type.Required().Kind == kind }

// childShape returns the shape of an item, or of the member with the given key.
func (s *Shape) childShape(key string) *Shape {
	switch {
	case s == nil:
		return nil
	case s.fields != nil:
		return s.fields[key]
	}
	return s.elem
}

// Value returns n, one of the values that s sums up, in the form of its type.
func (src Source) Value(s *Shape, n *jsondoc.Node) any {
	switch {
	case n.Is(jsondoc.Bool):
		return src.Raw(n)[0] == 't'
	case n.Is(jsondoc.String):
		return src.Text(n)
	case n.Is(jsondoc.Number):
		v := parseNumber(src.Raw(n))
		if s.is(schema.KindFloat) {
			v, _ = s.Type.Coerce(v) // any number will do
		}
		return v
	case n.Is(jsondoc.Object):
		return src.objectValue(s, n)
	case !n.Is(jsondoc.Array):
		return nil
	case s.is(schema.KindEntity):
		if e, _ := src.Ref(n); e != 0 {
			return e
		}
		return nil
	}
	items := make([]any, len(n.Children))
	for i := range items {
		items[i] = src.Value(s.childShape(""), &n.Children[i])
	}
	return items
}

func (src Source) objectValue(s *Shape, n *jsondoc.Node) *schema.Object {
	if s.is(schema.KindStruct) {
		fields := s.Type.Required().Fields
		o := &schema.Object{Keys: make([]any, len(fields)), Values: make([]any, len(fields))}
		for i, f := range fields {
			o.Keys[i] = f.Name
		}
		for child := range n.All {
			o.Values[o.Index(child.Key)] = src.Value(s.fields[child.Key], child)
		}
		return o
	}
	o := &schema.Object{}
	for child := range n.All {
		o.Keys, o.Values = append(o.Keys, child.Key), append(o.Values, src.Value(s.childShape(child.Key), child))
	}
	if s.is(schema.KindMap) {
		return o.Sorted()
	}
	return o
}
