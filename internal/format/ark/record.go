package ark

import (
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Record implements [gamesave.Save]. A save has no dead target, so such a target is recorded as nil.
func (f *File) Record(tx *journal.Tx, e schema.Entity) []gamesave.Value {
	values := gamesave.Values(tx, e)
	for i, v := range values {
		typ := f.types[v.Name]
		relation, isObject := v.Value.(*schema.Object)
		if typ == nil || typ.targetField == "" || !isObject {
			continue
		}
		at := relation.Index(typ.targetField)
		if target, ok := relation.Values[at].(schema.Entity); ok && !tx.Alive(target) {
			values[i].Value = relation.With(typ.targetField, nil)
		}
	}
	return append(values, gamesave.Value{Name: "id", Value: f.Reference(tx, e)})
}

// Reference implements [gamesave.Save].
func (f *File) Reference(_ *journal.Tx, e schema.Entity) any {
	if e == 0 {
		return []any{int64(0), int64(0)}
	}
	index, generation := unpackID(f.ids.ID(e))
	return []any{int64(index), int64(generation)}
}
