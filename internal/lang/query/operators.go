package query

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// maxRange bounds the list that a..b makes.
const maxRange = value.MaxParts / 4

func (c *Compiler) unary(n *ast.UnaryNode) term {
	if n.Operator == "!" || n.Operator == "not" {
		test := c.cond(n.Node)
		return c.strict(n, boolType, func(args ...any) (any, error) { return args[0] == false, nil }, test).does(plan.Not, operand{&test, n.Node})
	}
	number := c.value(n.Node)
	c.expect(n.Node, number, aNumber)
	t := c.strict(n, numberType, func(args ...any) (any, error) {
		if n.Operator == "+" {
			return Arithmetic("*", args[0], int64(1))
		}
		return negate(args[0])
	}, number)
	if n.Operator == "+" {
		return t
	}
	return t.does(plan.Neg, operand{&number, n.Node})
}

func (c *Compiler) binary(n *ast.BinaryNode) term {
	switch n.Operator {
	case "&&", "and":
		return c.logic(n, false)
	case "||", "or":
		return c.logic(n, true)
	case "in":
		return c.in(n)
	}
	left, right := c.value(n.Left), c.value(n.Right)
	op := plan.Op(strings.Replace(n.Operator, "^", "**", 1))
	both := func(classes ...class) {
		c.expect(n.Left, left, classes...)
		c.expect(n.Right, right, classes...)
	}
	switch n.Operator {
	case "??":
		t := c.branch(n, left, func(v any) bool { return v != nil }, func(term) term { return right })
		t.typ = common(left.typ, right.typ)
		return t.sides(op, n, left, right)
	case "==", "!=":
		return c.equality(n, left, right)
	case "<", "<=", ">", ">=":
		both(aNumber, aString, anEntity)
		c.alike(n, left, right)
		return c.strict(n, boolType, func(args ...any) (any, error) { return ordered(n.Operator, args[0], args[1]) }, left, right).sides(op, n, left, right)
	case "..":
		both(aNumber)
		return c.strict(n, listOf(IntType), rangeOf, left, right)
	case "contains", "startsWith", "endsWith", "matches":
		both(aString)
		return c.strict(n, boolType, c.Env.textTest(n.Operator), left, right).sides(op, n, left, right)
	case "+":
		both(aNumber, aString, aList)
		c.alike(n, left, right)
	default:
		both(aNumber)
	}
	result := numberType
	if n.Operator == "+" {
		result = common(left.typ, right.typ)
		if classOf(result) == aString {
			result = stringType // no longer an enum
		}
	}
	return c.strict(n, result, func(args ...any) (any, error) { return Arithmetic(n.Operator, args[0], args[1]) }, left, right).sides(op, n, left, right)
}

// logic is && and ||: decisive is the value of one side that makes the other moot.
func (c *Compiler) logic(n *ast.BinaryNode, decisive bool) term {
	left, right := c.cond(n.Left), c.cond(n.Right)
	t := c.branch(n, left, func(v any) bool { return v == decisive }, func(left term) term {
		return c.apply(n, boolType, func(args ...any) (any, error) {
			if args[0] == nil && args[1] != decisive {
				return nil, nil
			}
			return args[1], nil
		}, left, right)
	})
	t.falseWithout = include(left.falseWithout, right.falseWithout...)
	if decisive {
		t.falseWithout = slices.DeleteFunc(slices.Clone(left.falseWithout), func(table *journal.Table) bool {
			return !slices.Contains(right.falseWithout, table)
		})
		return t.sides(plan.Or, n, left, right)
	}
	return t.sides(plan.And, n, left, right)
}

func (c *Compiler) conditional(n *ast.ConditionalNode) term {
	cond := c.cond(n.Cond)
	test := c.apply(n, boolType, isTrue, cond)
	yes, no := c.value(n.Exp1), c.value(n.Exp2)
	t := term{node: &ast.ConditionalNode{Cond: test.node, Exp1: yes.node, Exp2: no.node}, typ: common(yes.typ, no.typ)}
	t.add(test, yes, no)
	return t.does(plan.If, operand{&cond, n.Cond}, operand{&yes, n.Exp1}, operand{&no, n.Exp2})
}

func isTrue(args ...any) (any, error) { return args[0] == true, nil }

// alike refuses operands that can never be of one kind.
func (c *Compiler) alike(n *ast.BinaryNode, left, right term) {
	if a, b := classOf(left.typ), classOf(right.typ); a != b && a != unknown && b != unknown {
		var advice string
		if n.Operator == "+" && (a == aString || b == aString) {
			advice = "; string(…) turns a value into text"
		} else {
			advice = c.mistaken(n.Left, n.Right)
		}
		c.fail(n, "%s is %s, but %s is %s%s", c.text(n.Left), a, c.text(n.Right), b, advice)
	}
}

