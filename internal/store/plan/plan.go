// Package plan is the checked form of an expression over one entity, from which
// batch kernels and backends take what they can. expr's VM defines what it means.
//
// Unless an operation says otherwise, it is nil if any argument is. Numbers are
// integers or floats by value, whatever Type says: integer arithmetic is exact
// or fails, / and ** give floats, and comparisons are exact and false for NaN, except !=.
package plan

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Op is what a node does.
type Op string

// The leaves.
const (
	Opaque Op = "opaque" // only the VM can work it out
	Const  Op = "const"  // the same for every entity of one scan; it may differ in the next
	Self   Op = "self"   // the entity
	Column Op = "column" // the part of Component at Path; nil if the entity lacks it
	Has    Op = "has"    // whether the entity has Component; never nil
)

// The operations.
const (
	Not      Op = "!"
	And      Op = "&&"  // three-valued; the second is evaluated unless the first is false
	Or       Op = "||"  // three-valued; the second is evaluated unless the first is true
	IsNil    Op = "nil" // never nil
	Coalesce Op = "??"
	If       Op = "if" // the second if the first is true, and otherwise the third

	Eq Op = "=="
	Ne Op = "!="
	Lt Op = "<"
	Le Op = "<="
	Gt Op = ">"
	Ge Op = ">="

	In      Op = "in" // the first equals an item of a list, or is a key of a map
	InRange Op = ".." // the first is a whole number from the second to the third

	Neg Op = "neg"
	Add Op = "+" // also joins strings and lists
	Sub Op = "-"
	Mul Op = "*"
	Div Op = "/"
	Mod Op = "%"
	Pow Op = "**"

	Contains   Op = "contains"
	StartsWith Op = "startsWith"
	EndsWith   Op = "endsWith"
	Matches    Op = "matches"

	Call Op = "call" // the function Name
)

// Node is a part of an expression.
type Node struct {
	Op   Op
	Args []*Node
	Type *schema.Type // nil if unknown
	Name string

	Component *column.Layout
	Path      []int // indexes of struct fields, outermost first; none for the whole value

	// Random is set if evaluating it draws numbers, so that when and how often matters.
	Random bool
	// Text returns its source.
	Text func() string
	// Eval has the VM work it out for an entity, which a Const ignores. It is for
	// the goroutine of the transaction.
	Eval func(schema.Entity) (any, error)
	// Apply, if set, works out a Call from arguments of which none is nil, on that
	// goroutine. Within one scan, the same arguments give the same result.
	Apply func(args ...any) (any, error)
}

// Conjuncts returns the conditions that must all be true for n to be. A nil n has none.
func (n *Node) Conjuncts() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Op == And:
		return append(n.Args[0].Conjuncts(), n.Args[1].Conjuncts()...)
	}
	return []*Node{n}
}

// All yields n and every node within it.
func (n *Node) All(yield func(*Node) bool) {
	for stack := []*Node{n}; len(stack) > 0; {
		last := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], last.Args...)
		if !yield(last) {
			return
		}
	}
}

// MayFail reports whether n could be an error for some entity, given that none of its constants is.
func (n *Node) MayFail() bool {
	switch n.Op {
	case Const, Self, Column, Has:
		return false
	case Not, And, Or, IsNil, Coalesce, If, Eq, Ne:
	case Lt, Le, Gt, Ge, In, Div, Pow, Contains, StartsWith, EndsWith:
		if slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Type == nil }) {
			return true
		}
	default:
		return true
	}
	return slices.ContainsFunc(n.Args, (*Node).MayFail)
}

// Key is one key of an order. Nil is last in both directions, and NaN is above every other number.
type Key struct {
	*Node
	Descending bool
}
