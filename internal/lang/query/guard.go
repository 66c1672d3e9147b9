package query

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// This file derives a [plan.Guard] from a breakpoint. It keeps the comparisons of fields and
// constants, and leaves out every other part of a condition, which only makes the guard match more.

// GuardOn returns the guard of "break on". The compiler has compiled the path and the condition,
// which may be nil.
func (c *Compiler) GuardOn(path, cond *syntax.Expr) plan.Guard {
	field, ok := c.guardField(path)
	if !ok {
		return c.guardOnReads(nil)
	}
	var guard plan.Guard
	for _, alternative := range splitAt(cond, "||", "or") {
		where, _ := c.comparisons(alternative, &field)
		guard = append(guard, plan.Trigger{On: plan.FieldChanged, Field: field, Where: where})
	}
	return guard
}

// GuardWhen returns the guard of "break when". The compiler has compiled the condition.
func (c *Compiler) GuardWhen(cond *syntax.Expr) plan.Guard {
	var guard plan.Guard
	for _, alternative := range splitAt(cond, "||", "or") {
		where, fields := c.comparisons(alternative, nil)
		isOwn := func(f plan.Field) bool { return f.Entity == 0 }
		isFixed := func(f plan.Field) bool { return f.Entity != 0 }
		if len(fields) == 0 || (slices.ContainsFunc(fields, isOwn) && slices.ContainsFunc(fields, isFixed)) {
			// A change to one entity may make the condition true for another.
			guard = append(guard, c.guardOnReads(slices.DeleteFunc(where, readsChangedEntity))...)
			continue
		}
		for _, field := range fields {
			guard = append(guard, plan.Trigger{On: plan.FieldChanged, Field: field, Where: where})
		}
	}
	return guard
}

// guardOnReads returns the guard that matches a change to anything that the compiler has read.
func (c *Compiler) guardOnReads(where []plan.Comparison) plan.Guard {
	guard := plan.Guard{{On: plan.SpawnOrDespawn, Where: where}}
	if c.ReadsClock {
		guard = append(guard, plan.Trigger{On: plan.TickEnded})
	}
	if c.ReadsAny {
		return append(guard, plan.Trigger{On: plan.FieldChanged, Where: where})
	}
	for _, t := range c.Reads {
		guard = append(guard, plan.Trigger{On: plan.FieldChanged, Field: plan.Field{Component: t.Name}, Where: where})
	}
	return guard
}

func readsChangedEntity(c plan.Comparison) bool {
	return slices.ContainsFunc([]plan.Operand{c.Left, c.Right}, func(o plan.Operand) bool {
		return o.Field.Component != "" && o.Field.Entity == 0
	})
}

// splitAt returns the operands of a chain of one logical operator. A nil e is one nil operand.
func splitAt(e *syntax.Expr, spellings ...string) []*syntax.Expr {
	if e == nil {
		return []*syntax.Expr{nil}
	}
	binary, ok := e.Tree.(*ast.BinaryNode)
	if !ok || !slices.Contains(spellings, binary.Operator) {
		return []*syntax.Expr{e}
	}
	return append(splitAt(e.Part(binary.Left), spellings...), splitAt(e.Part(binary.Right), spellings...)...)
}

var comparisonOps = []plan.Op{plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge}

// comparisons returns the conjuncts of cond that a guard can check. It also returns the fields that
// cond depends on, or nil if it may depend on more. The variables old and new refer to written.
func (c *Compiler) comparisons(cond *syntax.Expr, written *plan.Field) (where []plan.Comparison, fields []plan.Field) {
	if cond == nil {
		return nil, nil
	}
	isComplete := true
	for _, conjunct := range splitAt(cond, "&&", "and") {
		if field, ok := c.guardField(conjunct); ok {
			fields = append(fields, field) // It is a tag or a bool.
			continue
		}
		binary, ok := conjunct.Tree.(*ast.BinaryNode)
		if !ok || !slices.Contains(comparisonOps, plan.Op(binary.Operator)) {
			isComplete = false
			continue
		}
		left, hasLeft := c.guardOperand(conjunct.Part(binary.Left), written)
		right, hasRight := c.guardOperand(conjunct.Part(binary.Right), written)
		if !hasLeft || !hasRight {
			isComplete = false
			continue
		}
		where = append(where, plan.Comparison{Left: left, Op: plan.Op(binary.Operator), Right: right})
		for _, operand := range []plan.Operand{left, right} {
			if operand.Field.Component != "" {
				fields = append(fields, operand.Field)
			}
		}
	}
	if !isComplete {
		return where, nil
	}
	return where, fields
}

func (c *Compiler) guardOperand(e *syntax.Expr, written *plan.Field) (plan.Operand, bool) {
	if field, ok := c.guardField(e); ok {
		return plan.Operand{Field: field}, true
	}
	if name, ok := e.Tree.(*ast.IdentifierNode); ok && written != nil && (name.Value == "old" || name.Value == "new") {
		return plan.Operand{Field: *written, Old: name.Value == "old"}, true
	}

	// A constant reads nothing but the variables that the breakpoint has captured.
	alone := NewCompiler(c.Env)
	program, err := alone.Value(e, WithSelf)
	_, readsOld := alone.Vars["old"]
	_, readsNew := alone.Vars["new"]
	if err != nil || !program.term.invariant() || readsOld || readsNew || alone.readsWorld() {
		return plan.Operand{}, false
	}
	value, _ := program.Eval() // After an error the value is nil, which is no operand.
	switch value := value.(type) {
	case bool, string:
		return plan.Operand{Value: value}, true
	case int64:
		return plan.Operand{Value: float64(value)}, value > -1<<53 && value < 1<<53
	case float64:
		return plan.Operand{Value: value}, !math.IsNaN(value) && !math.IsInf(value, 0)
	}
	return plan.Operand{}, false
}

// readsWorld reports whether anything that c has compiled may change as the world runs.
func (c *Compiler) readsWorld() bool {
	return len(c.Reads)+len(c.scans)+len(c.mentioned) > 0 || c.ReadsAny || c.ReadsClock
}

// guardField returns the field that e names, if e is a plain path such as health.hp or @1.health.hp.
func (c *Compiler) guardField(e *syntax.Expr) (plan.Field, bool) {
	root, steps := splitPath(e.Tree)
	if _, isName := root.(*ast.IdentifierNode); !isName {
		return plan.Field{}, false
	}
	var names []string
	for _, step := range steps {
		name, isName := step.(*ast.StringNode)
		if !isName {
			return plan.Field{}, false
		}
		names = append(names, name.Value)
	}

	alone := NewCompiler(c.Env)
	path, err := alone.Path(e, WithSelf)
	if err != nil || len(alone.Reads) != 1 || alone.ReadsAny || (path.ReadsSelf() && !path.Own) {
		return plan.Field{}, false
	}
	c.Env.SetSelf(0)
	place, err := path.Resolve()
	// Only the component's name may be a step that is no field. More steps would have followed a reference.
	if err != nil || place.Table == nil || place.Table.Resource || len(names) > len(place.Steps)+1 {
		return plan.Field{}, false
	}
	if path.variable == "old" || path.variable == "new" || (place.Entity == 0 && !path.Own) {
		return plan.Field{}, false
	}
	field := plan.Field{Component: place.Table.Name, Entity: place.Entity}
	for _, step := range place.Steps {
		name, isName := step.(string)
		if !isName {
			return plan.Field{}, false
		}
		field.Path = append(field.Path, name)
	}
	return field, true
}
