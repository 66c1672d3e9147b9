package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// IsVectorType reports whether t is a struct or a fixed array whose members are all numbers.
func IsVectorType(t *schema.Type) bool {
	if t == nil {
		return false
	}
	isNumber := func(t *schema.Type) bool { return classOf(t) == aNumber && !t.Nilable() }
	switch t = t.Required(); t.Kind {
	case schema.KindArray:
		return t.Len > 0 && isNumber(t.Elem)
	case schema.KindStruct:
		return len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return !isNumber(f.Type) })
	}
	return false
}

// Vector arithmetic on a list or a map gives one of these types. They mark the result as a vector,
// which + and += must add, and not join or merge.
var (
	computedListType = listOf(numberType)
	computedMapType  = &schema.Type{Kind: schema.KindMap, Key: anyType, Elem: anyType}
)

// isComputedVector reports whether t is the type of a result of arithmetic on a list, map or fixed array.
func isComputedVector(t *schema.Type) bool {
	return t == computedListType || t == computedMapType || (t != nil && t.Kind == schema.KindArray && t.Elem == numberType)
}

func isTypedOrComputedVector(t *schema.Type) bool { return IsVectorType(t) || isComputedVector(t) }

// holdsVectors reports whether t is a vector type, or a list or map that may hold only numbers.
func holdsVectors(t *schema.Type) bool {
	if t == nil || t.Required().Elem == nil {
		return IsVectorType(t)
	}
	elem := classOf(t.Required().Elem)
	return elem == aNumber || elem == unknown
}

// mayBeVector reports whether t is of an unknown type that may turn out to be a vector.
func (t term) mayBeVector() bool {
	return classOf(t.typ) == unknown && !t.constant && t.shape.name != "min" && t.shape.name != "max"
}

// vectorShape returns the zero vector of a vector type.
func vectorShape(t *schema.Type) vector {
	v, _ := asVector(computedType(t).Zero())
	return v
}

// computedType returns the type of a result that has the same shape as a number or vector of type t.
func computedType(t *schema.Type) *schema.Type {
	switch {
	case classOf(t) == aNumber:
		return numberType
	case !IsVectorType(t) && classOf(t) == aList:
		return computedListType
	case !IsVectorType(t) && classOf(t) == anObject:
		return computedMapType
	case !IsVectorType(t):
		return knownType(t)
	case t.Required().Kind == schema.KindArray:
		return &schema.Type{Kind: schema.KindArray, Len: t.Required().Len, Elem: numberType}
	}
	out := &schema.Type{Kind: schema.KindStruct}
	for _, f := range t.Required().Fields {
		out.Fields = append(out.Fields, schema.Field{Name: f.Name, Type: numberType})
	}
	return out
}

// commonVectorType returns the type of two vectors that have exactly the same shape, or nil.
func commonVectorType(a, b *schema.Type) *schema.Type {
	if !IsVectorType(a) || !IsVectorType(b) {
		return nil
	}
	x, y := vectorShape(a), vectorShape(b)
	if len(x.items) != len(y.items) || !slices.Equal(x.keys, y.keys) {
		return nil
	}
	return computedType(a)
}

// expectVector fails if t cannot be a vector.
func (c *Compiler) expectVector(n ast.Node, t term) {
	if class := classOf(t.typ); class != unknown && !holdsVectors(t.typ) {
		if class == anEntity {
			c.fail(n, "want a vector, but %s is an entity; name its component, as in %[1]s.position", c.text(n))
		}
		c.fail(n, "want %s, but %s is %s", aVector, c.text(n), describeNonVector(t.typ))
	}
}

func describeNonVector(t *schema.Type) string {
	if class := classOf(t); class != aList && class != anObject {
		return string(class)
	}
	return t.String()
}

// checkSameShape fails if two terms are known to be vectors of different shapes.
func (c *Compiler) checkSameShape(n ast.Node, left, right term) {
	if IsVectorType(left.typ) && IsVectorType(right.typ) {
		_, err := vectorShape(left.typ).align(vectorShape(right.typ))
		c.failIf(c.expr.Extent(n), err)
	}
}

// checkVectorArguments checks the vectors among the arguments of a function.
func (c *Compiler) checkVectorArguments(n ast.Node, args []ast.Node, vectors []term) {
	for i, t := range vectors {
		c.expectVector(args[i], t)
		c.checkSameShape(n, vectors[0], t)
	}
}

// vectorOperator compiles + - * or / if an operand is a vector, and reports whether it did.
func (c *Compiler) vectorOperator(n *ast.BinaryNode, left, right term) (term, bool) {
	if !appliesToVectors(n.Operator, left, right) {
		return term{}, false
	}

	var result *schema.Type
	switch {
	case n.Operator == "+" || n.Operator == "-":
		c.checkVectorArguments(n, []ast.Node{n.Left, n.Right}, []term{left, right})
		result = pairType(left.typ, right.typ)
	case n.Operator == "*" && !holdsVectors(left.typ):
		c.expect(n.Left, left, aNumber)
		result = computedType(right.typ)
	default:
		c.expect(n.Right, right, aNumber)
		result = computedType(left.typ)
	}
	compute := func(args ...any) (any, error) { return vectorArithmetic(n.Operator, args[0], args[1]) }
	return c.strict(n, result, compute, left, right).withBinaryShape(plan.Op(n.Operator), n, left, right), true
}

// pairType returns the type of a result that has the shape which [vectorPair] gives two vectors.
func pairType(left, right *schema.Type) *schema.Type {
	if classOf(left) == aList && (classOf(right) != aList || IsVectorType(right)) {
		return computedType(right)
	}
	return computedType(left)
}

// appliesToVectors reports whether an operator does arithmetic on a vector. Between two lists, +
// joins them, unless both are fixed arrays of one length, or one is a result of vector arithmetic.
func appliesToVectors(operator string, left, right term) bool {
	switch operator {
	case "-", "*":
		return holdsVectors(left.typ) || holdsVectors(right.typ)
	case "/":
		return holdsVectors(left.typ)
	case "+":
		isStruct := func(t term) bool { return classOf(t.typ) == anObject && holdsVectors(t.typ) }
		if isStruct(left) || isStruct(right) {
			return true
		}
		if IsVectorType(left.typ) && IsVectorType(right.typ) {
			return left.typ.Required().Len == right.typ.Required().Len
		}
		hasComputed := isComputedVector(left.typ) || isComputedVector(right.typ)
		return hasComputed && holdsVectors(left.typ) && holdsVectors(right.typ)
	}
	return false
}

// scalarResultType returns the type of - * / % or ** for operands that are not known to be vectors.
// It is unknown if they may turn out to be.
func scalarResultType(operator string, left, right term) *schema.Type {
	switch {
	case operator == "-" && left.mayBeVector() && right.mayBeVector(),
		operator == "*" && (left.mayBeVector() || right.mayBeVector()),
		operator == "/" && left.mayBeVector():
		return nil
	}
	return numberType
}

// interpolatedType returns the type of lerp's result. A list takes its shape from the other vector.
func interpolatedType(first *schema.Type) *schema.Type {
	if classOf(first) == aList && !IsVectorType(first) {
		return nil
	}
	return computedType(first)
}
