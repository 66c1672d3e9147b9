package codegen

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// plainKey matches a property name that needs no quotes.
var plainKey = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

// TypeScript is the [Generator] of TypeScript types for the values in a world file. The types do not
// cover the strings that stand for NaN, infinities and integers beyond 2^53.
func TypeScript(all []*schema.Component) (string, []string) {
	return tsDialect{}.generate(all), nil
}

// GameTypeScript is the [Generator] of TypeScript types for the values that a TypeScript game holds.
func GameTypeScript(all []*schema.Component) (string, []string) {
	return tsDialect{forGame: true}.generate(all), nil
}

// tsDialect says which form of a value the types describe.
type tsDialect struct {
	// forGame is set for the form in a game's memory, and not that in a world file.
	forGame bool
}

func (d tsDialect) generate(all []*schema.Component) string {
	taken := namespace{"Entity": true, "Components": true, "Resources": true, "Record": true, "Map": d.forGame, "Set": d.forGame}
	var types, components, resources strings.Builder
	for _, c := range all {
		id := taken.newIdentifier(names.Short(c.Name))
		types.WriteString("\n" + tsComment(schema.Field{Type: c.Type, Default: c.Default}, ""))
		if c.Type.Kind == schema.KindStruct && !c.IsTag() {
			fmt.Fprintf(&types, "export interface %s %s\n", id, d.typeOf(c.Type, ""))
		} else {
			fmt.Fprintf(&types, "export type %s = %s;\n", id, d.typeOf(c.Type, ""))
		}
		if c.Resource {
			fmt.Fprintf(&resources, "  %s: %s;\n", tsKey(c.Name), id)
		} else {
			fmt.Fprintf(&components, "  %s?: %s;\n", tsKey(c.Name), id)
		}
	}
	entity := "/** An id, such as \"@12\". */\nexport type Entity = string;\n"
	if d.forGame {
		entity = "/** Change this if the game refers to entities by strings or objects. */\nexport type Entity = number;\n"
	}
	code := "// " + Mark + ".\n\n" + entity + types.String()
	if components.Len() > 0 {
		code += "\n/** What an entity may have. */\nexport interface Components {\n" + components.String() + "}\n"
	}
	if resources.Len() > 0 {
		code += "\nexport interface Resources {\n" + resources.String() + "}\n"
	}
	return code
}

// lineSeparators escapes two characters that JSON allows in a string, but older JavaScript does not.
var lineSeparators = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`)

func tsString(text string) string {
	return lineSeparators.Replace(string(codec.AppendString(nil, text)))
}

func tsKey(name string) string {
	if plainKey.MatchString(name) {
		return name
	}
	return tsString(name)
}

// tsComment returns a doc comment with the range, width and default of f, which a TypeScript type
// cannot express. It returns "" if there is nothing to say.
func tsComment(f schema.Field, indent string) string {
	var parts []string
	t := f.Type.Required()
	hasRange := t.Min != nil || t.Max != nil || t.Kind == schema.KindUint
	isNarrow := t.Bits > 0 && t.Bits < 64
	if hasRange || isNarrow {
		parts = append(parts, t.String())
	}
	if f.Default != nil {
		parts = append(parts, "@default "+schema.Format(f.Default))
	}
	if parts == nil {
		return ""
	}
	return indent + "/** " + strings.ReplaceAll(strings.Join(parts, " "), "*/", `*\/`) + " */\n"
}

func (d tsDialect) typeOf(t *schema.Type, indent string) string {
	switch t.Kind {
	case schema.KindBool:
		return "boolean"
	case schema.KindInt, schema.KindUint, schema.KindFloat:
		return "number"
	case schema.KindString:
		return "string"
	case schema.KindOpaque:
		if !d.forGame {
			return "string"
		}
	case schema.KindEntity:
		return "Entity | null"
	case schema.KindOptional:
		return strings.TrimSuffix(d.typeOf(t.Elem, indent), " | null") + " | null"
	case schema.KindList, schema.KindArray:
		elem := d.typeOf(t.Elem, indent)
		if d.forGame && t.Name == "Set" {
			return "Set<" + elem + ">"
		}
		if strings.Contains(elem, " | ") {
			elem = "(" + elem + ")"
		}
		return elem + "[]"
	case schema.KindMap:
		if d.forGame {
			return "Map<" + d.typeOf(t.Key, indent) + ", " + d.typeOf(t.Elem, indent) + ">"
		}
		if !keysAreText(t) {
			return "[" + d.typeOf(t.Key, indent) + ", " + d.typeOf(t.Elem, indent) + "][]"
		}
		return "Record<string, " + d.typeOf(t.Elem, indent) + ">"
	case schema.KindEnum:
		values := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			values[i] = tsString(f.Name)
			if hasData(f) {
				values[i] = "{ " + tsKey(f.Name) + ": " + d.typeOf(f.Type, indent) + " }"
			}
		}
		return strings.Join(values, " | ")
	case schema.KindStruct:
		if len(t.Fields) == 0 {
			return "Record<string, never>"
		}
		var fields strings.Builder
		inner := indent + "  "
		for _, f := range t.Fields {
			fields.WriteString(tsComment(f, inner))
			key := tsKey(f.Name)
			if d.forGame && f.Type.Kind == schema.KindOptional {
				key += "?"
			}
			fmt.Fprintf(&fields, "%s%s: %s;\n", inner, key, d.typeOf(f.Type, inner))
		}
		return "{\n" + fields.String() + indent + "}"
	}
	return "unknown"
}

// keysAreText reports whether a file holds the map t as an object, and not as pairs.
func keysAreText(t *schema.Type) bool {
	return t.Key.Kind == schema.KindString || t.Key.Kind == schema.KindEnum
}
