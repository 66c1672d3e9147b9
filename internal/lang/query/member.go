package query

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// componentOf returns owner's value of t. A resource has no owner.
func (c *Compiler) componentOf(n ast.Node, t *journal.Table, owner *term) term {
	c.Reads = include(c.Reads, t)
	if t == c.Fields {
		c.wholesRead++
	}
	if owner != nil && owner.level != nil {
		owner.level.reads = include(owner.level.reads, t)
	}
	env := c.Env
	out := c.onOwner(n, t, owner, t.Type, func(e schema.Entity) any { return env.ComponentValue(t, e) })
	out = c.reads(out, owner, plan.Column, t)
	out.component, out.owner = t, owner
	if owner == nil {
		return out
	}
	if owner.level == c.levels[0] {
		out.own = ownField{t, column.Whole}
	}
	lacking := out.nilWithout
	if t.IsTag() {
		out = c.reads(out, owner, plan.Has, t)
		out.typ, out.nilWithout = boolType, owner.nilWithout
	}
	out.test = func(presenceOnly bool) term {
		test := c.onOwner(n, t, owner, boolType, func(e schema.Entity) any { return env.testComponent(t, e, presenceOnly) })
		test.nilWithout, test.falseWithout = owner.nilWithout, lacking
		if presenceOnly || t.Type.Kind != schema.KindBool {
			return c.reads(test, owner, plan.Has, t)
		}
		held, no := out, constant(false, boolType)
		return test.does(plan.Coalesce, operand{&held, n}, operand{&no, n})
	}
	return out
}

// onOwner returns the term that reads something of t from an entity.
func (c *Compiler) onOwner(n ast.Node, t *journal.Table, owner *term, result *schema.Type, read func(schema.Entity) any) (out term) {
	switch {
	case owner == nil:
		out = c.apply(n, known(result), func(...any) (any, error) { return read(0), nil })
	case owner.level != nil:
		current := &c.Env.selves[slices.Index(c.levels, owner.level)]
		out = c.apply(n, known(result), func(...any) (any, error) { return read(*current), nil })
		out.add(*owner)
		if owner.level == c.levels[len(c.levels)-1] {
			out.nilWithout = []*journal.Table{t}
		}
	default:
		out = c.strict(n, known(result), func(args ...any) (any, error) {
			e, err := as[schema.Entity](args[0], anEntity)
			return read(e), err
		}, *owner)
	}
	out.home = t
	return out
}

// ComponentValue returns e's value of t: for a tag, whether a living e has it.
func (env *Env) ComponentValue(t *journal.Table, e schema.Entity) any {
	if t.IsTag() && !t.Resource {
		return env.testComponent(t, e, true)
	}
	return env.Tx.Get(t, e, column.Whole)
}

func (env *Env) testComponent(t *journal.Table, e schema.Entity, presenceOnly bool) any {
	switch {
	case env.Tx.Has(t, e):
		return presenceOnly || t.Type.Kind != schema.KindBool || env.Tx.Get(t, e, column.Whole) == true
	case env.Tx.Alive(e):
		return false
	}
	return nil
}

// field returns field i of a whole component, without reading the others.
func (c *Compiler) field(n ast.Node, whole term, i int) term {
	env, t := c.Env, whole.component
	if t == c.Fields {
		c.wholesRead, c.fieldsRead = c.wholesRead-1, append(c.fieldsRead, i)
	}
	out := c.onOwner(n, t, whole.owner, t.Type.Fields[i].Type, func(e schema.Entity) any { return env.Tx.Get(t, e, i) })
	if whole.own.table != nil {
		out.own = ownField{t, i}
	}
	return c.reads(out, whole.owner, plan.Column, t, i)
}

func (c *Compiler) member(n *ast.MemberNode) term {
	base, key := c.base(n.Node), c.value(n.Property)
	name, named := key.value.(string)
	at := c.expr.At(n.Property)
	var t *schema.Type
	if whole := base.component; whole != nil {
		t = whole.Type
	} else if base.typ != nil {
		t = base.typ.Required()
	}
	switch {
	case t == nil || t.Kind == schema.KindAny:
		return c.dynamicMember(n, base, key, nil)
	case t.Kind == schema.KindEntity && named:
		table, err := c.Env.Component(name)
		c.check(at, err)
		return c.componentOf(n, table, &base)
	case t.Kind == schema.KindEntity:
		c.ReadsAny = true
		return c.dynamicMember(n, base, key, nil)
	case (t.Kind == schema.KindStruct || (t.Kind == schema.KindEnum && classOf(t) == unknown)) && named:
		i, err := t.Field(name)
		if err != nil && len(t.Fields) == 0 {
			err = fmt.Errorf("%w%s", err, c.mistaken(n.Node))
		}
		c.check(at, schema.At(c.text(n.Node), err))
		if base.component != nil && t.Kind == schema.KindStruct {
			return c.field(n, base, i)
		}
		var key any = t.Fields[i].Name
		out := c.strict(n, known(t.Fields[i].Type), func(args ...any) (any, error) {
			if o, ok := args[0].(*schema.Object); ok {
				return o.Get(key), nil
			}
			return nil, nil // another value of the enum
		}, base)
		out.home = base.home
		if base.shape.op == plan.Column && t.Kind == schema.KindStruct {
			out.shape = base.shape
			out.shape.path = append(slices.Clip(out.shape.path), i)
		}
		return out
	case classOf(t) == aList || classOf(t) == aString:
		if named {
			c.check(at, fmt.Errorf("%s is %s, and has no field %s", c.text(n.Node), classOf(t), names.Quote(name)))
		}
		c.expect(n.Property, key, aNumber)
	case classOf(t) != anObject:
		c.check(at, fmt.Errorf("%s is %s, and has no fields%s", c.text(n.Node), classOf(t), c.mistaken(n.Node)))
	}
	return c.dynamicMember(n, base, key, known(t.Elem))
}

