package query

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// maxTerms bounds the work on one expression. Chained comparisons share their
// operands, so a short text can stand for a vast tree.
const maxTerms = 50_000

// Compiler compiles the expressions of one command, and notes what they use.
type Compiler struct {
	Env *Env
	Uses
	// Fields, if set, is a component of the current entity whose fields can be named alone.
	Fields *journal.Table
	// fieldsRead is the fields of Fields that are read, and wholesRead counts the reads of all of it.
	fieldsRead []int
	wholesRead int

	version   uint64
	functions conf.FunctionsTable
	entities  []syntax.Name // the @names, which must exist whenever the command runs

	mentioned []schema.Entity // by id or by name

	expr    *syntax.Expr
	terms   int
	levels  []*level // the command, then each enclosing aggregate
	binders []binder // the enclosing lets and closures
	group   *grouping
	aliases []Column

	scans []scan
}

// Uses is what a command touches. Through a value of unknown type, it is what it may touch.
type Uses struct {
	Reads, Writes []*journal.Table
	// ReadsAny and WritesAny are set if it chooses components as it runs.
	ReadsAny, WritesAny bool
	Vars                map[string]*schema.Type
}

// level is one current entity.
type level struct {
	present bool
	reads   []*journal.Table
}

// NewCompiler returns a compiler for the schema and variables that env has now.
func NewCompiler(env *Env) *Compiler {
	return &Compiler{Env: env, version: env.Tx.Version(), functions: conf.FunctionsTable{}, Uses: Uses{Vars: map[string]*schema.Type{}}}
}

// Fresh reports whether what c compiled still fits the schema and variables.
func (c *Compiler) Fresh() bool {
	for name, t := range c.Vars {
		if v, ok := c.Env.Scope.Lookup(name); !ok || v.Type != t {
			return false
		}
	}
	return c.version == c.Env.Tx.Version()
}

// Start readies what c compiled for a run.
func (c *Compiler) Start() error {
	c.Env.Forget()
	for _, name := range c.entities {
		if _, err := c.Env.named(name.Value); err != nil {
			return name.Wrap(err)
		}
	}
	return nil
}

// Dead returns the entities that the expressions spell out, and that are not alive.
func (c *Compiler) Dead(tx *journal.Tx) []schema.Entity {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.mentioned))), tx.Alive)
}

func (env *Env) named(name string) (schema.Entity, error) {
	if e := env.Tx.Named(name); e != 0 {
		return e, nil
	}
	if near, ok := names.Nearest(name, env.Tx.AllNames()); ok {
		return 0, errors.New("no entity is named @" + names.Quote(name) + "; did you mean @" + names.Quote(near) + "?")
	}
	return 0, errors.New("no entity is named @" + names.Quote(name))
}

// ReadsField reports whether field i of c.Fields is read, alone or with the rest.
func (c *Compiler) ReadsField(i int) bool {
	return c.wholesRead > 0 || slices.Contains(c.fieldsRead, i)
}

// Write notes that the command may write t.
func (u *Uses) Write(t *journal.Table) { u.Writes = include(u.Writes, t) }

func include(set []*journal.Table, more ...*journal.Table) []*journal.Table {
	for _, t := range more {
		if !slices.Contains(set, t) {
			set = append(slices.Clip(set), t)
		}
	}
	return set
}

// Self says whether an expression has a current entity.
type Self bool

// The values of [Self].
const (
	NoSelf   Self = false
	WithSelf Self = true
)

// Program is a compiled expression.
type Program struct {
	syntax.Span
	Type *schema.Type // nil if unknown
	// Reads is the components of the current entity that it names, in order.
	Reads []*journal.Table

	term    term
	env     *Env
	code    *vm.Program
	machine vm.VM
	planner planner
	source  ast.Node // of the term, where that is not all of Span
	planned *plan.Node
	// batch and filter are its kernels as a value and as a condition, once they are needed.
	batch, filter *kernel.Program
}

