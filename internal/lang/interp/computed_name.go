package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// newName reads the name that a command gives an entity. For @(E) it returns the expression, and a
// name that has only a position.
func (p *parser) newName() (name syntax.Name, computed *syntax.Expr) {
	start := p.Peek()
	if start.Text() != "@" {
		return p.EntityName(), nil
	}
	p.Next()
	computed = p.Operand()
	return syntax.Name{Span: p.Since(start.Span)}, computed
}

// withComputedName returns an executor that evaluates computed into name, and then calls run. If
// computed is nil, it returns run.
func (c *compiler) withComputedName(computed *syntax.Expr, name *syntax.Name, run executor) (executor, error) {
	if computed == nil {
		return run, nil
	}
	program, err := c.Value(computed, query.NoSelf)
	if err != nil {
		return nil, err
	}
	return func(r *runner) error {
		v, err := program.Eval()
		if err != nil {
			return err
		}
		name.Value, _ = v.(string)
		if name.Value == "" {
			return name.Errorf("want a name, got %s", schema.Brief(r.env.Export(v)))
		}
		return run(r)
	}, nil
}
