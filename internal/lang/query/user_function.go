package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file compiles calls of the functions that users define with fn. A call is replaced by the
// function's body, so kernels, SQL and indexes see the same plan as if the body were written there.

// functionScope holds the names that the body of a user's function can see, besides components.
type functionScope struct {
	arguments map[string]argument
	captured  *schema.Object
	// firstBinder is the index of the first binder that the body made. It cannot see earlier ones.
	firstBinder int
	// key describes the arguments and captured values. Two texts with the same key mean the same.
	key string
}

// argument is the compiled value of one parameter.
type argument struct {
	term  term
	depth int // how many levels there were at the call
	size  int // how many terms each use adds to the expression
	// valueReads is what each use adds to [componentUses.values].
	valueReads []*journal.Table
}

// CheckFunction returns an error if the body of a function would fail to compile for any arguments.
// The error is reported at the given span.
func (c *Compiler) CheckFunction(def *journal.Definition, at syntax.Span) error {
	signature, body, err := c.expandFunction(def, at)
	if err != nil {
		return err
	}
	_, err = c.compileRoot(body, WithSelf, func(n ast.Node) (t term) {
		// The body may be used inside an aggregate, where it has both self and outer.
		c.inNewLevel(func() {
			c.inlining = &functionScope{arguments: map[string]argument{}, captured: def.Vars}
			for _, name := range signature.Parameters {
				c.inlining.arguments[name] = argument{term: c.placeholder(n)}
			}
			t = c.value(n)
		})
		return t
	})
	return err
}

// placeholder returns a term that can stand for any value, or for a component.
func (c *Compiler) placeholder(n ast.Node) term {
	t := term{node: c.load(n, new(cell))}
	t.asCondition = func(bool) term { return term{node: t.node, typ: boolType} }
	return t
}

// expandFunction parses the definition of a function for the call at the given span.
func (c *Compiler) expandFunction(def *journal.Definition, call syntax.Span) (signature syntax.Signature, body *syntax.Expr, err error) {
	src, err := call.Expand(def.String(), syntax.Source{File: def.File, Line: def.Line, Text: def.Source})
	if err != nil {
		return signature, nil, err
	}
	_, err = syntax.Parse(src, func(p *syntax.Parser) {
		p.Meter = c.Env.meter()
		p.Expect("fn")
		signature, body = p.Function()
	})
	return signature, body, err
}

// userCall compiles a call of a function that the user defined.
func (c *Compiler) userCall(n ast.Node, def *journal.Definition, args []ast.Node) term {
	signature, body, err := c.expandFunction(def, c.expr.Extent(n))
	c.failIf(c.expr.At(n), err)
	if len(args) != len(signature.Parameters) {
		c.fail(n, "%w", WrongArgumentCount(signature, len(args)))
	}

	scope := &functionScope{
		arguments:   map[string]argument{},
		captured:    def.Vars,
		firstBinder: len(c.binders) + 1,
	}
	if len(def.Vars.Keys) > 0 {
		scope.key = fmt.Sprintf("%p", def.Vars) // The values may be too large to spell out at each call.
	}
	var assignments []ast.Node
	var assigned []term
	for i, name := range signature.Parameters {
		arg, costly := c.argument(args[i])
		if costly {
			// A random number or an aggregate is evaluated once, however often the body uses it.
			assigned = append(assigned, arg.term)
			saved := new(cell)
			assignments = append(assignments, c.store(n, saved, arg.term.node))
			reads := dependencies{binders: 1 << len(c.binders)}
			arg = argument{term: term{node: c.load(n, saved), typ: arg.term.typ, dependencies: reads}}
		}
		scope.arguments[name] = arg
		scope.key += fmt.Sprintf(" %s=%d(%s)", name, len(c.levels), c.meaningOf(args[i]))
	}

	var inlined term
	wrapped := c.withBinder(n, nil, func() term {
		callerExpr, callerScope := c.expr, c.inlining
		c.expr, c.inlining = body, scope
		inlined = c.value(body.Tree)
		c.expr, c.inlining = callerExpr, callerScope
		return inlined
	})
	if assignments == nil {
		return inlined
	}
	wrapped.add(assigned...)
	wrapped.node = &ast.SequenceNode{Nodes: append(assignments, wrapped.node)}
	return wrapped
}

// WrongArgumentCount returns the error for a call that does not fit a signature.
func WrongArgumentCount(signature syntax.Signature, given int) error {
	return fmt.Errorf("%s(%s) takes %s, not %d",
		signature.Name.Value, strings.Join(signature.Parameters, ", "), names.Count(len(signature.Parameters), "argument"), given)
}

// argument compiles one argument of a call. It reports whether the argument is random or scans.
func (c *Compiler) argument(n ast.Node) (arg argument, costly bool) {
	termsBefore := c.termCount
	scansBefore := len(c.scans)
	uses := &c.levels[0].uses
	earlierReads := uses.values
	uses.values = nil

	t := c.value(n)
	arg = argument{term: t, depth: len(c.levels), size: c.termCount - termsBefore, valueReads: uses.values}
	costly = t.volatile || len(c.scans) > scansBefore
	uses.values = earlierReads
	if costly { // It is evaluated at the call, and not at each use.
		uses.values = append(uses.values, arg.valueReads...)
	}
	return arg, costly
}

// meaningOf returns a text that is the same for two expressions only if they mean the same.
func (c *Compiler) meaningOf(n ast.Node) string {
	text := syntax.Respace(c.text(n), true)
	if c.inlining != nil {
		text += " with " + c.inlining.key
	}
	if len(text) > maxMeaningBytes {
		return fmt.Sprintf("%p", n) // The expression then matches no other.
	}
	return text
}

// maxMeaningBytes keeps the result of meaningOf from doubling with each nested call.
const maxMeaningBytes = 1024

// functionName resolves a name to a parameter or a captured variable of the function being expanded.
func (c *Compiler) functionName(n ast.Node, name string) (term, bool) {
	if c.inlining == nil {
		return term{}, false
	}
	if arg, ok := c.inlining.arguments[name]; ok {
		c.termCount += arg.size
		uses := &c.levels[0].uses
		uses.values = append(uses.values, arg.valueReads...)
		t := arg.term
		if arg.depth != len(c.levels) {
			// Inside an aggregate, the argument says nothing about the components of its entities.
			t.nilWithout = nil
			t.falseWithout = nil
		}
		return t, true
	}
	if i := slices.Index(c.inlining.captured.Keys, any(name)); i >= 0 {
		v := c.Env.NewVar(c.inlining.captured.Values[i], nil)
		return c.apply(n, v.Type, func(...any) (any, error) { return v.Value, nil }), true
	}
	return term{}, false
}

// store returns a node that evaluates value and saves the result in a cell.
func (c *Compiler) store(n ast.Node, to *cell, value ast.Node) ast.Node {
	write := c.call(n, func(args ...any) (any, error) {
		*to = cell{value: args[0]}
		return nil, nil
	}, value)
	c.noteMeaning(write, meaning{stores: to})
	return write
}
