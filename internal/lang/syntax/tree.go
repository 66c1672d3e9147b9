package syntax

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// Expr is a parsed expression. Its methods map the nodes of the tree back to the source.
type Expr struct {
	Span
	Tree ast.Node
	// Subject is the component of a filter such as "health where hp < 5", whose fields may be named
	// alone. It is "" for any other expression.
	Subject string

	tokens      []Token
	tokenStarts []int           // where each token starts in the text given to expr, in characters
	literals    map[int]Literal // the tokens that were masked, by index

	callsWithWhere []int       // the index of the name of each call that has a where clause
	files          map[int]any // the content of each file that is read, by the index of its name
}

// Literal is a token that expr cannot parse. It is masked as the identifier $ in the text given to
// expr, and [Expr.Literal] recovers it.
type Literal struct {
	ID   string // an entity's id, with its @
	Name string // an entity's name, without an @
	Big  uint64 // an integer above the largest that expr reads
	Func string // a function that expr would refuse to call: count with no arguments, or @
}

// tokenAt returns the index of the token at a character offset in the text given to expr.
func (e *Expr) tokenAt(offset int) int {
	i, exact := slices.BinarySearch(e.tokenStarts, offset)
	if !exact {
		i--
	}
	return max(i, 0)
}

// Literal returns the literal that an identifier or a map key masks, if it masks one.
func (e *Expr) Literal(n ast.Node) (Literal, bool) {
	literal, ok := e.literals[e.tokenAt(n.Location().From)]
	return literal, ok
}

// At returns the span of the main token of n: its name, operator or opening bracket.
func (e *Expr) At(n ast.Node) Span { return e.tokens[e.tokenAt(n.Location().From)].Span }

// Extent returns the span of all the text of n.
func (e *Expr) Extent(n ast.Node) Span {
	if n == e.Tree {
		return e.Span
	}
	first, last := e.mainTokenRange(n)
	if last+1 < len(e.tokens) && e.tokens[last+1].Is("(") { // a call with no arguments
		last++
	}

	// Widen the range until its brackets balance.
	depth := 0
	for _, t := range e.tokens[first : last+1] {
		depth += bracketDelta(t)
		for depth < 0 && first > 0 {
			first--
			depth += bracketDelta(e.tokens[first])
		}
	}
	for ; depth > 0 && last+1 < len(e.tokens); last++ {
		depth += bracketDelta(e.tokens[last+1])
	}
	return Span{e.Src, e.tokens[first].From, e.tokens[last].To}
}

// mainTokenRange returns the indexes of the first and last main tokens of root and its descendants.
func (e *Expr) mainTokenRange(root ast.Node) (first, last int) {
	first = len(e.tokens)
	seen := map[ast.Node]bool{} // a chain of comparisons shares nodes
	var visit func(n ast.Node)
	visit = func(n ast.Node) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		// The location that expr gives a conditional is not within its text.
		if _, isConditional := n.(*ast.ConditionalNode); !isConditional {
			at := e.tokenAt(n.Location().From)
			first, last = min(first, at), max(last, at)
			// The location of a let is its name, which follows the keyword.
			if _, isLet := n.(*ast.VariableDeclaratorNode); isLet && at > 0 {
				first = min(first, at-1)
			}
		}
		for _, child := range Children(n) {
			visit(child)
		}
	}
	visit(root)
	return first, last
}

// Part returns n, a node of e, as an expression of its own.
func (e *Expr) Part(n ast.Node) *Expr {
	part := *e
	part.Span = e.Extent(n)
	part.Tree = n
	return &part
}

// Children returns the nodes directly below n. Some may be nil.
func Children(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.SliceNode:
		return []ast.Node{n.Node, n.From, n.To}
	case *ast.CallNode:
		return append([]ast.Node{n.Callee}, n.Arguments...)
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.VariableDeclaratorNode:
		return []ast.Node{n.Value, n.Expr}
	case *ast.SequenceNode:
		return n.Nodes
	case *ast.ArrayNode:
		return n.Nodes
	case *ast.MapNode:
		return n.Pairs
	case *ast.PairNode:
		return []ast.Node{n.Key, n.Value}
	}
	return nil
}
