package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// OutOfProcess is a game in another process, where each call costs a round trip. It is
// asked for no more than is needed, and for many things at once. It keeps what
// it has fetched until Entities is called again. Read may be given a few rows
// of a page, and a page that holds others already.
type OutOfProcess interface {
	Reader
	Roles() Roles
	// Present returns those of the rows that have component c.
	Present(ctx context.Context, c int, rows *Rows) (column.Mask, error)
	// Select fetches the components to read, for the entities that have all of with.
	// If it had to ask the game, it returns those entities, and perhaps more.
	Select(ctx context.Context, with, read []int) (ids []uint64, asked bool, err error)
	// Spawn makes n entities. It returns those that it made even if it fails.
	Spawn(ctx context.Context, n int) ([]uint64, error)
	// Validate returns, for each write, why it must not be tried.
	Validate(ctx context.Context, writes []Write) ([]error, error)
	// Apply makes the writes at once, in no order, and returns the error of each.
	Apply(ctx context.Context, writes []Write) []error
}

// Roles has the numbers of the components that mean something to the game's engine, or -1.
type Roles struct {
	Name   int // a string that names its entity
	Parent int // an entity, which takes this one with it when it is despawned
}

// UnwritableError is the error for a component that the game lets nobody write.
type UnwritableError struct {
	Reason error
	// Derived is set if the game fills it in by itself.
	Derived bool
}

func (u UnwritableError) Error() string { return u.Reason.Error() }

// RefusedError is the error for a write that the game refused whole.
type RefusedError struct{ Reason error }

func (u RefusedError) Error() string { return u.Reason.Error() }

// UnconfirmedError is the error for a write that the game may or may not have made.
type UnconfirmedError struct{ Reason error }

func (u UnconfirmedError) Error() string { return u.Reason.Error() }
func (u UnconfirmedError) Unwrap() error { return u.Reason }

const (
	// fewRows is how many rows of a component are asked for singly, before its pages are.
	fewRows = 2
	// mostSpares bounds the entities that are spawned ahead of need.
	mostSpares = 1024
)

// NewOutOfProcess returns the backend of a distant game.
func NewOutOfProcess(traits backend.Traits, source OutOfProcess, ids *Registry) *Backend {
	b := New(traits.Name, nil, ids, nil)
	b.reader, b.distant, b.refuses = source, source, traits.Refuses
	return b
}

// part is a page of a distant game's component, which is filled in as its rows are needed.
type part struct {
	page    *column.Page
	known   column.Mask
	counted *column.Mask // the rows that there are, if that has been asked without their values
}

// distantTable is one of a distant game's components. It implements [backend.Lazy].
type distantTable struct{ *table }

func (t distantTable) part(n uint64) *part {
	s, key := t.b.look(), pageKey{t.component, n}
	if s.parts[key] == nil {
		s.parts[key] = &part{page: column.NewPage(t.layout, n)}
	}
	return s.parts[key]
}

// unknown returns those of the wanted rows of page n that have not been read, or nil.
func (t distantTable) unknown(n uint64, wanted column.Mask) *Rows {
	all := t.b.look().rowsOf(n)
	if all == nil {
		return nil
	}
	wanted.And(&all.Mask)
	wanted.AndNot(&t.part(n).known)
	if wanted.Empty() {
		return nil
	}
	return &Rows{Mask: wanted, IDs: all.IDs}
}

// fill returns page n, in which at least the wanted rows are right.
func (t distantTable) fill(n uint64, wanted column.Mask) *column.Page {
	p := t.part(n)
	if rows := t.unknown(n, wanted); rows != nil {
		p.page.Expand()
		must(t.b.distant.Read(t.b.ctx, t.component, rows, p.page))
		p.known.Or(&rows.Mask)
		if p.page.Present.Count() <= packLimit {
			p.page.Pack() // one that is being edited has no rows left to read
		}
	}
	return p.page
}

// present returns which of the wanted rows of page n there are, without their values.
func (t distantTable) present(n uint64, wanted column.Mask) column.Mask {
	found := t.part(n).page.Present
	if rows := t.unknown(n, wanted); rows != nil {
		more, err := t.b.distant.Present(t.b.ctx, t.component, rows)
		must(err)
		found.Or(&more)
	}
	found.And(&wanted)
	return found
}

// around returns the rows to ask for on behalf of e.
func (t distantTable) around(e schema.Entity) (rows column.Mask) {
	n, slot := column.Locate(e)
	rows.Add(slot)
	if t.unknown(n, rows) == nil {
		return rows
	}
	singles := t.b.seen.singles
	if slices.Contains(singles[t.component], e) {
		return rows
	} else if len(singles[t.component]) == fewRows {
		return allRows
	}
	singles[t.component] = append(singles[t.component], e)
	return rows
}

var allRows = func() (m column.Mask) {
	for slot := range column.PageSize {
		m.Add(slot)
	}
	return m
}()

func (t distantTable) Row(e schema.Entity) *column.Page {
	n, _ := column.Locate(e)
	return t.fill(n, t.around(e))
}

func (t distantTable) Has(e schema.Entity) bool {
	n, slot := column.Locate(e)
	p, rows := t.part(n), t.around(e)
	if rows == allRows && p.counted == nil {
		p.counted = new(t.present(n, rows))
	}
	if p.counted != nil && !p.known.Has(slot) && !p.page.Has(slot) {
		return p.counted.Has(slot)
	}
	found := t.present(n, rows)
	return found.Has(slot)
}

