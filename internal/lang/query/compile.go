package query

import (
	"context"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// maxTerms bounds the work of compiling one expression. Chained comparisons share their operands,
// so a short text can expand to a huge tree.
const maxTerms = 50_000

// Compiler compiles the expressions of one command, and records what they use.
//
// Its unexported methods report an error by panicking with a [*syntax.Error], which compileRoot
// recovers.
type Compiler struct {
	Env *Env
	Uses
	// Footprint, if set, records the fields that are read.
	Footprint *Footprint

	// Fields, if set, is a component of the current entity whose fields can be named without it, as
	// in hp for health.hp.
	Fields     *journal.Table
	fieldsRead []int // the indexes of the fields of Fields that are read
	wholeReads int   // how many times all of Fields is read

	// These fields cover all the command's expressions.
	version     uint64               // the schema's version when compiling began
	definitions *journal.Definitions // the world's functions, procedures and prefabs at that time
	functions   conf.FunctionsTable  // the Go functions that the compiled code calls
	meanings    map[ast.Node]meaning // what some nodes of the compiled code do
	entityNames []syntax.Name        // the @names, which must exist whenever the command runs
	mentioned   []schema.Entity      // the entities that are written as an @id or an @name
	literals    []entityLiteral      // every @id and @name
	readsOthers bool                 // set if a component is read from anything but an @id or an @name
	scans       []scan               // the scans that the command makes, for Explain
	joins       map[string]*join     // the joins that aggregates share, by the meaning of their condition

	// These fields are for the expression being compiled.
	expr      *syntax.Expr
	termCount int
	levels    []*level       // the command, then each enclosing aggregate
	binders   []binder       // the enclosing lets and closures
	inlining  *functionScope // the user's function whose body is being compiled, or nil

	// These fields are set while a select is compiled.
	group   *grouping
	aliases []Column // the columns that can be referred to by alias
}

// Uses lists the components, resources and variables that a command touches. Where the command goes
// through a value of unknown type, it lists those that the command may touch.
type Uses struct {
	Reads  []*journal.Table
	Writes []*journal.Table
	// ReadsAny and WritesAny are set if the command chooses components at run time.
	ReadsAny  bool
	WritesAny bool
	// ReadsClock is set if the command reads tick or dt.
	ReadsClock bool
	// Vars holds the type that each variable had when the command was compiled.
	Vars map[string]*schema.Type
}

// level is the command or one of its nested aggregates, each of which has its own current entity.
type level struct {
	hasEntity bool             // false for a command that has no current entity
	reads     []*journal.Table // the components that are read from the current entity
	uses      componentUses    // how those components are used
}

// NewCompiler returns a compiler for the schema and variables that env has now.
func NewCompiler(env *Env) *Compiler {
	return &Compiler{
		Env:         env,
		Uses:        Uses{Vars: map[string]*schema.Type{}},
		version:     env.Tx.Version(),
		definitions: env.Tx.Meta.Definitions,
		joins:       map[string]*join{},
		functions:   conf.FunctionsTable{},
	}
}

// StillValid reports whether the compiled programs are still valid: neither the schema nor the type of
// any variable that they use has changed.
func (c *Compiler) StillValid() bool {
	for name, t := range c.Vars {
		if v, ok := c.Env.Scope.Lookup(name); !ok || v.Type != t {
			return false
		}
	}
	return c.version == c.Env.Tx.Version() && c.definitions == c.Env.Tx.Meta.Definitions
}

// Start prepares the compiled programs for a run. It fails if one of their @names does not exist.
func (c *Compiler) Start() error {
	c.Env.InvalidateCache()
	for _, name := range c.entityNames {
		if _, err := c.Env.entityNamed(name.Value); err != nil {
			return name.Wrap(err)
		}
	}
	return nil
}

// DeadEntities returns the entities that the expressions mention by id or name, and that are not alive in
// tx.
func (c *Compiler) DeadEntities(tx *journal.Tx) []schema.Entity {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.mentioned))), tx.Alive)
}

// ReadsField reports whether field i of c.Fields is read, alone or as part of the whole component.
func (c *Compiler) ReadsField(i int) bool {
	return c.wholeReads > 0 || slices.Contains(c.fieldsRead, i)
}

// Write records that the command may write t.
func (u *Uses) Write(t *journal.Table) { u.Writes = include(u.Writes, t) }

// include returns the union of set and more, in order. It never writes to the array behind set.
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

// Value compiles an expression for its value.
func (c *Compiler) Value(e *syntax.Expr, self Self) (*Program, error) {
	return c.compileRoot(e, self, c.value)
}

// Cond compiles an expression as a condition, which is true, false or nil.
func (c *Compiler) Cond(e *syntax.Expr, self Self) (*Program, error) {
	p, err := c.compileRoot(e, self, c.cond)
	if err == nil && self == WithSelf && c.group == nil {
		p.join = c.planJoin(p, 0)
		c.recordScan(p, c.Env.searchFor(p).explainEach)
	}
	return p, err
}

// compileRoot compiles e, using check to turn its tree into a term. It recovers the panic with
// which check reports an error.
func (c *Compiler) compileRoot(e *syntax.Expr, self Self, check func(ast.Node) term) (p *Program, err error) {
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(*syntax.Error)
			if !ok {
				panic(r)
			}
			p = nil
			err = failure
		}
	}()

	c.joinQualifiedNames(&e.Tree)
	c.expr = e
	c.termCount = 0
	c.levels = []*level{{hasEntity: bool(self)}}
	c.binders = nil
	c.inlining = nil
	p = c.program(check(e.Tree), e.Span)
	p.Reads = c.levels[0].reads
	p.uses = c.levels[0].uses
	p.planner = planner{c, e, 0}
	return p, nil
}

// program compiles a term into code for the VM.
func (c *Compiler) program(t term, at syntax.Span) *Program {
	p := &Program{Span: at, Type: t.typ, term: t, env: c.Env}
	if !t.constant {
		p.code = c.assemble(t.node, at)
	}
	return p
}

// failIf aborts compilation if err is not nil.
func (c *Compiler) failIf(at syntax.Span, err error) {
	if err != nil {
		panic(at.Wrap(err))
	}
}

// fail aborts compilation with an error at n.
func (c *Compiler) fail(n ast.Node, format string, args ...any) {
	panic(c.expr.Extent(n).Errorf(format, args...))
}

// text returns the source of n.
func (c *Compiler) text(n ast.Node) string { return c.expr.Extent(n).Text() }

// nativeFunc is a Go function that the VM calls. It must not retain args.
type nativeFunc func(args ...any) (any, error)

// call registers fn with the VM, and returns a node that calls it. An error from fn gets the
// position of n. Every call also checks whether the context has ended.
func (c *Compiler) call(n ast.Node, fn nativeFunc, args ...ast.Node) ast.Node {
	c.Env.chargeCompile()
	name := strconv.Itoa(len(c.functions))
	env := c.Env
	expr := c.expr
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
