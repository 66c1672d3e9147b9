package query

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// Kernels and databases work on scalars. This file rewrites the plan of a vector expression as one
// scalar plan for each field, which gives exactly the numbers that the VM would.

// isStructVector reports whether t is a vector type that has named fields.
func isStructVector(t *schema.Type) bool {
	return IsVectorType(t) && t.Required().Kind == schema.KindStruct
}

// fieldPlan returns the plan of field i of the vector n, where shape gives the order of the fields.
func fieldPlan(n *plan.Node, shape vector, i int) *plan.Node {
	field := &plan.Node{Op: plan.Opaque, Type: numberType, Text: n.Text, Random: n.Random, Eval: fieldEval(n, shape, i)}
	switch {
	case n.Op == plan.Const:
		field.Op = plan.Const
	case !isStructVector(n.Type) || !hasShape(n.Type, shape):
	case n.Op == plan.Column:
		fields := n.Type.Required().Fields
		at := slices.IndexFunc(fields, func(f schema.Field) bool { return sameField(f.Name, shape.keys[i]) })
		field.Op = plan.Column
		field.Component = n.Component
		field.Path = append(slices.Clip(n.Path), at)
		field.Type = fields[at].Type
	case n.Op == plan.Call && n.Name == "normalize":
		lowerNormalize(field, n, shape, i)
	case slices.Contains(fieldByFieldOps, n.Op):
		field.Op = n.Op
		for at, arg := range n.Args {
			if !isScalarOperand(n, at) {
				arg = fieldPlan(arg, shape, i)
			}
			field.Args = append(field.Args, arg)
		}
	}
	return field
}

// fieldEval returns a function that evaluates the vector n on the VM, and picks one of its fields.
func fieldEval(n *plan.Node, shape vector, i int) func(schema.Entity) (any, error) {
	inOrder := isStructVector(n.Type) && slices.Equal(vectorShape(n.Type).keys, shape.keys)
	return func(e schema.Entity) (any, error) {
		whole, err := n.Eval(e)
		if whole == nil || err != nil {
			return nil, err
		}
		if o, ok := whole.(*schema.Object); ok && inOrder {
			return o.Values[i], nil
		}
		v, err := toVector(whole)
		if err == nil {
			v, err = shape.align(v)
		}
		if err != nil {
			return nil, err
		}
		return v.items[i], nil
	}
}

// lowerNormalize makes field the plan of field i of a call of normalize, if the length of the
// call's argument has a scalar plan.
func lowerNormalize(field, call *plan.Node, shape vector, i int) {
	length := lowerVectorCall(scalarNode(call, plan.Call, "length", call.Args[0]))
	if length.Name == "length" {
		return
	}
	zero := scalarNode(call, plan.Const, "")
	zero.Eval = func(schema.Entity) (any, error) { return 0.0, nil }
	isZero := scalarNode(call, plan.Eq, "", length, zero)
	isZero.Type = boolType
	field.Op = plan.If
	field.Args = []*plan.Node{isZero, zero, scalarNode(call, plan.Div, "", floatField(call.Args[0], shape, i), length)}
}

// fieldByFieldOps lists the operations that apply to each field of a vector separately.
var fieldByFieldOps = []plan.Op{plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Neg, plan.Coalesce, plan.If}

// isScalarOperand reports whether an argument of a vector operation is a factor or a condition.
func isScalarOperand(n *plan.Node, index int) bool {
	switch n.Op {
	case plan.Mul, plan.Div:
		return !holdsVectors(n.Args[index].Type)
	case plan.If:
		return index == 0
	}
	return false
}

func hasShape(t *schema.Type, shape vector) bool {
	_, err := shape.align(vectorShape(t))
	return err == nil
}

// scalarNode returns an operation that only kernels and databases can evaluate.
func scalarNode(source *plan.Node, op plan.Op, name string, args ...*plan.Node) *plan.Node {
	return &plan.Node{Op: op, Name: name, Args: args, Type: numberType, Text: source.Text, Eval: declineEval}
}

// lowerVectorCall rewrites a call of length, distance or dot as arithmetic on the vectors' fields.
// It returns any other node as it is.
func lowerVectorCall(call *plan.Node) *plan.Node {
	if call.Op != plan.Call || call.Random || !slices.Contains([]string{"length", "distance", "dot"}, call.Name) {
		return call
	}
	typed := slices.IndexFunc(call.Args, func(arg *plan.Node) bool { return isStructVector(arg.Type) })
	if typed < 0 {
		return call
	}
	shape := vectorShape(call.Args[typed].Type)
	// The VM adds in the order of the first argument's fields, which affects a sum of three or more.
	if typed > 0 && classOf(call.Args[0].Type) != aList && len(shape.items) > 2 {
		return call
	}

	var sum *plan.Node
	for i := range shape.items {
		a := floatField(call.Args[0], shape, i)
		b := floatField(call.Args[len(call.Args)-1], shape, i)
		if call.Name == "distance" {
			a = scalarNode(call, plan.Sub, "", a, b)
			b = a
		}
		product := scalarNode(call, plan.Mul, "", a, b)
		if i == 0 {
			sum = product
		} else {
			sum = scalarNode(call, plan.Add, "", sum, product)
		}
	}
	for n := range sum.All {
		if n.Op == plan.Opaque {
			return call // The VM would compute the same vector several times.
		}
	}

	if call.Name != "dot" {
		sum = scalarNode(call, plan.Call, "sqrt", sum)
	}
	sum.Eval = call.Eval
	return sum
}

// floatField is like fieldPlan, but converts an integer to a float.
func floatField(n *plan.Node, shape vector, i int) *plan.Node {
	field := fieldPlan(n, shape, i)
	switch {
	case field.Op == plan.Column && field.Type.Kind == schema.KindFloat:
		return field
	case field.Op == plan.Const:
		eval := field.Eval
		field.Eval = func(e schema.Entity) (any, error) {
			v, err := eval(e)
			if v == nil || err != nil {
				return nil, err
			}
			return Float(v)
		}
		return field
	}
	return scalarNode(n, plan.Call, "float", field)
}

// scalarAssignment is the plan of an assignment to one place that is not a vector.
type scalarAssignment struct {
	place, value *plan.Node
}

// scalarAssignments returns the plans of a, with one for each field if it assigns a whole vector.
func (a *Assignment) scalarAssignments() []scalarAssignment {
	place, v := a.Path.plan(), a.Value.plan()
	whole := []scalarAssignment{{place, v}}
	if place.Op != plan.Column || v.Random || !isStructVector(place.Type) || place.Component.Part(place.Path).Type.Nilable() {
		return whole
	}
	if a.mayMerge() {
		return whole
	}
	shape := vectorShape(place.Type)
	// A plain = may give only some of a struct's fields, so its value must be known to have them all.
	if a.Operator == "" && (!isStructVector(v.Type) || !hasShape(v.Type, shape)) {
		return whole
	}

	var all []scalarAssignment
	scales := a.Operator == "*" || a.Operator == "/"
	for i := range shape.items {
		field := scalarAssignment{fieldPlan(place, shape, i), v}
		if !scales {
			field.value = fieldPlan(v, shape, i)
		}
		all = append(all, field)
	}
	return all
}
