package query

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// An assertion covers the entities that have the components whose values it reads. This file tells
// those reads from tests for presence or nil, which must also see the entities that lack a component.

// componentUses says how an expression uses the components of the command's current entity.
type componentUses struct {
	values []*journal.Table // has an item for each read of a value
	tested []*journal.Table // the components that are tested for presence or nil
}

// notePresenceTest notes that t, if it reads the command's current entity, is only tested for
// presence or for nil. It takes back the read that compiling t recorded.
func (c *Compiler) notePresenceTest(t term) {
	uses := &c.levels[0].uses
	if i := slices.Index(uses.values, c.noteTest(t)); i >= 0 {
		uses.values = slices.Delete(uses.values, i, i+1)
	}
}

// noteNilTest notes that t is tested for nil. If t can hold nil, the test also reads its value.
func (c *Compiler) noteNilTest(t term) {
	if table := c.ownComponent(t); table != nil && storesNil(table, t) {
		c.noteTest(t)
	} else {
		c.notePresenceTest(t)
	}
}

// noteCondition notes that the component t is used as a condition, which reads the value of a bool.
func (c *Compiler) noteCondition(t term) {
	if table := c.ownComponent(t); table != nil && table.Type.Kind == schema.KindBool {
		c.noteTest(t)
	} else {
		c.notePresenceTest(t)
	}
}

// noteTest adds the component of t to the tested ones, and returns it.
func (c *Compiler) noteTest(t term) *journal.Table {
	table := c.ownComponent(t)
	if table != nil {
		c.levels[0].uses.tested = include(c.levels[0].uses.tested, table)
	}
	return table
}

// ownComponent returns the component of the command's current entity that t is or is a part of.
// It returns nil if there is none.
func (c *Compiler) ownComponent(t term) *journal.Table {
	isOwnRead := len(c.levels) == 1 && (t.shape.op == plan.Column || t.shape.op == plan.Has)
	if t.own.table == nil && isOwnRead {
		return t.shape.table
	}
	return t.own.table
}

// storesNil reports whether t, which is a part of table, can be nil in an entity that has table.
func storesNil(table *journal.Table, t term) bool {
	typ := table.Type
	for _, field := range t.shape.path {
		if typ.Nilable() {
			return true
		}
		typ = typ.Fields[field].Type
	}
	return typ.Nilable()
}

// EachVerdict tests the assertion p for each entity that it covers, among those that meet where.
// It passes each of them to visit, in id order. The condition where may be nil.
func (env *Env) EachVerdict(p, where *Program, visit func(e schema.Entity, holds bool)) error {
	required, tested := p.coverage(where != nil)
	s := env.searchFor(where)
	s.All = include(s.All, required...)
	s.join = nil // An index would not check for those components.
	return s.each(func(e schema.Entity) error {
		v, err := p.Eval()
		if err != nil {
			return env.WrapEntityError(err, e)
		}
		// An entity that lacks a value is covered only if the tests decide without that value.
		lacks := func(t *journal.Table) bool { return !env.Tx.Has(t, e) }
		if v != nil || !slices.ContainsFunc(tested, lacks) {
			visit(e, v == true)
		}
		return nil
	})
}

// coverage divides the components whose values the assertion p reads. An entity must have the
// required ones to be covered. The others are also tested for presence, as health is in
// !tower || (health && health.hp > 0).
//
// Without a where clause, a component is required all the same if p is about nothing else, or
// starts from it as a find would: assert health && health.hp > 0 says nothing of other entities.
func (p *Program) coverage(hasWhere bool) (required, tested []*journal.Table) {
	for _, t := range p.uses.values {
		isSubject := !hasWhere && (len(p.Reads) == 1 || slices.Contains(p.term.falseWithout, t))
		switch {
		case t.IsTag():
		case isSubject || !slices.Contains(p.uses.tested, t):
			required = include(required, t)
		default:
			tested = include(tested, t)
		}
	}
	return required, tested
}
