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

// maxRange bounds the length of the list that a..b builds.
const maxRange = value.MaxParts / 4

func (c *Compiler) unary(n *ast.UnaryNode) term {
	if n.Operator == "!" || n.Operator == "not" {
		test := c.cond(n.Node)
		not := func(args ...any) (any, error) { return args[0] == false, nil }
		return c.strict(n, boolType, not, test).withShape(plan.Not, operand{&test, n.Node})
	}

	number := c.value(n.Node)
	result := numberType
	if holdsVectors(number.typ) || number.mayBeVector() {
		result = computedType(number.typ)
	} else {
		c.expect(n.Node, number, aNumber)
	}
	t := c.strict(n, result, func(args ...any) (any, error) {
		if n.Operator == "+" {
			return Arithmetic("*", args[0], int64(1))
		}
		return negate(args[0])
	}, number)
	if n.Operator == "+" {
		return t
	}
	return t.withShape(plan.Neg, operand{&number, n.Node})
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
	if t, ok := c.vectorOperator(n, left, right); ok {
		return t
	}
	op := plan.Op(strings.Replace(n.Operator, "^", "**", 1))
	expectBoth := func(classes ...class) {
		c.expect(n.Left, left, classes...)
		c.expect(n.Right, right, classes...)
	}
	switch n.Operator {
	case "??":
		c.noteNilTest(left)
		t := c.shortCircuit(n, left, func(v any) bool { return v != nil }, func(term) term { return right })
		t.typ = commonType(left.typ, right.typ)
		return t.withBinaryShape(op, n, left, right)
	case "==", "!=":
		return c.equality(n, left, right)
	case "<", "<=", ">", ">=":
		expectBoth(aNumber, aString, anEntity)
		c.checkSameClass(n, left, right)
		compare := func(args ...any) (any, error) { return compareOrdered(n.Operator, args[0], args[1]) }
		return c.strict(n, boolType, compare, left, right).withBinaryShape(op, n, left, right)
	case "..":
		expectBoth(aNumber)
		return c.strict(n, listOf(IntType), c.Env.rangeOf, left, right)
	case "contains", "startsWith", "endsWith", "matches":
		expectBoth(aString)
		test := c.Env.textTest(n.Operator)
		t := c.strict(n, boolType, test, left, right).withBinaryShape(op, n, left, right)
		t.shape.apply = c.Env.forKernel(test)
		return t
	case "+":
		expectBoth(aNumber, aString, aList)
		c.checkSameClass(n, left, right)
	default:
		expectBoth(aNumber)
	}

	result := scalarResultType(n.Operator, left, right)
	if n.Operator == "+" {
		result = commonType(left.typ, right.typ)
		if classOf(result) == aString {
			result = stringType // joining the names of an enum gives a plain string
		}
	}
	compute := func(args ...any) (any, error) { return c.Env.arithmetic(n.Operator, args[0], args[1]) }
	return c.strict(n, result, compute, left, right).withBinaryShape(op, n, left, right)
}

// logic compiles && or ||, in three-valued logic. The argument decisive is the value of one side
// that decides the result alone: false for &&, and true for ||.
func (c *Compiler) logic(n *ast.BinaryNode, decisive bool) term {
	left, right := c.cond(n.Left), c.cond(n.Right)
	t := c.shortCircuit(n, left, func(v any) bool { return v == decisive }, func(left term) term {
		return c.apply(n, boolType, func(args ...any) (any, error) {
			if args[0] == nil && args[1] != decisive {
				return nil, nil
			}
			return args[1], nil
		}, left, right)
	})

	// An && needs the components that either side needs, and an || only those that both need.
	t.falseWithout = include(left.falseWithout, right.falseWithout...)
	if decisive {
		t.falseWithout = slices.DeleteFunc(slices.Clone(left.falseWithout), func(table *journal.Table) bool {
			return !slices.Contains(right.falseWithout, table)
		})
		return t.withBinaryShape(plan.Or, n, left, right)
	}
	return t.withBinaryShape(plan.And, n, left, right)
}

// conditional compiles ?: and if-else. A nil condition counts as false.
func (c *Compiler) conditional(n *ast.ConditionalNode) term {
	cond := c.cond(n.Cond)
	yes, no := c.value(n.Exp1), c.value(n.Exp2)
	return c.choose(n, operand{&cond, n.Cond}, operand{&yes, n.Exp1}, operand{&no, n.Exp2})
}

// choose returns the term that gives yes if cond is true, and otherwise no.
func (c *Compiler) choose(n ast.Node, cond, yes, no operand) term {
	test := c.apply(n, boolType, isTrue, *cond.term)
	t := term{
		node: &ast.ConditionalNode{Cond: test.node, Exp1: yes.term.node, Exp2: no.term.node},
		typ:  commonType(yes.term.typ, no.term.typ),
	}
	t.add(test, *yes.term, *no.term)
	return t.withShape(plan.If, cond, yes, no)
}

func isTrue(args ...any) (any, error) { return args[0] == true, nil }

// checkSameClass fails if the two operands are known to be of different classes.
func (c *Compiler) checkSameClass(n *ast.BinaryNode, left, right term) {
	if a, b := classOf(left.typ), classOf(right.typ); a != b && a != unknown && b != unknown {
		var advice string
		if n.Operator == "+" && (a == aString || b == aString) {
			advice = "; string(…) turns a value into text"
		} else {
			advice = c.mistakeHint(n.Left, n.Right)
		}
		c.fail(n, "%s is %s, but %s is %s%s", c.text(n.Left), a, c.text(n.Right), b, advice)
	}
}

