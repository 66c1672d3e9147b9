package flecs

// A world has rows for the game's types unless they belong to a module. A struct's fields are then
// its children, each with the component flecs.meta.member. This file takes exact types from those
// rows, and infers the others.

import (
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// primitives has the types of Flecs that ecsctl can check, by their paths.
var primitives = map[string]schema.Type{
	"flecs.meta.bool":   {Kind: schema.KindBool},
	"flecs.meta.byte":   {Kind: schema.KindUint, Bits: 8},
	"flecs.meta.u8":     {Kind: schema.KindUint, Bits: 8},
	"flecs.meta.u16":    {Kind: schema.KindUint, Bits: 16},
	"flecs.meta.u32":    {Kind: schema.KindUint, Bits: 32},
	"flecs.meta.u64":    {Kind: schema.KindUint, Bits: 64},
	"flecs.meta.i8":     {Kind: schema.KindInt, Bits: 8},
	"flecs.meta.i16":    {Kind: schema.KindInt, Bits: 16},
	"flecs.meta.i32":    {Kind: schema.KindInt, Bits: 32},
	"flecs.meta.i64":    {Kind: schema.KindInt, Bits: 64},
	"flecs.meta.f32":    {Kind: schema.KindFloat, Bits: 32},
	"flecs.meta.f64":    {Kind: schema.KindFloat, Bits: 64},
	"flecs.meta.string": {Kind: schema.KindString},
	"flecs.meta.entity": {Kind: schema.KindEntity},
}

const (
	// maxStructDepth limits how deep structs nest, since a damaged file may have one contain itself.
	maxStructDepth = 8
	// maxTypeSize limits the number of values in a type that is built from rows alone.
	maxTypeSize = 1024
)

// member is a field of a struct.
type member struct {
	name     string
	typePath string
	count    int // the length of an inline array, or at most 1
}

// structs has the members of each struct, by the struct's path.
type structs map[string][]member

// readStructs returns the structs that the file has rows for, and their paths in the file's order.
func (f *File) readStructs() (all structs, paths []string) {
	all = structs{}
	for _, r := range f.rows {
		meta := r.Member(componentsKey).ExactMember("flecs.meta.member")
		path := textOf(r.Member(parentKey))
		if !meta.Is(jsondoc.Object) || f.byPath[path] == nil {
			continue
		}
		if all[path] == nil {
			paths = append(paths, path)
		}
		count, _ := strconv.Atoi(textOf(meta.Member("count"))) // A missing count means one value.
		all[path] = append(all[path], member{name: r.name, typePath: textOf(meta.Member("type")), count: count})
	}
	return all, paths
}

// typeAt returns the type that has the given path. Any part that the file does not describe, such
// as an enum, has the type any. Each value of the type is taken from budget.
func (all structs) typeAt(path string, depth int, budget *int) *schema.Type {
	*budget--
	if primitive, ok := primitives[path]; ok {
		return &primitive
	}
	if all[path] == nil || depth == maxStructDepth || *budget < 0 {
		return &schema.Type{}
	}
	t := &schema.Type{Kind: schema.KindStruct}
	for _, m := range all[path] {
		before := *budget
		fieldType := all.typeAt(m.typePath, depth+1, budget)
		if m.count > 1 {
			*budget -= min(m.count, maxTypeSize) * (before - *budget)
			fieldType = &schema.Type{Kind: schema.KindArray, Elem: fieldType, Len: m.count}
		}
		if *budget < 0 {
			fieldType = &schema.Type{}
		}
		t.Fields = append(t.Fields, schema.Field{Name: m.name, Type: fieldType})
	}
	return t
}

// declaredType returns the type of the component with the given key, as far as the file describes it.
func (all structs) declaredType(key string) *schema.Type {
	path, _, _ := splitPair(key)
	budget := maxTypeSize
	return all.typeAt(path, 0, &budget)
}

// isComplete reports whether no part of t has the type any.
func isComplete(t *schema.Type) bool {
	hasGap := func(field schema.Field) bool { return !isComplete(field.Type) }
	return t.Kind != schema.KindAny && (t.Elem == nil || isComplete(t.Elem)) && !slices.ContainsFunc(t.Fields, hasGap)
}

// defineComponents defines every component that a row has, and every struct that the file describes.
func (f *File) defineComponents(tx *journal.Tx) error {
	declared, paths := f.readStructs()
	for _, path := range paths {
		if isComplete(declared.declaredType(path)) {
			f.componentAt(componentKey{componentsKey, path}, f.byPath[path].node)
		}
	}
	for _, c := range f.components {
		declaredType := declared.declaredType(c.key)
		l := column.NewLayout(&schema.Component{Name: c.name, Type: f.typeOf(c, declaredType)})
		l.Inferred = c.section != componentsKey || !isComplete(declaredType)
		if _, err := infer.DefineLayout(tx, l, c.firstSeen); err != nil {
			return err
		}
		c.values = nil
	}
	return nil
}

// typeOf returns the type of c in the world, and sets its shape if it has data.
func (f *File) typeOf(c *component, declared *schema.Type) *schema.Type {
	switch {
	case c.section == parentKey, c.section == pairsKey:
		return f.targetsType(c)
	case c.section == tagsKey, c.values == nil && c.hasNull:
		return &schema.Type{Kind: schema.KindStruct}
	case c.hasNull:
		return &schema.Type{}
	case c.values == nil:
		c.shape = infer.ShapeOf(declared)
	default:
		hint := infer.HintOf(declared)
		f.refs.Mark(c.name, hint)
		c.shape = f.Infer(c.values, hint)
	}
	return c.shape.Type
}

// targetsType returns the type of a parent or a relationship. It is a list if some entity has several
// targets.
func (f *File) targetsType(c *component) *schema.Type {
	t := &schema.Type{Kind: schema.KindEntity}
	isList := false
	for _, ref := range c.values {
		isList = isList || f.At(ref).Is(jsondoc.Array)
		for _, target := range targetNodes(f.At(ref)) {
			if f.byPath[target.Text()] == nil {
				t.Kind = schema.KindAny
			}
		}
	}
	if isList {
		return &schema.Type{Kind: schema.KindList, Elem: t}
	}
	return t
}
