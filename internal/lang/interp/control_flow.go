package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands that hold a block: for, repeat, if and atomic.

// parseFor reads "for NAME in OPERAND { commands }".
func parseFor(p *parser) checker {
	name := p.variable()
	p.Expect("in")
	list := p.operand()
	body := p.loopBlock()
	return func(c *compiler) (executor, error) {
		eval, t, err := c.operand(list)
		if err != nil {
			return nil, err
		}
		elem := query.ElemType(t)
		if err := c.analyzeBlock(body, name, elem); err != nil {
			return nil, err
		}
		return func(r *runner) error {
			v, err := eval()
			if err != nil {
				return err
			}
			items, ok := v.([]any)
			if !ok && v != nil {
				return list.Errorf("want a list, got %s", schema.Brief(r.env.Export(v)))
			}
			vars := make([]query.Var, len(items))
			for i, item := range items {
				vars[i] = r.env.NewVar(item, elem)
			}
			rows := &rowTracker{runner: r}
			passes := r.loopPasses(int64(len(vars)), body, func(s *query.Scope, i int64) {
				rows.advance(items[i])
				s.Let(name, vars[i])
			})
			return r.runLoop(func() error { return rows.finish(passes()) })
		}, nil
	}
}

// parseRepeat reads "repeat N { commands }".
func parseRepeat(p *parser) checker {
	count := p.Expr()
	body := p.loopBlock()
	bindIndex := func(s *query.Scope, i int64) { s.Let("i", query.Var{Value: i, Type: query.IntType}) }
	return func(c *compiler) (executor, error) {
		if err := c.analyzeBlock(body, "i", query.IntType); err != nil {
			return nil, err
		}
		return c.withCount(count, 0, func(n int64) error { return c.runner.runLoop(c.runner.loopPasses(n, body, bindIndex)) })
	}
}

// loopPasses returns a function that runs body n times. Before each pass, bind sets the loop's variable.
func (r *runner) loopPasses(n int64, body []*statement, bind func(s *query.Scope, i int64)) func() error {
	return func() error {
		for i := range n {
			err := r.runBlock(body, func(s *query.Scope) { bind(s, i) })
			if more := r.endPass(); err != nil || !more {
				return err
			}
		}
		return nil
	}
}

// runLoop schedules the passes of a loop. A loop is not a transaction, so they run after the loop
// command's own one has ended.
func (r *runner) runLoop(passes func() error) error {
	return r.afterTx(func() error { return r.withSummary(passes) })
}

// parseIf reads "if COND { commands }" and any else clause.
func parseIf(p *parser) checker {
	test := p.Expr()
	then := p.block()
	otherwise := p.elseClause()
	return func(c *compiler) (executor, error) {
		cond, err := c.Cond(test, query.NoSelf)
		if err != nil {
			return nil, err
		}
		if err := c.analyzeBranches(cond, then, otherwise); err != nil {
			return nil, err
		}
		return func(r *runner) error {
			holds, err := cond.Holds()
			if err != nil {
				return err
			}
			body := otherwise
			if holds {
				body = then
			}
			return r.afterTx(func() error { return r.runBlock(body, nil) })
		}, nil
	}
}

// elseClause reads "else { commands }" or "else if ...". It returns nil if neither comes next.
func (p *parser) elseClause() []*statement {
	if !p.Clause("else") {
		return nil
	}
	if !p.Peek().Is("if") {
		return p.block()
	}
	var nested *statement
	p.Nested(func() { nested = p.statement() })
	return []*statement{nested}
}

// analyzeBranches analyzes the branches of an if. It skips a branch that a constant condition
// rules out, so that code guarded by defined() need not fit the schema.
func (c *compiler) analyzeBranches(cond *query.Program, then, otherwise []*statement) error {
	constant, isConstant := cond.Constant()
	alwaysTrue := constant == true
	if !isConstant || alwaysTrue {
		if err := c.analyzeBlock(then, "", nil); err != nil {
			return err
		}
	}
	if alwaysTrue {
		return nil
	}
	return c.analyzeBlock(otherwise, "", nil)
}

// parseAtomic reads "atomic { commands }". The block is an edit only if a command in it may be one.
func parseAtomic(p *parser) checker {
	editsBefore := p.editCommands
	body := p.transactionBlock(inAtomic)
	mayEdit := p.editCommands > editsBefore
	return func(c *compiler) (executor, error) {
		c.edits = mayEdit
		if err := c.analyzeBlock(body, "", nil); err != nil {
			return nil, err
		}
		return func(r *runner) error {
			err := r.runBlock(body, nil)
			r.confirmation = func(e *journal.Entry) string {
				return "changed " + names.Count(e.Touched(), "entity") + " in one edit"
			}
			return err
		}, nil
	}
}
