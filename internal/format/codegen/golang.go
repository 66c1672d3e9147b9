package codegen

import (
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

const worldPackage = "github.com/ecsctl/ecsctl/world"

// goTemplate is the generated package. Its arguments are the mark, the import path, the type
// declarations, the fields of Handles, and the calls that fill those fields.
const goTemplate = `// %s.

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
`

// goGenerator accumulates the parts of a generated Go package.
type goGenerator struct {
	types        namespace
	declarations strings.Builder
	handles      strings.Builder
	calls        strings.Builder
	enums        strings.Builder // the enums to declare after the current component
	warnings     []string
}

// Go is the [Generator] of a Go package, whose Register function gives a world the same schema.
func Go(all []*schema.Component) (string, []string) {
	g := &goGenerator{types: namespace{"Handles": true, "Register": true}}
	ids := make([]string, len(all))
	for i, c := range all { // Components choose their identifiers before any enum does.
		ids[i] = g.types.newIdentifier(names.Short(c.Name))
	}
	for i, c := range all {
		g.addComponent(c, ids[i])
	}

	code := fmt.Sprintf(goTemplate, Mark, worldPackage, &g.declarations, &g.handles, &g.calls)
	formatted, err := format.Source([]byte(code))
	if err != nil {
		return code, append(g.warnings, "the code is not valid Go: "+err.Error())
	}
	return string(formatted), g.warnings
}

// addComponent generates the type, the handle and the registration of c, under the identifier id.
func (g *goGenerator) addComponent(c *schema.Component, id string) {
	kind, register := "Component", "Register"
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
	if c.Type.Kind == schema.KindEntity { // A defined type would register as a number, so use an alias.
		underlying = "= " + underlying
		tag = quoteTagPart(c.Name)
	}

	fmt.Fprintf(&g.declarations, "// %s is the %s %s.\n", id, strings.ToLower(kind), names.Quote(c.Name))
	fmt.Fprintf(&g.declarations, "type %s %s\n\n%s", id, underlying, &g.enums)
	g.enums.Reset()
	fmt.Fprintf(&g.handles, "%s world.%s[%[1]s]\n", id, kind)
	if tag == "" {
		fmt.Fprintf(&g.calls, "%s: world.%s[%[1]s](w),\n", id, register)
	} else {
		fmt.Fprintf(&g.calls, "%s: world.%sAs[%[1]s](w, %[3]q),\n", id, register, tag)
	}
}

// goType returns the Go type for t. An enum that it must declare is named after id, and a warning
// refers to t by path.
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
	fields := namespace{}
	var text strings.Builder
	text.WriteString("struct {\n")
	for _, f := range t.Fields {
		name := fields.newIdentifier(f.Name)
		fieldPath := path + names.Member(f.Name)
		text.WriteString(name + " " + g.goType(f.Type, id+name, fieldPath))
		tag := "ecs:" + strconv.Quote(g.structTag(f, name, fieldPath))
		if strings.Contains(tag, "`") {
			text.WriteString(" " + strconv.Quote(tag))
		} else if tag != `ecs:""` {
			text.WriteString(" `" + tag + "`")
		}
		text.WriteString("\n")
	}
	return text.String() + "}"
}

// enumType declares a string type and its constants, and returns the name of the type.
func (g *goGenerator) enumType(t *schema.Type, id string) string {
	id = g.types.newIdentifier(id)
	fmt.Fprintf(&g.enums, "// %s is an enum.\ntype %[1]s string\n\n", id)
	g.declareConstants(t, id)
	return id
}

// isPlainEnum reports whether t is an enum whose variants carry no data.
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