// base checks what a member is read from, where a component is not hidden by a column's name.
func (c *Compiler) base(n ast.Node) term {
	if id, ok := n.(*ast.IdentifierNode); ok && c.Env.Tx.Table(id.Value) != nil {
		aliases := c.aliases
		c.aliases = nil
		defer func() { c.aliases = aliases }()
	}
	return c.value(n)
}

// Component resolves the name of a component, refusing a resource.
func (env *Env) Component(name string) (*journal.Table, error) {
	t, err := env.Tx.Resolve(name)
	if err != nil && len(names.Matches(name, env.Tx.TableNames())) == 0 {
		if path := env.fieldCalled(name); path != "" {
			return nil, fmt.Errorf("unknown component %s; did you mean %s?", names.Quote(name), path)
		}
	}
	if err == nil && t.Resource {
		return nil, fmt.Errorf("%s is a resource, which belongs to the world and not to an entity", names.Quote(t.Name))
	}
	return t, err
}

// dynamicMember reads a member whose meaning depends on the values.
func (c *Compiler) dynamicMember(n ast.Node, base, key term, result *schema.Type) term {
	env := c.Env
	out := c.strict(n, result, func(args ...any) (any, error) { return env.member(args[0], args[1]) }, base, key)
	out.home = base.home
	if class := classOf(base.typ); class != unknown && class != anEntity {
		return out
	}
	if name, ok := key.value.(string); ok {
		if t, err := env.Component(name); err == nil {
			c.Reads, out.home = include(c.Reads, t), t
		}
	}
	out.test = func(presenceOnly bool) term {
		return c.strict(n, boolType, func(args ...any) (any, error) {
			e, isEntity := args[0].(schema.Entity)
			if name, ok := args[1].(string); ok && isEntity {
				t, err := env.Component(name)
				if err != nil {
					return nil, err
				}
				return env.testComponent(t, e, presenceOnly), nil
			}
			v, err := env.member(args[0], args[1])
			if presenceOnly {
				return v != nil, err
			} else if v == nil {
				return nil, err
			}
			return as[bool](v, aBool)
		}, base, key)
	}
	return out
}

func (env *Env) member(v, key any) (any, error) {
	switch v := v.(type) {
	case schema.Entity:
		name, err := as[string](key, "the name of a component")
		if err != nil {
			return nil, err
		}
		t, err := env.Component(name)
		if err != nil {
			return nil, err
		}
		return env.ComponentValue(t, v), nil
	case *schema.Object:
		return v.Get(key), nil
	case []any:
		i, ok, err := index(key, len(v))
		if !ok {
			return nil, err
		}
		return v[i], nil
	case string:
		runes := []rune(v)
		i, ok, err := index(key, len(runes))
		if !ok {
			return nil, err
		}
		return string(runes[i]), nil
	}
	return nil, fmt.Errorf("%s has no member %s", schema.Brief(v), schema.Brief(key))
}

// index returns the position that key means among n items, counting from the end if it is negative.
func index(key any, n int) (i int, inRange bool, err error) {
	whole, err := Integer(key)
	if whole < 0 {
		whole += int64(n)
	}
	return int(whole), err == nil && whole >= 0 && whole < int64(n), err
}

func (c *Compiler) slice(n *ast.SliceNode) term {
	args := []term{c.value(n.Node), constant(int64(0), IntType), constant(int64(value.MaxText), IntType)}
	c.expect(n.Node, args[0], aList, aString)
	for i, end := range []ast.Node{n.From, n.To} {
		if end != nil {
			args[i+1] = c.value(end)
		}
	}
	return c.strict(n, common(args[0].typ, args[0].typ), func(args ...any) (any, error) {
		if text, ok := args[0].(string); ok {
			runes, err := cut([]rune(text), args[1], args[2])
			return string(runes), err
		}
		items, err := as[[]any](args[0], aList)
		if err != nil {
			return nil, err
		}
		return cut(items, args[1], args[2])
	}, args...)
}

func cut[T any](items []T, from, to any) ([]T, error) {
	var ends [2]int
	for i, end := range []any{from, to} {
		at, _, err := index(end, len(items))
		if err != nil {
			return nil, err
		}
		ends[i] = min(max(at, 0), len(items))
	}
	return slices.Clip(items[min(ends[0], ends[1]):ends[1]]), nil
}

func (c *Compiler) list(n *ast.ArrayNode) term {
	items := c.values(n.Nodes)
	var elem *schema.Type
	for i, item := range items {
		if i == 0 {
			elem = item.typ
		}
		elem = common(elem, item.typ)
	}
	return c.apply(n, listOf(elem), func(args ...any) (any, error) {
		list := append([]any{}, args...)
		return list, value.Bound(list)
	}, items...)
}

func (c *Compiler) object(n *ast.MapNode) term {
	var parts []term
	for _, pair := range n.Pairs {
		parts = append(parts, c.value(pair.(*ast.PairNode).Key), c.value(pair.(*ast.PairNode).Value))
	}
	return c.apply(n, mapType, func(args ...any) (any, error) {
		o := &schema.Object{}
		for pair := range slices.Chunk(args, 2) {
			if o.Index(pair[0]) >= 0 {
				return nil, fmt.Errorf("the key %s is given twice", schema.Brief(pair[0]))
			}
			o.Keys, o.Values = append(o.Keys, pair[0]), append(o.Values, pair[1])
		}
		return o, value.Bound(o)
	}, parts...)
}
