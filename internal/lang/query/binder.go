package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/schema"
)

// binder holds the names that one let or closure binds.
type binder map[string]local

// local is a name bound by a let or a closure. Its cell holds the value at run time.
type local struct {
	*cell
	typ *schema.Type
}

// binderOf returns the index of the innermost binder that binds name, or -1.
func (c *Compiler) binderOf(name string) int {
	for i, b := range slices.Backward(c.binders) {
		if c.inlining != nil && i < c.inlining.firstBinder {
			break // A function cannot see the names of its caller.
		}
		if _, ok := b[name]; ok {
			return i
		}
	}
	return -1
}

// boundName returns the term that reads a name bound by a let or a closure.
func (c *Compiler) boundName(n ast.Node, name string) term {
	i := c.binderOf(name)
	if i < 0 {
		c.fail(n, "%s has no meaning here", name)
	}
	l := c.binders[i][name]
	return term{node: c.load(n, l.cell), typ: l.typ, dependencies: dependencies{binders: 1 << i}}
}

// withBinder calls body to compile a term in which the names of b are in scope.
func (c *Compiler) withBinder(n ast.Node, b binder, body func() term) term {
	depth := len(c.binders)
	if depth == 64 { // dependencies.binders has one bit for each
		c.fail(n, "this expression is too complex")
	}
	c.binders = append(c.binders, b)
	t := body()
	c.binders = c.binders[:depth]
	t.binders &^= 1 << depth
	return term{node: t.node, typ: t.typ, dependencies: t.dependencies}
}

// let compiles `let name = value; body`.
func (c *Compiler) let(n *ast.VariableDeclaratorNode) term {
	bound := c.value(n.Value)
	l := local{new(cell), bound.typ}
	t := c.withBinder(n, binder{n.Name: l}, func() term { return c.value(n.Expr) })
	t.add(bound)

	t.node = &ast.SequenceNode{Nodes: []ast.Node{c.store(n, l.cell, bound.node), t.node}}
	return t
}
