package sqldb

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ecsctl/ecsctl/schema"
)

// kind is the SQL type of a column.
type kind uint8

const (
	jsonKind kind = iota
	boolKind
	intKind
	uintKind // a uint64; narrower ones fit intKind
	floatKind
	textKind
	entityKind
	kinds
)

// field is one column of a table, apart from its key.
type field struct {
	name string
	path []int // through nested structs; empty for the whole value
	typ  *schema.Type
	kind kind
}

const (
	// maxColumns is what a PostgreSQL row surely has room for. A wider component is one JSON column.
	maxColumns = 400
	// maxName leaves room for a prefix and a suffix within PostgreSQL's 63 bytes.
	maxName = 44
)

// reservedColumns are the key and PostgreSQL's own.
var reservedColumns = []string{"entity", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"}

// fieldsOf returns the columns for a component. They are part of the format.
func fieldsOf(t *schema.Type) (fields []field) {
	var walk func(t *schema.Type, path []int, name string)
	walk = func(t *schema.Type, path []int, name string) {
		if t.Kind != schema.KindStruct {
			fields = append(fields, field{strings.TrimPrefix(name, "."), path, t, kindOf(t)})
			return
		}
		for i, f := range t.Fields {
			walk(f.Type, append(slices.Clip(path), i), name+"."+f.Name)
		}
	}
	walk(t, nil, "")
	if len(fields) > maxColumns {
		fields = []field{{typ: t, kind: jsonKind}}
	}
	taken := slices.Clone(reservedColumns)
	for i := range fields {
		fields[i].name = freeName(fields[i].name, taken)
		taken = append(taken, fields[i].name)
	}
	return fields
}

func kindOf(t *schema.Type) kind {
	t = t.Required()
	switch t.Kind {
	case schema.KindBool:
		return boolKind
	case schema.KindInt, schema.KindUint:
		if t.Kind == schema.KindUint && t.Bits == 64 {
			return uintKind
		}
		return intKind
	case schema.KindFloat:
		return floatKind
	case schema.KindEntity:
		return entityKind
	case schema.KindString, schema.KindEnum:
		if !slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return f.Type != nil }) {
			return textKind
		}
	}
	return jsonKind
}

// tableName returns a name for a component's table, outside the prefixes that are spoken for.
func tableName(component string, taken []string) string {
	for _, prefix := range []string{"ecsctl_", "sqlite_", "pg_"} {
		if strings.HasPrefix(strings.ToLower(component)+"_", prefix) {
			return freeName("_"+component, taken)
		}
	}
	return freeName(component, taken)
}

// freeName returns name as both databases take it, and unlike those taken even in another letter case.
func freeName(name string, taken []string) string {
	if name == "" {
		name = "value"
	}
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
	name = strings.ToValidUTF8(name[:min(len(name), maxName)], "")
	free := name
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, free) }); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// assemble makes a value of t from its columns' values, and returns those left over.
func assemble(t *schema.Type, values []any) (v any, rest []any) {
	if t.Kind != schema.KindStruct {
		return values[0], values[1:]
	}
	o := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
	for i, f := range t.Fields {
		o.Keys[i] = f.Name
		o.Values[i], values = assemble(f.Type, values)
	}
	return o, values
}
