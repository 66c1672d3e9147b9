package query

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// An assertion covers the entities that have the components whose values it reads. This file tells
// those reads from tests for presence or nil, which must also see the entities that lack a component.

// notePresenceTest notes that t, if it reads the command's current entity, is only tested for
// presence or for nil.
func (c *Compiler) notePresenceTest(t term) {
	table := t.own.table
	if table == nil && len(c.levels) == 1 && (t.shape.op == plan.Column || t.shape.op == plan.Has) {
		table = t.shape.table
	}
	l := c.levels[0]
	if i := slices.Index(l.valueReads, table); i >= 0 {
		l.valueReads = slices.Delete(l.valueReads, i, i+1)
	}
}

// EachCovered is like [Env.Each], but visits only the entities that have every component whose
// value p reads.
func (env *Env) EachCovered(p, cond *Program, visit func(schema.Entity) error) error {
	s := env.searchFor(cond)
	s.All = include(s.All, slices.DeleteFunc(slices.Clone(p.valueReads), (*journal.Table).IsTag)...)
	s.join = nil // An index would not check for those components.
	return s.each(visit)
}
