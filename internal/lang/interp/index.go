package interp

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// indexableKinds lists the kinds of value that a database can index.
var indexableKinds = []schema.Kind{
	schema.KindBool,
	schema.KindInt,
	schema.KindUint,
	schema.KindFloat,
	schema.KindString,
	schema.KindEnum,
	schema.KindEntity,
}

func parseIndex(p *parser) checker { return parseIndexChange(p, true) }

// parseIndexChange parses the field after index if create is set, and otherwise after drop index.
func parseIndexChange(p *parser, create bool) checker {
	component := p.Name("a field, such as health.hp")
	last := component // errors about the whole path point at its last name
	var fields []syntax.Name
	for p.Accept(".") {
		last = p.Name("a field")
		fields = append(fields, last)
	}

	return func(c *compiler) (executor, error) {
		t, err := c.tx().Resolve(component.Value)
		if err != nil {
			return nil, component.Wrap(err)
		}
		path, typ, err := resolveIndexPath(t, fields)
		if err != nil {
			return nil, err
		}
		if t.Resource || !slices.Contains(indexableKinds, typ.Required().Kind) {
			return nil, last.Errorf("an index is on a number, bool, string, enum or entity in a component, which %s is not",
				fieldPathText(t, path))
		}

		c.edits = true
		c.skipsUndo = true
		if !c.tx().Durable() {
			return func(r *runner) error {
				r.note("a scan serves a world in memory, so it has no indexes")
				return nil
			}, nil
		}
		return func(r *runner) error { return last.Wrap(r.setIndex(t, path, create)) }, nil
	}
}

// resolveIndexPath follows fields through nested structs. It returns the position of each field in
// its struct, and the type at the end of the path.
func resolveIndexPath(t *journal.Table, fields []syntax.Name) ([]int, *schema.Type, error) {
	var path []int
	typ := t.Type
	for _, field := range fields {
		if typ.Kind != schema.KindStruct {
			return nil, nil, field.Errorf("%s is not a struct, so no index reaches into it", fieldPathText(t, path))
		}
		i, err := typ.Field(field.Value)
		if err != nil {
			return nil, nil, field.Wrap(err)
		}
		path = append(path, i)
		typ = typ.Fields[i].Type
	}
	return path, typ, nil
}

// setIndex creates or drops the index on a field.
func (r *runner) setIndex(t *journal.Table, path []int, create bool) error {
	changed, err := r.tx().SetIndex(t, path, create)
	if err != nil {
		return err
	}
	field := fieldPathText(t, path)
	switch {
	case changed && create:
		r.confirm("indexed %s", field)
	case changed:
		r.confirm("dropped the index on %s", field)
	case create:
		r.confirm("%s has an index already", field)
	default:
		r.confirm("%s has no index", field)
	}
	return nil
}

// fieldPathText returns a path of field positions as a user would write it, such as health.hp.
func fieldPathText(t *journal.Table, path []int) string {
	var text strings.Builder
	text.WriteString(names.Quote(t.Name))
	typ := t.Type
	for _, i := range path {
		text.WriteString(names.Member(typ.Fields[i].Name))
		typ = typ.Fields[i].Type
	}
	return text.String()
}

// indexedFields returns the path of each field that has an index.
func indexedFields(tx *journal.Tx) []string {
	var fields []string
	for _, t := range tx.Tables() {
		for _, path := range tx.Indexes(t) {
			fields = append(fields, fieldPathText(t, path))
		}
	}
	return fields
}
