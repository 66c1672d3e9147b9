package query

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// member compiles a.b or a[b].
func (c *Compiler) member(n *ast.MemberNode) term {
	base := c.memberBase(n.Node)
	key := c.value(n.Property)
	name, named := key.value.(string)
	at := c.expr.At(n.Property)

	var t *schema.Type
	if base.component != nil {
		t = base.component.Type
	} else if base.typ != nil {
		t = base.typ.Required()
	}
	if t == nil || t.Kind == schema.KindAny {
		return c.dynamicMember(n, base, key, nil)
	}

	isEnumWithPayloads := t.Kind == schema.KindEnum && classOf(t) == unknown
	switch {
	case t.Kind == schema.KindEntity && named:
		table, err := c.Env.Component(name)
		c.failIf(at, err)
		return c.componentOf(n, table, &base)
	case t.Kind == schema.KindEntity:
		c.ReadsAny = true
		return c.dynamicMember(n, base, key, nil)
	case named && (t.Kind == schema.KindStruct || isEnumWithPayloads):
		return c.namedField(n, base, t, name)
	case classOf(t) == aList || classOf(t) == aString:
		if named {
			c.failIf(at, fmt.Errorf("%s is %s, and has no field %s%s", c.text(n.Node), classOf(t), names.Quote(name), c.refHint(n.Node, base)))
		}
		c.expect(n.Property, key, aNumber)
	case classOf(t) != anObject:
		hint := c.mistakeHint(n.Node) + c.refHint(n.Node, base)
		c.failIf(at, fmt.Errorf("%s is %s, and has no fields%s", c.text(n.Node), classOf(t), hint))
	}
	return c.dynamicMember(n, base, key, knownType(t.Elem))
}

// namedField compiles the read of a struct's field, or of an enum variant's payload. The type of
// base is t.
func (c *Compiler) namedField(n *ast.MemberNode, base term, t *schema.Type, name string) term {
	i, err := t.Field(name)
	if err != nil && len(t.Fields) == 0 {
		err = fmt.Errorf("%w%s", err, c.mistakeHint(n.Node))
	}
	c.failIf(c.expr.At(n.Property), schema.At(c.text(n.Node), err))
	if base.component != nil && t.Kind == schema.KindStruct {
		return c.field(n, base, i)
	}

	var key any = t.Fields[i].Name
	out := c.strict(n, knownType(t.Fields[i].Type), func(args ...any) (any, error) {
		if o, ok := args[0].(*schema.Object); ok {
			return o.Get(key), nil
		}
		return nil, nil // the enum holds a variant with no payload
	}, base)
	out.rootTable = base.rootTable
	if (base.shape.op == plan.Column || base.shape.op == plan.Follow) && t.Kind == schema.KindStruct {
		out.shape = base.shape
		out.shape.path = append(slices.Clip(out.shape.path), i)
	}
	return out
}

// memberBase compiles the a of a.b. In that position, a column's alias does not hide a component.
func (c *Compiler) memberBase(n ast.Node) term {
	if id, ok := n.(*ast.IdentifierNode); ok && c.Env.Tx.Table(id.Value) != nil {
		aliases := c.aliases
		c.aliases = nil
		defer func() { c.aliases = aliases }()
	}
	return c.value(n)
}

// dynamicMember compiles a member access that can be resolved only at run time.
func (c *Compiler) dynamicMember(n ast.Node, base, key term, result *schema.Type) term {
	env := c.Env
	out := c.strict(n, result, func(args ...any) (any, error) { return env.member(args[0], args[1]) }, base, key)
	out.rootTable = base.rootTable
	if class := classOf(base.typ); class != unknown && class != anEntity {
		return out
	}

	// The base may be an entity, so the member may be a component.
	if name, ok := key.value.(string); ok {
		if t, err := env.Component(name); err == nil {
			c.Reads = include(c.Reads, t)
			c.readsOthers = true
			c.Footprint.readWhole(t)
			out.rootTable = t
		}
	} else if keyClass := classOf(key.typ); keyClass != aNumber {
		c.Footprint.readUnknown()
	}
	out.asCondition = func(presenceOnly bool) term {
		test := func(args ...any) (any, error) { return env.testMember(args[0], args[1], presenceOnly) }
		return c.strict(n, boolType, test, base, key)
	}
	return out
}

// testMember evaluates a member of base as a condition. With presenceOnly, it tests only whether
// the member is there.
func (env *Env) testMember(base, key any, presenceOnly bool) (any, error) {
	e, isEntity := base.(schema.Entity)
	if name, ok := key.(string); ok && isEntity {
		t, err := env.Component(name)
		if err != nil {
			return nil, err
		}
		return env.testComponent(t, e, presenceOnly), nil
	}

	v, err := env.member(base, key)
	switch {
	case presenceOnly:
		return v != nil, err
	case v == nil:
		return nil, err
	}
	return as[bool](v, aBool)
}

// member returns a component of an entity, a value of an object, an item of a list or a character
// of a string. A key that is absent or out of range gives nil.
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

// index converts key to a position among n items. A negative key counts from the end.
func index(key any, n int) (i int, inRange bool, err error) {
	whole, err := Integer(key)
	if whole < 0 {
		whole += int64(n)
	}
	return int(whole), err == nil && whole >= 0 && whole < int64(n), err
}

// slice compiles a[from:to], in which either end may be left out.
func (c *Compiler) slice(n *ast.SliceNode) term {
	args := []term{c.value(n.Node), constant(int64(0), IntType), constant(int64(value.MaxText), IntType)}
	c.expect(n.Node, args[0], aList, aString)
	for i, end := range []ast.Node{n.From, n.To} {
		if end != nil {
			args[i+1] = c.value(end)
		}
	}
	return c.strict(n, commonType(args[0].typ, args[0].typ), func(args ...any) (any, error) {
		if text, ok := args[0].(string); ok {
			const bytesPerRune = 4
			if err := c.Env.meter().Borrow((bytesPerRune + 1) * len(text)); err != nil {
				return nil, err
			}
			runes, err := sliceItems([]rune(text), args[1], args[2])
			return string(runes), err
		}
		items, err := as[[]any](args[0], aList)
		if err != nil {
			return nil, err
		}
		return sliceItems(items, args[1], args[2])
	}, args...)
}

// sliceItems returns items[from:to], with both ends clamped to the list.
func sliceItems[T any](items []T, from, to any) ([]T, error) {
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

// list compiles a list literal.
func (c *Compiler) list(n *ast.ArrayNode) term {
	items := c.values(n.Nodes)
	var elem *schema.Type
	for i, item := range items {
		if i == 0 {
			elem = item.typ
		}
		elem = commonType(elem, item.typ)
	}
	return c.apply(n, listOf(elem), func(args ...any) (any, error) {
		list := append([]any{}, args...)
		return list, value.CheckLimits(list)
	}, items...)
}

// object compiles a map literal.
func (c *Compiler) object(n *ast.MapNode) term {
	var parts []term // keys and values, alternating
	for _, pair := range n.Pairs {
		parts = append(parts, c.value(pair.(*ast.PairNode).Key), c.value(pair.(*ast.PairNode).Value))
	}
	return c.apply(n, mapType, func(args ...any) (any, error) {
		o := &schema.Object{}
		for pair := range slices.Chunk(args, 2) {
			if o.Index(pair[0]) >= 0 {
				return nil, fmt.Errorf("the key %s is given twice", schema.Brief(pair[0]))
			}
			o.Keys = append(o.Keys, pair[0])
			o.Values = append(o.Values, pair[1])
		}
		return o, value.CheckLimits(o)
	}, parts...)
}
