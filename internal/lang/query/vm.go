package query

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// This file is the VM, which evaluates an expression for one entity at a time. It turns the tree of
// a term into nested Go closures. Only the loops over lists, such as map and filter, run as bytecode
// on expr's own machine.

// instruction evaluates one node of the tree. It reports an error by panicking with it.
type instruction func() register

// assemble returns the instruction that evaluates n. at is the source of the whole expression.
func (c *Compiler) assemble(n ast.Node, at syntax.Span) instruction {
	if special := c.assembleUnboxed(n, at); special != nil {
		return special
	}
	switch n := n.(type) {
	case *ast.ConstantNode:
		constant := registerOf(n.Value)
		return func() register { return constant }
	case *ast.CallNode:
		return c.assembleCall(n, at)
	case *ast.ConditionalNode:
		cond, yes, no := c.assemble(n.Cond, at), c.assemble(n.Exp1, at), c.assemble(n.Exp2, at)
		return func() register {
			if cond().isTrue() {
				return yes()
			}
			return no()
		}
	case *ast.SequenceNode:
		steps := c.assembleAll(n.Nodes, at)
		return func() (last register) {
			for _, step := range steps {
				last = step()
			}
			return last
		}
	}
	return c.assembleBytecode(n, at)
}

func (c *Compiler) assembleAll(nodes []ast.Node, at syntax.Span) []instruction {
	all := make([]instruction, len(nodes))
	for i, n := range nodes {
		all[i] = c.assemble(n, at)
	}
	return all
}

// calledBy returns the function that [Compiler.call] registered for n.
func (c *Compiler) calledBy(n *ast.CallNode) nativeFunc {
	return c.functions[n.Callee.(*ast.IdentifierNode).Value].Func
}

func (c *Compiler) assembleCall(n *ast.CallNode, at syntax.Span) instruction {
	env := c.Env
	fn := c.calledBy(n)
	args := c.assembleAll(n.Arguments, at)
	return func() register {
		base := len(env.stack)
		for _, arg := range args {
			v := arg().value() // this may grow the stack, so it must come before the append
			env.stack = append(env.stack, v)
		}
		return env.callWithStack(fn, base)
	}
}

// callWithStack calls fn with the values on the stack from base on, and pops them.
func (env *Env) callWithStack(fn nativeFunc, base int) register {
	end := len(env.stack)
	v, err := fn(env.stack[base:end:end]...)
	if err != nil {
		panic(err)
	}
	env.popTo(base)
	return registerOf(v)
}

func (env *Env) popTo(base int) {
	for i := base; i < len(env.stack); i++ {
		env.stack[i] = nil
	}
	env.stack = env.stack[:base]
}

// assembleBytecode returns an instruction that runs n on expr's machine.
func (c *Compiler) assembleBytecode(n ast.Node, at syntax.Span) instruction {
	code, err := compiler.Compile(&parser.Tree{Node: n}, &conf.Config{Functions: c.functions, ShortCircuit: true})
	c.failIf(at, err)
	machine := vm.VM{MemoryBudget: value.MaxParts}
	return func() register {
		v, err := machine.Run(code, nil)
		if err != nil {
			panic(err)
		}
		return registerOf(v)
	}
}

// run evaluates an instruction, and turns a panic into an error.
func (env *Env) run(code instruction) (result register, err error) {
	base := len(env.stack)
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		env.popTo(base)
		var isError bool
		if err, isError = cause.(error); !isError {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return code(), nil
}
