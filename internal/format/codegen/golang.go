package codegen

import (
	"fmt"
	"go/format"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const worldPackage = "github.com/ecsctl/ecsctl/world"

type goGenerator struct {
	types    namespace
	enums    strings.Builder // declared after the component in hand
	warnings []string
}

// Go returns a package whose Register gives a world the same schema.
func Go(all []*schema.Component) (string, []string) {
	g := &goGenerator{types: namespace{"Handles": true, "Register": true}}
	ids := make([]string, len(all))
	for i, c := range all {
		ids[i] = g.types.newIdentifier(names.Short(c.Name))
	}
	var types, handles, calls strings.Builder
	for i, c := range all {
		id, kind, register := ids[i], "Component", "Register"
		if c.Resource {
			kind, register = "Resource", "RegisterResource"
		}
		var underlying string
		if isPlainEnum(c.Type) {
			underlying = "string"
			g.declareConstants(c.Type, id)
		} else {
			underlying = g.goType(c.Type, id, c.Name)
		}
		tag := g.structTag(schema.Field{Name: c.Name, Type: c.Type, Default: c.Default}, id, c.Name)
		if c.Type.Kind == schema.KindEntity { // a new type would be just a number
			underlying, tag = "= "+underlying, quoteTagPart(c.Name)
		}
		fmt.Fprintf(&types, "// %s is the %s %s.\ntype %[1]s %[4]s\n\n%s", id, strings.ToLower(kind), names.Quote(c.Name), underlying, &g.enums)
		fmt.Fprintf(&handles, "%s world.%s[%[1]s]\n", id, kind)
		g.enums.Reset()
		if tag == "" {
			fmt.Fprintf(&calls, "%s: world.%s[%[1]s](w),\n", id, register)
		} else {
			fmt.Fprintf(&calls, "%s: world.%sAs[%[1]s](w, %[3]q),\n", id, register, tag)
		}
	}
	code := fmt.Sprintf(`// %s.

package components

import %q

%s// Handles has the components and resources of one world.
type Handles struct {
%s}

// Register adds them to w.
func Register(w *world.World) Handles {
return Handles{
%s}
}
`, Mark, worldPackage, &types, &handles, &calls)
	formatted, err := format.Source([]byte(code))
	if err != nil {
		return code, append(g.warnings, "the code is not valid Go: "+err.Error())
	}
	return string(formatted), g.warnings
}

// goType returns the Go type for t, which lies at path. id is what to call a type that it declares.
func (g *goGenerator) goType(t *schema.Type, id, path string) string {
	switch t.Kind {
	case schema.KindBool, schema.KindString, schema.KindAny:
		return t.Kind.String()
	case schema.KindInt, schema.KindUint, schema.KindFloat:
		if t.Kind == schema.KindInt && t.Bits == 64 {
			return "int"
		}
		return t.Kind.String() + strconv.Itoa(t.Bits)
	case schema.KindEntity:
		return "world.Entity"
	case schema.KindList:
		return "[]" + g.goType(t.Elem, id, path)
	case schema.KindArray:
		return "[" + strconv.Itoa(t.Len) + "]" + g.goType(t.Elem, id, path)
	case schema.KindMap:
		return "map[" + g.goType(t.Key, id+"Key", path) + "]" + g.goType(t.Elem, id, path)
	case schema.KindOptional:
		return "*" + g.goType(t.Elem, id, path)
	case schema.KindStruct:
		return g.structType(t, id, path)
	case schema.KindEnum:
		if isPlainEnum(t) {
			return g.enumType(t, id)
		}
	}
	g.warnings = append(g.warnings, fmt.Sprintf("%s: Go has no type for %s, so it is any", path, t))
	return "any"
}

func (g *goGenerator) structType(t *schema.Type, id, path string) string {
	if len(t.Fields) == 0 {
		return "struct{}"
	}
	fields, text := namespace{}, "struct {\n"
	for _, f := range t.Fields {
		name, path := fields.newIdentifier(f.Name), path+names.Member(f.Name)
		text += name + " " + g.goType(f.Type, id+name, path)
		if tag := "ecs:" + strconv.Quote(g.structTag(f, name, path)); strings.Contains(tag, "`") {
			text += " " + strconv.Quote(tag)
		} else if tag != `ecs:""` {
			text += " `" + tag + "`"
		}
		text += "\n"
	}
	return text + "}"
}

func (g *goGenerator) enumType(t *schema.Type, id string) string {
	id = g.types.newIdentifier(id)
	fmt.Fprintf(&g.enums, "// %s is an enum.\ntype %[1]s string\n\n", id)
	g.declareConstants(t, id)
	return id
}

func isPlainEnum(t *schema.Type) bool {
	return t.Kind == schema.KindEnum && !slices.ContainsFunc(t.Fields, hasData)
}

func (g *goGenerator) declareConstants(t *schema.Type, id string) {
	fmt.Fprintf(&g.enums, "// The values of %s.\nconst (\n", id)
	for _, f := range t.Fields {
		fmt.Fprintf(&g.enums, "%s %s = %q\n", g.types.newIdentifier(id+" "+f.Name), id, f.Name)
	}
	g.enums.WriteString(")\n\n")
}

// structTag returns what the Go name id and its type do not say of f.
func (g *goGenerator) structTag(f schema.Field, id, path string) string {
	parts := []string{""}
	if names.LowerCamel(id) != f.Name {
		parts[0] = quoteTagPart(f.Name)
	}
	leaf := f.Type
	for leaf.Elem != nil {
		leaf = leaf.Elem
	}
	switch {
	case isPlainEnum(leaf):
		values := make([]string, len(leaf.Fields))
		for i, v := range leaf.Fields {
			values[i] = quoteTagPart(v.Name)
		}
		parts = append(parts, "enum="+strings.Join(values, "|"))
	case leaf.Kind == schema.KindAny, leaf.Kind == schema.KindEnum:
		parts = append(parts, "any")
	}
	if leaf.Min != nil {
		parts = append(parts, fmt.Sprint("min=", leaf.Min))
	}
	if leaf.Max != nil {
		parts = append(parts, fmt.Sprint("max=", leaf.Max))
	}
	if text, ok := defaultText(f); ok {
		parts = append(parts, "default="+quoteTagPart(text))
	} else if f.Default != nil {
		g.warnings = append(g.warnings, fmt.Sprintf("%s: a Go tag cannot hold the default %s", path, schema.Brief(f.Default)))
	}
	if f.ReadOnly {
		parts = append(parts, "readonly")
	}
	return strings.Join(parts, ",")
}

func defaultText(f schema.Field) (text string, ok bool) {
	switch v := f.Default.(type) {
	case nil:
		return "", false
	case string:
		if f.Type.Required().Kind != schema.KindAny {
			return v, true
		}
	case int64, uint64:
		return fmt.Sprint(v), true
	case float64:
		if f.Type.Required().Kind != schema.KindAny {
			return fmt.Sprint(v), true
		}
	}
	ok = true
	value.Map(f.Default, func(leaf any) any {
		switch v := leaf.(type) {
		case nil, bool:
		case int64:
			ok = ok && -1<<53 <= v && v <= 1<<53
		case float64:
			ok = ok && !math.IsNaN(v) && !math.IsInf(v, 0)
		case string:
			ok = ok && utf8.ValidString(v)
		default:
			ok = false
		}
		return nil
	})
	text = string(codec.Encoder{}.Append(nil, nil, f.Default))
	return text, ok && !strings.Contains(text, `{"$map":`)
}

// quoteTagPart makes text one part of a tag.
func quoteTagPart(text string) string {
	if text == "" || text == "-" || strings.ContainsAny(text, ",|='") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
