package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// defaultReferrers is how many references to an entity show lists, unless it is given a limit.
const defaultReferrers = 20

func parseShow(p *parser) checker {
	e := p.Expr()
	limit := p.optionalClause("limit")

	return func(c *compiler) (executor, error) {
		program, err := c.Value(e, query.NoSelf)
		if err != nil {
			if slices.Contains(c.runner.definedNames(), e.Text()) {
				return nil, e.Errorf("%s is not an entity; for its definition, write describe %[1]s", e.Text())
			}
			return nil, err
		}
		c.ReadsAny = true
		return c.withCount(limit, defaultReferrers, func(limit int64) error {
			return c.runner.show(program, int(min(limit, maxResults)))
		})
	}
}

// show emits the resource that program names, or the entity that it evaluates to.
func (r *runner) show(program *query.Program, maxReferrers int) error {
	if t := program.Component(); t != nil && t.Resource {
		r.emit(message.Entity{Components: []message.Component{r.componentResult(t, 0)}})
		return nil
	}
	v, err := program.Eval()
	if err != nil {
		return err
	}
	e, err := r.asEntity(program, v)
	if err != nil {
		return err
	}

	tx := r.tx()
	out := message.Entity{Ref: tx.Ref(e)}
	readable := r.recordedTables()
	for _, t := range tx.ComponentsAmong(readable, e) {
		// A game in another process keeps running between two reads, and may remove the component.
		if tx.Has(t, e) {
			out.Components = append(out.Components, r.componentResult(t, e))
		}
	}
	if maxReferrers > 0 {
		out.Referrers, out.ReferrerCount, err = r.findReferrers(readable, e, maxReferrers)
		if err != nil {
			return err
		}
	}
	r.emit(out)
	return nil
}

// componentResult returns the component t of e in the form that clients see. For a resource, e is 0.
func (r *runner) componentResult(t *journal.Table, e schema.Entity) message.Component {
	page, slot := r.tx().Row(t, e)
	v := page.Peek(slot)
	out := message.Component{
		Name:   t.Name,
		Type:   r.exportType(t.Type),
		Value:  r.env.Export(v),
		Labels: page.Labels(slot),
	}
	if value.IsCut(v) {
		r.note("%s is cut short; print gives any part of it, as with [100:200] after a list or string", names.Quote(t.Name))
	} else if _, err := t.Type.Coerce(v); err != nil {
		// The game's code can store a value that the schema forbids, such as one out of range.
		out.Problem = err.Error()
	}
	return out
}

// findReferrers searches some tables for references to e. It returns the first few, up to limit, and
// the number of them all.
func (r *runner) findReferrers(tables []*journal.Table, e schema.Entity, limit int) (referrers []message.Referrer, total int, err error) {
	tx := r.tx()
	search := func(t *journal.Table, holder schema.Entity) {
		value.Entities(tx.Get(t, holder, column.Whole), func(referent schema.Entity, path func() string) {
			if referent != e {
				return
			}
			total++
			if total <= limit {
				referrers = append(referrers, message.Referrer{
					Entity: refOrZero(tx, holder),
					Path:   value.Root(t.Name) + path(),
				})
			}
		})
	}

	for _, t := range tables {
		if !value.MayRefer(t.Type) {
			continue
		}
		if t.Resource {
			search(t, 0)
			continue
		}
		err := r.env.EachWith([]*journal.Table{t}, func(holder schema.Entity) error {
			search(t, holder)
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
	}
	return referrers, total, nil
}
