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

// Update is the compiled scan of a set or add command that applies to many entities.
type Update struct {
	search  *search
	kernels *kernel.Program  // computes the new values; nil if the VM must
	targets []target         // where each of those values goes
	writes  []*journal.Table // the tables that the command may write
	added   []AddedComponent // nil for a set command
}

// target is the place that one assignment writes, in each entity.
type target struct {
	*kernel.Target
	table *journal.Table
	// nilable is set if the place can store nil. Otherwise an entity whose new value is nil is
	// skipped.
	nilable bool
	// isIncrement is set if the new value has the form that [kernel.Program.IsIncrement] describes.
	isIncrement bool
}

// Update compiles the scan of a set command. If cond is nil, the scan covers the entities that have
// the assigned components. The argument disjoint says that each assignment writes a different place
// in the current entity, which kernels require.
func (c *Compiler) Update(all []*Assignment, cond *Program, disjoint bool) *Update {
	u := &Update{search: c.Env.searchFor(cond), writes: c.Writes}
	var steps []explainedExpr
	var places, values []*plan.Node
	random := false
	allLowered := true
	for _, a := range all {
		if cond == nil && a.Path.Own {
			u.search.All = include(u.search.All, a.Path.Home)
		}
		u.search.Read = include(include(u.search.Read, a.Path.Reads...), a.Value.Reads...)
		random = random || anyVolatile(a.Path.Program, a.Value)

		for i, scalar := range a.scalarAssignments() {
			t, v := a.lower(scalar.place, scalar.value)
			if i == 0 {
				steps = append(steps, explainedExpr{"set", v, a.Path.Text() + " " + a.Operator + "= " + a.Value.Text()})
			}
			allLowered = allLowered && t.Target != nil
			u.targets = append(u.targets, t)
			places = append(places, scalar.place)
			values = append(values, v)
		}
	}

	u.search.drawsAlone = !random
	if disjoint && allLowered {
		u.kernels = repeatableKernels(values...)
	}
	for i := 0; u.kernels != nil && i < len(values); i++ {
		u.targets[i].isIncrement = u.kernels.IsIncrement(i, u.targets[i].Target, places)
	}
	c.recordScan(cond, func() []Step { return append(u.search.explainEach(), assignEvaluators(u.kernels, steps)...) })
	return u
}

// lower returns the target of a place that a writes, and the plan of its new value. If kernels cannot do the assignment,
// the result has no kernel Target.
func (a *Assignment) lower(place, v *plan.Node) (target, *plan.Node) {
	if place.Op != plan.Column {
		return target{}, nil
	}
	part := place.Component.Part(place.Path)
	t := target{Target: kernel.NewTarget(part), table: a.Path.Home, nilable: part.Type.Nilable()}
	switch {
	case a.Value.term.isNil() && !t.nilable:
		return target{}, nil
	case a.Operator != "" && classOf(part.Type) != aNumber:
		return target{}, nil
	case a.Operator != "":
		// x += v becomes x = x + v.
		v = &plan.Node{
			Op:     plan.Op(a.Operator),
			Args:   []*plan.Node{place, v},
			Type:   numberType,
			Text:   v.Text,
			Random: v.Random,
			Eval:   declineEval,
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
	w := pageWrites{writes: make([]kernel.Write, len(u.targets))}
	err := s.batches(u.kernels, func(m *kernel.Machine, n uint64, rows *column.Mask) (bool, error) {
		w.page = n
		w.rows = *rows
		before := s.env.Tx.RandState()
		if !u.computeWrites(m, &w, writeAtOnce) {
			s.env.Tx.RestoreRand(before)
			return false, nil
		}
		if w.rows.Empty() {
			return true, nil
		}
		if err := u.reserveText(m, &w); err != nil {
			return false, err
		}
		if writeAtOnce {
			u.store(m, &w)
			return true, nil
		}
		deferred = append(deferred, w.clone(m))
		return true, s.env.Tx.Meter.Reserve(len(w.writes) * clonedColumnBytes)
	}, stage)
	if err != nil {
		return err
	}

	m := u.kernels.Start(nil)
	defer m.Stop()
	for i := range deferred {
		m.SetPage(deferred[i].page)
		u.store(m, &deferred[i])
	}
	return nil
}

// clonedColumnBytes is about the memory that the values of one target take while they wait.
const clonedColumnBytes = 8 * column.PageSize

// pagesIndependent reports whether writing one page is sure not to change what is read for another.
func (u *Update) pagesIndependent() bool {
	cond := u.search.cond
	if u.search.env.Tx.Traits().Sequential || (cond != nil && !u.search.kernelsCoverCondition()) {
		return false
	}
	programs := []*kernel.Program{u.kernels}
	if cond != nil {
		programs = append(programs, u.search.conditionKernels())
	}
	// A constant may read other entities. But once Bind has evaluated it without an error, its
	// value is cached, and not even the VM evaluates it again.
	return !slices.ContainsFunc(programs, func(p *kernel.Program) bool { return !p.ReadsOnlyItsPage() || !p.Bind() })
}
