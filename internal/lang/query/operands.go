package query

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// Operands returns the parts of a condition whose values explain its outcome: the expressions that
// it compares or tests, apart from literals. It returns at most 8, with no duplicates.
func Operands(e *syntax.Expr) (parts []*syntax.Expr) {
	const maxParts, maxDepth = 8, 8
	valueOperators := strings.Fields("+ - * / % ** ^ .. ??")

	var visit func(n ast.Node, depth int)
	visit = func(n ast.Node, depth int) {
		switch n := n.(type) {
		case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode:
			return
		case *ast.UnaryNode:
			visit(n.Node, depth)
			return
		case *ast.BinaryNode:
			if !slices.Contains(valueOperators, n.Operator) && depth < maxDepth {
				visit(n.Left, depth+1)
				visit(n.Right, depth+1)
				return
			}
		}
		part := e.Part(n)
		duplicate := slices.ContainsFunc(parts, func(p *syntax.Expr) bool { return p.Text() == part.Text() })
		if len(parts) < maxParts && !duplicate {
			parts = append(parts, part)
		}
	}
	visit(e.Tree, 0)
	return parts
}
