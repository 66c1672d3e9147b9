package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// refs is a set of entities, in the order in which they were added. Entities are compared by id.
type refs []schema.Ref

func (r refs) index(e schema.Ref) int {
	return slices.IndexFunc(r, func(other schema.Ref) bool { return other.ID == e.ID })
}

func (r refs) has(e schema.Ref) bool { return r.index(e) >= 0 }

// toggled returns a copy of r with e removed if r has it, and added otherwise.
func (r refs) toggled(e schema.Ref) refs {
	if i := r.index(e); i >= 0 {
		return slices.Concat(r[:i], r[i+1:])
	}
	return append(slices.Clip(r), e)
}

// asList returns r as a list value, which can be bound in a command.
func (r refs) asList() []any {
	list := make([]any, len(r))
	for i, e := range r {
		list[i] = e
	}
	return list
}

// firstColumnRefs returns the entities in the first column of a query's result.
func firstColumnRefs(rows repl.Rows) refs {
	entities := make(refs, len(rows.Rows))
	for i, row := range rows.Rows {
		entities[i] = as[schema.Ref](row[0])
	}
	return entities
}
