package sqldb

import (
	"math"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// Only what SQL works out exactly as the VM does is translated, and none of
// that can fail. Arithmetic is not: the databases differ from it, and from each
// other, in overflow, division by zero and NaN.

// maxList is the longest list that is translated.
const maxList = 1000

// term is an SQL expression. NULL is nil.
type term struct {
	text     string
	args     []any
	kind     kind
	nilable  bool
	constant bool
	narrow   bool // it is an integer that a float holds exactly
}

// combine joins texts and terms into a condition.
func combine(parts ...any) *term {
	out := &term{kind: boolKind}
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			out.text += part
		case *term:
			if part == nil {
				return nil
			}
			out.text, out.args, out.nilable = out.text+part.text, append(out.args, part.args...), out.nilable || part.nilable
		}
	}
	return out
}

// condition returns n as a bool, or nil if it has no translation.
func (q *search) condition(n *plan.Node) *term {
	if t := q.value(n); t != nil && t.kind == boolKind {
		return t
	}
	return nil
}

// value returns n, or nil if it has no translation. A constant other than a bool has none by itself.
func (q *search) value(n *plan.Node) *term {
	switch n.Op {
	case plan.Const:
		if v, err := n.Eval(0); err == nil && v == true {
			return combine("(1 = 1)")
		} else if err == nil && v == false {
			return combine("(1 = 0)")
		}
	case plan.Self:
		return &term{text: "t0.entity", kind: entityKind}
	case plan.Column:
		if t := q.column(n); t != nil && t.kind != jsonKind {
			return t
		}
	case plan.Has:
		if alias, _ := q.join(n.Component); alias != "" {
			return combine(alias + ".entity IS NOT NULL").grouped()
		}
	case plan.IsNil:
		return q.isNil(n.Args[0])
	case plan.Not:
		return combine("NOT ", q.condition(n.Args[0])).grouped()
	case plan.And:
		return combine(q.condition(n.Args[0]), " AND ", q.condition(n.Args[1])).grouped()
	case plan.Or:
		return combine(q.condition(n.Args[0]), " OR ", q.condition(n.Args[1])).grouped()
	case plan.Coalesce:
		if a, b := q.pair(n.Args[0], n.Args[1]); a != nil && a.kind == b.kind {
			t := combine("coalesce(", a, ", ", b, ")")
			t.kind, t.nilable = a.kind, b.nilable
			return t
		}
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		return q.comparison(n.Op, n.Args[0], n.Args[1]).grouped()
	case plan.In:
		return q.in(n.Args[0], n.Args[1]).grouped()
	case plan.InRange:
		x, from := q.pair(n.Args[0], n.Args[1])
		if _, to := q.pair(n.Args[0], n.Args[2]); x != nil && x.kind == intKind && to != nil && from.constant && to.constant {
			return combine(x, " BETWEEN ", from, " AND ", to).grouped()
		}
	}
	return nil
}

func (t *term) grouped() *term { return combine("(", t, ")") }

func (q *search) column(n *plan.Node) *term {
	alias, t := q.join(n.Component)
	if t == nil {
		return nil
	}
	f := t.field(n.Path)
	if f == nil {
		return nil
	}
	return &term{
		text: alias + "." + quote(f.name), kind: f.kind,
		nilable: f.typ.Nilable() || !q.requires(t), narrow: f.kind == intKind && f.typ.Required().Bits <= 32,
	}
}

func (q *search) isNil(n *plan.Node) *term {
	x := q.value(n)
	if n.Op == plan.Column {
		x = q.column(n)
	}
	x = combine(x, " IS NULL").grouped()
	if x != nil {
		x.nilable = false
	}
	return x
}

// pair returns two values, either of which may be a constant of the other's kind. It returns both or neither.
func (q *search) pair(left, right *plan.Node) (a, b *term) {
	if left.Op == plan.Const && right.Op != plan.Const {
		b, a = q.pair(right, left)
		return a, b
	}
	a = q.value(left)
	if a != nil && right.Op != plan.Const {
		b = q.value(right)
	} else if v, err := constant(right); a != nil && err == nil {
		b = q.bind(v, a.kind)
	}
	if b == nil {
		return nil, nil
	}
	return a, b
}

func constant(n *plan.Node) (any, error) {
	if n.Op != plan.Const {
		return nil, errNotConstant
	}
	return n.Eval(0)
}

