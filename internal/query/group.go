package query

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/schema"
)

// grouping is the keys and aggregates of a select.
type grouping struct {
	texts      []string // of the keys, squeezed
	keys       []*Program
	kinds      []string
	aggregates []*Program
	current    *group
}

type group struct {
	keys   []any
	totals []accumulator
}

// squeeze drops what does not change the meaning of a path.
func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// groupKey returns the current group's value of n, if n is one of the keys:
// by its text or, however it is spelled, by being the same field.
func (c *Compiler) groupKey(n ast.Node, own ownField) (term, bool) {
	g := c.group
	if g == nil || len(g.keys) == 0 || len(c.levels) > 1 {
		return term{}, false
	}
	if _, literal := n.(*ast.StringNode); literal {
		return term{}, false
	}
	i := slices.Index(g.texts, squeeze(c.text(n)))
	if own.table != nil {
		i = slices.IndexFunc(g.keys, func(key *Program) bool { return key.term.own == own })
	}
	if i < 0 {
		return term{}, false
	}
	t := c.apply(n, g.keys[i].Type, func(...any) (any, error) { return g.current.keys[i], nil })
	t.varies = true
	if g.keys[i].term.test != nil && classOf(t.typ) != aBool {
		t.test = func(bool) term {
			return c.apply(n, boolType, func(args ...any) (any, error) { return args[0] != nil, nil }, t)
		}
	}
	return t, true
}

func (c *Compiler) groupAggregate(n ast.Node, kind string, arg *Program, result *schema.Type) term {
	g, i := c.group, len(c.group.aggregates)
	g.kinds, g.aggregates = append(g.kinds, kind), append(g.aggregates, arg)
	t := c.apply(n, result, func(...any) (any, error) { return g.current.totals[i].result(), nil })
	t.varies = true
	return t
}

// collect returns the groups of s in the order of their keys. With no keys there is always one.
func (g *grouping) collect(s *Selection) (groups []*group, err error) {
	var seen keyIndex
	find := func(keys []any) *group {
		at, fresh := seen.add(s.env, keys)
		if fresh {
			totals := make([]accumulator, len(g.kinds))
			for i, kind := range g.kinds {
				totals[i].kind = kind
			}
			groups = append(groups, &group{keys, totals})
		}
		return groups[at]
	}
	if len(g.keys) == 0 {
		find(nil)
	}
	err = s.eachEntity(func(e schema.Entity) error {
		keys, err := evalAll(g.keys)
		if err != nil {
			return err
		}
		into := find(keys)
		s.env.selves[1] = e // an aggregate's argument is one level in
		for i, p := range g.aggregates {
			v, err := p.Eval()
			if err == nil {
				err = into.totals[i].add(v)
			}
			if err != nil {
				return p.Wrap(err)
			}
		}
		return nil
	})
	slices.SortFunc(groups, func(a, b *group) int { return schema.Compare(a.keys, b.keys) })
	return groups, err
}