// equality compiles == or !=.
func (c *Compiler) equality(n *ast.BinaryNode, left, right term) term {
	switch {
	case left.isNil():
		return c.nilTest(n, operand{&right, n.Right})
	case right.isNil():
		return c.nilTest(n, operand{&left, n.Left})
	}

	c.checkSameClass(n, left, right)
	checkedLeft := c.checkEnumNames(n.Left, left, right.typ)
	checkedRight := c.checkEnumNames(n.Right, right, left.typ)
	want := n.Operator == "=="
	compare := func(args ...any) (any, error) { return equal(args[0], args[1]) == want, nil }
	t := c.strict(n, boolType, compare, checkedLeft, checkedRight)
	return t.withBinaryShape(plan.Op(n.Operator), n, checkedLeft, checkedRight)
}

// nilTest compiles a comparison with the literal nil. Unlike other comparisons, it never gives nil.
func (c *Compiler) nilTest(n *ast.BinaryNode, tested operand) term {
	c.noteNilTest(*tested.term)
	isNil := c.apply(n, boolType, func(args ...any) (any, error) { return args[0] == nil, nil }, *tested.term)
	isNil = isNil.withShape(plan.IsNil, tested)
	if n.Operator == "==" {
		return isNil
	}
	notNil := c.apply(n, boolType, func(args ...any) (any, error) { return args[0] != nil, nil }, *tested.term)
	notNil.falseWithout = tested.term.nilWithout
	return notNil.withShape(plan.Not, operand{&isNil, n})
}

// checkEnumNames makes sure that t, a name or a list of names that is compared with an enum, holds
// only values of that enum. Otherwise a typo would silently match nothing. Literals are checked
// now, and any other invariant term when it is first evaluated.
func (c *Compiler) checkEnumNames(n ast.Node, t term, enum *schema.Type) term {
	enum = knownType(enum)
	if !isEnum(enum) || isEnum(knownType(t.typ)) || !t.invariant() {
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
			c.failIf(c.expr.At(name), err)
		}
	}
	if t.constant {
		return t
	}
	return c.cacheInvariant(n, c.apply(n, t.typ, check, t))
}

func isEnum(t *schema.Type) bool { return t != nil && t.Kind == schema.KindEnum }

// in compiles a test for membership of a range, a list or the keys of a map.
func (c *Compiler) in(n *ast.BinaryNode) term {
	item := c.value(n.Left)
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		c.expect(n.Left, item, aNumber)
		from, to := c.value(span.Left), c.value(span.Right)
		return c.strict(n, boolType, inRange, item, from, to).
			withShape(plan.InRange, operand{&item, n.Left}, operand{&from, span.Left}, operand{&to, span.Right})
	}

	all := c.value(n.Right)
	c.expect(n.Right, all, aList, anObject)
	if elem := ElemType(all.typ); elem != nil {
		if a, b := classOf(item.typ), classOf(elem); a != unknown && a != b {
			c.fail(n, "%s is %s, but each of %s is %s", c.text(n.Left), a, c.text(n.Right), b)
		}
		item = c.checkEnumNames(n.Left, item, elem)
	}
	all = c.checkEnumNames(n.Right, all, item.typ)
	return c.strict(n, boolType, func(args ...any) (any, error) {
		if o, ok := args[1].(*schema.Object); ok {
			return o.Index(args[0]) >= 0, nil
		}
		items, err := as[[]any](args[1], aList)
		return slices.ContainsFunc(items, func(v any) bool { return equal(v, args[0]) }), err
	}, item, all).withBinaryShape(plan.In, n, item, all)
}

// integerBounds converts both ends of a range to integers.
func integerBounds(from, to any) (lo, hi int64, err error) {
	if lo, err = Integer(from); err == nil {
		hi, err = Integer(to)
	}
	return lo, hi, err
}

// inRange is `v in lo..hi`, without building the list. It holds only for whole numbers.
func inRange(args ...any) (any, error) {
	lo, hi, err := integerBounds(args[1], args[2])
	n, notWhole := Integer(args[0])
	return notWhole == nil && lo <= n && n <= hi, err
}

// rangeOf builds the list for a..b, which includes both ends.
func (env *Env) rangeOf(args ...any) (any, error) {
	lo, hi, err := integerBounds(args[0], args[1])
	if err != nil || hi < lo {
		return []any{}, err
	}
	if uint64(hi-lo) >= maxRange {
		return nil, fmt.Errorf("a range holds at most %d numbers", maxRange)
	}
	if err := env.meter().Borrow(int(hi-lo+1) * value.PartBytes); err != nil {
		return nil, err
	}
	items := make([]any, hi-lo+1)
	for i := range items {
		items[i] = lo + int64(i)
	}
	return items, nil
}

// interruptible is a reader of text that fails once its context ends, which stops a slow regexp
// match.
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

// textTest returns the function for contains, startsWith, endsWith or matches.
func (env *Env) textTest(operator string) nativeFunc {
	var pattern *regexp.Regexp // the last pattern compiled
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
			if err := env.meter().Borrow(regexpBytes(part)); err != nil {
				return nil, err
			}
			if pattern, err = regexp.Compile(part); err != nil {
				return nil, err
			}
		}
		const short = 256 // a text and a pattern of up to this many bytes are matched without checking the context
		if len(text) <= short && len(part) <= short {
			return pattern.MatchString(text), nil
		}
		return pattern.MatchReader(interruptible{strings.NewReader(text), env.Ctx}), context.Cause(env.Ctx)
	}
}
