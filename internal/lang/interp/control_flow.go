package interp

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// operand is the right side of let and for: an expression, a find or a select.
type operand struct {
	syntax.Span
	expr  *syntax.Expr
	query *query.Query
}

func (p *parser) operand() (o operand) {
	p.More()
	start := p.Peek()
	switch next := p.After(start); {
	case start.Is("select") && !next.Is("."):
		p.Next()
		o.query = p.selectQuery()
	case start.Is("find") && !next.Is(".") && (!next.Is("(") || !start.Touches(next)): // find( is expr's
		p.Next()
		o.query = p.findQuery()
	default:
		o.expr = p.Expr()
	}
	o.Span = p.Since(start.Span)
	return o
}

func (c *compiler) operand(o operand) (eval func() (any, error), t *schema.Type, err error) {
	if o.expr != nil {
		p, err := c.Value(o.expr, query.NoSelf)
		if err != nil {
			return nil, nil, err
		}
		return p.Eval, p.Type, nil
	}
	s, err := c.Select(o.query)
	if err != nil {
		return nil, nil, err
	}
	var keys []any
	for _, f := range s.RowType.Fields {
		if slices.Contains(keys, any(f.Name)) {
			return nil, nil, o.Errorf("two columns are called %s; rename one with as", names.Quote(f.Name))
		}
		keys = append(keys, f.Name)
	}
	return func() (any, error) {
		rows := []any{}
		_, err := s.Run(query.Window{}, func(e schema.Entity, values []any) error {
			if keys == nil {
				rows = append(rows, e)
			} else {
				rows = append(rows, &schema.Object{Keys: keys, Values: values})
			}
			return nil
		})
		return rows, err
	}, &schema.Type{Kind: schema.KindList, Elem: s.RowType}, nil
}

func parseLet(p *parser) planner {
	name := p.variable()
	p.Expect("=")
	right := p.operand()
	return func(c *compiler) (plan, error) {
		eval, t, err := c.operand(right)
		if c.analysis != nil {
			c.env.Scope.Let(name, query.Var{Type: t})
		}
		return func(r *runner) error {
			v, err := eval()
			if err != nil {
				return err
			}
			if err := value.Bound(v); err != nil {
				return right.Wrap(err)
			}
			scope := r.env.Scope
			if scope == r.args {
				scope = r.session.vars
			}
			return right.Wrap(r.env.Assign(scope, name, r.env.NewVar(v, t)))
		}, err
	}
}

func parseFor(p *parser) planner {
	name := p.variable()
	p.Expect("in")
	list, body := p.operand(), p.block()
	return func(c *compiler) (plan, error) {
		eval, t, err := c.operand(list)
		if err != nil {
			return nil, err
		}
		elem := query.ElemType(t)
		return func(r *runner) error {
			v, err := eval()
			items, ok := v.([]any)
			if err == nil && !ok && v != nil {
				err = list.Errorf("want a list, got %s", schema.Brief(r.env.Export(v)))
			}
			if err != nil {
				return err
			}
			vars := make([]query.Var, len(items))
			for i, item := range items {
				vars[i] = r.env.NewVar(item, elem)
			}
			return r.runLoop(int64(len(vars)), body, func(s *query.Scope, i int64) { s.Let(name, vars[i]) })
		}, c.analyzeBlock(body, name, elem)
	}
}

func parseRepeat(p *parser) planner {
	count, body := p.Expr(), p.block()
	return func(c *compiler) (plan, error) {
		if err := c.analyzeBlock(body, "i", query.IntType); err != nil {
			return nil, err
		}
		return c.withCount(count, 0, func(n int64) error {
			return c.runner.runLoop(n, body, func(s *query.Scope, i int64) { s.Let("i", query.Var{Value: i, Type: query.IntType}) })
		})
	}
}

func (r *runner) runLoop(n int64, body []*statement, bind func(s *query.Scope, i int64)) error {
	return r.afterTx(func() error {
		return r.withSummary(func() (err error) {
			for i := int64(0); i < n && err == nil; i++ {
				err = r.runBlock(body, func(s *query.Scope) { bind(s, i) })
			}
			return err
		})
	})
}

func parseIf(p *parser) planner {
	test, then := p.Expr(), p.block()
	var otherwise []*statement
	if p.Clause("else") {
		if p.Peek().Is("if") {
			p.Nested(func() { otherwise = []*statement{p.statement()} })
		} else {
			otherwise = p.block()
		}
	}
	return func(c *compiler) (plan, error) {
		cond, err := c.Cond(test, query.NoSelf)
		if err != nil {
			return nil, err
		}
		// What defined() rules out need not fit the schema.
		settled, isConstant := cond.Constant()
		if !isConstant || settled == true {
			err = c.analyzeBlock(then, "", nil)
		}
		if err == nil && settled != true {
			err = c.analyzeBlock(otherwise, "", nil)
		}
		return func(r *runner) error {
			body := otherwise
			if ok, err := cond.Holds(); err != nil {
				return err
			} else if ok {
				body = then
			}
			return r.afterTx(func() error { return r.runBlock(body, nil) })
		}, err
	}
}

func parseAtomic(p *parser) planner {
	effects := p.editCommands
	body := p.transactionBlock(inAtomic)
	writes := p.editCommands > effects
	return func(c *compiler) (plan, error) {
		c.edits = writes
		return func(r *runner) error {
			err := r.runBlock(body, nil)
			r.confirmation = func(e *journal.Entry) string { return "changed " + names.Count(e.Touched(), "entity") + " in one edit" }
			return err
		}, c.analyzeBlock(body, "", nil)
	}
}

func listVariables(r *runner) protocol.Rows {
	rows, visible := protocol.Rows{Columns: []string{"variable", "value"}}, r.env.Scope.Visible()
	for _, name := range slices.Sorted(maps.Keys(visible)) {
		rows.Rows = append(rows.Rows, []any{name, r.env.Export(value.Cut(r.env.Read(visible[name])))})
	}
	return rows
}

func parseDropVariable(p *parser) planner {
	name := p.Name("the variable")
	return withoutArguments(func(r *runner) error {
		if r.readOnly() && !r.session.vars.Declares(name.Value) {
			return errReadOnly // it is another client's
		}
		if !r.env.Scope.Drop(name.Value) {
			return name.Wrap(names.Unknown("variable", name.Value, slices.Sorted(maps.Keys(r.env.Scope.Visible()))))
		}
		r.note("dropped variable %s", name.Value)
		return nil
	})(p)
}
