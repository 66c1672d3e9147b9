package journal

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

var present = &schema.Object{}

func (tx *Tx) mustRunAlone(deed string) {
	tx.mustWrite()
	if tx.system != nil && tx.system.Parallel {
		Fail("it %s an entity, which a parallel system may not", deed)
	}
}

// Spawn makes an entity with no components.
func (tx *Tx) Spawn() schema.Entity {
	tx.mustRunAlone("spawns")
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

// Revive makes e exist. The caller sees to it that e is below Meta.NextID.
func (tx *Tx) Revive(e schema.Entity) { tx.put(tx.Entities(), e, column.Whole, present) }

// Despawn removes e, if it is alive, with all its components, declared or not,
// and the entities that a foreign game despawns with it.
func (tx *Tx) Despawn(e schema.Entity) {
	tx.mustRunAlone("despawns")
	if !tx.Alive(e) {
		return
	}
	var dependents []schema.Entity
	if tx.External() {
		dependents = tx.store.External.Dependents(e)
	}
	if tx.naming() != nil {
		tx.Name(e) // the backend remembers a name that it has told, which then outlives the component
	}
	n, slot := column.Locate(e)
	for _, t := range tx.Tables() {
		if (t.lazy != nil && t.lazy.Has(e)) || (t.lazy == nil && !t.Resource && t.data.Page(n).Has(slot)) {
			tx.edit(t, n).Present.Remove(slot)
		}
	}
	tx.Remove(tx.Entities(), e)
	for _, other := range dependents {
		tx.Despawn(other)
	}
}

// Set stores one field of e's value of t, or the [column.Whole], which adds t
// if e lacks it. v must have the form of its type. A resource is set on the nil entity.
func (tx *Tx) Set(t *Table, e schema.Entity, field int, v any) {
	tx.mustHold(t, e)
	tx.put(t, e, field, v)
}

func (tx *Tx) put(t *Table, e schema.Entity, field int, v any) {
	n, slot := column.Locate(e)
	p := tx.Edit(t, n)
	if !p.Present.Has(slot) {
		tx.shape++
	}
	p.Set(slot, field, v)
}

// Add makes e have t and returns where its value is, for the caller to fill in.
func (tx *Tx) Add(t *Table, e schema.Entity) (page *column.Page, slot int) {
	tx.mustHold(t, e)
	n, slot := column.Locate(e)
	page = tx.Edit(t, n)
	if !page.Present.Has(slot) {
		page.Present.Add(slot)
		tx.shape++
	}
	return page, slot
}

func (tx *Tx) mustHold(t *Table, e schema.Entity) {
	switch {
	case t.Resource:
	case e == 0:
		Fail("cannot set %s on the nil entity", names.Quote(t.Name))
	case !tx.Alive(e):
		Fail("cannot set %s on %s, which is dead", names.Quote(t.Name), tx.Label(e))
	}
}

// Remove takes t off e, and reports whether e had it.
func (tx *Tx) Remove(t *Table, e schema.Entity) bool {
	if !tx.Has(t, e) {
		return false
	}
	n, slot := column.Locate(e)
	tx.Edit(t, n).Present.Remove(slot)
	tx.shape++
	return true
}

// SetName names e, taking the name from a dead entity if need be. An empty name removes e's.
func (tx *Tx) SetName(e schema.Entity, name string) error {
	tx.mustRunAlone("names")
	holder := tx.Named(name)
	switch {
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8", name)
	case name != "" && holder != e && tx.Alive(holder):
		return fmt.Errorf("the name @%s is in use by %s", names.Quote(name), tx.IDs().Format(holder))
	case holder != 0 && holder != e:
		tx.rename(holder, "")
	}
	switch t := tx.naming(); {
	case t == nil || !tx.Alive(e):
		tx.rename(e, name)
	case name == "":
		tx.Remove(t, e)
	default:
		tx.Set(t, e, column.Whole, name)
	}
	return nil
}

// naming returns the component that holds a foreign game's names, or nil.
func (tx *Tx) naming() *Table {
	if !tx.External() || tx.store.External.NameComponent() == nil {
		return nil
	}
	return tx.store.current(tx.store.External.NameComponent())
}

func (tx *Tx) rename(e schema.Entity, name string) {
	if old := tx.Name(e); old != name {
		tx.backend().SetName(e, name)
		tx.records = append(tx.records, NameChange{e, old, name})
	}
}

// PackPages lets go of the pages edited so far, which a transaction that fills a whole world would otherwise keep dense.
func (tx *Tx) PackPages() error {
	err := tx.Seal()
	if b, ok := tx.backend().(backend.Packer); ok {
		b.Pack()
	}
	return err
}

// Conversion gives an entity's value of a redefined component, from its old value.
type Conversion func(e schema.Entity, old any) (any, error)

// Define adds a component, or a resource with its initial value.
func (tx *Tx) Define(l *column.Layout) error {
	var pages []*column.Page
	if l.Resource {
		p := column.NewPage(l, 0)
		p.Expand()
		p.Set(0, column.Whole, l.Initial())
		pages = append(pages, p)
	}
	return tx.redefine(&Redefinition{To: l, New: pages})
}

// Discover adds the components and resources that a foreign game has registered since it was last asked.
func (tx *Tx) Discover() error {
	for _, l := range tx.store.External.Layouts() {
		if tx.Table(l.Name) == nil {
			if err := tx.redefine(&Redefinition{To: l}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Drop removes a component or resource with its data.
func (tx *Tx) Drop(t *Table) error {
	return tx.redefine(&Redefinition{From: t.Layout, Old: tx.copyPages(t)})
}

// Replace gives t another definition, or another name. convert may read the
// world, which is unchanged until every value has been converted.
func (tx *Tx) Replace(t *Table, to *column.Layout, renamed map[string]string, convert Conversion) error {
	r := &Redefinition{From: t.Layout, To: to, Old: tx.copyPages(t), Renamed: renamed}
	for _, old := range r.Old {
		if err := context.Cause(tx.ctx); err != nil {
			return err
		}
		p := column.NewPage(to, old.N)
		p.Expand()
		for slot := range old.Present.Slots() {
			v, err := convert(column.EntityAt(old.N, slot), old.Get(slot, column.Whole))
			if err != nil {
				return err
			}
			p.Set(slot, column.Whole, v)
		}
		p.Pack()
		r.New = append(r.New, p)
	}
	return tx.redefine(r)
}

func (tx *Tx) copyPages(t *Table) (pages []*column.Page) {
	for p := t.data.Seek(0); p != nil; p = t.data.Seek(p.N + 1) {
		pages = append(pages, p.Copy(&p.Present))
	}
	return pages
}

func (tx *Tx) redefine(r *Redefinition) error {
	tx.mustWrite()
	if tx.system != nil {
		return errors.New("a system cannot change the schema")
	}
	if r.To != nil {
		if err := r.To.Check(); err != nil {
			return err
		}
		if other := tx.Table(r.To.Name); other != nil && other.Layout != r.From {
			return fmt.Errorf("the name %s is in use", names.Quote(r.To.Name))
		}
	}
	if err := tx.Seal(); err != nil {
		return err
	}
	tx.store.swap(r.From, r.To, r.New)
	tx.records = append(tx.records, r)
	return nil
}
