package codegen

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// structTag returns the content of the ecs tag for f. The tag holds whatever the identifier id and
// the Go type do not already express.
func (g *goGenerator) structTag(f schema.Field, id, path string) string {
	parts := []string{""} // The first part is the name, which may be left empty.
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

// defaultText returns the default of f as a tag writes it. It returns false if f has no default, or
// if a tag cannot hold it.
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
	text = string(codec.Encoder{}.Append(nil, nil, f.Default))
	return text, hasOnlyJSONScalars(f.Default) && !strings.Contains(text, `{"$map":`)
}

// hasOnlyJSONScalars reports whether plain JSON holds every scalar in v exactly.
func hasOnlyJSONScalars(v any) bool {
	ok := true
	value.Map(v, func(leaf any) any {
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
	return ok
}

// quoteTagPart quotes text if a tag would otherwise give it a special meaning.
func quoteTagPart(text string) string {
	if text == "" || text == "-" || strings.ContainsAny(text, ",|='") {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
