// Package plan defines the type-checked form of an expression over one entity. Package query builds
// it, and batch kernels and database backends evaluate the parts of it that they can. expr's VM
// defines what an expression means.
//
// Unless an operation says otherwise, its result is nil if any argument is nil. Whether a number is
// an integer or a float depends on its value, whatever Type says. Integer arithmetic is exact or
// fails, and / and ** give floats. Comparisons are exact, and all except != are false for NaN.
package plan

import (
	"math/rand/v2"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Op is what a node does.
type Op string

// The leaves.
const (
	Opaque Op = "opaque" // an expression that only the VM can evaluate
	Const  Op = "const"  // a value that is the same for every entity during one scan
	Self   Op = "self"   // the entity itself
	Column Op = "column" // the part of Component at Path; nil if the entity lacks it
	Has    Op = "has"    // whether the entity has Component; never nil
)

// The operations.
const (
	Not      Op = "!"
	And      Op = "&&"  // three-valued; Args[1] is evaluated unless Args[0] is false
	Or       Op = "||"  // three-valued; Args[1] is evaluated unless Args[0] is true
	IsNil    Op = "nil" // whether Args[0] is nil; never nil itself
	Coalesce Op = "??"
	If       Op = "if" // Args[1] if Args[0] is true, and otherwise Args[2]

	Eq Op = "=="
	Ne Op = "!="
	Lt Op = "<"
	Le Op = "<="
	Gt Op = ">"
	Ge Op = ">="

	In      Op = "in" // Args[0] is an item of the list, or a key of the map, in Args[1]
	InRange Op = ".." // Args[0] is a whole number from Args[1] to Args[2]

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

	Follow    Op = "follow"    // like Column, for the entity Args[0]
	FollowHas Op = "followHas" // like Has, for the entity Args[0]; nil if that entity is dead

	Call Op = "call" // a call of the function Node.Name
)

// Node is one operation or leaf in the tree of an expression.
type Node struct {
	Op   Op
	Args []*Node
	Type *schema.Type // nil if unknown
	Name string

	Component *column.Layout
	Path      []int // indexes of struct fields, outermost first; none for the whole value

	// Random is set if evaluating the node uses random numbers, so that it matters when and how
	// often it is evaluated.
	Random bool
	// Text returns the node's source text.
	Text func() string
	// Eval evaluates the node on the VM for one entity. A Const ignores the entity. Eval must be
	// called on the transaction's goroutine.
	Eval func(schema.Entity) (any, error)
	// Apply, if set, evaluates a Call from its arguments, none of which may be nil. It must be
	// called on the transaction's goroutine. Within one scan, the same arguments give the same
	// result.
	Apply func(args ...any) (any, error)
	// Rand, if set, returns the transaction's random number generator.
	Rand func() *rand.Rand
	// World is set if all the world's pages are in memory. Only then does a plan have a Follow or a
	// FollowHas.
	World World
}

// World gives an evaluator access to entities outside the page that it is working on. Its methods
// must be called on the transaction's goroutine.
type World interface {
	// Pages returns a function that finds a page of a component by its number, or gives nil. It
	// returns no function if the transaction may not read the component.
	Pages(*column.Layout) func(number uint64) *column.Page
	// Living returns the page that marks the living entities, or nil.
	Living(number uint64) *column.Page
	// NamedRows returns the slots of a page whose entities have a name.
	NamedRows(number uint64) *column.Mask
	// Name returns the name of an entity, or "".
	Name(schema.Entity) string
	// IDsAreHandles reports whether the number in an entity's id is the entity's handle.
	IDsAreHandles() bool
}

// ReadsSameColumn reports whether n and other both read the same part of the current entity.
func (n *Node) ReadsSameColumn(other *Node) bool {
	return n.Op == Column && other.Op == Column && n.Component == other.Component && slices.Equal(n.Path, other.Path)
}

// Conjuncts splits n at each &&, into conditions that must all be true. A nil n has none.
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

// MayFail reports whether evaluating n could fail for some entity, assuming that its constants
// evaluate without error.
func (n *Node) MayFail() bool {
	switch n.Op {
	case Const, Self, Column, Has:
		return false
	case Not, And, Or, IsNil, Coalesce, If, Eq, Ne:
		// These fail only if an argument fails.
	case Lt, Le, Gt, Ge, In, Div, Pow, Contains, StartsWith, EndsWith:
		if slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Type == nil }) {
			return true
		}
	default:
		return true
	}
	return slices.ContainsFunc(n.Args, (*Node).MayFail)
}

// Key is one sort key. Nil sorts last in both directions, and NaN is greater than every other
// number.
type Key struct {
	*Node
	Descending bool
}
