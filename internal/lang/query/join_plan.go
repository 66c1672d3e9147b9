package query

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// This file recognizes the conditions that an index can answer. The entity that a search tests is
// the inner one, and a term that does not depend on it is fixed for the length of that search.

// joinPlanner examines the conjuncts of one condition.
type joinPlanner struct {
	*Compiler
	cond  *Program
	level int
}

// planJoin returns the join for a condition on the entities of a level, or nil if no index helps.
func (c *Compiler) planJoin(cond *Program, level int) *join {
	if cond.term.volatile {
		return nil
	}
	pl := joinPlanner{c, cond, level}
	conjuncts := cond.term.conjuncts()
	for _, recognize := range []func(*term) *join{pl.neighbourSearch, pl.squaredDistanceSearch, pl.equalitySearch} {
		for i, t := range conjuncts {
			if j := recognize(t); j != nil {
				pl.finish(j, slices.Delete(conjuncts, i, i+1))
				return j
			}
		}
	}
	return nil
}

// sharedJoin is like planJoin for the condition n of an aggregate. Aggregates whose conditions mean
// the same get the same join, and so search only once for each outer entity.
func (c *Compiler) sharedJoin(n ast.Node, cond *Program, level int) *join {
	dependsOnOuterOnly := cond.term.binders == 0 && cond.term.levels == 0b11<<(level-1)
	if !dependsOnOuterOnly {
		return c.planJoin(cond, level)
	}
	key := fmt.Sprint(level, c.meaningOf(n))
	j, found := c.joins[key]
	if !found {
		j = c.planJoin(cond, level)
		if j != nil {
			j.byOuter = &entityCache[[]schema.Entity]{}
		}
		c.joins[key] = j
	}
	return j
}

// conjuncts splits t at each &&.
func (t *term) conjuncts() []*term {
	if t.shape.op != plan.And {
		return []*term{t}
	}
	return append(t.arg(0).conjuncts(), t.arg(1).conjuncts()...)
}

func (t *term) arg(i int) *term { return t.shape.args[i].term }

// finish adds the other conjuncts of the condition to j. It leaves to the VM those that are neither
// a test for a tag nor of the form self != E.
func (pl joinPlanner) finish(j *join, others []*term) {
	j.env = pl.Env
	j.level = pl.level
	j.cond = pl.cond
	j.usesVariables = len(pl.Vars) > 0
	j.repeated = pl.cond.term.binders != 0 || pl.cond.term.levels != 1<<pl.level
	j.key.tags = tagsAmong(pl.cond.term.falseWithout)
	for _, t := range others {
		isHas := t.shape.op == plan.Has && !pl.isFixed(t)
		if isHas && j.key.component() != nil && (t.shape.table == j.key.component() || slices.Contains(j.key.tags, t.shape.table)) {
			continue
		}
		inner, fixed := pl.split(t)
		if t.shape.op == plan.Ne && inner != nil && inner.level != nil && j.excluded == nil {
			j.excluded = pl.compile(fixed)
			continue
		}
		j.needsVM = true
	}
}

func (pl joinPlanner) isFixed(t *term) bool { return t.levels&(1<<pl.level) == 0 }

func (pl joinPlanner) isColumn(t *term) bool {
	return t != nil && !pl.isFixed(t) && t.shape.op == plan.Column && t.shape.table != nil
}

func (pl joinPlanner) compile(t *term) *Program { return pl.program(*t, pl.cond.Span) }

// split returns the two operands of t, if just one of them is fixed. Otherwise it returns nils.
func (pl joinPlanner) split(t *term) (inner, fixed *term) {
	switch {
	case len(t.shape.args) != 2, pl.isFixed(t.arg(0)) == pl.isFixed(t.arg(1)):
		return nil, nil
	case pl.isFixed(t.arg(0)):
		return t.arg(1), t.arg(0)
	}
	return t.arg(0), t.arg(1)
}