// ReadsSelf reports whether p depends on the current entity.
func (p *Program) ReadsSelf() bool { return p.term.selves&1 != 0 }

// IsCondition reports whether p could be compiled as a condition.
func (p *Program) IsCondition() bool {
	return p.term.test != nil || classOf(p.Type) == aBool || classOf(p.Type) == unknown
}

// Component returns the component or resource that p is the whole of, or nil.
func (p *Program) Component() *journal.Table { return p.term.component }

// Constant returns the value of p if it is a literal.
func (p *Program) Constant() (v any, ok bool) { return p.term.value, p.term.constant }

// Value compiles an expression for its value.
func (c *Compiler) Value(e *syntax.Expr, self Self) (*Program, error) {
	return c.top(e, self, c.value)
}

// Cond compiles an expression as a condition, which is true, false or nil.
func (c *Compiler) Cond(e *syntax.Expr, self Self) (*Program, error) {
	p, err := c.top(e, self, c.cond)
	if err == nil && self == WithSelf && c.group == nil {
		c.scanning(p, c.Env.searchFor(p).explainEach)
	}
	return p, err
}

// top compiles e with check, which like all that it calls panics with a *syntax.Error.
func (c *Compiler) top(e *syntax.Expr, self Self, check func(ast.Node) term) (p *Program, err error) {
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(*syntax.Error)
			if !ok {
				panic(r)
			}
			p, err = nil, failure
		}
	}()
	c.expr, c.terms, c.levels, c.binders = e, 0, []*level{{present: bool(self)}}, nil
	p = c.program(check(e.Tree), e.Span)
	p.Reads, p.planner = c.levels[0].reads, planner{c, e, 0}
	return p, nil
}

func (c *Compiler) program(t term, at syntax.Span) *Program {
	p := &Program{Span: at, Type: t.typ, term: t, env: c.Env, machine: vm.VM{MemoryBudget: value.MaxParts}}
	if !t.constant {
		var err error
		p.code, err = compiler.Compile(&parser.Tree{Node: t.node}, &conf.Config{Functions: c.functions, ShortCircuit: true})
		c.check(at, err)
	}
	return p
}

// Eval returns the value of p for the current entity.
func (p *Program) Eval() (any, error) {
	if p.code == nil {
		return p.term.value, nil
	}
	v, err := p.machine.Run(p.code, nil)
	if err == nil {
		return v, nil
	}
	if placed := (*syntax.Error)(nil); errors.As(err, &placed) {
		return nil, placed
	}
	if fromVM := (*file.Error)(nil); errors.As(err, &fromVM) {
		err = errors.New(fromVM.Message)
	}
	return nil, p.Wrap(err)
}

// Holds reports whether the condition p is true of the current entity.
func (p *Program) Holds() (bool, error) {
	v, err := p.Eval()
	return v == true, err
}

func (c *Compiler) check(at syntax.Span, err error) {
	if err != nil {
		panic(at.Wrap(err))
	}
}

func (c *Compiler) fail(n ast.Node, format string, args ...any) {
	panic(c.expr.Extent(n).Errorf(format, args...))
}

// text returns the source of n.
func (c *Compiler) text(n ast.Node) string { return c.expr.Extent(n).Text() }

// native is a function that the VM calls. It must not keep args.
type native func(args ...any) (any, error)

// call returns the node that calls fn, whose errors are placed at n.
func (c *Compiler) call(n ast.Node, fn native, args ...ast.Node) ast.Node {
	name, env, expr := strconv.Itoa(len(c.functions)), c.Env, c.expr
	c.functions[name] = &builtin.Function{Name: name, Func: func(args ...any) (v any, err error) {
		if env.Ctx.Err() != nil {
			return nil, expr.Wrap(context.Cause(env.Ctx))
		}
		if v, err = fn(args...); err != nil {
			return nil, expr.Extent(n).Wrap(err)
		}
		return v, nil
	}}
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}
