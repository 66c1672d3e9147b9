package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/ecsctl/ecsctl/internal/format/sheet"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// FunctionNames returns the name of every function.
func FunctionNames() []string {
	all := slices.Concat(builtin.Names, slices.Collect(maps.Keys(functions)), []string{"has", "defined", "entities", "nearest", "descendants", "read"})
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return slices.Contains(dateFunctions, name) })
}

// callee returns the name of the function that n calls.
func (c *Compiler) callee(n *ast.CallNode) string {
	id, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		c.fail(n.Callee, "values have no methods; write f(x), not x.f()")
	}
	if literal, masked := c.expr.Literal(id); masked {
		return cmp.Or(literal.Func, c.expr.At(id).Text())
	}
	return id.Value
}

// function compiles a call of the named function.
func (c *Compiler) function(n ast.Node, name string, args []ast.Node) term {
	if def := c.definitions.Get(journal.Function, name); def != nil {
		return c.userCall(n, def, args)
	}
	if t, ok := c.aggregate(n, name, args); ok {
		return t
	}
	switch name {
	case "has":
		c.checkArity(n, name, args, 1, 1)
		return c.has(args[0])
	case "defined":
		c.checkArity(n, name, args, 1, 1)
		return constant(c.defined(args[0]), boolType)
	case "nearest":
		return c.nearest(n, args)
	case "descendants":
		return c.descendants(n, args)
	case "read":
		return c.read(n, args)
	case "@":
		return c.plainCall(n, name, function{minArgs: 1, maxArgs: 1, result: EntityType, acceptsNil: true, run: mustBeNamed}, args)
	case "entities":
		c.checkArity(n, name, args, 0, 1)
		return c.entityAggregate(n, name, args)
	}

	index, isBuiltin := builtin.Index[name]
	isPlainSum := name == "sum" && len(args) <= 1
	if isBuiltin && builtin.Builtins[index].Predicate && !isPlainSum {
		return c.closureCall(n, name, args)
	}

	f, ok := functions[name]
	if !ok {
		if !isBuiltin || slices.Contains(dateFunctions, name) {
			c.failIf(c.expr.At(n), c.unknownFunction(name))
		}
		f = function{maxArgs: unlimited, result: builtinResultTypes[name], run: adaptBuiltin(builtin.Builtins[index])}
	}
	return c.plainCall(n, name, f, args)
}

// plainCall compiles a call of f, whose arguments are all evaluated first.
func (c *Compiler) plainCall(n ast.Node, name string, f function, args []ast.Node) term {
	c.checkArity(n, name, args, f.minArgs, f.maxArgs)
	terms := c.values(args)
	if f.argClass != "" {
		for i, t := range terms {
			c.expect(args[i], t, f.argClass)
		}
	}
	c.checkVectorArguments(n, args, terms[:f.vectors])
	result := f.result
	if f.resultOf != nil {
		result = f.resultOf(terms[0].typ)
	}
	c.ReadsAny = c.ReadsAny || f.readsAll
	c.Footprint.call(name, terms)

	env := c.Env
	call := metered(name, f)
	run := func(args ...any) (any, error) { return call(env, args) }
	var t term
	if f.acceptsNil {
		t = c.apply(n, result, run, terms...)
	} else {
		t = c.strict(n, result, run, terms...)
	}
	if !f.acceptsNil && !f.random {
		t.shape.apply = env.forKernel(run)
	}
	t.volatile = t.volatile || f.random

	t.shape.op = plan.Call
	t.shape.name = name
	if name == "round" && len(args) == 2 {
		t.shape.name = "roundToDigits" // Kernels and databases know round only with one argument.
	}
	for i := range terms {
		t.shape.args = append(t.shape.args, operand{&terms[i], args[i]})
	}
	return t
}

func (c *Compiler) checkArity(n ast.Node, name string, args []ast.Node, minArgs, maxArgs int) {
	switch {
	case len(args) >= minArgs && len(args) <= maxArgs:
	case minArgs == maxArgs:
		c.fail(n, "%s takes %s", name, names.Count(minArgs, "argument"))
	case len(args) < minArgs:
		c.fail(n, "%s takes at least %s", name, names.Count(minArgs, "argument"))
	default:
		c.fail(n, "%s takes at most %s", name, names.Count(maxArgs, "argument"))
	}
}

// has compiles has(n), which tests only whether a component is present.
func (c *Compiler) has(n ast.Node) term {
	var t term
	if name, ok := n.(*ast.StringNode); ok {
		table, err := c.Env.Component(name.Value)
		c.failIf(c.expr.At(n), err)
		t = c.component(n, table)
	} else {
		t = c.value(n)
	}
	if t.asCondition == nil {
		c.fail(n, "has takes a component, as in has(health) or has(@1.health)")
	}
	c.notePresenceTest(t)
	return t.asCondition(true)
}

// defined reports whether a path such as health.hp is in the schema.
func (c *Compiler) defined(n ast.Node) bool {
	root, steps := splitPath(n)
	var path []string
	for _, part := range append([]ast.Node{root}, steps...) {
		switch part := part.(type) {
		case *ast.IdentifierNode:
			if part.Value != "self" {
				path = append(path, part.Value)
			}
		case *ast.StringNode:
			path = append(path, part.Value)
		default:
			c.fail(n, "defined takes a component or a field, as in defined(health.hp)")
		}
	}
	if len(path) == 0 {
		return false
	}
	table, err := c.Env.Tx.Resolve(path[0])
	if err != nil {
		return false
	}
	t := table.Type
	for _, name := range path[1:] {
		i, err := t.Required().Field(name)
		if err != nil || t.Required().Kind != schema.KindStruct {
			return false
		}
		t = t.Required().Fields[i].Type
	}
	return true
}

// splitPath splits a.b[c] into the root a and the properties b and c.
func splitPath(n ast.Node) (root ast.Node, steps []ast.Node) {
	switch n := n.(type) {
	case *ast.ChainNode:
		return splitPath(n.Node)
	case *ast.MemberNode:
		root, steps = splitPath(n.Node)
		return root, append(steps, n.Property)
	}
	return n, nil
}

// unknownFunction returns the error for a call of a name that is not a function.
func (c *Compiler) unknownFunction(name string) error {
	if c.definitions.Get(journal.Procedure, name) != nil {
		return fmt.Errorf("%s is a procedure; run it with call %[1]s(…)", name)
	}
	return names.Functions.Unknown(name, append(FunctionNames(), c.definitions.Names(journal.Function)...))
}

// read compiles read(FILE). The parser has already opened the file.
func (c *Compiler) read(n ast.Node, args []ast.Node) term {
	c.checkArity(n, "read", args, 1, 1)
	parsed, ok := c.expr.FileContent(args[0]).(*sheet.Sheet)
	if !ok {
		c.fail(args[0], `the file is read before the command runs, so its name must be written out, as in read("monsters.csv")`)
	}
	return c.apply(n, listOf(parsed.RowType), func(...any) (any, error) { return parsed.Rows, nil })
}