func (c *Compiler) equality(n *ast.BinaryNode, left, right term) term {
	want := n.Operator == "=="
	if left.isNil() || right.isNil() {
		tested := operand{&left, n.Left}
		if left.isNil() {
			tested = operand{&right, n.Right}
		}
		isNil := c.apply(n, boolType, func(args ...any) (any, error) { return args[0] == nil, nil }, *tested.term).does(plan.IsNil, tested)
		if want {
			return isNil
		}
		t := c.apply(n, boolType, func(args ...any) (any, error) { return args[0] != nil, nil }, *tested.term)
		t.falseWithout = tested.term.nilWithout
		return t.does(plan.Not, operand{&isNil, n})
	}
	c.alike(n, left, right)
	left, right = c.enumValues(n.Left, left, right.typ), c.enumValues(n.Right, right, left.typ)
	return c.strict(n, boolType, func(args ...any) (any, error) { return equal(args[0], args[1]) == want, nil }, left, right).
		sides(plan.Op(n.Operator), n, left, right)
}

// enumValues makes sure that a name or list of names, about to be compared with
// an enum, is among its values. Otherwise a typo would just match nothing.
func (c *Compiler) enumValues(n ast.Node, t term, enum *schema.Type) term {
	enum = known(enum)
	if enum == nil || enum.Kind != schema.KindEnum || t.depends != (depends{}) ||
		(known(t.typ) != nil && known(t.typ).Kind == schema.KindEnum) {
		return t
	}
	check := func(args ...any) (any, error) {
		items, ok := args[0].([]any)
		if !ok {
			items = args[:1]
		}
		for _, item := range items {
			if name, ok := item.(string); ok {
				if _, err := enum.Field(name); err != nil {
					return nil, err
				}
			}
		}
		return args[0], nil
	}
	literals := []ast.Node{n}
	if list, ok := n.(*ast.ArrayNode); ok {
		literals = list.Nodes
	}
	for _, literal := range literals {
		if name, ok := literal.(*ast.StringNode); ok {
			_, err := check(name.Value)
			c.check(c.expr.At(name), err)
		}
	}
	if t.constant {
		return t
	}
	return c.once(n, c.apply(n, t.typ, check, t))
}

func (c *Compiler) in(n *ast.BinaryNode) term {
	item := c.value(n.Left)
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		c.expect(n.Left, item, aNumber)
		from, to := c.value(span.Left), c.value(span.Right)
		return c.strict(n, boolType, inRange, item, from, to).
			does(plan.InRange, operand{&item, n.Left}, operand{&from, span.Left}, operand{&to, span.Right})
	}
	all := c.value(n.Right)
	c.expect(n.Right, all, aList, anObject)
	if elem := ElemType(all.typ); elem != nil {
		if a, b := classOf(item.typ), classOf(elem); a != unknown && a != b {
			c.fail(n, "%s is %s, but each of %s is %s", c.text(n.Left), a, c.text(n.Right), b)
		}
		item = c.enumValues(n.Left, item, elem)
	}
	all = c.enumValues(n.Right, all, item.typ)
	return c.strict(n, boolType, func(args ...any) (any, error) {
		if o, ok := args[1].(*schema.Object); ok {
			return o.Index(args[0]) >= 0, nil
		}
		items, err := as[[]any](args[1], aList)
		return slices.ContainsFunc(items, func(v any) bool { return equal(v, args[0]) }), err
	}, item, all).sides(plan.In, n, item, all)
}

func bounds(from, to any) (lo, hi int64, err error) {
	if lo, err = Integer(from); err == nil {
		hi, err = Integer(to)
	}
	return lo, hi, err
}

func inRange(args ...any) (any, error) {
	lo, hi, err := bounds(args[1], args[2])
	n, notWhole := Integer(args[0])
	return notWhole == nil && lo <= n && n <= hi, err
}

func rangeOf(args ...any) (any, error) {
	lo, hi, err := bounds(args[0], args[1])
	if err != nil || hi < lo {
		return []any{}, err
	}
	if uint64(hi-lo) >= maxRange {
		return nil, fmt.Errorf("a range holds at most %d numbers", maxRange)
	}
	items := make([]any, hi-lo+1)
	for i := range items {
		items[i] = lo + int64(i)
	}
	return items, nil
}

// interruptible is a text that ends early when its context does.
type interruptible struct {
	*strings.Reader
	ctx context.Context
}

func (r interruptible) ReadRune() (rune, int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.Reader.ReadRune()
}

func (env *Env) textTest(operator string) native {
	var pattern *regexp.Regexp
	return func(args ...any) (any, error) {
		text, err := as[string](args[0], aString)
		if err != nil {
			return nil, err
		}
		part, err := as[string](args[1], aString)
		switch {
		case err != nil:
			return nil, err
		case operator == "contains":
			return strings.Contains(text, part), nil
		case operator == "startsWith":
			return strings.HasPrefix(text, part), nil
		case operator == "endsWith":
			return strings.HasSuffix(text, part), nil
		}
		if pattern == nil || pattern.String() != part {
			if pattern, err = regexp.Compile(part); err != nil {
				return nil, err
			}
		}
		const short = 256
		if len(text) <= short {
			return pattern.MatchString(text), nil
		}
		return pattern.MatchReader(interruptible{strings.NewReader(text), env.Ctx}), context.Cause(env.Ctx)
	}
}
