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

// Assignment is one assignment in a set command.
type Assignment struct {
	Path     *Path
	Operator string // "" for =, "+" for +=, and so on
	Value    *Program
}

// Update is the compiled scan of a set command that applies to many entities.
type Update struct {
	search  *search
	kernels *kernel.Program  // computes the new values; nil if the VM must
	targets []target         // where each of those values goes
	writes  []*journal.Table // the tables that the command may write
}

// target is the place that one assignment writes, in each entity.
type target struct {
	*kernel.Target
	table *journal.Table
	// nilable is set if the place can store nil. Otherwise an entity whose new value is nil is
	// skipped.
	nilable bool
}

// pageWrites holds the new values for one page.
type pageWrites struct {
	page   uint64
	rows   column.Mask
	values []column.Strided // the encoded values for each target
}

// Update compiles the scan of a set command. If cond is nil, the scan covers the entities that have
// the assigned components. The argument disjoint says that each assignment writes a different place
// in the current entity, which kernels require.
func (c *Compiler) Update(all []*Assignment, cond *Program, disjoint bool) *Update {
	u := &Update{search: c.Env.searchFor(cond), writes: c.Writes}
	var steps []explainedExpr
	var values []*plan.Node
	for _, a := range all {
		if cond == nil && a.Path.Own {
			u.search.All = include(u.search.All, a.Path.Home)
		}
		u.search.Read = include(include(u.search.Read, a.Path.Reads...), a.Value.Reads...)

		t, v := a.lower()
		steps = append(steps, explainedExpr{"set", v, a.Path.Text() + " " + a.Operator + "= " + a.Value.Text()})
		if t.Target != nil {
			u.targets = append(u.targets, t)
			values = append(values, v)
		}
	}

	if disjoint && len(values) == len(all) {
		u.kernels = kernel.Compile(values...)
	}
	c.recordScan(cond, func() []Step { return append(u.search.explainEach(), assignEvaluators(u.kernels, steps)...) })
	return u
}

// lower returns the target of a and the plan of its new value. If kernels cannot do the assignment,
// the result has no kernel Target.
func (a *Assignment) lower() (target, *plan.Node) {
	place := a.Path.plan()
	v := a.Value.plan()
	if place.Op != plan.Column || v.Random {
		return target{}, nil
	}
	part := place.Component.Part(place.Path)
	t := target{kernel.NewTarget(part), a.Path.Home, part.Type.Nilable()}
	switch {
	case a.Value.term.isNil() && !t.nilable:
		return target{}, nil
	case a.Operator != "" && classOf(part.Type) != aNumber:
		return target{}, nil
	case a.Operator != "":
		// x += v becomes x = x + v.
		v = &plan.Node{
			Op:   plan.Op(a.Operator),
			Args: []*plan.Node{place, v},
			Type: numberType,
			Text: v.Text,
			Eval: declineEval,
		}
	}
	return t, v
}

// declineEval is the Eval of a node that has no VM code. It fails, so the kernel declines the whole
// page.
func declineEval(schema.Entity) (any, error) { return nil, errors.ErrUnsupported }

// Run makes the writes that kernels can make. It calls stage for the other entities, whose writes
// the caller must make afterwards. Every new value is computed from the world as it was before the
// command.
func (u *Update) Run(stage func(schema.Entity) error) error {
	s := u.search
	if u.kernels == nil || s.env.vmOnly() || !s.env.Tx.Permits(nil, u.writes) {
		return s.each(stage)
	}

	// If writing a page could change what a later page reads, all writes wait until the scan ends.
	writeAtOnce := u.pagesIndependent()
	var deferred []pageWrites
	w := pageWrites{values: make([]column.Strided, len(u.targets))}
	err := s.batches(u.kernels, func(m *kernel.Machine, n uint64, rows *column.Mask) (bool, error) {
		w.page = n
		w.rows = *rows
		switch {
		case !u.computeWrites(m, &w):
			return false, nil
		case w.rows.Empty():
		case writeAtOnce:
			u.store(&w, m.List(&w.rows))
		default:
			kept := pageWrites{page: n, rows: w.rows}
			for i, t := range u.targets {
				kept.values = append(kept.values, t.Clone(w.values[i], m.List(&w.rows)))
			}
			deferred = append(deferred, kept)
		}
		return true, nil
	}, stage)
	if err != nil {
		return err
	}

	var buffer column.List
	for i := range deferred {
		u.store(&deferred[i], deferred[i].rows.List(&buffer))
	}
	return nil
}

// pagesIndependent reports whether writing one page is sure not to change what is read for another.
func (u *Update) pagesIndependent() bool {
	cond := u.search.cond
	if anyVolatile(cond) || u.search.env.Tx.Traits().Sequential {
		return false
	}
	programs := []*kernel.Program{u.kernels}
	if cond != nil {
		programs = append(programs, cond.conditionKernels())
	}
	// A constant may read other entities. But once Bind has evaluated it without an error, its
	// value is cached, and not even the VM evaluates it again.
	return !slices.ContainsFunc(programs, func(p *kernel.Program) bool { return p.LeftToVM() != nil || !p.Bind() })
}

// computeWrites narrows w to the entities that are not skipped, and fills in their encoded values.
// It returns false to decline the page.
func (u *Update) computeWrites(m *kernel.Machine, w *pageWrites) (ok bool) {
	var buffer [8]*kernel.Vector // avoids an allocation for each page
	vectors := buffer[:0]
	for i, t := range u.targets {
		w.rows.And(u.search.env.Tx.Page(t.table, w.page).Rows())
		v := m.Eval(i, &w.rows)
		if v == nil {
			return false
		}
		vectors = append(vectors, v)
		if !t.nilable {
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

// store writes the values in w, opening each table's page once. It tells the journal which rows
// really change. The slots are those of w.rows.
func (u *Update) store(w *pageWrites, slots []uint16) {
	for i, first := range u.targets {
		if slices.ContainsFunc(u.targets[:i], func(t target) bool { return t.table == first.table }) {
			continue // an earlier target has written this table
		}
		page := u.search.env.Tx.Overwrite(first.table, w.page, func(page *column.Page) column.Mask {
			same := w.rows
			for j, t := range u.targets {
				if t.table == first.table && !same.Empty() {
					t.KeepUnchanged(page, w.values[j], &same, slots)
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
