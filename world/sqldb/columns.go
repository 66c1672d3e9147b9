package sqldb

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// columnKind says how a value is stored. Each dialect maps it to a SQL type.
type columnKind uint8

const (
	jsonKind columnKind = iota
	boolKind
	intKind
	uintKind // only uint64; narrower unsigned integers use intKind
	floatKind
	textKind
	entityKind
	numKinds
)

// sqlColumn is one column of a component's table, other than the entity key.
type sqlColumn struct {
	name string
	path []int // field indexes through nested structs; nil if the column holds the whole value
	typ  *schema.Type
	kind columnKind
}

// maxColumns is the number of columns beyond which a component is stored as a single JSON column.
const maxColumns = 400

// columnsFor returns the columns of a new table for a component of type t. If its fields might not
// fit in a row, it has a single JSON column.
func (d *dialect) columnsFor(t *schema.Type) []sqlColumn {
	columns := flatColumns(t)
	if d.maxRowBytes > 0 && worstRowBytes(columns) > d.maxRowBytes {
		return jsonColumn(t)
	}
	return columns
}

// flatColumns returns a column for each field of type t, with nested structs flattened. The result
// is part of the stored format, so it must not change.
func flatColumns(t *schema.Type) []sqlColumn {
	columns := appendColumns(nil, t, nil, "")
	if len(columns) > maxColumns {
		return jsonColumn(t)
	}
	return withUniqueNames(columns)
}

func jsonColumn(t *schema.Type) []sqlColumn {
	return withUniqueNames([]sqlColumn{{typ: t, kind: jsonKind}})
}

func withUniqueNames(columns []sqlColumn) []sqlColumn {
	taken := slices.Clone(reservedColumns)
	for i := range columns {
		columns[i].name = uniqueName(columns[i].name, taken)
		taken = append(taken, columns[i].name)
	}
	return columns
}

// worstRowBytes returns the size of the largest row that PostgreSQL could make of the columns. It
// moves a long text out of the row, but never one of 24 bytes or fewer.
func worstRowBytes(columns []sqlColumn) int {
	const headerBytes, keyBytes = 23, 8
	alignUp := func(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
	nullBitmapBytes := alignUp(1+len(columns), 8) / 8
	size := alignUp(headerBytes+nullBitmapBytes, 8) + keyBytes
	for _, col := range columns {
		switch col.kind {
		case boolKind:
			size++
		case textKind, jsonKind, uintKind:
			size = alignUp(size, 4) + 24
		default:
			size = alignUp(size, 8) + 8
		}
	}
	return size
}

// appendColumns appends the columns for the value of type t at the given path and dotted name.
func appendColumns(columns []sqlColumn, t *schema.Type, path []int, name string) []sqlColumn {
	if t.Kind != schema.KindStruct {
		return append(columns, sqlColumn{name: strings.TrimPrefix(name, "."), path: path, typ: t, kind: kindOf(t)})
	}
	for i, f := range t.Fields {
		fieldPath := append(slices.Clip(path), i)
		columns = appendColumns(columns, f.Type, fieldPath, name+"."+f.Name)
	}
	return columns
}

func kindOf(t *schema.Type) columnKind {
	t = t.Required()
	switch t.Kind {
	case schema.KindBool:
		return boolKind
	case schema.KindInt:
		return intKind
	case schema.KindUint:
		if t.Bits == 64 {
			return uintKind
		}
		return intKind
	case schema.KindFloat:
		return floatKind
	case schema.KindEntity:
		return entityKind
	case schema.KindString, schema.KindEnum:
		hasPayload := slices.ContainsFunc(t.Fields, func(variant schema.Field) bool { return variant.Type != nil })
		if !hasPayload {
			return textKind
		}
	}
	return jsonKind
}

// valueIn returns the column's value in one slot of a page.
func (c *sqlColumn) valueIn(page *column.Page, slot int) any {
	if c.path == nil {
		return page.Get(slot, column.Whole)
	}
	v := page.Get(slot, c.path[0])
	for _, i := range c.path[1:] {
		v = v.(*schema.Object).Values[i]
	}
	return v
}

// unflatten rebuilds a value of type t from the values of its SQL columns. A struct has one column
// for each field, with nested structs expanded, and any other type has one column. unflatten
// consumes as many values as t needs from the front of the slice, and returns the rest.
func unflatten(t *schema.Type, values []any) (v any, rest []any) {
	if t.Kind != schema.KindStruct {
		return values[0], values[1:]
	}
	object := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
	for i, f := range t.Fields {
		object.Keys[i] = f.Name
		object.Values[i], values = unflatten(f.Type, values)
	}
	return object, values
}
