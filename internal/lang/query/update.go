package query

import (
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// Assignment is one part of a set.
type Assignment struct {
	Path     *Path
	Operator string // "", or that of += -= *= /=
	Value    *Program
}

// Update is the scan of a set that goes through entities.
type Update struct {
	search  *search
	kernels *kernel.Program // of the new values; nil if they are for the VM
	targets []target
	writes  []*journal.Table
}

type target struct {
	*kernel.Target
	table *journal.Table
	// takesNil is set if nil is stored. Otherwise it has the entity skipped.
	takesNil bool
}

// writes is the new values for one page.
type writes struct {
	n      uint64
	rows   column.Mask
	values []column.Strided // by target
}

// Update compiles the scan of a set. With no cond, it covers the entities that have the
// components assigned. apart says that each write is to a place of its own in the current entity.
func (c *Compiler) Update(all []*Assignment, cond *Program, apart bool) *Update {
	u := &Update{search: c.Env.searchFor(cond), writes: c.Writes}
	var steps []work
	var values []*plan.Node
	for _, a := range all {
		if cond == nil && a.Path.Own {
			u.search.All = include(u.search.All, a.Path.Home)
		}
		u.search.Read = include(include(u.search.Read, a.Path.Reads...), a.Value.Reads...)
		t, v := a.lower()
		steps = append(steps, work{"set", v, a.Path.Text() + " " + a.Operator + "= " + a.Value.Text()})
		if t.Target != nil {
			u.targets, values = append(u.targets, t), append(values, v)
		}
	}
	if apart && len(values) == len(all) {
		u.kernels = kernel.Compile(values...)
	}
	c.scanning(cond, func() []Step { return append(u.search.explainEach(), divide(u.kernels, steps)...) })
	return u
}

// lower returns where a writes and the plan of the new value, if kernels can do it.
func (a *Assignment) lower() (target, *plan.Node) {
	place, v := a.Path.plan(), a.Value.plan()
	if place.Op != plan.Column || v.Random {
		return target{}, nil
	}
	part := place.Component.Part(place.Path)
	t := target{kernel.NewTarget(part), a.Path.Home, part.Type.Nilable()}
	switch {
	case a.Value.term.isNil() && !t.takesNil, a.Operator != "" && classOf(part.Type) != aNumber:
		return target{}, nil
	case a.Operator != "":
		v = &plan.Node{Op: plan.Op(a.Operator), Args: []*plan.Node{place, v}, Type: numberType, Text: v.Text, Eval: decline}
	}
	return t, v
}

// decline is the Eval of a node that the VM has no code for, so that it gets the whole page.
func decline(schema.Entity) (any, error) { return nil, errors.ErrUnsupported }

// Run makes the writes that kernels can, and calls stage for the other entities, whose writes
// the caller makes afterwards. Every value is worked out from the world as it was before.
func (u *Update) Run(stage func(schema.Entity) error) error {
	s := u.search
	if u.kernels == nil || s.env.vmOnly() || !s.env.Tx.Permits(nil, u.writes) {
		return s.each(stage)
	}
	atOnce := u.independent()
	var later []writes
	w := writes{values: make([]column.Strided, len(u.targets))}
	err := s.batches(u.kernels, func(m *kernel.Machine, n uint64, rows *column.Mask) (bool, error) {
		w.n, w.rows = n, *rows
		switch {
		case !u.workOut(m, &w):
			return false, nil
		case w.rows.Empty():
		case atOnce:
			u.store(&w, m.List(&w.rows))
		default:
			kept := writes{n: n, rows: w.rows}
			for i, t := range u.targets {
				kept.values = append(kept.values, t.Keep(w.values[i], m.List(&w.rows)))
			}
			later = append(later, kept)
		}
		return true, nil
	}, stage)
	var room column.List
	for i := 0; i < len(later) && err == nil; i++ {
		u.store(&later[i], later[i].rows.List(&room))
	}
	return err
}

// independent reports whether writing one page is sure not to change what is read for another.
func (u *Update) independent() bool {
	programs := []*kernel.Program{u.kernels}
	if cond := u.search.cond; random(cond) || u.search.env.Tx.Traits().Sequential {
		return false
	} else if cond != nil {
		programs = append(programs, cond.conditions())
	}
	// A constant that has been evaluated is not evaluated again, even by the VM, unless it failed.
	return !slices.ContainsFunc(programs, func(p *kernel.Program) bool { return p.LeftToVM() != nil || !p.Bind() })
}

// workOut narrows w to the entities that are not skipped, and fills in their values. It returns false to decline.
func (u *Update) workOut(m *kernel.Machine, w *writes) (ok bool) {
	var room [8]*kernel.Vector
	vectors := room[:0]
	for i, t := range u.targets {
		w.rows.And(u.search.env.Tx.Page(t.table, w.n).Rows())
		v := m.Eval(i, &w.rows)
		if v == nil {
			return false
		}
		vectors = append(vectors, v)
		if !t.takesNil {
			w.rows.And(&v.Known)
		}
	}
	for i := 0; i < len(vectors) && !w.rows.Empty(); i++ {
		if w.values[i], ok = m.Encode(u.targets[i].Target, vectors[i], &w.rows); !ok {
			return false
		}
	}
	return true
}

func (u *Update) store(w *writes, slots []uint16) {
	for i, first := range u.targets {
		if slices.ContainsFunc(u.targets[:i], func(t target) bool { return t.table == first.table }) {
			continue
		}
		page := u.search.env.Tx.Overwrite(first.table, w.n, func(page *column.Page) column.Mask {
			same := w.rows
			for j, t := range u.targets {
				if t.table == first.table && !same.Empty() {
					t.KeepSame(page, w.values[j], &same, slots)
				}
			}
			changed := w.rows
			changed.AndNot(&same)
			return changed
		})
		for j, t := range u.targets {
			if t.table == first.table {
				t.Store(page, w.values[j], slots)
			}
		}
	}
}