// upperBound recognizes inner < bound, inner <= bound, and their mirror images.
func (pl joinPlanner) upperBound(t *term) (inner, bound *term) {
	inner, bound = pl.split(t)
	if inner == nil {
		return nil, nil
	}
	isLess := (t.shape.op == plan.Lt || t.shape.op == plan.Le) && inner == t.arg(0)
	isGreater := (t.shape.op == plan.Gt || t.shape.op == plan.Ge) && inner == t.arg(1)
	if !isLess && !isGreater {
		return nil, nil
	}
	return inner, bound
}

// neighbourSearch recognizes distance(P, POINT) < R and length(P - POINT) < R.
func (pl joinPlanner) neighbourSearch(t *term) *join {
	call, radius := pl.upperBound(t)
	if call == nil || call.shape.op != plan.Call {
		return nil
	}
	pair := call
	if call.shape.name == "length" && call.arg(0).shape.op == plan.Sub {
		pair = call.arg(0)
	} else if call.shape.name != "distance" {
		return nil
	}
	position, point := pl.split(pair)
	if !pl.isColumn(position) || !IsVectorType(position.typ) {
		return nil
	}

	j := &join{
		key:       &indexKey{vector: columnVectorOf(*position)},
		probes:    []*Program{pl.compile(point)},
		radius:    pl.compile(radius),
		exclusive: t.shape.op == plan.Lt || t.shape.op == plan.Gt,
	}
	sameShape := commonVectorType(position.typ, point.typ) != nil
	// The grid repeats the VM's arithmetic only if it adds the same floats in the same order.
	sameOrder := sameShape || position == pair.arg(0)
	if pair != call && !j.key.vector.holdsFloats() {
		return nil
	}
	j.approximate = !sameOrder
	if owner := point.owner; sameShape && point.component != nil && owner != nil && owner.level != nil {
		j.center = newColumnVector(point.component, nil, point.typ)
		j.centerLevel = slices.Index(pl.levels, owner.level)
	}
	return j
}

// squaredDistanceSearch recognizes (P.x - X) ** 2 + (P.y - Y) ** 2 < S, in any number of dimensions.
func (pl joinPlanner) squaredDistanceSearch(t *term) *join {
	sum, bound := pl.upperBound(t)
	if sum == nil {
		return nil
	}
	j := &join{squared: true, approximate: true}
	var table *journal.Table
	var paths [][]int
	for _, square := range sum.summands() {
		if square.shape.op != plan.Pow || square.arg(1).value != int64(2) || square.arg(0).shape.op != plan.Sub {
			return nil
		}
		field, center := pl.split(square.arg(0))
		if !pl.isColumn(field) || classOf(field.typ) != aNumber || (table != nil && field.shape.table != table) {
			return nil
		}
		table = field.shape.table
		paths = append(paths, field.shape.path)
		j.probes = append(j.probes, pl.compile(center))
	}
	j.radius = pl.compile(bound)
	j.key = &indexKey{vector: columnVectorAt(table, paths, vector{items: make([]any, len(paths))})}
	return j
}

// summands splits t at each +.
func (t *term) summands() []*term {
	if t.shape.op != plan.Add {
		return []*term{t}
	}
	return append(t.arg(0).summands(), t.arg(1).summands()...)
}

// equalitySearch recognizes COLUMN == E and self == E, where E is not a literal.
func (pl joinPlanner) equalitySearch(t *term) *join {
	inner, fixed := pl.split(t)
	if t.shape.op != plan.Eq || inner == nil || fixed.constant {
		return nil
	}
	if inner.level != nil {
		return &join{key: &indexKey{}, probes: []*Program{pl.compile(fixed)}, needsVM: true}
	}

	// Equal values must have equal keys, which is sure only for scalars and for vectors of one type.
	isScalar := slices.Contains([]class{aNumber, aString, anEntity}, classOf(inner.typ))
	if !pl.isColumn(inner) || (!isScalar && (!IsVectorType(inner.typ) || inner.typ != fixed.typ)) {
		return nil
	}
	table, path := inner.shape.table, inner.shape.path
	return &join{
		key:    &indexKey{table: table, path: path, part: table.Part(path)},
		probes: []*Program{pl.compile(fixed)},
	}
}