func (t distantTable) Len() (count int) {
	for n := range t.b.look().rows {
		found := t.present(uint64(n), allRows)
		count += found.Count()
	}
	return count
}

func (t distantTable) Page(n uint64) *column.Page {
	if p := t.fill(n, allRows); !p.Present.Empty() || t.b.editing(p) {
		return p
	}
	return nil
}

func (t distantTable) Seek(n uint64) *column.Page { return t.b.seek(t, n) }

func (t distantTable) Edit(n uint64) *column.Page {
	p := t.fill(n, allRows)
	t.part(n).known = allRows
	return t.stage(p)
}

// planDistant fetches all that a search will read in the one request that finds its entities.
func (b *Backend) planDistant(q backend.QuerySpec) *backend.Pushdown {
	return &backend.Pushdown{Scan: func(yield func(*backend.Batch) error) error {
		return b.scanDistant(q.Scan, func(batch *backend.Batch) error {
			batch.Rows.KeepBelow(batch.N, q.Below)
			return yield(batch)
		})
	}}
}

// scanDistant has the game filter by presence, and send only the values that the scan reads.
func (b *Backend) scanDistant(scan backend.Scan, yield func(*backend.Batch) error) error {
	numbers := func(tables []backend.Table) (all []int) {
		for _, t := range tables {
			if t, ok := t.(distantTable); ok {
				all = append(all, t.component)
			}
		}
		return all
	}
	with, s := numbers(scan.All), b.look()
	if len(b.edits) > 0 {
		with = nil // the game does not know of them yet
	}
	ids, asked, err := b.distant.Select(b.ctx, with, numbers(scan.Read))
	must(err)
	selected := make([]column.Mask, len(s.rows))
	for _, id := range ids {
		if n, slot := column.Locate(b.ids.Living(id)); n < uint64(len(selected)) {
			selected[n].Add(slot)
		}
	}
	present := func(t backend.Table, batch *backend.Batch) *column.Mask {
		if t, ok := t.(distantTable); ok {
			return new(t.present(batch.N, batch.Rows))
		}
		return t.Page(batch.N).Rows()
	}
	batch, living := backend.Batch{Pages: make([]*column.Page, len(scan.Read))}, b.Entities()
	for page := living.Seek(0); page != nil; page = living.Seek(batch.N + 1) {
		batch.N, batch.Rows = page.N, page.Present
		if asked && len(b.edits) == 0 {
			batch.Rows.And(&selected[page.N])
			if with == nil {
				page.Present = batch.Rows // the others have died since they were listed
			}
		}
		for _, t := range scan.All {
			batch.Rows.And(present(t, &batch))
		}
		if len(scan.Any) > 0 {
			var some column.Mask
			for _, t := range scan.Any {
				some.Or(present(t, &batch))
			}
			batch.Rows.And(&some)
		}
		if batch.Rows.Empty() {
			continue
		}
		for i, t := range scan.Read {
			if far, ok := t.(distantTable); ok {
				batch.Pages[i] = far.fill(batch.N, batch.Rows)
			} else {
				batch.Pages[i] = t.Page(batch.N)
			}
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}

// spawnDistant spawns ahead, as many again each time, so that n entities take about log n round trips.
func (b *Backend) spawnDistant() (id uint64, err error) {
	if len(b.spares) == 0 {
		if b.spares, err = b.distant.Spawn(context.WithoutCancel(b.ctx), min(max(len(b.born), 1), mostSpares)); err != nil {
			return 0, err
		}
		slices.SortFunc(b.spares, b.ids.spelling.Compare)
	}
	id, b.spares = b.spares[0], b.spares[1:]
	return id, nil
}

// role returns the table of a component from [Roles].
func (b *Backend) role(pick func(Roles) int) (distantTable, bool) {
	if b.distant == nil {
		return distantTable{}, false
	}
	c := pick(b.distant.Roles())
	if c < 0 || c >= len(b.layouts) {
		return distantTable{}, false
	}
	return distantTable{&table{b, c, b.layouts[c]}}, true
}

func nameRole(r Roles) int   { return r.Name }
func parentRole(r Roles) int { return r.Parent }

// NameComponent implements [backend.Foreign].
func (b *Backend) NameComponent() *column.Layout {
	if t, ok := b.role(nameRole); ok {
		return t.layout
	}
	return nil
}

// Dependents implements [backend.Foreign].
func (b *Backend) Dependents(e schema.Entity) []schema.Entity {
	t, ok := b.role(parentRole)
	if !ok {
		return nil
	}
	parentOf := func(child schema.Entity) schema.Entity {
		n, slot := column.Locate(child)
		parent, _ := t.Page(n).Get(slot, column.Whole).(schema.Entity)
		return parent
	}
	if s := b.look(); s.children == nil {
		children := map[schema.Entity][]schema.Entity{}
		for page := t.Seek(0); page != nil; page = t.Seek(page.N + 1) {
			for slot := range page.Present.Slots() {
				child := column.EntityAt(page.N, slot)
				children[parentOf(child)] = append(children[parentOf(child)], child)
			}
		}
		s.children = children
	}
	return slices.DeleteFunc(slices.Clone(b.seen.children[e]), func(child schema.Entity) bool { return parentOf(child) != e })
}
