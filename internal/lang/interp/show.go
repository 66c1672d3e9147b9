package interp

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const defaultReferrers = 20

func parseShow(p *parser) planner {
	e, limit := p.Expr(), p.optionalClause("limit")
	return func(c *compiler) (plan, error) {
		program, err := c.Value(e, query.NoSelf)
		if err != nil && slices.Contains(c.runner.definitions(), e.Text()) {
			return nil, e.Errorf("%s is not an entity; for its definition, write describe %[1]s", e.Text())
		} else if err != nil {
			return nil, err
		}
		c.ReadsAny = true
		return c.withCount(limit, defaultReferrers, func(limit int64) error {
			if t := program.Component(); t != nil && t.Resource {
				c.runner.emit(protocol.Entity{Components: []protocol.Component{c.runner.describe(t, 0)}})
				return nil
			}
			v, err := program.Eval()
			if err != nil {
				return err
			}
			shown, err := c.runner.asEntity(program, v)
			if err != nil {
				return err
			}
			return c.runner.show(shown, int(min(limit, maxResults)))
		})
	}
}

func (r *runner) describe(t *journal.Table, e schema.Entity) protocol.Component {
	page, slot := r.tx().Row(t, e)
	v := page.Peek(slot)
	out := protocol.Component{Name: t.Name, Type: r.exportType(t.Type), Value: r.env.Export(v), Labels: page.Labels(slot)}
	if value.IsCut(v) {
		r.note("%s is cut short; print gives any part of it, as with [100:200] after a list or string", names.Quote(t.Name))
	} else if _, err := t.Type.Coerce(v); err != nil {
		out.Problem = err.Error()
	}
	return out
}

// exportType returns t with the entities in its defaults as Refs.
func (r *runner) exportType(t *schema.Type) *schema.Type {
	if !value.MayRefer(t) {
		return t
	}
	out := *t
	out.Key, out.Elem, out.Fields = r.exportType(t.Key), r.exportType(t.Elem), slices.Clone(t.Fields)
	for i, f := range out.Fields {
		out.Fields[i].Type, out.Fields[i].Default = r.exportType(f.Type), r.env.Export(f.Default)
	}
	return &out
}

func (r *runner) show(e schema.Entity, maxReferrers int) error {
	tx := r.tx()
	out := protocol.Entity{Ref: tx.Ref(e)}
	for _, t := range tx.Components(e) {
		if tx.Has(t, e) { // a game in another process runs on between two reads
			out.Components = append(out.Components, r.describe(t, e))
		}
	}
	for _, t := range tx.Tables() {
		if maxReferrers == 0 || !value.MayRefer(t.Type) {
			continue
		}
		search := func(holder schema.Entity) error {
			value.Entities(tx.Get(t, holder, column.Whole), func(held schema.Entity, path func() string) {
				if held != e {
					return
				}
				out.ReferrerCount++
				if out.ReferrerCount <= maxReferrers {
					out.Referrers = append(out.Referrers, protocol.Referrer{Entity: refOrZero(tx, holder), Path: value.Root(t.Name) + path()})
				}
			})
			return nil
		}
		if t.Resource {
			_ = search(0)
		} else if err := r.env.EachWith([]*journal.Table{t}, search); err != nil {
			return err
		}
	}
	r.emit(out)
	return nil
}
