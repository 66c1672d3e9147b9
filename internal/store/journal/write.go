package journal

import (
	"fmt"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// aliveValue is the value of the tag [backend.Alive], which has no fields.
var aliveValue = &schema.Object{}

// mustNotBeParallel fails unless tx may write and is not a parallel system's. action is the verb
// for the error message.
func (tx *Tx) mustNotBeParallel(action string) {
	tx.mustBeWritable()
	if tx.system != nil && tx.system.Parallel {
		Fail("it %s an entity, which a parallel system may not", action)
	}
}

// Spawn makes an entity with no components.
func (tx *Tx) Spawn() schema.Entity {
	tx.mustNotBeParallel("spawns")
	e := tx.Meta.NextID
	if !tx.External() {
		tx.Meta.NextID++
	} else {
		e = tx.store.External.Spawn()
		if tx.system != nil {
			tx.horizon = min(tx.horizon, e)
		}
	}
	tx.Revive(e)
	return e
}

// Revive makes e alive. The caller must ensure that e is below Meta.NextID.
func (tx *Tx) Revive(e schema.Entity) { tx.put(tx.Entities(), e, column.Whole, aliveValue) }

// Despawn removes e and all its components, including those that the running system did not
// declare. It also despawns the entities that an external game despawns along with e. It does
// nothing if e is dead.
func (tx *Tx) Despawn(e schema.Entity) {
	tx.mustNotBeParallel("despawns")
	if !tx.Alive(e) {
		return
	}
	var dependents []schema.Entity
	if tx.External() {
		dependents = tx.store.External.Dependents(e)
	}
	if tx.nameTable() != nil {
		// The backend caches a name once it has been read, so the name outlives its component.
		tx.Name(e)
	}
	n, slot := column.Locate(e)
	for _, t := range tx.Tables() {
		var has bool
		if t.lazy != nil {
			has = t.lazy.Has(e)
		} else {
			has = !t.Resource && t.data.Page(n).Has(slot)
		}
		if has {
			tx.edit(t, n).Present.Remove(slot)
		}
	}
	tx.Remove(tx.Entities(), e)
	for _, other := range dependents {
		tx.Despawn(other)
	}
}

// Set stores one field of e's component t, or the whole value if field is [column.Whole]. It adds
// the component if e lacks it. v must already be coerced to its type. A resource is set on the nil
// entity.
func (tx *Tx) Set(t *Table, e schema.Entity, field int, v any) {
	tx.mustBeAlive(t, e)
	tx.put(t, e, field, v)
}

func (tx *Tx) put(t *Table, e schema.Entity, field int, v any) {
	n, slot := column.Locate(e)
	p := tx.Edit(t, n)
	tx.reserveValue(t.Layout, v)
	if !p.Present.Has(slot) {
		tx.structureVersion++
	}
	p.Set(slot, field, v)
}

// Add gives e the component t and returns the location of its value, for the caller to fill in.
func (tx *Tx) Add(t *Table, e schema.Entity) (page *column.Page, slot int) {
	tx.mustBeAlive(t, e)
	n, slot := column.Locate(e)
	page = tx.Edit(t, n)
	if !page.Present.Has(slot) {
		page.Present.Add(slot)
		tx.structureVersion++
	}
	return page, slot
}

// mustBeAlive fails unless e is alive or t is a resource.
func (tx *Tx) mustBeAlive(t *Table, e schema.Entity) {
	switch {
	case t.Resource:
	case e == 0:
		Fail("cannot set %s on the nil entity", names.Quote(t.Name))
	case !tx.Alive(e):
		Fail("cannot set %s on %s, which is dead", names.Quote(t.Name), tx.Label(e))
	}
}

// Remove removes the component t from e, and reports whether e had it.
func (tx *Tx) Remove(t *Table, e schema.Entity) bool {
	if !tx.Has(t, e) {
		return false
	}
	n, slot := column.Locate(e)
	tx.Edit(t, n).Present.Remove(slot)
	tx.structureVersion++
	return true
}

// SetName gives e a name, taking it from a dead entity if necessary. An empty name removes e's
// name.
func (tx *Tx) SetName(e schema.Entity, name string) error {
	tx.mustNotBeParallel("names")
	tx.reserve(len(name))
	holder := tx.Named(name)
	switch {
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8", name)
	case name != "" && holder != e && tx.Alive(holder):
		return fmt.Errorf("the name @%s is in use by %s", names.Quote(name), tx.IDs().Format(holder))
	case holder != 0 && holder != e:
		tx.rename(holder, "")
	}
	switch t := tx.nameTable(); {
	case t == nil || !tx.Alive(e):
		tx.rename(e, name)
	case name == "":
		tx.Remove(t, e)
	default:
		tx.Set(t, e, column.Whole, name)
	}
	return nil
}

// nameTable returns the component in which an external game stores entity names, or nil.
func (tx *Tx) nameTable() *Table {
	if !tx.External() || tx.store.External.NameComponent() == nil {
		return nil
	}
	return tx.store.tableOf(tx.store.External.NameComponent())
}

// rename sets e's name in the backend and records the change.
func (tx *Tx) rename(e schema.Entity, name string) {
	if old := tx.Name(e); old != name {
		tx.backend().SetName(e, name)
		tx.records = append(tx.records, NameChange{e, old, name})
	}
}

// PackPages seals the edits so far and lets the backend pack the edited pages. Without it, a
// transaction that fills a whole world would keep every page dense until it ends.
func (tx *Tx) PackPages() error {
	err := tx.Seal()
	if b, ok := tx.backend().(backend.Packer); ok {
		b.Pack()
	}
	return err
}
