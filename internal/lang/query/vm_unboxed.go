package query

import (
	"math/bits"
	"reflect"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the VM's instructions that read, keep, compute and compare numbers without
// allocating. For any operands but the ordinary ones, they call the operator's general function.

// meaning says what a node of the VM's tree does. At most one of shape, loads and stores is set.
type meaning struct {
	shape  shape
	level  int // for a read, the level whose current entity it is from
	loads  *cell
	stores *cell
}

// noteMeaning records what n does, so that the VM may find a quicker way to do it.
func (c *Compiler) noteMeaning(n ast.Node, m meaning) {
	if c.meanings == nil {
		c.meanings = map[ast.Node]meaning{}
	}
	c.meanings[n] = m
}

// noteShape records the shape of t, unless t is evaluated only once anyway.
func (c *Compiler) noteShape(t term) {
	if t.shape.op != "" && !t.invariant() {
		c.noteMeaning(t.node, meaning{shape: t.shape, level: bits.TrailingZeros64(t.levels)})
	}
}

// assembleUnboxed returns a quicker instruction for n, or nil if there is none.
func (c *Compiler) assembleUnboxed(n ast.Node, at syntax.Span) instruction {
	m := c.meanings[n]
	call, isCall := n.(*ast.CallNode)
	_, isConditional := n.(*ast.ConditionalNode)
	switch op := m.shape.op; {
	case m.loads != nil:
		from := m.loads
		return func() register { return from.get() }
	case m.stores != nil:
		to := m.stores
		source := c.assemble(call.Arguments[0], at)
		return func() register {
			*to = cell{unboxed: source()}
			return register{}
		}
	case isConditional && (op == plan.And || op == plan.Or):
		left, right := m.shape.args[0].term.node, m.shape.args[1].term.node
		return assembleLogic(c.assemble(left, at), c.assemble(right, at), op == plan.Or)
	case isCall && op == plan.Column:
		return c.assembleRead(m)
	case isCall && len(call.Arguments) == 2 && numberOperators[op] != nil:
		return c.assembleOperator(call, numberOperators[op], at)
	}
	return nil
}

// assembleLogic returns the instruction for && or ||. See [Compiler.logic].
func assembleLogic(left, right instruction, decisive bool) instruction {
	return func() register {
		a := left()
		if a.kind == holdsBool && a.isTrue() == decisive {
			return a
		}
		b := right()
		if a.isNil() && (b.kind != holdsBool || b.isTrue() != decisive) {
			return register{}
		}
		return b
	}
}

// assembleRead returns an instruction that reads a 64-bit number of the current entity straight
// from its page. It returns nil for any other read.
func (c *Compiler) assembleRead(m meaning) instruction {
	env := c.Env
	table := m.shape.table
	part := table.Part(m.shape.path)
	var kind registerKind
	switch {
	case env.Tx == nil || !env.Tx.Resident():
		return nil
	case part.Kind == reflect.Int64 && part.Type.Kind == schema.KindInt:
		kind = holdsInt
	case part.Kind == reflect.Float64:
		kind = holdsFloat
	default:
		return nil
	}

	current := &env.current[m.level]
	return func() register {
		n, slot := column.Locate(*current)
		page := env.Tx.Page(table, n)
		if !page.Has(slot) {
			return register{}
		}
		return register{kind: kind, bits: *(*uint64)(page.Address(slot, part))}
	}
}

// numberOperator applies an operator to two numbers. It returns false to leave them to the
// operator's general function.
type numberOperator func(a, b register) (register, bool)

func (c *Compiler) assembleOperator(n *ast.CallNode, operator numberOperator, at syntax.Span) instruction {
	env := c.Env
	general := c.calledBy(n)
	left, right := c.assemble(n.Arguments[0], at), c.assemble(n.Arguments[1], at)
	return func() register {
		a := left()
		b := right()
		if a.isNil() || b.isNil() {
			return register{}
		}
		if result, ok := operator(a, b); ok {
			return result
		}
		base := len(env.stack)
		env.stack = append(env.stack, a.value(), b.value())
		return env.callWithStack(general, base)
	}
}

var numberOperators = map[plan.Op]numberOperator{
	plan.Add: computing(func(x, y int64) int64 { return x + y }, func(x, y float64) float64 { return x + y }),
	plan.Sub: computing(func(x, y int64) int64 { return x - y }, func(x, y float64) float64 { return x - y }),
	plan.Mul: computing(func(x, y int64) int64 { return x * y }, func(x, y float64) float64 { return x * y }),
	plan.Div: computing(nil, func(x, y float64) float64 { return x / y }),
	plan.Eq:  comparing(func(x, y float64) bool { return x == y }),
	plan.Ne:  comparing(func(x, y float64) bool { return x != y }),
	plan.Lt:  comparing(func(x, y float64) bool { return x < y }),
	plan.Le:  comparing(func(x, y float64) bool { return x <= y }),
	plan.Gt:  comparing(func(x, y float64) bool { return x > y }),
	plan.Ge:  comparing(func(x, y float64) bool { return x >= y }),
}

// computing returns an arithmetic operator. If onInts is nil, the result is always a float.
func computing(onInts func(x, y int64) int64, onFloats func(x, y float64) float64) numberOperator {
	return func(a, b register) (register, bool) {
		if onInts != nil && a.kind == holdsInt && b.kind == holdsInt {
			x, y := int64(a.bits), int64(b.bits)
			return intRegister(onInts(x, y)), isSmall(x) && isSmall(y)
		}
		x, xIsNumber := a.exactFloat()
		y, yIsNumber := b.exactFloat()
		return floatRegister(onFloats(x, y)), xIsNumber && yIsNumber
	}
}

func comparing(test func(x, y float64) bool) numberOperator {
	return func(a, b register) (register, bool) {
		x, xIsNumber := a.exactFloat()
		y, yIsNumber := b.exactFloat()
		return boolRegister(test(x, y)), xIsNumber && yIsNumber
	}
}
