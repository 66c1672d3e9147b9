package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// grouping is the keys and aggregates of a select.
type grouping struct {
	texts      []string // of the keys, respaced
	keys       []*Program
	kinds      []string
	aggregates []*Program
	current    *group
}

type group struct {
	keys   []any
	totals []accumulator
}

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
	i := slices.Index(g.texts, syntax.Respace(c.text(n), true))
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

// collection is the groups found so far.
type collection struct {
	*grouping
	env    *Env
	groups []*group
	seen   keyIndex

	numbering kernel.Numbering
	numbers   [column.PageSize]int32
	totals    [][]*accumulator // for each aggregate, by number
	numbered  []bool
}

// collect returns the groups of s in the order of their keys. With no keys there is always one.
func (g *grouping) collect(s *Selection) ([]*group, error) {
	c := &collection{grouping: g, env: s.env, totals: make([][]*accumulator, len(g.kinds))}
	if len(g.keys) == 0 {
		c.find(nil)
	}
	err := s.search.batches(s.kernels, c.addPage, c.add)
	slices.SortFunc(c.groups, func(a, b *group) int {
		s.env.pace()
		return slices.CompareFunc(a.keys, b.keys, schema.Compare)
	})
	return c.groups, err
}

func (c *collection) find(keys []any) *group {
	at, fresh := c.seen.add(c.env, keys)
	if fresh {
		totals := make([]accumulator, len(c.kinds))
		for i, kind := range c.kinds {
			totals[i].kind = kind
		}
		c.groups = append(c.groups, &group{keys, totals})
	}
	return c.groups[at]
}

func (c *collection) add(e schema.Entity) error {
	keys, err := evalAll(c.keys)
	if err != nil {
		return err
	}
	into := c.find(keys)
	c.env.selves[1] = e // an aggregate's argument is one level in
	for i, p := range c.aggregates {
		v, err := p.Eval()
		if err == nil {
			err = into.totals[i].add(v)
		}
		if err != nil {
			return p.Wrap(err)
		}
	}
	return nil
}

// addPage is add for some rows of a page. m evaluates the keys, and then the aggregates' arguments.
func (c *collection) addPage(m *kernel.Machine, _ uint64, rows *column.Mask) (done bool, err error) {
	vectors := m.EvalAll(rows)
	if vectors == nil {
		return false, nil
	}
	c.number(vectors[:len(c.keys)], m.List(rows))
	failedAt := uint16(column.PageSize)
	for i, v := range vectors[len(c.keys):] {
		if slot, failure := (totals{c.totals[i], &c.numbers}).fold(m, c.kinds[i], v, *rows); failure != nil && slot < failedAt {
			failedAt, err = slot, c.aggregates[i].Wrap(failure)
		}
	}
	return true, err
}

// number gives each slot a number that leads to the totals of its group.
func (c *collection) number(keys []*kernel.Vector, slots []uint16) {
	clear(c.numbers[:])
	for _, key := range keys {
		c.numbering.Extend(&c.numbers, key, slots)
	}
	more := c.numbering.Len() - len(c.numbered)
	if more == 0 {
		return
	}
	c.numbered = append(c.numbered, make([]bool, more)...)
	for i := range c.totals {
		c.totals[i] = append(c.totals[i], make([]*accumulator, more)...)
	}
	for _, slot := range slots {
		if n := c.numbers[slot]; !c.numbered[n] {
			g := c.find(valuesAt(keys, slot))
			for i := range c.totals {
				c.totals[i][n] = &g.totals[i]
			}
			c.numbered[n] = true
		}
	}
}

func valuesAt(vectors []*kernel.Vector, slot uint16) []any {
	values := make([]any, len(vectors))
	for i, v := range vectors {
		values[i] = v.Value(slot)
	}
	return values
}
