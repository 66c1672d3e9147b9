package kernel

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// specialForms holds the kernels that read a page, handle nil themselves, or short-circuit.
var specialForms = map[plan.Op]specialForm{
	plan.Self:     self,
	plan.Column:   read,
	plan.Has:      has,
	plan.And:      logic,
	plan.Or:       logic,
	plan.IsNil:    isNil,
	plan.Coalesce: coalesce,
	plan.If:       conditional,
	plan.In:       in,
}

func constant(_ *Machine, n *node, _ *column.Mask) *Vector { return n.value }

// evalOnVM evaluates a node that has no kernel by running the VM for each row.
func evalOnVM(m *Machine, n *node, rows *column.Mask) *Vector {
	return m.collect(rows, func(slot int) (any, error) { return n.Eval(column.EntityAt(m.pageNumber, slot)) })
}

// logic is && and || in three-valued logic. It evaluates the right side only for the rows that the
// left side does not decide.
func logic(m *Machine, n *node, rows *column.Mask) *Vector {
	// XOR with invert gives a 1 for the value that decides the result: true for ||, false for &&.
	var invert uint64
	if n.Op == plan.And {
		invert = ^invert
	}

	left := m.evalCondition(n.args[0], rows)
	if left == nil {
		return nil
	}
	undecided := m.copyMask(rows)
	for i := range undecided {
		undecided[i] &^= left.Known[i] & (left.True[i] ^ invert)
	}

	right := m.evalCondition(n.args[1], undecided)
	if right == nil {
		return nil
	}
	out := m.newVector(Bool, rows)
	for i := range undecided {
		decided := ^undecided[i] | right.Known[i]&(right.True[i]^invert)
		out.Known[i] = decided | left.Known[i]&right.Known[i]
		out.True[i] = decided ^ invert
	}
	return out
}

func isNil(m *Machine, n *node, rows *column.Mask) *Vector {
	v := m.eval(n.args[0], rows)
	if v == nil {
		return nil
	}
	return m.trueExcept(rows, &v.Known)
}

// trueExcept returns a vector that is false in the excluded rows, and true in the other rows.
func (m *Machine) trueExcept(rows, excluded *column.Mask) *Vector {
	out := m.newVector(Bool, rows)
	out.True = *rows
	out.True.AndNot(excluded)
	return out
}

// coalesce is the ?? operator.
func coalesce(m *Machine, n *node, rows *column.Mask) *Vector {
	a := m.eval(n.args[0], rows)
	if a == nil {
		return nil
	}
	return m.mergeElse(a, &a.Known, n.args[1], rows)
}

// conditional is the ?: operator. A nil condition counts as false.
func conditional(m *Machine, n *node, rows *column.Mask) *Vector {
	cond := m.evalCondition(n.args[0], rows)
	taken := m.copyMask(rows)
	if cond == nil {
		return nil
	}
	taken.And(&cond.Known)
	taken.And(&cond.True)
	a := m.eval(n.args[1], taken)
	if a == nil {
		return nil
	}
	return m.mergeElse(a, taken, n.args[2], rows)
}

// mergeElse returns a vector with the values of a in the rows taken, and those of n in the rest.
func (m *Machine) mergeElse(a *Vector, taken *column.Mask, n *node, rows *column.Mask) *Vector {
	rest := m.copyMask(rows)
	rest.AndNot(taken)
	b := m.eval(n, rest)
	if b == nil {
		return nil
	}
	return m.merge(a, taken, b, rows)
}
