package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/schema"
)

// entityLiteral is an @id or an @name in a compiled expression.
type entityLiteral struct {
	node    ast.Node
	resolve func() (schema.Entity, error)
}

// entityLiteral returns the term for an @id or an @name, which is resolved each time that it is evaluated.
func (c *Compiler) entityLiteral(n ast.Node, resolve func() (schema.Entity, error)) term {
	t := c.apply(n, EntityType, func(...any) (any, error) { return resolve() })
	c.literals = append(c.literals, entityLiteral{t.node, resolve})
	return t
}

// isEntityLiteral reports whether t, which may be nil, is an @id or an @name.
func (c *Compiler) isEntityLiteral(t *term) bool {
	return t != nil && slices.ContainsFunc(c.literals, func(l entityLiteral) bool { return l.node == t.node })
}

// ReadsOnlyLiterals reports whether every component that is read belongs to one of [Compiler.LiteralEntities].
func (c *Compiler) ReadsOnlyLiterals() bool { return !c.readsOthers && !c.ReadsAny && !c.Scans() }

// LiteralEntities returns the entities that the @ids and @names stand for now.
func (c *Compiler) LiteralEntities() (entities []schema.Entity) {
	for _, literal := range c.literals {
		if e, err := literal.resolve(); err == nil {
			entities = append(entities, e)
		}
	}
	return entities
}
