package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// nearestSearch is a compiled call of nearest.
type nearestSearch struct {
	*search
	position *Program
	// key is the position as a column, or nil if it is computed or no grid may be used.
	key *indexKey
}

// nearest compiles nearest(P, POINT [where COND]).
func (c *Compiler) nearest(n ast.Node, args []ast.Node) term {
	args, where := c.splitWhere(n, args)
	c.checkArity(n, "nearest", args, 2, 2)
	point := c.value(args[1])

	depth := len(c.levels)
	var position term
	cond := constant(true, boolType)
	reads := c.inNewLevel(func() {
		position = c.value(args[0])
		if where != nil {
			cond = c.cond(where)
		}
	})
	c.checkVectorArguments(n, args, []term{position, point})
	if position.levels&(1<<depth) == 0 {
		c.fail(args[0], "nearest first takes the position of each candidate, as in nearest(position, @hero.position)")
	}

	all := include(position.nilWithout, cond.falseWithout...)
	s := &nearestSearch{
		search:   &search{env: c.Env, level: depth, Search: journal.Search{All: all, Read: reads}},
		position: c.innerProgram(n, position, args[0], reads),
	}
	if where != nil {
		s.cond = c.innerProgram(n, cond, where, reads)
	}
	if vector := columnVectorOf(position); vector != nil && !cond.volatile {
		s.key = &indexKey{vector: vector, tags: tagsAmong(all)}
	}

	t := c.strict(n, EntityType, func(args ...any) (any, error) { return s.find(args[0]) }, point)
	t.add(position, cond)
	t.levels &^= 1 << depth
	repeated := !t.invariant()
	text := c.text(args[0])
	c.recordScan(nil, func() []Step {
		if s.key != nil && repeated {
			return []Step{{"nearest", byGrid, text}}
		}
		return append(s.explainEach(), Step{"nearest", byVM, text})
	})
	return t
}

// find returns the match that is closest to point, or nil. A match whose distance is NaN is ignored.
func (s *nearestSearch) find(point any) (any, error) {
	if e, ok, err := s.findInGrid(point); ok || err != nil {
		return e, err
	}

	var best any
	var bestDistance float64
	err := s.each(func(e schema.Entity) error {
		position, err := s.position.Eval()
		if position == nil || err != nil {
			return err
		}
		v, err := distance(nil, []any{position, point})
		if d, ok := v.(float64); ok && !math.IsNaN(d) && (best == nil || d < bestDistance) {
			best = e
			bestDistance = d
		}
		return err
	})
	return best, err
}

// findInGrid searches ever larger circles around point. It returns false if a scan must decide.
func (s *nearestSearch) findInGrid(point any) (e schema.Entity, ok bool, err error) {
	if s.key == nil || s.env.vmOnly() {
		return 0, false, nil
	}
	center, ok := s.key.vector.coordinates(point, nil)
	if !ok {
		return 0, false, nil
	}
	g, err := s.env.gridFor(s.key, anyRadius)
	if g == nil {
		return 0, false, err
	}

	const maxDoublings = 32
	var found []int32
	for doublings := range maxDoublings {
		found = g.within(center, math.Ldexp(g.cellSize, doublings), found[:0])
		if len(found) > maxCandidates(len(g.entities)) {
			break
		}
		slices.SortFunc(found, func(a, b int32) int {
			return cmp.Or(cmp.Compare(g.distance(a, center), g.distance(b, center)), cmp.Compare(g.entities[a], g.entities[b]))
		})
		for _, i := range found {
			if matches, err := s.matches(g.entities[i]); matches || err != nil {
				return g.entities[i], true, err
			}
		}
		if len(found) == len(g.entities) {
			break
		}
	}
	return 0, false, nil
}
