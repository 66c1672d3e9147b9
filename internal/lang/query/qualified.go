package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// nameJoiner joins the two words of a name such as params.Stores, which the parser has taken for a
// member access.
// A word that has any other meaning keeps it.
type nameJoiner struct {
	c *Compiler
	// boundNames lists the names that the expression's own let clauses declare.
	boundNames []string
}

// joinQualifiedNames rewrites tree in place. Only a game's own components have such names.
func (c *Compiler) joinQualifiedNames(tree *ast.Node) {
	if !c.Env.Tx.External() {
		return
	}
	joiner := &nameJoiner{c: c}
	ast.Find(*tree, func(n ast.Node) bool {
		if let, ok := n.(*ast.VariableDeclaratorNode); ok {
			joiner.boundNames = append(joiner.boundNames, let.Name)
		}
		return false
	})
	ast.Walk(tree, joiner)
}

// Visit implements [ast.Visitor].
func (r *nameJoiner) Visit(node *ast.Node) {
	member, ok := (*node).(*ast.MemberNode)
	if !ok {
		return
	}
	last, ok := member.Property.(*ast.StringNode)
	if !ok {
		return
	}
	switch base := member.Node.(type) {
	case *ast.IdentifierNode:
		_, isVariable := r.c.Env.Scope.Lookup(base.Value)
		if t := r.qualified(base.Value, last.Value); t != nil && !isVariable && !slices.Contains(r.boundNames, base.Value) {
			base.Value = t.Name
			*node = base
		}
	case *ast.MemberNode:
		if first, ok := base.Property.(*ast.StringNode); ok {
			if t := r.qualified(first.Value, last.Value); t != nil {
				first.Value = t.Name
				*node = base
			}
		}
	}
}

// qualified returns the component that pkg.name stands for, or nil. It returns nil if pkg is a component too.
func (r *nameJoiner) qualified(pkg, name string) *journal.Table {
	tx := r.c.Env.Tx
	t := tx.Table(pkg + "." + name)
	if t == nil {
		t = tx.Aliased(pkg + "." + name)
	}
	if t == nil || len(names.Matches(pkg, tx.TableNames())) > 0 {
		return nil
	}
	return t
}
