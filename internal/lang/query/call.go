package query

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// dateFunctions are those of expr that have no use here: a world has no dates,
// and the time of day would make a run unrepeatable.
var dateFunctions = []string{"now", "date", "timezone"}

// FunctionNames returns the name of every function.
func FunctionNames() []string {
	all := slices.Concat(builtin.Names, slices.Collect(maps.Keys(functions)), []string{"has", "defined", "entities", "avg"})
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return slices.Contains(dateFunctions, name) })
}

func (c *Compiler) callee(n *ast.CallNode) string {
	id, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		c.fail(n.Callee, "values have no methods; write f(x), not x.f()")
	}
	if _, masked := c.expr.Literal(id); masked {
		return c.expr.At(id).Text()
	}
	return id.Value
}

func (c *Compiler) function(n ast.Node, name string, args []ast.Node) term {
	if t, ok := c.aggregate(n, name, args); ok {
		return t
	}
	_, isExprs := builtin.Index[name]
	f, isOurs := functions[name]
	switch {
	case name == "has":
		c.arity(n, name, args, 1, 1)
		return c.has(args[0])
	case name == "defined":
		c.arity(n, name, args, 1, 1)
		return constant(c.defined(args[0]), boolType)
	case name == "entities":
		c.arity(n, name, args, 0, 1)
		return c.overEntities(n, "entities", args)
	case isExprs && builtin.Builtins[builtin.Index[name]].Predicate && (name != "sum" || len(args) > 1):
		return c.loop(n, name, args)
	case isOurs:
	case isExprs && !slices.Contains(dateFunctions, name):
		f = function{most: many, result: bridgedTypes[name], run: bridge(builtin.Builtins[builtin.Index[name]])}
	default:
		c.check(c.expr.At(n), names.Unknown("function", name, FunctionNames()))
	}
	c.arity(n, name, args, f.least, f.most)
	terms := c.values(args)
	for i, t := range terms {
		if f.takes != "" {
			c.expect(args[i], t, f.takes)
		}
	}
	result, env, combine := f.result, c.Env, c.strict
	if f.resultOf != nil {
		result = f.resultOf(terms[0].typ)
	}
	if f.seesNil {
		combine = c.apply
	}
	c.ReadsAny = c.ReadsAny || f.readsAll
	run := func(args ...any) (any, error) { return f.run(env, args) }
	t := combine(n, result, run, terms...)
	t.varies, t.shape = t.varies || f.random, (shape{op: plan.Call, name: name})
	if !f.seesNil {
		t.shape.apply = env.direct(run)
	}
	for i := range terms {
		t.shape.args = append(t.shape.args, operand{&terms[i], args[i]})
	}
	return t
}

func (c *Compiler) arity(n ast.Node, name string, args []ast.Node, least, most int) {
	switch {
	case len(args) >= least && len(args) <= most:
	case least == most:
		c.fail(n, "%s takes %s", name, names.Count(least, "argument"))
	case len(args) < least:
		c.fail(n, "%s takes at least %s", name, names.Count(least, "argument"))
	default:
		c.fail(n, "%s takes at most %s", name, names.Count(most, "argument"))
	}
}

func (c *Compiler) has(n ast.Node) term {
	var t term
	if name, ok := n.(*ast.StringNode); ok {
		table, err := c.Env.Component(name.Value)
		c.check(c.expr.At(n), err)
		t = c.component(n, table)
	} else {
		t = c.value(n)
	}
	if t.test == nil {
		c.fail(n, "has takes a component, as in has(health) or has(@1.health)")
	}
	return t.test(true)
}

