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

// VMOnly is a context key that turns off pushdown and kernels, so that tests can compare them with
// the VM.
type VMOnly struct{}

func (env *Env) vmOnly() bool { return env.Ctx.Value(VMOnly{}) != nil }

// search finds the entities that meet a condition. The backend evaluates what it can of the
// condition, the kernels what they can of the rest, and the VM what is left.
type search struct {
	journal.Search
	env   *Env
	level int      // each match becomes the current entity of this level
	cond  *Program // nil to match every entity
	join  *join    // the index that can answer cond, or nil
	// drawsAlone is set if nothing but cond draws random numbers during the scan. Only then may
	// kernels draw the numbers of a whole page at once.
	drawsAlone bool
}

// pageMatch is the part of a search's result that lies in one page.
type pageMatch struct {
	page uint64
	rows column.Mask
	// exact is set if all the rows match. Otherwise they are candidates, which the VM must test.
	exact bool
}

func (env *Env) searchFor(cond *Program) *search {
	s := &search{env: env, cond: cond}
	if cond != nil {
		s.All = cond.term.falseWithout
		s.Read = cond.Reads
		s.join = cond.join
	}
	return s
}

func (env *Env) searchWith(components []*journal.Table) *search {
	return &search{env: env, Search: journal.Search{All: components, Read: components}}
}

// Each calls visit, in id order, with each entity for which cond holds, after making that entity
// the current one. A nil cond holds for every entity. The callback must not change the world.
func (env *Env) Each(cond *Program, visit func(schema.Entity) error) error {
	return env.searchFor(cond).each(visit)
}

// EachWith is [Env.Each] for the entities that have all the given components.
func (env *Env) EachWith(components []*journal.Table, visit func(schema.Entity) error) error {
	return env.searchWith(components).each(visit)
}

// Counter returns a function that counts the entities that [Env.Each] would visit.
func (c *Compiler) Counter(cond *Program) func() (int64, error) {
	s := c.Env.searchFor(cond)
	s.drawsAlone = true
	c.recordScan(cond, s.explainCount)
	return s.count
}

// conditionSearch returns the search restricted to reading the components that its condition needs.
func (s *search) conditionSearch() journal.Search {
	scan := journal.Search{All: s.All, Any: s.Any}
	if s.cond != nil {
		scan.Read = s.cond.Reads
	}
	return scan
}

// pushdown asks the backend which parts of the search it can do itself.
func (s *search) pushdown() backend.Pushdown { return s.pushdownWith(nil, nil) }

// pushdownWith is pushdown for a caller that also wants the matches in an order, and will evaluate
// the output expressions for them.
func (s *search) pushdownWith(order []plan.Key, output []*plan.Node) backend.Pushdown {
	if anyVolatile(s.cond) || s.env.vmOnly() {
		return backend.Pushdown{}
	}
	return s.env.Tx.PushDown(s.Search, s.cond.plan(), order, output)
}

// each calls visit for each match, after making it the current entity.
func (s *search) each(visit func(schema.Entity) error) error { return s.batches(nil, nil, visit) }

// count returns the number of matches, which the backend counts itself if it can.
func (s *search) count() (n int64, err error) {
	if matches, indexed, err := s.join.matches(); indexed || err != nil {
		return int64(len(matches)), err
	}
	pushdown := s.pushdown()
	if pushdown.Count != nil {
		if n, err := pushdown.Count(); !errors.Is(err, backend.ErrDeclined) {
			return n, err
		}
		pushdown = backend.Pushdown{}
	}
	err = s.pages(pushdown, func(found *pageMatch) error {
		if found.exact {
			n += int64(found.rows.Count())
			return nil
		}
		return s.visit(found, func(schema.Entity) error {
			n++
			return nil
		})
	})
	return n, err
}

// pageFunc processes the given rows of page n, with a machine that is set to that page. It returns
// false to decline the page.
type pageFunc func(m *kernel.Machine, n uint64, rows *column.Mask) (done bool, err error)

// batches passes the matches to batch, a page at a time, with a machine that runs kernels. It falls
// back to calling visit for each entity if kernels is nil, if the VM has to test a page's rows, or
// if batch declines the page.
func (s *search) batches(kernels *kernel.Program, batch pageFunc, visit func(schema.Entity) error) error {
	if kernels == nil || s.env.vmOnly() || !s.env.Tx.Permits(s.Read, nil) {
		return s.pages(s.pushdown(), func(found *pageMatch) error { return s.visit(found, visit) })
	}

	var current *pageMatch
	m := kernels.Start(func(l *column.Layout) *column.Page { return s.page(l, current) })
	defer m.Stop()

	bound := false // the constants are evaluated only once there is a match
	return s.pages(s.pushdown(), func(found *pageMatch) error {
		if found.exact {
			current = found
			if !bound {
				kernels.Bind()
				bound = true
			}
			m.SetPage(found.page)
			if done, err := batch(m, found.page, &found.rows); done || err != nil {
				return err
			}
		}
		return s.visit(found, visit)
	})
}

