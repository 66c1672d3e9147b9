package query

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// This file decides what += and its kin do to a vector. With another vector, they go field by field.
// With a map or a list, they keep the meaning that they have on any other struct or list.

// IsVectorArithmetic reports whether a computes field by field on a place, given the value of its
// right side. Otherwise it merges, appends or removes.
func (a *Assignment) IsVectorArithmetic(at Place, operand any) bool {
	switch {
	case a.Operator == "" || !IsVectorType(at.Type):
		return false
	case a.Operator == "*" || a.Operator == "/" || a.Value.term.givesVector():
		return true
	}

	switch classOfValue(operand) {
	case anObject:
		return a.Operator == "-"
	case aList:
		// A fixed array in the world cannot change its length, but a copy of it in a variable can.
		resizable := at.Table == nil && classOf(at.Type) == aList
		return isVector(operand) && !resizable
	}
	return true
}

// MergesIntoVector reports whether a is sure to merge a map into a vector, where its author may
// expect a sum.
func (a *Assignment) MergesIntoVector() bool {
	return IsVectorType(a.Path.Type) && classOf(a.Value.Type) == anObject && a.mayMerge()
}

// mayMerge reports whether a is a += whose right side may be a map.
func (a *Assignment) mayMerge() bool {
	return a.Operator == "+" && classOf(a.Value.Type) != aList && !a.Value.term.givesVector()
}

// givesVector reports whether a struct, map or list that t gives is meant as a vector. That is so
// if t has a vector's type, or is the result of arithmetic.
func (t *term) givesVector() bool {
	if isTypedOrComputedVector(t.typ) {
		return true
	}
	switch t.shape.op {
	case plan.Sub, plan.Mul, plan.Div, plan.Neg:
		return true
	case plan.Add:
		return classOf(t.typ) != aList // Between lists, + joins.
	case plan.Call:
		return t.shape.name == "normalize" || t.shape.name == "lerp"
	case plan.If, plan.Coalesce:
		return slices.ContainsFunc(t.shape.args, func(arg operand) bool { return arg.term.givesVector() })
	}
	return false
}

// acceptsVector returns an error if v can never be the right side of += or -= on the vector at p.
func (p *Path) acceptsVector(v *Program) error {
	if class := classOf(v.Type); class != unknown && class != anObject && class != aList {
		return v.Errorf("want a vector for %s, but %s is %s", p.Text(), v.Text(), class)
	}
	if !IsVectorType(v.Type) {
		return nil
	}
	_, err := vectorShape(p.Type).align(vectorShape(v.Type))
	return v.Wrap(err)
}

// Accumulate applies the operator of a to old, which is the value in a place, and to operand.
func (a *Assignment) Accumulate(at Place, old, operand any) (any, error) {
	if a.IsVectorArithmetic(at, operand) {
		return vectorArithmetic(a.Operator, old, operand)
	}
	return at.accumulate(a.Operator, old, operand)
}

// ResultType returns the type that a variable has after a has assigned to it, or nil if only its
// new value can tell.
func (a *Assignment) ResultType(at Place, operand any) *schema.Type {
	switch {
	case a.Operator == "":
		return a.Value.Type
	case a.IsVectorArithmetic(at, operand):
		return at.Type
	}
	return nil
}
