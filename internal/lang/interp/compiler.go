package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// compiler checks one statement against the schema, and compiles its expressions.
// It adds command-level helpers to the expression compiler that it embeds.
type compiler struct {
	*query.Compiler
	// runner is the runner that will call the executor, and env is that runner's environment.
	runner *runner
	env    *query.Env

	// edits is set if the command needs a read-write transaction. A checker may change it.
	edits bool
	// skipsUndo is set if the edit stays off the undo list. A checker may change it.
	skipsUndo bool
	// analysis is set when commands are compiled only to learn what they access.
	analysis *accessAnalysis
	// explainSpawn, if set, says how the command would spawn its entities.
	explainSpawn func() string
}

func newCompiler(r *runner) *compiler {
	c := &compiler{Compiler: query.NewCompiler(&r.env), runner: r, env: &r.env}
	c.Footprint = r.footprint
	return c
}

// tx returns the open transaction. An executor must not keep it, as each run may have a different one.
func (c *compiler) tx() *journal.Tx { return c.env.Tx }

// optionalValue compiles an expression that has no current entity. It returns nil if e is nil.
func (c *compiler) optionalValue(e *syntax.Expr) (*query.Program, error) {
	if e == nil {
		return nil, nil
	}
	return c.Value(e, query.NoSelf)
}

// where compiles a condition on the current entity. It returns nil if e is nil.
func (c *compiler) where(e *syntax.Expr) (*query.Program, error) {
	if e == nil {
		return nil, nil
	}
	return c.Cond(e, query.WithSelf)
}

// withCount returns an executor that evaluates the count e and passes it to run.
// If e is nil, the count is fallback.
func (c *compiler) withCount(e *syntax.Expr, fallback int64, run func(n int64) error) (executor, error) {
	count, err := c.optionalValue(e)
	if err != nil {
		return nil, err
	}
	return func(*runner) error {
		n, err := query.Count(count, fallback)
		if err != nil {
			return err
		}
		return run(n)
	}, nil
}

// component resolves the name of a component, and notes that the command writes it.
func (c *compiler) component(name syntax.Name) (*journal.Table, error) {
	t, err := c.env.Component(name.Value)
	if err != nil {
		return nil, name.Wrap(err)
	}
	c.Write(t)
	return t, nil
}
