package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func parseIndex(p *parser) planner { return parseIndexed(p, true) }

// parseIndexed parses the field of index, or of drop index.
func parseIndexed(p *parser, on bool) planner {
	component := p.Name("a field, such as health.hp")
	var fields []syntax.Name
	for p.Accept(".") {
		fields = append(fields, p.Name("a field"))
	}
	return func(c *compiler) (plan, error) {
		t, err := c.tx().Resolve(component.Value)
		if err != nil {
			return nil, component.Wrap(err)
		}
		var path []int
		typ, last := t.Type, component
		for _, last = range fields {
			if typ.Kind != schema.KindStruct {
				return nil, last.Errorf("%s is not a struct, so no index reaches into it", spellField(t, path))
			}
			i, err := typ.Field(last.Value)
			if err != nil {
				return nil, last.Wrap(err)
			}
			path, typ = append(path, i), typ.Fields[i].Type
		}
		indexable := []schema.Kind{schema.KindBool, schema.KindInt, schema.KindUint, schema.KindFloat, schema.KindString, schema.KindEnum, schema.KindEntity}
		if t.Resource || !slices.Contains(indexable, typ.Required().Kind) {
			return nil, last.Errorf("an index is on a number, bool, string, enum or entity in a component, which %s is not", spellField(t, path))
		}
		c.edits, c.skipsUndo = true, true
		if !c.tx().Durable() {
			return func(r *runner) error {
				r.note("a scan serves a world in memory, so it has no indexes")
				return nil
			}, nil
		}
		return func(r *runner) error { return last.Wrap(r.setIndex(t, path, on)) }, nil
	}
}

func (r *runner) setIndex(t *journal.Table, path []int, on bool) error {
	changed, err := r.tx().SetIndex(t, path, on)
	if err != nil {
		return err
	}
	field := spellField(t, path)
	switch {
	case changed && on:
		r.confirm("indexed %s", field)
	case changed:
		r.confirm("dropped the index on %s", field)
	case on:
		r.confirm("%s has an index already", field)
	default:
		r.confirm("%s has no index", field)
	}
	return nil
}

func spellField(t *journal.Table, path []int) string {
	text, typ := names.Quote(t.Name), t.Type
	for _, i := range path {
		text, typ = text+names.Member(typ.Fields[i].Name), typ.Fields[i].Type
	}
	return text
}

// indexList returns the fields that have an index.
func indexList(tx *journal.Tx) (fields []any) {
	for _, t := range tx.Tables() {
		for _, path := range tx.Indexes(t) {
			fields = append(fields, spellField(t, path))
		}
	}
	return fields
}
