package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
)

func parsePrint(p *parser) checker {
	e := p.Expr()
	return func(c *compiler) (executor, error) {
		program, err := c.Value(e, query.NoSelf)
		if err != nil {
			return nil, err
		}
		return printExecutor(program), nil
	}
}

// printExecutor returns the executor that evaluates program and emits its value.
func printExecutor(program *query.Program) executor {
	return func(r *runner) error {
		v, err := program.Eval()
		if err != nil {
			return err
		}
		if err := r.charge(v); err != nil {
			return err
		}
		r.emit(message.Value{Value: r.env.Export(v)})
		return nil
	}
}