// page returns the page of the component with layout l that holds the matched rows.
func (s *search) page(l *column.Layout, found *pageMatch) *column.Page {
	i := slices.IndexFunc(s.Read, func(t *journal.Table) bool { return t.Layout == l })
	return s.env.Tx.PartialPage(s.Read[i], found.page, &found.rows)
}

// visit calls visit for each match in a page, after making it the current entity. If the page holds
// only candidates, it first tests each one on the VM.
func (s *search) visit(found *pageMatch, visit func(schema.Entity) error) error {
	for slot := range found.rows.Slots() {
		e := column.EntityAt(found.page, slot)
		s.env.current[s.level] = e
		if !found.exact {
			switch holds, err := s.cond.Holds(); {
			case err != nil && s.level == 0:
				return s.env.WrapEntityError(err, e)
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

// pages yields the pages that may have matches, in order. It uses an index if there is one. If
// not, it uses the backend's scan if the pushdown has one, and starts again without it if the backend declines.
func (s *search) pages(pushdown backend.Pushdown, yield func(*pageMatch) error) error {
	matches, indexed, err := s.join.matches()
	if err != nil {
		return err
	}
	if indexed {
		return yieldPages(matches, yield)
	}

	scan := journal.Scanner(pushdown.Scan)
	backendFilters := scan != nil && pushdown.Exact
	filter := pageFilter{ctx: s.env.Ctx, exact: true}
	switch {
	case s.cond == nil, backendFilters:
	case s.env.vmOnly():
		filter.exact = false
	default:
		filter.kernels = s.conditionKernels()
		filter.exact = s.kernelsCoverCondition()
		if anyVolatile(s.cond) {
			filter.randomFrom = s.env.Tx
		}
	}

	if scan != nil {
		if err := filter.run(scan, false, yield); !errors.Is(err, backend.ErrDeclined) {
			return err
		}
		return s.pages(backend.Pushdown{}, yield)
	}
	if parts, cores := s.split(filter.kernels); parts != nil {
		return filter.runParallel(parts, cores, yield)
	}
	return filter.run(s.env.Tx.Scanner(s.conditionSearch()), false, yield)
}

// kernelsCoverCondition reports whether the kernels evaluate all of the condition. Otherwise they
// evaluate the part before the first random number, and the VM tests the entities that are left.
func (s *search) kernelsCoverCondition() bool {
	return !anyVolatile(s.cond) || (s.drawsAlone && s.cond.randomConditionKernels() != nil)
}

// conditionKernels returns the kernels that filter by the condition, or by the first part of it.
func (s *search) conditionKernels() *kernel.Program {
	if anyVolatile(s.cond) && s.kernelsCoverCondition() {
		return s.cond.randomConditionKernels()
	}
	return s.cond.conditionKernels()
}

// split divides the scan into parts for several goroutines. It returns no parts if the scan should
// stay on one, as it must if the kernels need the transaction.
func (s *search) split(kernels *kernel.Program) (parts []journal.Scanner, cores int) {
	if kernels == nil || !kernels.Concurrent() {
		return nil, 1
	}
	return s.env.Tx.Split(s.conditionSearch())
}

// pageFilter narrows the pages of a scan with the kernels of a condition.
type pageFilter struct {
	ctx     context.Context
	kernels *kernel.Program // nil to pass every row
	exact   bool            // the kernels cover the whole condition, so a row that passes is a match
	// randomFrom is the transaction that the kernels may draw random numbers from, or nil.
	randomFrom *journal.Tx
}

// narrow runs the kernels on one page, and reports whether they did not decline it.
func (f *pageFilter) narrow(m *kernel.Machine, rows *column.Mask) bool {
	// If the VM has more conjuncts to evaluate, it must also see the rows that are nil so far.
	keepUnknown := !f.exact
	if f.randomFrom == nil {
		return m.Filter(rows, keepUnknown, nil)
	}
	before := f.randomFrom.RandState()
	ok := m.Filter(rows, keepUnknown, nil)
	if !ok {
		f.randomFrom.RestoreRand(before)
	}
	return ok
}

// run filters a scan, and yields each page that has rows left. Unless bound says that the kernels
// are already bound, it binds them at the first page.
func (f *pageFilter) run(scan journal.Scanner, bound bool, yield func(*pageMatch) error) error {
	var found pageMatch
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
		batch = b
		found.page = b.N
		found.rows = b.Rows
		found.exact = f.exact
		if m != nil {
			if !bound {
				f.kernels.Bind()
				bound = true
			}
			m.SetPage(b.N)
			found.exact = f.narrow(m, &found.rows) && f.exact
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
