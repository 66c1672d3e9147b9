package scene

import (
	"cmp"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// nameTable returns the component Name, or nil. The user may have defined it, under its path.
func (r *rules) nameTable(tx *journal.Tx) *journal.Table {
	table := cmp.Or(tx.Table(r.name), tx.Table(namePath))
	if table == nil || table.Type.Kind != schema.KindString {
		return nil
	}
	return table
}

func (r *rules) nameOf(tx *journal.Tx, e schema.Entity) string {
	name, _ := valueIn(tx, r.nameTable(tx), e).(string)
	return name
}

func (r *rules) errUnsavedName(name string) error {
	if r.name != "" {
		return fmt.Errorf("@%s is not its entity's Name, which is all that a scene holds", names.Quote(name))
	}
	const format = `the scene has no Name to show how its version of Bevy spells one, so it cannot hold @%s; from Bevy 0.16 on, first run: define %q: string`
	return fmt.Errorf(format, names.Quote(name), namePath)
}

// updateNames copies each new name to the component Name, and each new Name to its entity.
func (r *rules) updateNames(tx *journal.Tx, edit *journal.Entry) error {
	table := r.nameTable(tx)
	changed := len(oldValues(edit, table)) > 0
	for _, record := range edit.Records {
		change, ok := record.(journal.NameChange)
		if !ok || !tx.Alive(change.Entity) {
			continue
		}
		changed = true
		switch name := tx.Name(change.Entity); {
		case table == nil:
		case name == "":
			tx.Remove(table, change.Entity)
		default:
			tx.Set(table, change.Entity, column.Whole, name)
		}
	}
	if !changed || table == nil {
		return nil
	}
	return r.assignNames(tx)
}

// assignNames names each entity after its Name. Of several with one Name, the one that has the name
// keeps it, and otherwise the first gets it.
func (r *rules) assignNames(tx *journal.Tx) error {
	for e := range livingEntities(tx) {
		if name := tx.Name(e); name != "" && name != r.nameOf(tx, e) {
			if err := tx.SetName(e, ""); err != nil {
				return err
			}
		}
	}
	for e := range livingEntities(tx) {
		if name := r.nameOf(tx, e); name != "" && !tx.Alive(tx.Named(name)) {
			if err := tx.SetName(e, name); err != nil {
				return err
			}
		}
	}
	return nil
}
