package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// isolatedFunctions lists the functions, besides those of numbers, whose results depend on no entity.
var isolatedFunctions = []string{"rand", "int", "float", "min", "max", "string", "len"}

// Isolated reports whether p is sure to read nothing that spawning an entity could change, and
// returns the variables that it reads. It recognizes only literals, variables, operators and
// functions of numbers.
func (p *Program) Isolated() (variables []string, ok bool) {
	var visit func(n ast.Node) bool
	all := func(nodes ...ast.Node) bool {
		return !slices.ContainsFunc(nodes, func(n ast.Node) bool { return !visit(n) })
	}
	call := func(name string, args []ast.Node) bool {
		return (functions[name].argClass == aNumber || slices.Contains(isolatedFunctions, name)) && all(args...)
	}
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
			return true
		case *ast.StringNode:
			_, isEntity := p.planner.expr.Literal(n)
			return !isEntity
		case *ast.IdentifierNode:
			_, isMasked := p.planner.expr.Literal(n)
			_, isVariable := p.env.Scope.Lookup(n.Value)
			variables = append(variables, n.Value)
			return !isMasked && (isVariable || n.Value == "pi")
		case *ast.UnaryNode:
			return visit(n.Node)
		case *ast.BinaryNode:
			return all(n.Left, n.Right)
		case *ast.ConditionalNode:
			return all(n.Cond, n.Exp1, n.Exp2)
		case *ast.ArrayNode:
			return all(n.Nodes...)
		case *ast.MemberNode:
			_, ofLiteral := n.Node.(*ast.ArrayNode)
			return ofLiteral && all(n.Node, n.Property)
		case *ast.BuiltinNode:
			return call(n.Name, n.Arguments)
		case *ast.CallNode:
			callee, isName := n.Callee.(*ast.IdentifierNode)
			return isName && call(callee.Value, n.Arguments)
		}
		return false
	}
	ok = visit(p.planner.expr.Tree)
	return variables, ok
}

// Random reports whether p draws random numbers.
func (p *Program) Random() bool { return p.term.volatile }
