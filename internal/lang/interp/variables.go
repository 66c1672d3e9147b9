package interp

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands on variables: let, variables and drop variable.

// operand is the right side of let and for. It is an expression, a find or select query, or a
// question about history.
type operand struct {
	syntax.Span
	expr  *syntax.Expr
	query *query.Query
	// history is set if word starts a history query. If expr is set too, word may also be a name.
	history historyQuery
	word    syntax.Token
}

// operand reads an operand.
func (p *parser) operand() operand {
	p.More()
	start := p.Peek()
	next := p.After(start)
	// "find.x" is a path, and "find(" calls expr's function of that name.
	isPath := next.Is(".")
	isCall := next.Is("(") && start.Touches(next)

	var o operand
	switch readHistory := p.historyOperandReader(start); {
	case readHistory != nil:
		o = p.historyOperand(readHistory)
	case start.Is("select") && !isPath:
		p.Next()
		o.query = p.selectQuery()
	case start.Is("find") && !isPath && !isCall:
		p.Next()
		o.query = p.findQuery()
	default:
		o.expr = p.Expr()
	}
	o.Span = p.Since(start.Span)
	return o
}

// operand compiles an operand, and returns its type. A find evaluates to a list of entities, and
// a select to a list of rows.
func (c *compiler) operand(o operand) (eval func() (any, error), t *schema.Type, err error) {
	if o.history != nil && (o.expr == nil || !c.knowsName(o.word)) {
		return c.historyOperand(o.history)
	}
	if o.expr != nil {
		p, err := c.Value(o.expr, query.NoSelf)
		if err != nil {
			return nil, nil, err
		}
		return p.Eval, p.Type, nil
	}

	selection, err := c.Select(o.query)
	if err != nil {
		return nil, nil, err
	}
	var columns []any
	for _, f := range selection.RowType.Fields {
		if slices.Contains(columns, any(f.Name)) {
			return nil, nil, o.Errorf("two columns are called %s; rename one with as", names.Quote(f.Name))
		}
		columns = append(columns, f.Name)
	}
	eval = func() (any, error) {
		rows := []any{}
		_, err := selection.Run(query.Window{}, func(e schema.Entity, values []any) error {
			if columns == nil {
				rows = append(rows, e)
			} else {
				rows = append(rows, &schema.Object{Keys: columns, Values: values})
			}
			return nil
		})
		return rows, err
	}
	return eval, &schema.Type{Kind: schema.KindList, Elem: selection.RowType}, nil
}

// parseLet reads "let NAME = OPERAND".
func parseLet(p *parser) checker {
	name := p.variable()
	p.Expect("=")
	right := p.operand()
	return func(c *compiler) (executor, error) {
		eval, t, err := c.operand(right)
		if err != nil {
			return nil, err
		}
		if c.analysis != nil {
			// The executor will not run, but the commands after it need the variable's type.
			c.env.Scope.Let(name, query.Var{Type: t})
		}
		return func(r *runner) error {
			v, err := eval()
			if err != nil {
				return err
			}
			return right.Wrap(r.declareVariable(name, v, t))
		}, nil
	}
}

// declareVariable creates a variable in the current block or, outside any block, in the session.
func (r *runner) declareVariable(name string, v any, t *schema.Type) error {
	if err := value.CheckLimits(v); err != nil {
		return err
	}
	scope := r.env.Scope
	if scope == r.args {
		scope = r.session.vars
	}
	return r.env.Assign(scope, name, r.env.NewVar(v, t))
}

func listVariables(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{"variable", "value"}}
	visible := r.env.Scope.Visible()
	for _, name := range slices.Sorted(maps.Keys(visible)) {
		shown := value.Cut(r.env.Read(visible[name]))
		rows.Rows = append(rows.Rows, []any{name, r.env.Export(shown)})
	}
	return rows
}

// parseDropVariable reads the rest of "drop variable NAME".
func parseDropVariable(p *parser) checker {
	name := p.Name("the variable")
	return fixedChecker(func(r *runner) error {
		// A read-only client may drop its own variables, but not those that others handed over.
		if r.readOnly() && !r.session.vars.Declares(name.Value) {
			return errReadOnly
		}
		if !r.env.Scope.Drop(name.Value) {
			known := slices.Sorted(maps.Keys(r.env.Scope.Visible()))
			return name.Wrap(names.Unknown("variable", name.Value, known))
		}
		r.note("dropped variable %s", name.Value)
		return nil
	})
}
