package kernel

import (
	"sync"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Machine runs a program, one page at a time. It is for one goroutine.
type Machine struct {
	program *Program
	page    func(*column.Layout) *column.Page
	n       uint64

	vectors arena[Vector]
	masks   arena[column.Mask]
	words   arena[[column.PageSize]uint64]
	texts   arena[[column.PageSize]string]
	stack   []*Vector
	results []*Vector
	calls   calls

	listed     column.Mask // what slots is the list of
	slots      []uint16
	room, rows column.List
}

// arena lends out values, dirty, until it is reset.
type arena[T any] struct {
	all  []*T
	used int
}

func (a *arena[T]) get() *T {
	if a.used == len(a.all) {
		a.all = append(a.all, new(T))
	}
	a.used++
	return a.all[a.used-1]
}

// forget lets go of whatever the values point to.
func (a *arena[T]) forget() {
	for _, v := range a.all {
		*v = *new(T)
	}
}

var machines = sync.Pool{New: func() any { return &Machine{results: []*Vector{}} }}

// Start returns a machine that gets the current page of a component from page, which may return nil.
func (p *Program) Start(page func(*column.Layout) *column.Page) *Machine {
	m := machines.Get().(*Machine)
	m.program, m.page = p, page
	return m
}

// Stop ends the use of m.
func (m *Machine) Stop() {
	m.program, m.page, m.calls.outcomes, m.calls.args = nil, nil, nil, nil
	m.vectors.forget()
	m.texts.forget()
	machines.Put(m)
}

// Turn makes page n the current one.
func (m *Machine) Turn(n uint64) {
	m.n, m.stack = n, m.stack[:0]
	m.vectors.used, m.masks.used, m.words.used, m.texts.used = 0, 0, 0, 0
}

// Eval evaluates expression i for some rows. It returns nil to decline them.
func (m *Machine) Eval(i int, rows *column.Mask) *Vector { return m.eval(m.program.roots[i], rows) }

// EvalAll is [Machine.Eval] for every expression. The result is nil only to decline.
func (m *Machine) EvalAll(rows *column.Mask) []*Vector {
	m.results = m.results[:0]
	for _, root := range m.program.roots {
		v := m.eval(root, rows)
		if v == nil {
			return nil
		}
		m.results = append(m.results, v)
	}
	return m.results
}

// Filter takes the program as conditions joined by &&, and leaves the rows for
// which that is true. With unknown, it also leaves those for which it is nil.
// If it declines, it leaves them all and returns false.
//
// before, if set, is called for each condition with the rows that it will be evaluated for, and may remove some.
func (m *Machine) Filter(rows *column.Mask, unknown bool, before func(i int, rows *column.Mask)) bool {
	open, holds := m.mask(rows), m.mask(rows)
	for i, root := range m.program.roots {
		if before != nil {
			before(i, open)
			holds.And(open)
		}
		v := m.test(root, open)
		if v == nil {
			return false
		}
		for i, known := range &v.Known {
			open[i] &= v.True[i] | ^known
			holds[i] &= v.True[i] & known
		}
	}
	*rows = *holds
	if unknown {
		*rows = *open
	}
	return true
}

// List returns the slots of rows. It is good until the next call with other rows.
func (m *Machine) List(rows *column.Mask) []uint16 {
	if *rows != m.listed {
		m.listed, m.slots = *rows, rows.List(&m.room)
	}
	return m.slots
}

func (m *Machine) mask(from *column.Mask) *column.Mask {
	out := m.masks.get()
	*out = *from
	return out
}

// fresh returns a vector with room for its values.
func (m *Machine) fresh(kind Kind, known *column.Mask) *Vector {
	v := m.vectors.get()
	v.Kind, v.Known, v.borrowed, v.ahead = kind, *known, false, (column.Strided{})
	switch kind {
	case Bool:
		v.True = column.Mask{}
	case String:
		v.Strided = column.Strided{Base: unsafe.Pointer(m.texts.get()), Stride: unsafe.Sizeof("")}
	case Mixed:
		v.True = column.Mask{}
		fallthrough
	default:
		v.Strided = column.Strided{Base: unsafe.Pointer(m.words.get()), Stride: 8}
	}
	return v
}

func (m *Machine) eval(n *node, rows *column.Mask) *Vector {
	if rows.Empty() {
		return nothing
	}
	if n.run != nil {
		return n.run(m, n, rows)
	}
	base := len(m.stack)
	for _, arg := range n.args {
		v := m.eval(arg, rows)
		if v == nil {
			return nil
		}
		m.stack = append(m.stack, v)
	}
	args := m.stack[base:]
	m.stack = m.stack[:base]
	return m.apply(n.strict, rows, args...)
}

// apply runs an operation on the rows in which no argument is nil.
func (m *Machine) apply(op operation, rows *column.Mask, args ...*Vector) *Vector {
	known := m.mask(rows)
	for _, v := range args {
		if v == nil {
			return nil
		}
		known.And(&v.Known)
	}
	if known.Empty() {
		return nothing
	}
	return op(m, args, known)
}

// test is eval for a condition.
func (m *Machine) test(n *node, rows *column.Mask) *Vector {
	if v := m.eval(n, rows); v != nil && (v.Kind == Bool || v.Kind == Nil) {
		return v
	}
	return nil
}

// forms is the operations that see nil, or choose what to evaluate.
var forms = map[plan.Op]func(*Machine, *node, *column.Mask) *Vector{
	plan.Self: self, plan.Column: read, plan.Has: has,
	plan.And: logic, plan.Or: logic, plan.IsNil: isNil, plan.Coalesce: coalesce, plan.If: conditional, plan.In: in,
}

func constant(_ *Machine, n *node, _ *column.Mask) *Vector { return n.value }

func opaque(m *Machine, n *node, rows *column.Mask) *Vector {
	return m.box(rows, func(slot int) (any, error) { return n.Eval(column.EntityAt(m.n, slot)) })
}

func logic(m *Machine, n *node, rows *column.Mask) *Vector {
	var flip uint64 // turns a value into whether it settles the matter
	if n.Op == plan.And {
		flip = ^flip
	}
	a, rest := m.test(n.args[0], rows), m.mask(rows)
	if a == nil {
		return nil
	}
	for i := range rest {
		rest[i] &^= a.Known[i] & (a.True[i] ^ flip)
	}
	b, out := m.test(n.args[1], rest), m.fresh(Bool, rows)
	if b == nil {
		return nil
	}
	for i := range rest {
		settled := ^rest[i] | b.Known[i]&(b.True[i]^flip)
		out.Known[i], out.True[i] = settled|a.Known[i]&b.Known[i], settled^flip
	}
	return out
}

func isNil(m *Machine, n *node, rows *column.Mask) *Vector {
	v := m.eval(n.args[0], rows)
	if v == nil {
		return nil
	}
	return m.except(rows, &v.Known)
}

// except returns the vector that is true in the rows, apart from some.
func (m *Machine) except(rows, some *column.Mask) *Vector {
	out := m.fresh(Bool, rows)
	out.True = *rows
	out.True.AndNot(some)
	return out
}

func coalesce(m *Machine, n *node, rows *column.Mask) *Vector {
	a := m.eval(n.args[0], rows)
	if a == nil {
		return nil
	}
	return m.otherwise(a, &a.Known, n.args[1], rows)
}

func conditional(m *Machine, n *node, rows *column.Mask) *Vector {
	cond, taken := m.test(n.args[0], rows), m.mask(rows)
	if cond == nil {
		return nil
	}
	taken.And(&cond.Known)
	taken.And(&cond.True)
	a := m.eval(n.args[1], taken)
	if a == nil {
		return nil
	}
	return m.otherwise(a, taken, n.args[2], rows)
}

// otherwise returns a in the rows taken, and evaluates n for the rest.
func (m *Machine) otherwise(a *Vector, taken *column.Mask, n *node, rows *column.Mask) *Vector {
	rest := m.mask(rows)
	rest.AndNot(taken)
	b := m.eval(n, rest)
	if b == nil {
		return nil
	}
	return m.merge(a, taken, b, rows)
}
