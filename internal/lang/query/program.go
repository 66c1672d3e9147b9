package query

import (
	"cmp"
	"errors"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// Program is a compiled expression.
type Program struct {
	syntax.Span
	Type *schema.Type // nil if unknown
	// Reads lists the components of the current entity that the expression names, in order.
	Reads []*journal.Table

	term term
	env  *Env
	code instruction // nil for a constant

	// uses says which of Reads are read for their values, and which are tested for presence.
	uses componentUses
	// join is the index that can answer a condition, or nil.
	join *join

	planner planner
	source  ast.Node // for an aggregate's argument, its node; Span is then only the aggregate's name

	// These fields are built on first use.
	planned       *plan.Node
	valueKernels  *kernel.Program
	filterKernels *kernel.Program
	randomKernels *kernel.Program
}

// ReadsSelf reports whether p depends on the current entity.
func (p *Program) ReadsSelf() bool { return p.term.levels&1 != 0 }

// IsCondition reports whether p could be compiled as a condition.
func (p *Program) IsCondition() bool {
	return p.term.asCondition != nil || classOf(p.Type) == aBool || classOf(p.Type) == unknown
}

// Component returns the component or resource if p reads exactly one of them whole, and otherwise
// nil.
func (p *Program) Component() *journal.Table { return p.term.component }

// Constant returns the value of p if it is a literal.
func (p *Program) Constant() (v any, ok bool) { return p.term.value, p.term.constant }

// Eval returns the value of p for the current entity.
func (p *Program) Eval() (any, error) {
	if p.code == nil {
		return p.term.value, nil
	}
	meter := p.env.meter()
	mark := meter.Mark()
	result, err := p.env.run(p.code)
	v := result.value()
	if err == nil && meter != nil {
		err = keepOnly(meter, mark, v)
	}
	if err == nil {
		return v, nil
	}

	if positioned, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, positioned
	}
	if vmErr, ok := errors.AsType[*file.Error](err); ok {
		// The position that expr gives is not in the user's text. A failure of the store keeps its cause.
		err = cmp.Or(journal.Misuse(vmErr.Prev), errors.New(vmErr.Message))
	}
	return nil, p.Wrap(cmp.Or(journal.Misuse(err), err))
}

// Holds reports whether the condition p is true of the current entity.
func (p *Program) Holds() (bool, error) {
	v, err := p.Eval()
	return v == true, err
}
