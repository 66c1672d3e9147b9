package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// closureCall compiles a call of one of expr's functions that take a list and a closure, such as
// filter. The result is nil if the list is nil.
func (c *Compiler) closureCall(n ast.Node, name string, args []ast.Node) term {
	c.checkArity(n, name, args, 1, 3)
	list := c.value(args[0])
	c.expect(args[0], list, aList)
	list = c.strict(args[0], list.typ, func(args ...any) (any, error) { return as[[]any](args[0], aList) }, list)

	isNil := func(v any) bool { return v == nil }
	return c.shortCircuit(n, list, isNil, func(list term) term {
		if len(args) == 1 { // only count may leave out its closure
			return c.apply(n, IntType, countTrue, list)
		}
		body := c.closure(name, args[1].(*ast.PredicateNode), ElemType(list.typ))
		extra := c.values(args[2:])

		// These three let the VM map the list, and do the rest of their work on schema values.
		switch name {
		case "sum":
			sumList := listAggregate("sum", 1).run
			sum := func(args ...any) (any, error) { return sumList(nil, args) }
			return c.apply(n, numberType, sum, c.builtinLoop(n, "map", list, body))
		case "sortBy":
			sorted := func(args ...any) (any, error) { return sortBy(c.Env, args[0], args[1], args[2:]) }
			keys := c.builtinLoop(n, "map", list, body)
			return c.apply(n, list.typ, sorted, append([]term{list, keys}, extra...)...)
		case "groupBy":
			return c.apply(n, mapType, c.Env.groupBy, list, c.builtinLoop(n, "map", list, body))
		}
		return c.builtinLoop(n, name, list, body, extra...)
	})
}

// countTrue counts the items of a list that are true.
func countTrue(args ...any) (any, error) {
	var count int64
	for _, item := range args[0].([]any) {
		if item == true {
			count++
		}
	}
	return count, nil
}

// closure compiles the closure of the named function. On each iteration it copies #, #index and
// #acc out of the VM, so that an aggregate in the closure, which runs on a VM of its own, can read
// them.
func (c *Compiler) closure(name string, n *ast.PredicateNode, elem *schema.Type) term {
	item := local{new(cell), elem}
	position := local{new(cell), IntType}
	total := local{new(cell), nil}
	b := binder{"#": item, "#index": position}
	pointers := []ast.Node{&ast.PointerNode{}, &ast.PointerNode{Name: "index"}}
	if name == "reduce" {
		b["#acc"] = total
		pointers = append(pointers, &ast.PointerNode{Name: "acc"})
	}

	body := c.withBinder(n, b, func() term {
		if slices.Contains([]string{"map", "sum", "sortBy", "groupBy", "reduce"}, name) {
			return c.value(n.Node)
		}
		return c.apply(n, boolType, isTrue, c.cond(n.Node))
	})

	var mark budget.Mark
	if c.Env.meter() != nil {
		body.node = c.call(n, func(args ...any) (any, error) {
			return args[0], endIteration(c.Env.meter(), mark, name, args[0])
		}, body.node)
	}
	bind := c.call(n, func(args ...any) (any, error) {
		mark = c.Env.meter().Mark()
		item.value = fromVM(args[0])
		position.value = fromVM(args[1])
		total.value = fromVM(args[len(args)-1])
		return nil, nil
	}, pointers...)
	body.node = &ast.PredicateNode{Node: &ast.SequenceNode{Nodes: []ast.Node{bind, body.node}}}
	return body
}

// fromVM undoes two things that the VM's loops do to values: they count in ints, and dereference
// pointers.
func fromVM(v any) any {
	switch v := v.(type) {
	case int:
		return int64(v)
	case schema.Object:
		return &v
	}
	return v
}

// builtinLoop returns a term that has the VM run one of its own loops, such as map or filter.
func (c *Compiler) builtinLoop(n ast.Node, name string, list, body term, extra ...term) term {
	loop := &ast.BuiltinNode{Name: name, Arguments: []ast.Node{list.node, body.node}}
	for _, t := range extra {
		loop.Arguments = append(loop.Arguments, t.node)
	}
	t := term{node: loop}
	t.add(append(extra, list, body)...)

	var result *schema.Type
	switch name {
	case "all", "any", "none", "one":
		result = boolType
	case "count", "findIndex", "findLastIndex":
		result = IntType
	case "find", "findLast":
		result = ElemType(list.typ)
	case "filter":
		result = listOf(ElemType(list.typ))
	case "map":
		result = listOf(body.typ)
	}
	return c.apply(n, result, func(args ...any) (any, error) { return fromVM(args[0]), value.CheckLimits(args[0]) }, t)
}
