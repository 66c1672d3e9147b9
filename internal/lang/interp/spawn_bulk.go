package interp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// bulkSpawn spawns the entities after a command's first a page at a time, as copies of that first
// one. It then evaluates, for each entity, only the values that may differ.
type bulkSpawn struct {
	*spawner
	original  schema.Entity
	tables    []*journal.Table // the components of original
	varying   *componentValues // the initializers whose values may differ between entities
	usesIndex bool             // one of those reads the variable i
}

// inBulk returns the bulk form of the rest of the command. It returns nil if the values could
// depend on the entities spawned so far, or if the entities belong to an external game.
func (s *spawner) inBulk(original schema.Entity) *bulkSpawn {
	if s.tx().External() {
		return nil
	}
	b := &bulkSpawn{spawner: s, original: original, tables: s.components.tables, varying: &componentValues{env: s.env}}
	if s.template != 0 {
		b.tables = s.tx().Components(original)
	}
	for _, in := range s.components.initializers {
		use := bulkUseOf(in)
		if use.preventsBulk {
			return nil
		}
		if use.varies {
			b.varying.initializers = append(b.varying.initializers, in)
			b.usesIndex = b.usesIndex || use.usesIndex
		}
	}
	return b
}

// bulkUse says how a bulk spawn must treat one initializer.
type bulkUse struct {
	usesIndex    bool // the value reads the variable i
	varies       bool // the value may differ between entities
	preventsBulk bool // the entities must be spawned one at a time
}

func bulkUseOf(in initializer) bulkUse {
	variables, isolated := in.program.Isolated()
	usesIndex := slices.Contains(variables, "i")
	varies := usesIndex || in.program.Random()
	// A struct keeps the fields that its new value leaves out, which must not be the original's.
	variesAsStruct := varies && in.typ.Required().Kind == schema.KindStruct
	return bulkUse{usesIndex: usesIndex, varies: varies, preventsBulk: !isolated || variesAsStruct}
}

// explain says how a spawn with a count would run. The variable i must be in scope.
func (s *spawner) explain() string {
	if s.tx().External() {
		return "it spawns one entity at a time, because the entities belong to the game"
	}
	var varying []string
	for _, in := range s.components.initializers {
		use := bulkUseOf(in)
		if use.preventsBulk {
			return fmt.Sprintf("it spawns one entity at a time, because of the value of %s", in.path)
		}
		if use.varies {
			varying = append(varying, fmt.Sprint(in.path))
		}
	}
	text := fmt.Sprintf("it spawns a page at a time if the count is at least %d", minBulkSpawn)
	if varying != nil {
		text += "; the VM computes " + strings.Join(varying, ", ") + " for each entity"
	}
	return text
}

// spawnRest spawns the entities with the indexes from 1 up to n, and returns the last.
func (b *bulkSpawn) spawnRest(n int64) (last schema.Entity, err error) {
	tx := b.tx()
	var values []any
	for done := int64(1); done < n; {
		if err := context.Cause(b.runner.ctx); err != nil {
			return 0, b.annotate(err, done)
		}
		first, count := tx.SpawnCopies(b.original, b.tables, n-done)
		for offset := 0; offset < count && b.varying.initializers != nil; offset++ {
			i := done + int64(offset)
			if b.usesIndex {
				b.setIndex(i)
			}
			values, err = b.varying.appendValues(values[:0])
			if err == nil {
				err = b.varying.apply(tx, first+schema.Entity(offset), values)
			}
			if err != nil {
				return 0, b.annotate(err, i)
			}
		}
		done += int64(count)
		last = first + schema.Entity(count-1)
	}
	b.env.Spawned = b.env.NewVar(last, nil)
	return last, nil
}
