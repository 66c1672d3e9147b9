package sqldb

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// An expression is translated only if SQL evaluates it exactly as the VM does, and cannot fail.
// Arithmetic is never translated, because the databases differ from the VM and from each other in
// overflow, division by zero and NaN. Each translate method returns nil if there is no translation.

const (
	// maxListItems is the length of the longest list that is translated to IN.
	maxListItems = 1000
	// maxExactInt bounds the range in which a float64 holds every integer exactly.
	maxExactInt = 1 << 53
)

// translateCondition translates an expression that must be a bool.
func (q *search) translateCondition(n *plan.Node) *sqlExpr {
	if x := q.translate(n); x != nil && x.kind == boolKind {
		return x
	}
	return nil
}

// translate translates an expression. A constant other than a bool has no translation on its own,
// because its SQL type depends on the other operand: see [search.translateOperands].
func (q *search) translate(n *plan.Node) *sqlExpr {
	switch n.Op {
	case plan.Const:
		return translateBoolConstant(n)
	case plan.Self:
		return &sqlExpr{text: "t0.entity", kind: entityKind}
	case plan.Column:
		if x := q.translateColumn(n); x != nil && x.kind != jsonKind {
			return x
		}
	case plan.Has:
		if t, alias := q.joinComponent(n.Component); t != nil {
			return concat(alias + ".entity IS NOT NULL").parenthesized()
		}
	case plan.IsNil:
		return q.translateIsNil(n.Args[0])
	case plan.Not:
		return concat("NOT ", q.translateCondition(n.Args[0])).parenthesized()
	case plan.And:
		return concat(q.translateCondition(n.Args[0]), " AND ", q.translateCondition(n.Args[1])).parenthesized()
	case plan.Or:
		return concat(q.translateCondition(n.Args[0]), " OR ", q.translateCondition(n.Args[1])).parenthesized()
	case plan.Coalesce:
		return q.translateCoalesce(n.Args[0], n.Args[1])
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		return q.translateComparison(n.Op, n.Args[0], n.Args[1]).parenthesized()
	case plan.In:
		return q.translateIn(n.Args[0], n.Args[1]).parenthesized()
	case plan.InRange:
		return q.translateInRange(n.Args[0], n.Args[1], n.Args[2]).parenthesized()
	}
	return nil
}

func translateBoolConstant(n *plan.Node) *sqlExpr {
	v, _ := constantValue(n)
	switch v {
	case true:
		return concat("(1 = 1)")
	case false:
		return concat("(1 = 0)")
	}
	return nil
}

// translateColumn translates a reference to a field, even one that is stored as JSON.
func (q *search) translateColumn(n *plan.Node) *sqlExpr {
	t, alias := q.joinComponent(n.Component)
	if t == nil {
		return nil
	}
	col := t.columnAt(n.Path)
	if col == nil {
		return nil
	}
	return &sqlExpr{
		text:      alias + "." + quote(col.name),
		kind:      col.kind,
		nullable:  col.typ.Nilable() || !q.requires(t),
		fitsFloat: col.kind == intKind && col.typ.Required().Bits <= 32,
	}
}

func (q *search) translateIsNil(operand *plan.Node) *sqlExpr {
	var x *sqlExpr
	if operand.Op == plan.Column {
		x = q.translateColumn(operand) // A JSON column can be tested for NULL too.
	} else {
		x = q.translate(operand)
	}
	if x == nil {
		return nil
	}
	test := concat(x, " IS NULL").parenthesized()
	test.nullable = false
	return test
}

func (q *search) translateCoalesce(left, right *plan.Node) *sqlExpr {
	value, fallback := q.translateOperands(left, right)
	if value == nil || value.kind != fallback.kind {
		return nil
	}
	x := concat("coalesce(", value, ", ", fallback, ")")
	x.kind = value.kind
	x.nullable = fallback.nullable
	return x
}

// translateIn translates a test for membership in a constant list.
func (q *search) translateIn(item, list *plan.Node) *sqlExpr {
	constant, _ := constantValue(list)
	values, _ := constant.([]any)
	x := q.translate(item)
	if x == nil || len(values) == 0 || len(values) > maxListItems {
		return nil
	}
	test := concat(x, " IN (", repeatList("?", len(values)), ")")
	for _, v := range values {
		param := q.bind(v, x.kind)
		if param == nil {
			return nil
		}
		test.args = append(test.args, param.args...)
	}
	return test
}

// translateInRange translates a test that an integer lies between two constants.
func (q *search) translateInRange(item, from, to *plan.Node) *sqlExpr {
	x, low := q.translateOperands(item, from)
	_, high := q.translateOperands(item, to)
	if x == nil || high == nil || x.kind != intKind || !low.constant || !high.constant {
		return nil
	}
	return concat(x, " BETWEEN ", low, " AND ", high)
}

// translateOperands translates the operands of a binary operator. A constant operand becomes a
// parameter of the other operand's kind. If either has no translation, both results are nil.
func (q *search) translateOperands(left, right *plan.Node) (a, b *sqlExpr) {
	if left.Op == plan.Const && right.Op != plan.Const {
		b, a = q.translateOperands(right, left)
		return a, b
	}
	a = q.translate(left)
	if a == nil {
		return nil, nil
	}
	if right.Op != plan.Const {
		b = q.translate(right)
	} else if v, ok := constantValue(right); ok {
		b = q.bind(v, a.kind)
	}
	if b == nil {
		return nil, nil
	}
	return a, b
}

// constantValue returns the value of n. ok is false if n is not a constant, or fails to evaluate.
func constantValue(n *plan.Node) (v any, ok bool) {
	if n.Op != plan.Const {
		return nil, false
	}
	v, err := n.Eval(0)
	if err != nil {
		return nil, false
	}
	return v, true
}

// bind returns v as a parameter, or nil if a column of the given kind cannot hold v exactly.
func (q *search) bind(v any, kind columnKind) *sqlExpr {
	fits := false
	switch x := v.(type) {
	case bool:
		fits = kind == boolKind
	case string:
		fits = kind == textKind
	case schema.Entity:
		fits = kind == entityKind && isIssued(x)
	case uint64:
		fits = kind == uintKind
	case int64:
		if kind == floatKind && -maxExactInt <= x && x <= maxExactInt {
			return q.bind(float64(x), kind)
		}
		fits = kind == intKind || kind == uintKind
	case float64:
		if kind != floatKind && x == math.Trunc(x) && math.Abs(x) <= maxExactInt {
			return q.bind(int64(x), kind)
		}
		fits = kind == floatKind && !math.IsNaN(x)
	}
	if !fits {
		return nil
	}
	arg := q.store.encode(&sqlColumn{kind: kind}, v)
	return &sqlExpr{text: "?", args: []any{arg}, kind: kind, constant: true}
}
