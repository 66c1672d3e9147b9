package query

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// loop checks one of expr's functions that take a list and a closure.
func (c *Compiler) loop(n ast.Node, name string, args []ast.Node) term {
	c.arity(n, name, args, 1, 3)
	list := c.value(args[0])
	c.expect(args[0], list, aList)
	list = c.strict(args[0], list.typ, func(args ...any) (any, error) { return as[[]any](args[0], aList) }, list)
	return c.branch(n, list, func(v any) bool { return v == nil }, func(list term) term {
		if len(args) == 1 { // count of a list of conditions
			return c.apply(n, IntType, func(args ...any) (any, error) {
				return int64(len(slices.DeleteFunc(slices.Clone(args[0].([]any)), func(v any) bool { return v != true }))), nil
			}, list)
		}
		body, extra := c.closure(name, args[1].(*ast.PredicateNode), ElemType(list.typ)), c.values(args[2:])
		switch name {
		case "sum":
			sum := folding("sum", 1).run
			return c.apply(n, numberType, func(args ...any) (any, error) { return sum(nil, args) }, c.builtinLoop(n, "map", list, body))
		case "sortBy":
			sorted := func(args ...any) (any, error) { return sortBy(c.Env, args[0], args[1], args[2:]) }
			return c.apply(n, list.typ, sorted, append([]term{list, c.builtinLoop(n, "map", list, body)}, extra...)...)
		case "groupBy":
			return c.apply(n, mapType, c.Env.groupBy, list, c.builtinLoop(n, "map", list, body))
		}
		return c.builtinLoop(n, name, list, body, extra...)
	})
}

// closure checks the body of a loop. It copies # and the like out of the VM, so
// that an aggregate in the body, which has a VM of its own, can read them.
func (c *Compiler) closure(name string, n *ast.PredicateNode, elem *schema.Type) term {
	item, position, total := local{new(cell), elem}, local{new(cell), IntType}, local{new(cell), nil}
	b := binder{"#": item, "#index": position}
	pointers := []ast.Node{&ast.PointerNode{}, &ast.PointerNode{Name: "index"}}
	if name == "reduce" {
		b["#acc"], pointers = total, append(pointers, &ast.PointerNode{Name: "acc"})
	}
	body := c.within(n, b, func() term {
		if slices.Contains([]string{"map", "sum", "sortBy", "groupBy", "reduce"}, name) {
			return c.value(n.Node)
		}
		return c.apply(n, boolType, isTrue, c.cond(n.Node))
	})
	bind := c.call(n, func(args ...any) (any, error) {
		item.value, position.value, total.value = fromVM(args[0]), fromVM(args[1]), fromVM(args[len(args)-1])
		return nil, nil
	}, pointers...)
	body.node = &ast.PredicateNode{Node: &ast.SequenceNode{Nodes: []ast.Node{bind, body.node}}}
	return body
}

// fromVM undoes what the VM does to values in a loop: it counts in ints and follows pointers.
func fromVM(v any) any {
	switch v := v.(type) {
	case int:
		return int64(v)
	case schema.Object:
		return &v
	}
	return v
}

func (c *Compiler) builtinLoop(n ast.Node, name string, list, body term, extra ...term) term {
	loop := &ast.BuiltinNode{Name: name, Arguments: []ast.Node{list.node, body.node}}
	for _, t := range extra {
		loop.Arguments = append(loop.Arguments, t.node)
	}
	t := term{node: loop}
	t.add(append(extra, list, body)...)
	result := map[string]*schema.Type{
		"all": boolType, "any": boolType, "none": boolType, "one": boolType,
		"count": IntType, "findIndex": IntType, "findLastIndex": IntType,
		"find": ElemType(list.typ), "findLast": ElemType(list.typ),
		"filter": listOf(ElemType(list.typ)), "map": listOf(body.typ),
	}[name]
	return c.apply(n, result, func(args ...any) (any, error) { return fromVM(args[0]), value.Bound(args[0]) }, t)
}

// sortBy returns the items of list in the order of the matching keys.
func sortBy(env *Env, list, keys any, direction []any) (any, error) {
	items, err := as[[]any](list, aList)
	if err != nil {
		return nil, err
	}
	descending := len(direction) > 0 && direction[0] == "desc"
	if len(direction) > 0 && !descending && direction[0] != "asc" {
		return nil, fmt.Errorf(`want "asc" or "desc", got %s`, schema.Brief(direction[0]))
	}
	order, by := make([]int, len(items)), keys.([]any)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		env.pace()
		return compareKeys(by[a], by[b], descending)
	})
	sorted := make([]any, len(items))
	for i, from := range order {
		sorted[i] = items[from]
	}
	return sorted, nil
}

// compareKeys orders two sort keys. Nil is last in both directions.
func compareKeys(a, b any, descending bool) int {
	if descending && a != nil && b != nil {
		a, b = b, a
	}
	return schema.Compare(a, b)
}

func (env *Env) groupBy(args ...any) (any, error) {
	groups := &schema.Object{}
	var seen keyIndex
	for i, key := range args[1].([]any) {
		at, fresh := seen.add(env, key)
		if fresh {
			groups.Keys, groups.Values = append(groups.Keys, key), append(groups.Values, []any{})
		}
		groups.Values[at] = append(groups.Values[at].([]any), args[0].([]any)[i])
	}
	return groups.Sorted(), nil
}