// bind returns a parameter for v, or nil if a column of that kind cannot hold exactly v.
func (q *search) bind(v any, as kind) *term {
	const exact = 1 << 53
	fits := false
	switch x := v.(type) {
	case bool:
		fits = as == boolKind
	case string:
		fits = as == textKind
	case schema.Entity:
		fits = as == entityKind && x&^backend.Rewound < backend.Unissued
	case uint64:
		fits = as == uintKind
	case int64:
		if as == floatKind && -exact <= x && x <= exact {
			v, fits = float64(x), true
		} else {
			fits = as == intKind || as == uintKind
		}
	case float64:
		if as != floatKind && x == math.Trunc(x) && math.Abs(x) <= exact {
			return q.bind(int64(x), as)
		}
		fits = as == floatKind && !math.IsNaN(x)
	}
	if !fits {
		return nil
	}
	return &term{text: "?", args: []any{q.s.encode(&field{kind: as}, v)}, kind: as, constant: true}
}

var mirrored = map[plan.Op]plan.Op{plan.Lt: plan.Gt, plan.Le: plan.Ge, plan.Gt: plan.Lt, plan.Ge: plan.Le, plan.Eq: plan.Eq, plan.Ne: plan.Ne}

func (q *search) comparison(op plan.Op, left, right *plan.Node) *term {
	if left.Op == plan.Const {
		op, left, right = mirrored[op], right, left
	}
	a, b := q.pair(left, right)
	if a == nil || (a.kind != b.kind && !comparesExactly(a, b) && !comparesExactly(b, a)) {
		return nil
	}
	if op != plan.Eq && op != plan.Ne && (a.kind == boolKind || !q.ordered(a)) {
		return nil
	}
	// Both databases put NaN above every number, and equal to itself. For the VM only != holds of it.
	greater, other := a, b
	if op == plan.Lt || op == plan.Le {
		greater, other = b, a
	}
	if greater.kind != floatKind || greater.constant || ((op == plan.Eq || op == plan.Ne) && (b.constant || b.kind != floatKind)) {
		return combine(a, " "+operator(op)+" ", b)
	}
	isNumber := combine(greater, " <> 'NaN'")
	if other.nilable {
		isNumber = combine(isNumber, " OR ", other, " IS NULL").grouped()
	}
	if op == plan.Ne {
		return combine("NOT (", a, " = ", b, " AND ", isNumber, ")")
	}
	return combine(a, " "+operator(op)+" ", b, " AND ", isNumber)
}

func comparesExactly(a, b *term) bool {
	return a.kind == intKind && (b.kind == uintKind || (b.kind == floatKind && a.narrow))
}

func operator(op plan.Op) string {
	switch op {
	case plan.Eq:
		return "="
	case plan.Ne:
		return "<>"
	}
	return string(op)
}

// ordered reports whether SQL sorts the values of t as the VM does.
func (q *search) ordered(t *term) bool {
	return t.kind != entityKind && (t.kind != textKind || !q.s.cleanText)
}

func (q *search) in(item, list *plan.Node) *term {
	v, err := constant(list)
	items, _ := v.([]any)
	x := q.value(item)
	if err != nil || x == nil || len(items) == 0 || len(items) > maxList {
		return nil
	}
	t := combine(x, " IN (", repeat("?", len(items)), ")")
	for _, v := range items {
		bound := q.bind(v, x.kind)
		if bound == nil {
			return nil
		}
		t.args = append(t.args, bound.args...)
	}
	return t
}

// order returns the ORDER BY list, or nil.
func (q *search) order(keys []plan.Key) *term {
	var parts []any
	for _, key := range keys {
		t := q.value(key.Node)
		if t == nil || key.Op == plan.Const || (key.Op != plan.Self && !q.ordered(t)) {
			return nil
		}
		parts = append(parts, t)
		if key.Descending {
			parts = append(parts, " DESC")
		}
		if t.nilable {
			parts = append(parts, " NULLS LAST")
		}
		parts = append(parts, ", ")
	}
	return combine(append(parts, "t0.entity")...)
}

// mayFail is [plan.Node.MayFail], with the constants tried.
func mayFail(n *plan.Node) bool { return n.MayFail() || badConstant(n) }

func badConstant(n *plan.Node) bool {
	if n.Op == plan.Const {
		_, err := n.Eval(0)
		return err != nil
	}
	return slices.ContainsFunc(n.Args, badConstant)
}

func alias(i int) string { return "t" + strconv.Itoa(i) }
