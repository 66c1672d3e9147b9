package interp

import (
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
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

// bareExpression is a line at the prompt that starts with no command word. It acts as find if it is
// a condition on entities, and otherwise as print.
var bareExpression = command{parse: parseBareExpression}

func parseBareExpression(p *parser) checker {
	if first := p.Peek(); looksLikeCommand(first, p.After(first)) {
		p.unknownCommand(first)
	}
	q := &query.Query{Where: p.Expr()}
	p.orderAndLimit(q)

	return func(c *compiler) (executor, error) {
		text := q.Where.Text()
		program, err := c.Value(q.Where, query.WithSelf)
		if errors.Is(err, query.ErrUnknownName) {
			if nearest, ok := names.Nearest(text, p.commands.names()); ok {
				return nil, q.Where.Errorf("unknown command %s; did you mean %s?", text, nearest)
			}
		}
		switch {
		case err != nil:
			return nil, err
		case program.ReadsSelf() && !program.IsCondition():
			return nil, q.Where.Errorf("%s is not a condition; to list its values, write select %[1]s", text)
		case program.ReadsSelf() || q.OrderBy != nil || q.Limit != nil || q.Offset != nil:
			return c.find(q)
		}
		return printExecutor(program), nil
	}
}

// looksLikeCommand reports whether a line starts with a name and then an operand, as in "shwo @1".
// No expression starts that way, so the name was meant as a command.
func looksLikeCommand(first, second syntax.Token) bool {
	if first.Kind != syntax.Word || !names.Bare(first.Text()) {
		return false
	}
	switch second.Kind {
	case syntax.Word:
		return names.Bare(second.Text()) && !slices.ContainsFunc(orderAndLimitWords, second.Is)
	case syntax.Entity, syntax.Number, syntax.String:
		return true
	}
	return false
}
