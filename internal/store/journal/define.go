package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Conversion computes an entity's value of a redefined component from its old value.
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

// Discover adds the components and resources that an external game has registered since the last
// call.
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

// Replace gives t another definition or another name. renamed maps the new names of fields to their
// old names. convert may read the world, which is unchanged until every value has been converted.
func (tx *Tx) Replace(t *Table, to *column.Layout, renamed map[string]string, convert Conversion) error {
	r := &Redefinition{From: t.Layout, To: to, Old: tx.copyPages(t), Renamed: renamed}
	for _, old := range r.Old {
		if err := context.Cause(tx.ctx); err != nil {
			return err
		}
		tx.reserve(2 * to.Capacity() * to.RowBytes())
		p := column.NewPage(to, old.N)
		p.Expand()
		for slot := range old.Present.Slots() {
			v, err := convert(column.EntityAt(old.N, slot), old.Get(slot, column.Whole))
			if err != nil {
				return err
			}
			tx.reserveValue(to, v)
			p.Set(slot, column.Whole, v)
		}
		p.Pack()
		r.New = append(r.New, p)
	}
	return tx.redefine(r)
}

func (tx *Tx) copyPages(t *Table) (pages []*column.Page) {
	for p := t.data.Seek(0); p != nil; p = t.data.Seek(p.N + 1) {
		tx.reserveCopy(p)
		pages = append(pages, p.Copy(&p.Present))
	}
	return pages
}

// redefine validates r, applies it and records it.
func (tx *Tx) redefine(r *Redefinition) error {
	tx.mustBeWritable()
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
	tx.store.replaceTable(r.From, r.To, r.New)
	tx.records = append(tx.records, r)
	return nil
}