// defined reports whether a path such as health.hp is in the schema.
func (c *Compiler) defined(n ast.Node) bool {
	root, steps := unchain(n)
	var path []string
	for _, part := range append([]ast.Node{root}, steps...) {
		switch part := part.(type) {
		case *ast.IdentifierNode:
			if part.Value != "self" {
				path = append(path, part.Value)
			}
		case *ast.StringNode:
			path = append(path, part.Value)
		default:
			c.fail(n, "defined takes a component or a field, as in defined(health.hp)")
		}
	}
	if len(path) == 0 {
		return false
	}
	table, err := c.Env.Tx.Resolve(path[0])
	if err != nil {
		return false
	}
	t := table.Type
	for _, name := range path[1:] {
		i, err := t.Required().Field(name)
		if err != nil || t.Required().Kind != schema.KindStruct {
			return false
		}
		t = t.Required().Fields[i].Type
	}
	return true
}

// unchain splits a.b[c] into a and the properties b and c.
func unchain(n ast.Node) (root ast.Node, steps []ast.Node) {
	switch n := n.(type) {
	case *ast.ChainNode:
		return unchain(n.Node)
	case *ast.MemberNode:
		root, steps = unchain(n.Node)
		return root, append(steps, n.Property)
	}
	return n, nil
}

// bridgedTypes has the results of expr's functions, where knowing them helps.
var bridgedTypes = map[string]*schema.Type{
	"split": stringsType, "splitAfter": stringsType, "concat": listType, "flatten": listType,
	"take": listType, "reverse": listType, "hasPrefix": boolType, "hasSuffix": boolType,
}

// goType matches the errors of expr that speak of Go's types, which users never see.
var goType = regexp.MustCompile(`\(type |^cannot (use|concat|flatten|reverse|take|transform)`)

// bridge adapts one of expr's functions to our values.
func bridge(f *builtin.Function) func(*Env, []any) (any, error) {
	return func(_ *Env, ours []any) (out any, err error) {
		refusal := func() error {
			return fmt.Errorf("%s cannot take (%s)", f.Name, strings.TrimSuffix(schema.Brief(ours)[1:], "]"))
		}
		defer func() {
			if recover() != nil { // they leave checking to a pass that we do not use
				out, err = nil, refusal()
			}
		}()
		if textSize(f.Name, ours) > value.MaxText {
			return nil, value.ErrTooLarge
		}
		args := value.Map(ours, func(leaf any) any {
			if n, ok := leaf.(int64); ok {
				return int(n)
			}
			return leaf
		}).([]any)
		switch {
		case f.Fast != nil && len(args) != 1:
			return nil, fmt.Errorf("%s takes 1 argument", f.Name)
		case f.Fast != nil:
			out = f.Fast(args[0])
		case f.Safe != nil:
			out, _, err = f.Safe(value.MaxParts, args...)
		default:
			out, err = f.Func(args...)
		}
		if err != nil && goType.MatchString(err.Error()) {
			return nil, refusal()
		} else if err != nil {
			return nil, err
		}
		out = fromExpr(out)
		return out, value.Bound(out)
	}
}

// textSize returns about how long a text one of expr's functions would build, for
// those that can multiply the sizes of their arguments, and 0 for the others.
func textSize(name string, args []any) int {
	switch {
	case name == "replace" && len(args) > 2:
		return strings.Count(args[0].(string), args[1].(string)) * len(args[2].(string))
	case name == "join" && len(args) > 1:
		return len(args[0].([]any)) * len(args[1].(string))
	}
	return 0
}

func fromExpr(v any) any {
	switch v := v.(type) {
	case int:
		return int64(v)
	case time.Duration:
		return int64(v)
	case schema.Object:
		return fromExpr(&v)
	case *schema.Object:
		return &schema.Object{Keys: fromExpr(v.Keys).([]any), Values: fromExpr(v.Values).([]any)}
	}
	switch r := reflect.ValueOf(v); r.Kind() {
	case reflect.Slice, reflect.Array:
		items := make([]any, r.Len())
		for i := range items {
			items[i] = fromExpr(r.Index(i).Interface())
		}
		return items
	case reflect.Map:
		o := &schema.Object{}
		for it := r.MapRange(); it.Next(); {
			o.Keys, o.Values = append(o.Keys, fromExpr(it.Key().Interface())), append(o.Values, fromExpr(it.Value().Interface()))
		}
		return o.Sorted()
	}
	return v
}
