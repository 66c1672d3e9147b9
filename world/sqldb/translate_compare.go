package sqldb

import "github.com/ecsctl/ecsctl/internal/store/plan"

// mirroredOps gives the comparison that has the same result when the operands are swapped.
var mirroredOps = map[plan.Op]plan.Op{
	plan.Eq: plan.Eq,
	plan.Ne: plan.Ne,
	plan.Lt: plan.Gt,
	plan.Le: plan.Ge,
	plan.Gt: plan.Lt,
	plan.Ge: plan.Le,
}

func (q *search) translateComparison(op plan.Op, left, right *plan.Node) *sqlExpr {
	if left.Op == plan.Const {
		op = mirroredOps[op]
		left, right = right, left
	}
	a, b := q.translateOperands(left, right)
	if a == nil || !comparesExactly(a, b) {
		return nil
	}
	if !isEquality(op) && (a.kind == boolKind || !q.sortsLikeVM(a)) {
		return nil
	}

	comparison := concat(a, " "+sqlOperator(op)+" ", b)
	guard := nanGuard(op, a, b)
	switch {
	case guard == nil:
		return comparison
	case op == plan.Ne:
		return concat("NOT (", a, " = ", b, " AND ", guard, ")")
	}
	return concat(comparison, " AND ", guard)
}

// nanGuard returns a condition that excludes NaN from a comparison, or nil if none is needed.
// Both databases treat NaN as equal to itself and greater than every number. In the VM, every
// comparison with NaN is false except !=.
func nanGuard(op plan.Op, a, b *sqlExpr) *sqlExpr {
	// SQL goes wrong only when NaN is on the side that should be the greater.
	greater, other := a, b
	if op == plan.Lt || op == plan.Le {
		greater, other = b, a
	}
	if !mayBeNaN(greater) {
		return nil
	}
	if isEquality(op) && !mayBeNaN(other) {
		return nil
	}
	guard := concat(greater, " <> 'NaN'")
	if other.nullable {
		// A comparison with NULL must stay NULL, and not become false.
		guard = concat(guard, " OR ", other, " IS NULL").parenthesized()
	}
	return guard
}

// mayBeNaN relies on [search.bind], which never makes a parameter of NaN.
func mayBeNaN(x *sqlExpr) bool { return x.kind == floatKind && !x.constant }

func isEquality(op plan.Op) bool { return op == plan.Eq || op == plan.Ne }

// comparesExactly reports whether SQL can compare a and b without rounding either.
func comparesExactly(a, b *sqlExpr) bool {
	return a.kind == b.kind || convertsExactly(a, b.kind) || convertsExactly(b, a.kind)
}

// convertsExactly reports whether x is an integer that keeps its value when SQL compares it with
// a number of another kind.
func convertsExactly(x *sqlExpr, to columnKind) bool {
	if x.kind != intKind {
		return false
	}
	return to == uintKind || (to == floatKind && x.fitsFloat)
}

func sqlOperator(op plan.Op) string {
	switch op {
	case plan.Eq:
		return "="
	case plan.Ne:
		return "<>"
	}
	return string(op)
}

// sortsLikeVM reports whether SQL sorts the values of x in the same order as the VM.
func (q *search) sortsLikeVM(x *sqlExpr) bool {
	switch x.kind {
	case entityKind:
		return false
	case textKind:
		return !q.store.strictText
	}
	return true
}

// translateOrder translates sort keys to an ORDER BY list that breaks ties by entity.
func (q *search) translateOrder(keys []plan.Key) *sqlExpr {
	var parts []any
	for _, key := range keys {
		x := q.translate(key.Node)
		if x == nil || key.Op == plan.Const {
			return nil
		}
		if key.Op != plan.Self && !q.sortsLikeVM(x) {
			return nil
		}
		parts = append(parts, x)
		if key.Descending {
			parts = append(parts, " DESC")
		}
		if x.nullable {
			parts = append(parts, " NULLS LAST")
		}
		parts = append(parts, ", ")
	}
	parts = append(parts, "t0.entity")
	return concat(parts...)
}
