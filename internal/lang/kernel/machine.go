package kernel

import (
	"sync"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Machine runs a program, one page at a time. It is not safe for concurrent use.
type Machine struct {
	program    *Program
	pageOf     func(*column.Layout) *column.Page // returns a component's current page, or nil
	pageNumber uint64

	// The arenas hold intermediate values until the machine moves to another page.
	vectors    arena[Vector]
	masks      arena[column.Mask]
	words      arena[[column.PageSize]uint64]
	texts      arena[[column.PageSize]string]
	operands   arena[operandStorage]
	increments arena[Increment]
	// Floats have an arena of their own. A vector loop also computes the rows that hold garbage, and
	// an integer read as a float is subnormal, which some processors handle very slowly.
	floats arena[[column.PageSize]float64]

	stack   []*Vector    // the arguments of the operations being evaluated
	results []*Vector    // reused by EvalAll
	caches  []*nodeCache // what nodes keep from page to page, indexed by node.cacheIndex
	draws   pageDraws

	// List caches its last result: slots is the list of listedRows, and lies in slotBuffer.
	listedRows column.Mask
	slots      []uint16
	slotBuffer column.List

	// These fields are scratch space for single kernels.
	rowBuffer  column.List
	addresses  [column.PageSize]unsafe.Pointer
	textBuffer []byte
	textEnds   [column.PageSize]int32
}

// arena allocates values and reuses them once used is set back. It does not zero a reused value.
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

// wipe zeroes the values, so that a pooled machine does not keep what they point to alive.
func (a *arena[T]) wipe() {
	for _, v := range a.all {
		*v = *new(T)
	}
}

var machines = sync.Pool{New: func() any { return &Machine{results: []*Vector{}} }}

// Start returns a machine for p. The machine calls pageOf for the current page of a component,
// which may be nil. Call [Machine.Stop] when the scan ends.
func (p *Program) Start(pageOf func(*column.Layout) *column.Page) *Machine {
	m := machines.Get().(*Machine)
	m.program = p
	m.pageOf = pageOf
	return m
}

// Stop returns m to the pool. Neither m nor its vectors may be used afterwards.
func (m *Machine) Stop() {
	for _, cache := range m.caches[:min(m.program.cacheCount, len(m.caches))] {
		cache.reset()
	}
	if m.program.cacheCount > 0 {
		clear(m.addresses[:])
	}
	m.program = nil
	m.pageOf = nil
	m.operands.wipe()
	m.vectors.wipe()
	m.texts.wipe()
	machines.Put(m)
}

// SetPage moves m to page n, which invalidates all the vectors that m has returned.
func (m *Machine) SetPage(n uint64) {
	m.pageNumber = n
	m.stack = m.stack[:0]
	m.vectors.used = 0
	m.masks.used = 0
	m.words.used = 0
	m.texts.used = 0
	m.floats.used = 0
	m.operands.used = 0
	m.increments.used = 0
	m.draws.vectors = m.draws.vectors[:0]
	m.draws.used = 0
}

// Eval evaluates expression i for the given rows. It returns nil to decline them.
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

// Filter treats the program's expressions as conditions joined by &&, and narrows rows to those for
// which the result is true. With keepUnknown, it also keeps the rows for which the result is nil.
// To decline, it returns false and leaves rows unchanged.
//
// The callback before, if not nil, is called ahead of each condition with the rows that the
// condition will be evaluated for, and may remove some of them.
func (m *Machine) Filter(rows *column.Mask, keepUnknown bool, before func(i int, rows *column.Mask)) bool {
	notFalse := m.copyMask(rows)
	allTrue := m.copyMask(rows)
	for i, root := range m.program.roots {
		if before != nil {
			before(i, notFalse)
			allTrue.And(notFalse)
		}
		v := m.evalCondition(root, notFalse)
		if v == nil {
			return false
		}
		for word, known := range &v.Known {
			notFalse[word] &= v.True[word] | ^known
			allTrue[word] &= v.True[word] & known
		}
	}

	if !m.DrewLikeVM() {
		return false
	}
	*rows = *allTrue
	if keepUnknown {
		*rows = *notFalse
	}
	return true
}

// List returns the slots in rows, in order. The slice is valid until List is called with other
// rows.
func (m *Machine) List(rows *column.Mask) []uint16 {
	if *rows != m.listedRows {
		m.listedRows = *rows
		m.slots = rows.List(&m.slotBuffer)
	}
	return m.slots
}

func (m *Machine) copyMask(from *column.Mask) *column.Mask {
	out := m.masks.get()
	*out = *from
	return out
}

// newVector returns a vector whose values are not yet initialized.
func (m *Machine) newVector(kind Kind, known *column.Mask) *Vector {
	v := m.vectors.get()
	v.Kind = kind
	v.Known = *known
	v.borrowed = false
	v.joined = ""
	v.nextPage = column.Strided{}
	switch kind {
	case Bool:
		v.True = column.Mask{}
	case String:
		v.Strided = column.Strided{Base: unsafe.Pointer(m.texts.get()), Stride: unsafe.Sizeof("")}
	case Mixed:
		v.True = column.Mask{}
		fallthrough
	case Float:
		v.Strided = column.Strided{Base: unsafe.Pointer(m.floats.get()), Stride: 8}
	default:
		v.Strided = column.Strided{Base: unsafe.Pointer(m.words.get()), Stride: 8}
	}
	return v
}

// eval evaluates n for the given rows. It returns nil to decline them.
func (m *Machine) eval(n *node, rows *column.Mask) *Vector {
	if rows.Empty() {
		return allNil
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

// apply runs op on the rows in which no argument is nil. It declines if an argument was declined.
func (m *Machine) apply(op operation, rows *column.Mask, args ...*Vector) *Vector {
	known := m.copyMask(rows)
	for _, v := range args {
		if v == nil {
			return nil
		}
		known.And(&v.Known)
	}
	if known.Empty() {
		return allNil
	}
	return op(m, args, known)
}

// evalCondition is eval for a condition. It declines a result that is neither boolean nor nil.
func (m *Machine) evalCondition(n *node, rows *column.Mask) *Vector {
	if v := m.eval(n, rows); v != nil && (v.Kind == Bool || v.Kind == Nil) {
		return v
	}
	return nil
}
