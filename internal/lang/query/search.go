package query

import (
	"context"
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// VMOnly is a key for a context in which the VM does all the work, for tests to compare with.
type VMOnly struct{}

func (env *Env) vmOnly() bool { return env.Ctx.Value(VMOnly{}) != nil }

// search finds the entities that meet a condition. The backend takes what it
// can of the condition, the kernels what they can of the rest, and the VM what is left.
type search struct {
	journal.Search
	env   *Env
	level int      // whose current entity each match becomes
	cond  *Program // nil for all
}

// match is the part of a search's result that lies in one page.
type match struct {
	n    uint64
	rows column.Mask
	// sure is set if all the rows match. Otherwise the VM must test them.
	sure bool
}

func (env *Env) searchFor(cond *Program) *search {
	s := &search{env: env, cond: cond}
	if cond != nil {
		s.All, s.Read = cond.term.falseWithout, cond.Reads
	}
	return s
}

func (env *Env) searchWith(components []*journal.Table) *search {
	return &search{env: env, Search: journal.Search{All: components, Read: components}}
}

// Each calls visit with each entity for which cond holds as the current one, in
// id order. A nil cond holds for all. It must not change the world.
func (env *Env) Each(cond *Program, visit func(schema.Entity) error) error {
	return env.searchFor(cond).each(visit)
}

// EachWith is [Env.Each] for the entities that have all the given components.
func (env *Env) EachWith(components []*journal.Table, visit func(schema.Entity) error) error {
	return env.searchWith(components).each(visit)
}

// Counter compiles a count of the entities that [Env.Each] would visit.
func (c *Compiler) Counter(cond *Program) func() (int64, error) {
	s := c.Env.searchFor(cond)
	c.scanning(cond, s.explainCount)
	return s.count
}

// tested returns the scan with just the pages that the condition reads.
func (s *search) tested() journal.Search {
	scan := journal.Search{All: s.All, Any: s.Any}
	if s.cond != nil {
		scan.Read = s.cond.Reads
	}
	return scan
}

// offer returns what the backend will do of the search.
func (s *search) offer() backend.Pushdown { return s.offerFor(nil, nil) }

// offerFor is offer for matches in some order, of which some expressions are wanted.
func (s *search) offerFor(order []plan.Key, output []*plan.Node) backend.Pushdown {
	if random(s.cond) || s.env.vmOnly() {
		return backend.Pushdown{}
	}
	return s.env.Tx.PushDown(s.Search, s.cond.plan(), order, output)
}

func (s *search) each(visit func(schema.Entity) error) error { return s.batches(nil, nil, visit) }

func (s *search) count() (n int64, err error) {
	answer := s.offer()
	if answer.Count != nil {
		if n, err := answer.Count(); !errors.Is(err, backend.ErrDeclined) {
			return n, err
		}
		answer = backend.Pushdown{}
	}
	err = s.pages(answer, func(found *match) error {
		if found.sure {
			n += int64(found.rows.Count())
			return nil
		}
		return s.visit(found, func(schema.Entity) error { n++; return nil })
	})
	return n, err
}

// batches passes the matches to batch, a page at a time, with a machine that runs
// kernels on that page. If there are none, or batch is not done, visit gets the entities.
func (s *search) batches(kernels *kernel.Program, batch func(m *kernel.Machine, n uint64, rows *column.Mask) (done bool, err error),
	visit func(schema.Entity) error,
) error {
	if kernels == nil || s.env.vmOnly() || !s.env.Tx.Permits(s.Read, nil) {
		return s.pages(s.offer(), func(found *match) error { return s.visit(found, visit) })
	}
	var at *match
	m, bound := kernels.Start(func(l *column.Layout) *column.Page { return s.page(l, at) }), false
	defer m.Stop()
	return s.pages(s.offer(), func(found *match) error {
		if found.sure {
			at = found
			if !bound {
				kernels.Bind()
				bound = true
			}
			m.Turn(found.n)
			if done, err := batch(m, found.n, &found.rows); done || err != nil {
				return err
			}
		}
		return s.visit(found, visit)
	})
}

func (s *search) page(l *column.Layout, at *match) *column.Page {
	return s.env.Tx.Part(s.Read[slices.IndexFunc(s.Read, func(t *journal.Table) bool { return t.Layout == l })], at.n, &at.rows)
}

// visit makes each match in a page the current entity.
func (s *search) visit(found *match, visit func(schema.Entity) error) error {
	for slot := range found.rows.Slots() {
		e := column.EntityAt(found.n, slot)
		s.env.selves[s.level] = e
		if !found.sure {
			switch holds, err := s.cond.Holds(); {
			case err != nil && s.level == 0:
				return s.env.Blame(err, e)
			case err != nil:
				return err
			case !holds:
				continue
			}
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

// pages yields the pages that may have matches, in order.
func (s *search) pages(answer backend.Pushdown, yield func(*match) error) error {
	scan, f := journal.Scanner(answer.Scan), sifter{ctx: s.env.Ctx, sure: true}
	if s.cond != nil && (scan == nil || !answer.Exact) {
		f.sure = !random(s.cond) && !s.env.vmOnly()
		if !s.env.vmOnly() {
			f.kernels = s.cond.conditions()
		}
	}
	if scan != nil {
		if err := f.run(scan, false, yield); !errors.Is(err, backend.ErrDeclined) {
			return err
		}
		return s.pages(backend.Pushdown{}, yield)
	}
	if parts, cores := s.split(f.kernels); parts != nil {
		return f.share(parts, cores, yield)
	}
	return f.run(s.env.Tx.Scanner(s.tested()), false, yield)
}

// split returns the parts of the scan, if several goroutines should run its kernels.
func (s *search) split(kernels *kernel.Program) (parts []journal.Scanner, cores int) {
	if kernels == nil || kernels.LeftToVM() != nil {
		return nil, 1
	}
	return s.env.Tx.Split(s.tested())
}

// sifter runs the kernels of a condition.
type sifter struct {
	ctx     context.Context
	kernels *kernel.Program // nil to pass every row
	sure    bool            // what passes them matches
}

// run sifts a scan. Unless the kernels are bound, it binds them once there is a row.
func (f *sifter) run(scan journal.Scanner, bound bool, yield func(*match) error) error {
	var found match
	var batch *backend.Batch
	var m *kernel.Machine
	if f.kernels != nil {
		m = f.kernels.Start(func(l *column.Layout) *column.Page { return pageOf(batch.Pages, l) })
		defer m.Stop()
	}
	return scan(func(b *backend.Batch) error {
		if f.ctx.Err() != nil {
			return context.Cause(f.ctx)
		}
		batch, found.n, found.rows, found.sure = b, b.N, b.Rows, f.sure
		if m != nil {
			if !bound {
				f.kernels.Bind()
				bound = true
			}
			m.Turn(b.N)
			found.sure = m.Filter(&found.rows, !f.sure, nil) && f.sure
		}
		if found.rows.Empty() {
			return nil
		}
		return yield(&found)
	})
}

func pageOf(pages []*column.Page, l *column.Layout) *column.Page {
	for _, p := range pages {
		if p != nil && p.Layout == l {
			return p
		}
	}
	return nil
}
