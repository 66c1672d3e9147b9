package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// grouping holds the group keys and the aggregates of a select.
type grouping struct {
	keys     []*Program
	keyTexts []string // the source of each key, with its spacing normalized

	aggregates []*Program // the argument of each aggregate
	kinds      []string   // the function of each aggregate, such as sum

	current *group // the group whose row is being evaluated
}

// group is the entities that have the same keys, reduced to an accumulator for each aggregate.
type group struct {
	keys         []any
	accumulators []accumulator
}

// groupKey returns a term for the current group's value of n, if n is one of the group keys. It
// matches a key by the field own if that is set, and otherwise by its text.
func (c *Compiler) groupKey(n ast.Node, own ownField) (term, bool) {
	g := c.group
	if g == nil || len(g.keys) == 0 || len(c.levels) > 1 {
		return term{}, false
	}
	if _, literal := n.(*ast.StringNode); literal {
		return term{}, false
	}
	i := slices.Index(g.keyTexts, syntax.Respace(c.text(n), true))
	if c.inlining != nil {
		i = -1 // The same text means something else in the body of a function.
	}
	if own.table != nil {
		i = slices.IndexFunc(g.keys, func(key *Program) bool { return key.term.own == own })
	}
	if i < 0 {
		return term{}, false
	}

	t := c.apply(n, g.keys[i].Type, func(...any) (any, error) { return g.current.keys[i], nil })
	t.volatile = true
	if g.keys[i].term.asCondition != nil && classOf(t.typ) != aBool {
		// A key that is a component still tests for presence when it is used as a condition.
		t.asCondition = func(bool) term {
			return c.apply(n, boolType, func(args ...any) (any, error) { return args[0] != nil, nil }, t)
		}
	}
	return t, true
}

// groupAggregate adds an aggregate to the grouping, and returns a term for its value in the current
// group.
func (c *Compiler) groupAggregate(n ast.Node, kind string, arg *Program, result *schema.Type) term {
	g := c.group
	i := len(c.group.aggregates)
	empty := emptyResult(kind, arg.Type)
	g.kinds = append(g.kinds, kind)
	g.aggregates = append(g.aggregates, arg)
	t := c.apply(n, result, func(...any) (any, error) { return g.current.accumulators[i].resultOr(empty), nil })
	t.volatile = true
	return t
}

// groupCollector sorts the entities of one scan into groups.
type groupCollector struct {
	*grouping
	env    *Env
	groups []*group
	seen   keyIndex // maps a list of keys to its index in groups

	// The kernels find a slot's group by the number of its keys. Several numbers may share a group.
	numbering    kernel.Numbering
	numbers      [column.PageSize]int32 // by slot, for the current page
	accumulators [][]*accumulator       // by aggregate, and then by number
	resolved     []bool                 // by number: whether its accumulators have been looked up
	// counts holds what the kernels have counted, by aggregate and then by number. Plain integers
	// take less of the CPU cache than accumulators do.
	counts [][]int64
}

// collect scans the entities of s, and returns their groups in key order. With no keys there is
// always exactly one group.
func (g *grouping) collect(s *Selection) ([]*group, error) {
	c := &groupCollector{grouping: g, env: s.env, accumulators: make([][]*accumulator, len(g.kinds))}
	c.counts = make([][]int64, len(g.kinds))
	if len(g.keys) == 0 {
		c.find(nil)
	}
	err := s.search.batches(s.kernels, c.addPage, c.add)
	c.flushCounts()
	slices.SortFunc(c.groups, func(a, b *group) int {
		s.env.checkCanceled()
		return slices.CompareFunc(a.keys, b.keys, schema.Compare)
	})
	return c.groups, err
}

// find returns the group with the given keys, which it creates if necessary.
func (c *groupCollector) find(keys []any) *group {
	at, isNew := c.seen.add(c.env, keys)
	if isNew {
		accumulators := make([]accumulator, len(c.kinds))
		for i, kind := range c.kinds {
			accumulators[i].kind = kind
		}
		c.groups = append(c.groups, &group{keys, accumulators})
	}
	return c.groups[at]
}

// add adds the current entity e to its group, using the VM.
func (c *groupCollector) add(e schema.Entity) error {
	keys, err := evalAll(c.keys)
	if err != nil {
		return err
	}
	into := c.find(keys)
	c.env.current[1] = e // an aggregate's argument is compiled at level 1
	for i, p := range c.aggregates {
		v, err := p.Eval()
		if err == nil {
			err = into.accumulators[i].add(v)
		}
		if err != nil {
			return p.Wrap(err)
		}
	}
	return nil
}

// addPage adds the given rows of a page to their groups, using the kernels. The expressions of m
// are the keys, followed by the arguments of the aggregates.
func (c *groupCollector) addPage(m *kernel.Machine, _ uint64, rows *column.Mask) (done bool, err error) {
	vectors := m.EvalAll(rows)
	if vectors == nil {
		return false, nil
	}
	c.assignNumbers(vectors[:len(c.keys)], m.List(rows))

	// Report the error of the earliest entity, as the VM would.
	failedAt := uint16(column.PageSize)
	for i, v := range vectors[len(c.keys):] {
		if c.kinds[i] == "count" && v.Kind == kernel.Bool {
			c.count(m, c.counts[i], v, *rows)
			continue
		}
		into := slotAccumulators{c.accumulators[i], &c.numbers}
		if slot, failure := into.fold(m, c.kinds[i], v, *rows); failure != nil && slot < failedAt {
			failedAt = slot
			err = c.aggregates[i].Wrap(failure)
		}
	}
	return true, err
}

// count adds the rows in which v is true to the counts of their numbers.
func (c *groupCollector) count(m *kernel.Machine, counts []int64, v *kernel.Vector, rows column.Mask) {
	rows.And(&v.Known)
	rows.And(&v.True)
	if len(c.keys) == 0 {
		counts[0] += int64(rows.Count())
		return
	}
	for _, slot := range m.List(&rows) {
		counts[c.numbers[slot%column.PageSize]]++
	}
}

// flushCounts adds the counts to the accumulators.
func (c *groupCollector) flushCounts() {
	for i, counts := range c.counts {
		for number, n := range counts {
			if n > 0 {
				c.accumulators[i][number].count += n
			}
		}
	}
}

// assignNumbers numbers the slots by their keys, and looks up the accumulators for each new number.
func (c *groupCollector) assignNumbers(keys []*kernel.Vector, slots []uint16) {
	clear(c.numbers[:])
	for _, key := range keys {
		c.numbering.Extend(&c.numbers, key, slots)
	}

	more := c.numbering.Len() - len(c.resolved)
	if more == 0 {
		return
	}
	c.resolved = append(c.resolved, make([]bool, more)...)
	for i := range c.accumulators {
		c.accumulators[i] = append(c.accumulators[i], make([]*accumulator, more)...)
		if c.kinds[i] == "count" {
			c.counts[i] = append(c.counts[i], make([]int64, more)...)
		}
	}
	for _, slot := range slots {
		if n := c.numbers[slot]; !c.resolved[n] {
			g := c.find(valuesAt(keys, slot))
			for i := range c.accumulators {
				c.accumulators[i][n] = &g.accumulators[i]
			}
			c.resolved[n] = true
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
