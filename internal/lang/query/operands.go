package query

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// Operands returns the parts of a condition that explain its outcome: what is
// compared or tested, apart from literals.
func Operands(e *syntax.Expr) (parts []*syntax.Expr) {
	const most = 8
	var visit func(n ast.Node, depth int)
	visit = func(n ast.Node, depth int) {
		switch n := n.(type) {
		case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode:
			return
		case *ast.UnaryNode:
			visit(n.Node, depth)
			return
		case *ast.BinaryNode:
			if !slices.Contains(strings.Fields("+ - * / % ** ^ .. ??"), n.Operator) && depth < most {
				visit(n.Left, depth+1)
				visit(n.Right, depth+1)
				return
			}
		}
		part := e.Part(n)
		if len(parts) < most && !slices.ContainsFunc(parts, func(p *syntax.Expr) bool { return p.Text() == part.Text() }) {
			parts = append(parts, part)
		}
	}
	visit(e.Tree, 0)
	return parts
}
